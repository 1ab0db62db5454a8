"""A Gradescope autograder: the zip that the instructor uploads, and what it runs there."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from autograder.autograding.submission import Grader
from autograder.checks.engine.verdict import State
from autograder.common.content import TEMPLATES
from autograder.common.files import read_folder, write_json, write_zip
from autograder.common.limits import MB, Limits
from autograder.common.records import as_json, from_json
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.kit import installable_copy
from autograder.course.lesson import Lesson
from autograder.course.releases import LessonRecord, RegisteredNotebook
from autograder.gradebook.open_lesson import StudentsWork
from autograder.gradebook.standings import on_what_counts
from autograder.holds.in_the_table import in_the_table
from autograder.holds.wording import hold_in_words
from autograder.record.result import Result
from autograder.sandbox.launch import ConfinedLauncher, UnconfinedLauncher, why_no_isolation

_RECORD = "lesson.json"
_NOBODY = 65534
_DEFAULT_CONTAINER_MB = 768
_OUR_OWN_MB = 500  # the grader and the loaded libraries
_LEAST_MB = 150
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def write_autograder(course: Course, lesson: Lesson, path: Path) -> None:
    inside = f"course/{lesson.folder.relative_to(course.root).as_posix()}"
    if lesson.is_assignment and not lesson.record.tables:
        raise lesson.no_tables()
    pairs = zip(lesson.notebooks, lesson.solutions, strict=True)
    notebooks = {n.id: RegisteredNotebook.of(file.stem, n.master) for n, file in pairs}
    record = replace(lesson.record, notebooks=notebooks, versions=lesson.earlier_versions, salt="")
    files: dict[str, bytes | Path] = {
        **read_folder(TEMPLATES / "gradescope"),
        f"course/{CONFIG_FILE}": course.root / CONFIG_FILE,
        f"course/{_RECORD}": json.dumps(as_json(record)).encode(),
    }
    files |= {f"project/{name}": content for name, content in installable_copy().items()}
    files |= {f"{inside}/{path.name}": path for path in lesson.solutions}
    files |= {
        f"{inside}/{n}": content for n, content in (lesson.files | lesson.hidden_files).items()
    }
    write_zip(path, files)


def automatic_points(lesson: Lesson) -> float:
    """Return what the autograder can give, which Gradescope asks the instructor for."""
    return sum(
        lesson.worth.get(notebook.cell_id(position), 0)
        for notebook in lesson.notebooks
        for position, cell in enumerate(notebook.master)
        if not cell.is_manual
    )


def grade_there(root: Path) -> None:
    """Grade `root`/submission. Without Landlock, file permissions keep the tests from students."""
    course = Course((root / "source" / "course").resolve())
    for private in ("source", "results"):
        (root / private).mkdir(exist_ok=True)
        (root / private).chmod(0o700)
    metadata = root / "submission_metadata.json"
    if why_no_isolation():
        if os.geteuid() != 0:
            sys.exit("This needs Landlock, or root so that it can run the submission as nobody.")
        if metadata.is_file():
            metadata.chmod(0o600)  # it holds the hidden results of earlier submissions
    with UnconfinedLauncher(user=_NOBODY) if why_no_isolation() else ConfinedLauncher() as launcher:
        record = from_json(LessonRecord, json.loads((course.root / _RECORD).read_bytes()))
        lesson = Lesson.read(course, course.lesson_names()[0], record)
        launcher.prepare(lesson.libraries(), [root / "source", root / "results"])
        owned = _senders_tables(lesson, metadata)
        grader = Grader(lesson, launcher, _fitting_the_container(course))
        graded = grader.grade(read_folder(root / "submission"), owned)
    result = graded.result
    if result.table and not result.cause:
        has_lost = lesson.loses_points(result.scores)
        result.holds += in_the_table(result.table, lesson.tables, owned, False, has_lost)
    write_json(root / "results" / "results.json", _as_gradescope(lesson, result, graded.work))


def _senders_tables(lesson: Lesson, metadata: Path) -> list[int]:
    """Return the tables of the addresses and ids that Gradescope has for whoever handed in."""
    if not (lesson.is_assignment and metadata.is_file()):
        return []
    users = json.loads(metadata.read_bytes()).get("users", [])
    ids = [user.get(key) for user in users for key in ("email", "sid")]
    return list(dict.fromkeys(filter(None, map(lesson.tables.allocation.listed_for, ids))))


def _fitting_the_container(course: Course) -> Limits:
    """Lower the limit on memory, so that a greedy cell is stopped before the whole container is."""
    container = None if "memory_mb" in course.config.Limits else float(_DEFAULT_CONTAINER_MB)
    for path in map(Path, _CONTAINER_LIMITS):
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            if (size := int(path.read_text(encoding="ascii"))) < psutil.virtual_memory().total:
                container = size / MB
    if container is None:
        return course.limits
    room = max(_LEAST_MB, container - _OUR_OWN_MB)
    return replace(course.limits, memory_mb=min(course.limits.memory_mb, room))


def _as_gradescope(lesson: Lesson, result: Result, work: StudentsWork) -> dict[str, Any]:
    if result.cause:
        # Gradescope has no blank mark, and the student can upload again at once.
        return {"score": 0, "output": f"{result.cause} Upload your notebook again.", "tests": []}
    tests: list[dict[str, Any]] = []
    for notebook in lesson.notebooks:
        own = work[notebook.id]
        for exercise in notebook.exercises:
            if notebook.is_optional(exercise) and own.is_unattempted(notebook, exercise):
                continue
            for at in exercise.marked:
                cell = notebook.master[at]
                if cell.is_manual or notebook.cell_id(at) not in lesson.worth:
                    continue
                is_hidden = notebook.is_hidden(at)
                mark = own.marks[cell.name]
                test = {
                    "name": f"{exercise.title} (hidden test)"
                    if is_hidden and len(exercise.marked) > 1
                    else exercise.title,
                    "score": mark.score or 0,
                    "max_score": cell.points,
                    "status": "passed" if mark.state == State.RIGHT else "failed",
                    "output": f"{mark.state}. {mark.message}".strip(),
                    "output_format": "text",
                    "visibility": "after_published" if is_hidden else "visible",
                }
                tests.append(test)
    notes = [*result.notes_for_student, "Written answers are marked by hand."]
    if holds := list(on_what_counts(lesson, result.holds)):
        notes.insert(
            0,
            "This score is not final. Something that a person must look at may have cost marks, so "
            "tell your instructor.",
        )
        tests.append(
            {
                "name": "Held for the instructor",
                "output": " ".join(hold_in_words(hold, lesson) for hold in holds),
                "output_format": "text",
                "status": "failed",
                "visibility": "hidden",
            }
        )
    return {
        "score": sum(test.get("score", 0) for test in tests),
        "output": " ".join(notes),
        "output_format": "text",
        "tests": tests,
    }


if __name__ == "__main__":
    grade_there(Path(sys.argv[1]))

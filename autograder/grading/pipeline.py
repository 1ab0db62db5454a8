"""Grades a class: several submissions at a time, and one writer of results.

For each student the order is notebook, gradebook, result file. The last says that the others are
complete, so whatever an interruption leaves is done again.
"""

import json
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import datetime
from itertools import islice
from typing import Any

from nbgrader.utils import parse_utc
from threadpoolctl import threadpool_limits

from autograder.course.cells import TOO_LARGE
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.errors import UserError
from autograder.files import files_in, write_file
from autograder.grading.choose import TIMESTAMP
from autograder.grading.record import Entry, Records
from autograder.grading.result import Result
from autograder.grading.submission import fingerprint, grade_submission
from autograder.limits import MB
from autograder.progress import progress
from autograder.sandbox.launch import Launcher, usable_cores

Graded = tuple[str, Result, dict[str, Any]]


def submitters(course: Course, lesson: str) -> list[str]:
    folders = course.folder("submitted").glob("[!.]*/")
    return sorted(folder.name for folder in folders if (folder / lesson).is_dir())


def submitted_files(course: Course, lesson: str, student: str) -> dict[str, bytes]:
    """The student's files, smallest first up to the limits, which a hub does not enforce."""
    found = list(files_in(course.students_folder("submitted", student, lesson)))
    files, room = {}, course.limits.submission_mb * MB
    for name, path in sorted(found, key=lambda pair: pair[1].stat().st_size)[: course.limits.files]:
        room -= path.stat().st_size
        files[name] = path.read_bytes() if room >= 0 else TOO_LARGE
    return dict(sorted(files.items()))


def current_result(
    course: Course, lesson: Lesson, student: str, entry: Entry | None
) -> Result | None:
    """The stored result, if it is for this very work and lesson, and the gradebook agrees."""
    result = Result.load(course.students_folder("autograded", student, lesson.name))
    files = submitted_files(course, lesson.name, student)
    if not result or result.fingerprint != fingerprint(lesson, files, course.limits):
        return None
    stored = {key: grade.auto for key, grade in entry.grades.items()} if entry else {}
    return result if result.cause or stored == result.scores else None


def grade_class(
    course: Course, lesson: Lesson, students: list[str], records: Records, launcher: Launcher
) -> int:
    """Grade those whose result is not current, and return how many that was."""
    entries = records.entries(lesson.name)
    waiting = [s for s in students if not current_result(course, lesson, s, entries.get(s))]
    if not waiting:
        return 0
    private = [course.root, *map(course.folder, ("source", "submitted", "autograded", "feedback"))]
    launcher.prepare(lesson.libraries(), private)
    # One more than the cores, as each worker also waits for its judge.
    at_once = usable_cores() + 1
    pool = ThreadPoolExecutor(at_once)
    with lesson.being_judged(), threadpool_limits(1), pool, launcher.cancelling():
        jobs = (pool.submit(_grade, course, lesson, student, launcher) for student in waiting)
        for graded in progress(_as_finished(jobs, 2 * at_once), "Grading", len(waiting)):
            _store(course, lesson.name, graded, records)
    return len(waiting)


def _as_finished(jobs: Iterator[Future[Graded]], most: int) -> Iterator[Graded]:
    """Keep only a few jobs in hand, so that memory does not grow with the class."""
    running: set[Future[Graded]] = set()
    while running := running | set(islice(jobs, most - len(running))):
        done, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (job.result() for job in done)


def _grade(course: Course, lesson: Lesson, student: str, launcher: Launcher) -> Graded:
    files = submitted_files(course, lesson.name, student)
    try:
        return student, *grade_submission(lesson, files, launcher, course.limits)
    except (UserError, OSError) as error:
        if not isinstance(error, NotADirectoryError | IsADirectoryError | FileExistsError):
            raise  # the machine's fault, which the next student would meet too
        cause = "The names of its files clash with those of the lesson."
    except Exception as error:
        cause = f"Grading failed with {type(error).__name__}: {str(error)[:200]}"
    return student, Result(fingerprint(lesson, files, course.limits), cause), {}


def _store(course: Course, lesson: str, graded: Graded, records: Records) -> None:
    student, result, notebooks = graded
    folder = course.students_folder("autograded", student, lesson)
    earlier = (Result.load(folder) or Result("")).answers
    for name, notebook in notebooks.items():
        write_file(folder / f"{name}.ipynb", json.dumps(notebook))
    if result.cause:
        result.answers = earlier
    else:
        changed = [
            (name, cell)
            for name, digests in result.answers.items()
            for cell, now in digests.items()
            if earlier.get(name, {}).get(cell, now) != now
        ]
        timestamp = _timestamp(course, lesson, student, result)
        records.save(lesson, student, timestamp, result.scores, changed)
    result.save(folder)


def _timestamp(course: Course, lesson: str, student: str, result: Result) -> datetime | None:
    path = course.students_folder("submitted", student, lesson) / TIMESTAMP
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip() if path.is_file() else ""
    try:
        return parse_utc(text) if text else None
    except (ValueError, OverflowError):
        result.attention.append(f"{TIMESTAMP} holds no time, so lateness is unknown.")
        return None

"""`pca-course init --from`: start next term with this term's lessons, settings and rubrics."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.assignment.generating import GENERATORS, generator_path
from autograder.commands.release import require_empty
from autograder.common.errors import UserError
from autograder.common.files import write_file
from autograder.course.bundled import ORIGIN_FILE, compare_with_bundled
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.lesson import Lesson
from autograder.course.lesson_files import files_below
from autograder.course.tables import course_secret
from autograder.gradebook.database import Records, address
from autograder.gradebook.open_course import OpenCourse
from autograder.gradebook.rubrics import Rubric, written_rubrics
from autograder.opening import open_course

Rubrics = dict[tuple[str, str], Rubric]  # by the names of a notebook's file and of its cell


def start_next_term(root: Path, old_root: Path) -> None:
    """Nothing about a student is copied, and nor is the secret that made their tables."""
    if not (old_root / CONFIG_FILE).is_file():
        raise UserError(f"{old_root} has no {CONFIG_FILE}. Give --from last term's course folder.")
    old = Course(old_root.resolve())
    course = Course(root.resolve())
    require_empty(root)
    if course.root.is_relative_to(old.root):
        raise UserError(f"{root} is inside last term's course. Name a folder beside it.")
    with open_course(old) as last_term:
        files = _instructors_files(last_term)
        rubrics = {name: _edited_rubrics(last_term, name) for name in last_term.ids}
        dropped = [name for name in last_term.ids if last_term.record_of(name).dropped]
    with _undone_on_failure(course.root):
        for relative, path in files.items():
            write_file(course.root / relative, path.read_bytes())
        _refuse_shared_places(course, old)
        course_secret(course)
        with open_course(course, is_writing=True) as opened:
            for name, edited in rubrics.items():
                if edited:
                    _put_rubrics(opened, name, edited)
            opened.commit()
    print(
        f"Made a course in {root}, with your settings, your rubrics and these lessons: "
        f"{', '.join(course.lesson_names())}. It has a new secret, and no students, dates or marks."
    )
    if dropped:
        print(f"The exercises that you dropped count again, in: {', '.join(dropped)}.")
    if course.config.Exchange.get("root"):
        print(f"On a hub, give it a new c.CourseDirectory.course_id in {CONFIG_FILE}.")
    _describe_newer_lessons(course)
    print("Next, in that folder: pca-course release")


def _instructors_files(opened: OpenCourse) -> dict[Path, Path]:
    """Return the files to copy, by their places in the new course."""
    course = opened.course
    source = course.folder("source")
    if not source.is_relative_to(course.root):
        raise _in_a_fixed_place("source_directory")
    paths = [
        *course.root.glob("[!.]*.py"),  # the settings, and any module that they import
        *files_below(source, ()).values(),
        *source.glob(f"*/{ORIGIN_FILE}"),
        *files_below(course.root / GENERATORS, ()).values(),
    ]
    files = {path.relative_to(course.root): path for path in paths}
    for name in opened.ids:
        # A renamed assignment finds its generator through its tables, which stay behind.
        if tables := opened.record_of(name).tables:
            first = Path(GENERATORS, tables.generator)
            if first in files:
                files.setdefault(generator_path(Path(), name), files[first])
    return files


def _edited_rubrics(opened: OpenCourse, name: str) -> Rubrics:
    """Return the rubrics in the gradebook that are not those in the solution."""
    stored = Records(opened.db, opened.ids[name]).all("rubric", Rubric)
    if not stored:
        return {}
    lesson = Lesson.read(opened.course, name, opened.record_of(name))
    written = written_rubrics(lesson)
    return {
        place: stored[cell]
        for cell, place in _places(lesson).items()
        if stored.get(cell, written[cell]) != written[cell]
    }


def _put_rubrics(opened: OpenCourse, name: str, rubrics: Rubrics) -> None:
    state = opened.open_lesson(name, to_release=True)
    state.register()
    for cell, place in _places(state.lesson).items():
        state.records.put("rubric", cell, rubrics.get(place))


def _places(lesson: Lesson) -> dict[str, tuple[str, str]]:
    """Return each marked cell's names by its id, which differs in a new course after a rename."""
    return {
        notebook.cell_id(position): (path.name, cell.name)
        for notebook, path in zip(lesson.notebooks, lesson.solutions, strict=True)
        for position, cell in enumerate(notebook.solution)
        if cell.points is not None
    }


def _refuse_shared_places(course: Course, old: Course) -> None:
    if address(course) == address(old):
        raise _in_a_fixed_place("db_url")
    for step in ("source", "release", "submitted", "autograded", "feedback"):
        if course.folder(step).resolve() == old.folder(step).resolve():
            raise _in_a_fixed_place(f"{step}_directory")


def _in_a_fixed_place(setting: str) -> UserError:
    return UserError(
        f"c.CourseDirectory.{setting} in last term's {CONFIG_FILE} names a place that both terms "
        "would share, so nothing was made. Make it a path relative to the course's folder, and "
        "try again."
    )


@contextmanager
def _undone_on_failure(root: Path) -> Iterator[None]:
    """Remove what was put in an empty folder, so that the command can be run again."""
    before = set(root.glob("*"))
    try:
        yield
    except BaseException:
        for path in set(root.glob("*")) - before:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        raise


def _describe_newer_lessons(course: Course) -> None:
    found = compare_with_bundled(course)
    lists = {
        "pca-course has a newer version of": found.newer,
        "You have edited these, and pca-course has a newer version too": found.newer_and_edited,
        "These differ from the bundled lessons, by your edits or by an upgrade": found.different,
        "Bundled, and not in your course": found.not_taken,
    }
    for heading, names in lists.items():
        if names:
            print(f"{heading}: {', '.join(names)}.")
    if any(lists.values()):
        print(
            "To take one, run `pca-course init` in another folder, and put its solutions/LESSON "
            f"in place of yours. An assignment also needs its files in {GENERATORS}/."
        )
    else:
        print("No bundled lesson has a newer version.")

"""Makes the students' notebooks from the solutions, and makes new courses."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import nbformat

from autograder.common.content import CONTENT, TEMPLATES
from autograder.common.errors import UserError
from autograder.common.files import files_in, read_folder, write_file
from autograder.common.progress import progress
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.kit import write_kit
from autograder.course.lesson import Lesson
from autograder.course.releases import remember_versions
from autograder.gradebook.database import CourseGradebook
from autograder.grading.verify import verify
from autograder.notebooks.naming import pick_lesson
from autograder.sandbox.launch import Launcher


def create_course(root: Path, wanted: Sequence[str] = ()) -> Course:
    """Copy in the bundled lessons, or those wanted, and release them."""
    bundled = sorted(folder.name for folder in (CONTENT / "solutions").glob("[!.]*/"))
    if not bundled:
        raise UserError("This is the student kit, which has no solutions to make a course from.")
    if root.exists() and (not root.is_dir() or any(files_in(root))):
        raise UserError(f"{root} already holds something. Name a new or empty folder.")
    for name in [pick_lesson(name, bundled) for name in wanted] or bundled:
        for relative, content in read_folder(CONTENT / "solutions" / name).items():
            write_file(root / "solutions" / name / relative, content)
    write_file(root / CONFIG_FILE, (TEMPLATES / f"{CONFIG_FILE}.txt").read_bytes())
    course = Course(root.resolve())
    publish(course, [Lesson.read(course, name) for name in course.lesson_names()])
    return course


def release_lessons(course: Course, wanted: Sequence[str], launcher: Launcher) -> None:
    names = [course.lesson_called(name) for name in wanted] or course.lesson_names()
    if not names:
        raise UserError("There is no lesson to release. Put one at solutions/NAME/NAME.ipynb.")
    lessons = [Lesson.read(course, name, to_release=True) for name in names]
    launcher.prepare({name for lesson in lessons for name in lesson.libraries()}, [course.root])
    checking = progress(lessons, "Checking", len(lessons))
    if faults := [fault for lesson in checking for fault in verify(course, lesson, launcher)]:
        raise UserError("\n".join([*faults, "Nothing was released. Correct these, and try again."]))
    with course.locked():
        kit = publish(course, lessons)
    for lesson in lessons:
        print(f"Released {lesson.name}, worth {lesson.points:g} points.")
        if lesson.withheld:
            print(f"  Not handed out, as they may hold solutions: {', '.join(lesson.withheld)}")
    print(f"Hand out {kit}")


def publish(course: Course, lessons: Iterable[Lesson]) -> Path:
    """Write the lessons to the gradebook and the release folder. Return the student kit."""
    with CourseGradebook(course) as gradebook:
        for lesson in lessons:
            gradebook.register(lesson)
            remember_versions(course, lesson.name, list(lesson.current_versions.values()))
            folder = course.folder("release") / lesson.name
            files = released_files(lesson)
            for name, path in list(files_in(folder)):
                if name not in files:
                    path.unlink()
            for name, content in files.items():
                write_file(folder / name, content)
    write_file(course.folder("release") / "README.md", front_page(course))
    return write_kit(course)


def released_files(lesson: Lesson) -> dict[str, bytes]:
    return lesson.files | {
        f"{notebook.name}.ipynb": f"{nbformat.writes(notebook.released_file)}\n".encode()
        for notebook in lesson.notebooks
    }


def front_page(course: Course) -> str:
    """List the released notebooks, each with its title and the question in bold that opens it."""
    rows = []
    for name in course.lesson_names():
        for path in sorted((course.folder("release") / name).glob("*.ipynb")):
            opening = "".join(cell.source for cell in nbformat.read(path, as_version=4).cells[:1])
            title = re.search(r"^# (.+)", opening, re.M)
            question = re.search(r"\*\*([^*]+\?)\*\*", opening)
            link = f"[{title[1] if title else path.stem}](<{name}/{path.name}>)"
            rows.append(f"| {link} | {' '.join(question[1].split()) if question else ''} |")
    page = (TEMPLATES / "lessons-README.md").read_text(encoding="utf-8")
    return page.replace("| LESSONS |", "\n".join(rows))

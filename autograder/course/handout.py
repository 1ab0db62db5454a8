"""What students get of a lesson: its notebooks, made afresh, and the files known to be needed."""

import re
from collections.abc import Collection
from fnmatch import fnmatch

import nbformat

from autograder.common.content import TEMPLATES
from autograder.common.errors import UserError
from autograder.common.files import digest
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.lesson import Lesson
from autograder.course.lesson_files import links_in, names_in_code
from autograder.course.releases import Needs


def find_needs(
    course: Course,
    lesson: Lesson,
    opened: Collection[str] = (),
    written: Collection[str] = (),
    by_hidden_tests: Collection[str] = (),
) -> Needs:
    """Return the files that the lesson opens or links to, or that the settings list."""
    visible = [cell for notebook in lesson.notebooks for cell in notebook.visible]
    named = names_in_code(visible)
    # A module that only a model answer imports, and nothing mentions, is part of the solution.
    text = " ".join(cell.source for cell in visible)
    imported = names_in_code([c for notebook in lesson.notebooks for c in notebook.solution])
    private = {
        name
        for name in imported - named
        if name.endswith(".py") and name.removesuffix(".py") not in text
    }
    needed = (
        (set(opened) - private)
        | (named - set(written))
        | links_in(visible)
        | _listed(course, lesson)
    )
    handed_out = sorted(
        name for name in needed & lesson.other_files.keys() if not name.endswith(".ipynb")
    )
    return Needs(release_digest(course, lesson), handed_out, sorted(set(by_hidden_tests) - needed))


def _listed(course: Course, lesson: Lesson) -> set[str]:
    listed = set()
    for pattern in course.setting("files", lesson.name) or []:
        names = [*lesson.other_files, *(path.name for path in lesson.solutions)]
        found = {
            n
            for n in names
            if n == pattern or fnmatch(n, pattern) or n.startswith(f"{pattern.rstrip('/')}/")
        }
        if not found:
            raise UserError(
                f"c.Course.files in {CONFIG_FILE} lists {pattern!r}, which {lesson.name} does not "
                "have. Correct it."
            )
        listed |= found
    return listed


def release_digest(course: Course, lesson: Lesson) -> str:
    """Changes when a lesson must be checked again before it is handed out."""
    cells = [(n.name, c.source, c.nbgrader, c.tags) for n in lesson.notebooks for c in n.solution]
    files = {name: digest(path.read_bytes()) for name, path in lesson.other_files.items()}
    return digest(ascii((cells, files, course.setting("files", lesson.name))).encode())


def handed_out(lesson: Lesson) -> dict[str, bytes]:
    """Return the students' files, by their names in the lesson's folder."""
    return lesson.read_files(lesson.needs.handed_out if lesson.needs else ()) | {
        f"{notebook.name}.ipynb": f"{nbformat.writes(notebook.released_file)}\n".encode()
        for notebook in lesson.notebooks
    }


def front_page(lessons: list[Lesson]) -> str:
    """List the notebooks, each with its title and the question in bold that opens it."""
    rows = []
    for lesson in lessons:
        for notebook in lesson.notebooks:
            opening = "".join(cell.source for cell in notebook.released[:1])
            title = re.search(r"^# (.+)", opening, re.M)
            question = re.search(r"\*\*([^*]+\?)\*\*", opening)
            link = (
                f"[{title[1] if title else notebook.name}](<{lesson.name}/{notebook.name}.ipynb>)"
            )
            rows.append(f"| {link} | {' '.join(question[1].split()) if question else ''} |")
    page = (TEMPLATES / "lessons-README.md").read_text(encoding="utf-8")
    return page.replace("| LESSONS |", "\n".join(rows))

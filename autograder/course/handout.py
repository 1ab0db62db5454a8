"""What students get of a lesson: its notebooks, made afresh, and the files known to be needed."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatch

import nbformat

from autograder.assignment.tables import TABLES
from autograder.common.content import TEMPLATES
from autograder.common.errors import UserError
from autograder.common.files import digest
from autograder.course.folder import CONFIG_FILE, Course
from autograder.course.lesson import Lesson
from autograder.course.lesson_files import links_in, names_in_code
from autograder.course.modules import Modules
from autograder.course.preprocessors import next_lessons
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
    offered = links_in(visible) | _listed(course, lesson)
    used = set(opened) | (names_in_code(visible) - set(written))
    # Any other module is part of a model answer or of a hidden test.
    modules = Modules(lesson.other_files)
    needed = (
        offered | (used - modules.sources.keys()) | modules.for_students(lesson.notebooks, offered)
    )
    handed_out = sorted(
        name for name in needed & lesson.other_files.keys() if not name.endswith(".ipynb")
    )
    return Needs(release_digest(course, lesson), handed_out, sorted(set(by_hidden_tests) - needed))


def withheld_faults(lesson: Lesson, opened: Collection[str]) -> Iterator[str]:
    """Yield each use of a file that is kept back, and that students' own notebooks would need."""
    withheld = set(opened).difference([TABLES], lesson.needs.handed_out if lesson.needs else ())
    remedy = "Or list it in c.Course.files, if they are to have it."
    modules = Modules(lesson.other_files)
    explained = set()
    for notebook in lesson.notebooks:
        for position, cell in enumerate(notebook.visible):
            if cell.kind == "code" and (names := withheld & modules.imported_by(cell.source)):
                explained |= names
                yield (
                    f"{lesson.name}, {notebook.title_of(position)}: students would get "
                    f"{', '.join(sorted(names))}, which nothing that they see uses. Move the "
                    f"import below ### BEGIN HIDDEN TESTS. {remedy}"
                )
    if names := withheld - explained:
        yield (
            f"{lesson.name}: only a model answer uses {', '.join(sorted(names))}, so students "
            f"would lack it. Write its code in the answer. {remedy}"
        )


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
    files = lesson.read_files(lesson.needs.handed_out if lesson.needs else ())
    if lesson.record.tables:
        files[TABLES] = lesson.tables.for_students()
    return files | {
        f"{notebook.name}.ipynb": f"{nbformat.writes(notebook.released_file)}\n".encode()
        for notebook in lesson.notebooks
    }


def front_page(lessons: list[Lesson]) -> str:
    """List the notebooks, each with its title and the question that opens it."""
    rows = []
    for lesson in in_route_order(lessons):
        for notebook in lesson.notebooks:
            title, question = notebook.opening
            rows.append(f"| [{title}](<{lesson.name}/{notebook.name}.ipynb>) | {question} |")
    page = (TEMPLATES / "lessons-README.md").read_text(encoding="utf-8")
    return page.replace("| LESSONS |", "\n".join(rows))


def in_route_order(lessons: list[Lesson]) -> list[Lesson]:
    """Order by name, except that a lesson follows one with a later name that leads to it."""
    places = {lesson.name: lesson.name for lesson in lessons}
    for lesson in lessons:
        for following in next_lessons(lesson.notebooks[-1].released):
            places[following] = max(following, f"{lesson.name}/")
    return sorted(lessons, key=lambda lesson: places[lesson.name])

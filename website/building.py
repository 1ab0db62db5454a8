"""Puts the site together: Sphinx's pages, the lessons' figures, the decks and the downloads."""

import contextlib
import io
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from autograder.assignment.generating import generator_path
from autograder.commands.slides import write_slides
from autograder.common.errors import UserError
from autograder.common.files import write_file
from autograder.course.folder import Course
from autograder.course.handout import find_needs, in_route_order
from autograder.course.kit import colab_files, kit_lessons
from autograder.course.lesson import Lesson
from website.lesson_page import lesson_page
from website.sources import WEBSITE, shared_sources
from website.sphinx_run import run_sphinx

ROOT = WEBSITE.parent


def build_site(folder: Path) -> None:
    """Write the whole site, or raise `UserError` if Sphinx or a deck has anything to warn of."""
    course = Course(ROOT)
    names = [name for name in course.lessons_set() if not generator_path(ROOT, name).is_file()]
    # Drawing the decks' figures is most of the work, so it goes on beside the rest.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as processes:
        decks = [processes.submit(_write_deck, name, folder) for name in names]
        try:
            write_pages(in_route_order([_read_lesson(course, name) for name in names]), folder)
            faults = [fault for deck in decks for fault in deck.result()]
        finally:
            processes.shutdown(cancel_futures=True)
    if faults:
        raise UserError("\n".join([*faults, "Correct these slides, and build the site again."]))


def write_pages(lessons: list[Lesson], folder: Path) -> None:
    """Write all of the site but its decks."""
    kit = kit_lessons(lessons)
    downloads = colab_files(lessons, kit)
    # The kit's other files are here for Sphinx, which copies only those that a page links to.
    sources = {f"lessons/{name}": kit[name] for name in kit if not name.endswith(".ipynb")}
    del sources["lessons/README.md"]  # the front page takes its place
    sources |= shared_sources(lessons)
    for lesson in lessons:
        page = lesson_page(lesson)
        sources[f"lessons/{lesson.name}/{lesson.name}.md"] = page.markdown.encode()
        downloads |= {f"lessons/{lesson.name}/{name}": png for name, png in page.figures.items()}
    for name, content in downloads.items():
        write_file(folder / name, content)
    run_sphinx(sources, folder)


def _read_lesson(course: Course, name: str) -> Lesson:
    lesson = Lesson.read(course, name)
    return lesson.with_record(needs=find_needs(course, lesson))


def _write_deck(name: str, folder: Path) -> list[str]:
    """Write a lesson's deck, and return its faults."""
    faults: list[str] = []
    with contextlib.redirect_stdout(io.StringIO()):
        write_slides(Course(ROOT), name, folder / "slides" / f"{name}.html", faults.append)
    return [f"{name}: {fault}" for fault in faults]

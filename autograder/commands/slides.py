"""`pca-course slides`: write a lesson's deck."""

from collections.abc import Callable
from pathlib import Path

from autograder.common.errors import UserError
from autograder.common.files import write_file
from autograder.common.progress import counted
from autograder.course.deriving import derive_notebook
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.saved_outputs import saved_cells
from autograder.reports.render import render
from autograder.slides.deck import deck_of, is_tagged

_HOW_TO_TAG = "To choose the slides, tag cells `slide` or `question`: see docs/slides.md."


def write_slides(
    course: Course, name: str, output: Path | None = None, on_fault: Callable[[str], None] = print
) -> Path:
    lesson = Lesson.read(course, course.lesson_called(name), to_release=True)
    notebooks = {path: derive_notebook(course, path, is_for_deck=True) for path in lesson.solutions}
    decks = [deck_of(notebook, saved_cells(path)) for path, notebook in notebooks.items()]
    for deck in decks:
        for fault in deck.faults:
            on_fault(fault)
    slides = [slide for deck in decks for slide in deck.slides]
    if len(slides) == len(decks):
        raise UserError(f"{lesson.name} has nothing to show. {_HOW_TO_TAG}")
    if not any(map(is_tagged, notebooks.values())):
        print(f"Each saved figure has a slide. {_HOW_TO_TAG}")
    path = output or course.root / "slides" / f"{lesson.name}.html"
    path = path / f"{lesson.name}.html" if path.is_dir() else path
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(
            "A deck is a web page, so end its name in .html. Your browser prints a PDF."
        )
    write_file(path, render("slides/deck.html", slides=slides))
    print(f"Wrote {counted(len(slides), 'slide')} to {path}. Open it in a browser.")
    return path

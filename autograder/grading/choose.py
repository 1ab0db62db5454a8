"""Finds the lesson's notebook among a student's files, by its content and not by its name."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.course.cells import Cell, Role, Unreadable, read_cells
from autograder.course.lesson import Lesson, Notebook
from autograder.grading.repair import is_untouched, repair
from autograder.limits import Limits

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
EXCHANGE_FILES = (TIMESTAMP, SECRET)


@dataclass(frozen=True)
class Chosen:
    file: str
    cells: list[Cell]


@dataclass
class Choice:
    notebooks: dict[str, Chosen] = field(default_factory=dict)  # by the lesson's name for each
    unusable: dict[str, str] = field(default_factory=dict)  # file, and why
    passed_over: list[str] = field(default_factory=list)


def is_notebook(name: str) -> bool:
    """Browsers save a notebook as .ipynb.txt or .json, too."""
    return bool(re.search(r"\.ipynb(\.txt|\.json)?$", name, re.I))


def which_notebook(cells: list[Cell], lesson: Lesson) -> Notebook | None:
    """The notebook that these cells came from. Lessons share a few cells, such as `setup`."""

    def likeness(notebook: Notebook) -> float:
        marked = [cell for cell in notebook.released if cell.points is not None]
        answers = [cell for cell in notebook.released if cell.role is Role.ANSWER]
        fixed = [cell for cell in notebook.released if cell.role is not Role.ANSWER and cell.text]
        names, texts = {cell.name for cell in cells}, {cell.text for cell in cells}
        defined = {name for cell in cells for name in cell.defines}
        asked = {name for cell in answers for name in cell.asks_for}
        by_name = _share([cell.name in names for cell in answers or marked])
        by_text = _share([cell.text in texts for cell in fixed])
        # Names such as q1 recur from one assignment to the next, so some text must agree too.
        is_other = not by_text and sum(cell.role is Role.TEST for cell in cells) > 2
        return max(by_name * (not is_other), by_text, _share([name in defined for name in asked]))

    best = max(lesson.notebooks, key=likeness)
    return best if likeness(best) >= 0.3 else None


def choose(files: Mapping[str, bytes], lesson: Lesson, limits: Limits) -> Choice:
    """Among copies of one notebook, the one with the most answers counts."""
    choice = Choice()
    copies: dict[str, list[Chosen]] = {notebook.name: [] for notebook in lesson.notebooks}
    candidates = [name for name in files if is_notebook(name)]
    for name in candidates or [name for name in files if name not in EXCHANGE_FILES]:
        try:
            cells = read_cells(files[name], limits)
        except Unreadable as cause:
            choice.unusable[name] = str(cause)
            continue
        if notebook := which_notebook(cells, lesson):
            copies[notebook.name].append(Chosen(name, cells))
        else:
            choice.unusable[name] = f"it is not the notebook of {lesson.name}"
    for notebook in lesson.notebooks:
        found = copies[notebook.name]
        if len(found) > 1:
            found.sort(key=lambda copy: _merit(copy, notebook), reverse=True)
        if found:
            choice.notebooks[notebook.name] = found[0]
            choice.passed_over += [copy.file for copy in found[1:]]
    return choice


def _merit(copy: Chosen, notebook: Notebook) -> tuple[int, bool, int, str]:
    lesson = notebook.released
    answered = sum(
        lesson[step.position].role is Role.ANSWER
        and not is_untouched(step.source, lesson[step.position])
        for step in repair(copy.cells, notebook).steps
        if step.position is not None
    )
    # Of "pca.ipynb" and "pca (1).ipynb", the numbered one was saved later.
    number = re.search(r"(?:\((\d{1,3})\)|-(\d))$", PurePosixPath(copy.file).stem)
    later = int(number[1] or number[2]) if number else 0
    return answered, "-checkpoint." not in copy.file, later, copy.file


def _share(found: list[bool]) -> float:
    return sum(found) / len(found) if found else 0

"""Works out what a manual mark on each cell is given for, so that a change can be noticed."""

from collections.abc import Iterable, Iterator

from autograder.common.files import digest
from autograder.notebooks.cells import Cell
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import is_untouched
from autograder.record.marks import Basis
from autograder.running.work import NotebookResult, Work


def bases_of(notebook: Notebook, result: NotebookResult, data: str | None) -> dict[str, Basis]:
    """Return a basis for each marked cell and each answer cell, by its id."""
    analysis = [notebook.released[at].name for at in sorted(notebook.own_analysis)]
    described = [work for name in analysis for work in result.work.get(name, [])]
    code = _digest([*described, *(work for work in result.elsewhere if work.kind == "code")])
    bases = {}
    for exercise in notebook.exercises:
        stub = notebook.released[exercise.answer]
        answer = _digest(result.answer_to(stub.name))
        bases[notebook.cell_id(exercise.answer)] = Basis(answer)
        for at in exercise.marked:
            cell = notebook.released[at]
            if cell.is_manual:
                bases[notebook.cell_id(at)] = Basis(answer, code=code, data=data)
            elif mark := result.marks.get(cell.name):
                bases[notebook.cell_id(at)] = Basis(answer, automatic=mark.score)
    return bases


def blank_cells(notebook: Notebook, result: NotebookResult) -> Iterator[str]:
    """Yield the id of each marked cell whose exercise has nothing of the student's in it."""
    for exercise in notebook.exercises:
        stub = notebook.released[exercise.answer]
        is_blank = all(is_untouched(part.source, stub) for part in result.answer_to(stub.name))
        if is_blank:
            yield from map(notebook.cell_id, exercise.marked)


def _digest(work: Iterable[Work]) -> str:
    return digest("\n".join(Cell(part.kind, part.source).text for part in work).encode())

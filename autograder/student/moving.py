"""Takes a student's answers to the lesson that their exercises have moved to.

The update of the old lesson sets such an answer aside, as it does any that is no longer set. It
waits there until the new lesson arrives, which may be with a later kit.
"""

from dataclasses import dataclass

from autograder.common.records import Json
from autograder.notebooks.cells import NOTICE_TAG, Cell
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.skipping import must_run
from autograder.student import notices
from autograder.student.carrying import Copy, carry_work, cells_of


@dataclass(frozen=True)
class Move:
    """Exercises of one of a kit's notebooks that used to be in another lesson."""

    old_lesson: str  # the name that it first had
    notebook: str
    answers: list[str]


def moves_into(notebook: str, cells: list[Cell]) -> list[Move]:
    """Return a move for each lesson that some of this notebook's exercises have come from."""
    return [
        Move(old, notebook, [cell.name for cell in cells if cell.moved_from == old])
        for old in sorted({cell.moved_from for cell in cells if cell.moved_from})
    ]


@dataclass(frozen=True)
class Moved:
    """The student's two notebooks, after the answers have gone from one to the other."""

    old: Json
    new: Json


def move_answers(old: Json, new: Json, lesson: Json, move: Move) -> Moved | None:
    """Move what `old` has set aside for the exercises of `lesson` that this move brought.

    `new` is the student's copy of `lesson`. Return None if there is nothing to move.
    """
    given = cells_of(lesson)
    old_cells = cells_of(old)
    origins = enumerate(map(notices.origin, old_cells))
    moving = {at: name for at, name in origins if name in move.answers}
    if not moving:
        return None
    cells = list(new["cells"])
    for at, name in moving.items():
        present = cells_of({"cells": cells})
        texts = {cell.text for cell in present}
        used = [each for each in _own_code_used(old, at) if old_cells[each].text not in texts]
        above = next((place for place, c in enumerate(present) if c.name == name), len(cells))
        cells[above:above] = [_as_new(old["cells"][each]) for each in used if each not in moving]
    # Last, so that an answer which is already in the new lesson stays in its cell.
    cells += [old["cells"][at] | {"id": ""} for at in moving]
    exercises = Notebook.as_handed_out("", given).exercises
    titles = [each.title for each in exercises if given[each.answer].name in moving.values()]
    news = notices.moved_here(titles, move.old_lesson)
    if not any(cell.source == news["source"] for cell in cells_of(new)):
        cells.insert(0, news)
    merged = carry_work([Copy(new | {"cells": cells}, given)], lesson, backup="", moved_to={})
    return Moved(_without(old, set(moving)), merged)


def _own_code_used(notebook: Json, position: int) -> list[int]:
    """Return the positions of the student's own cells that a set-aside answer depends on."""
    cells = cells_of(notebook)
    sources = [cell.source if _is_own_code(cell) else "" for cell in cells]
    restored, _ = notices.taken_back(notebook["cells"][position], cells[position], "code")
    sources[position] = restored["source"] if restored["cell_type"] == "code" else ""
    return sorted(must_run(sources, [at != position for at in range(len(cells))]))


def _is_own_code(cell: Cell) -> bool:
    return cell.kind == "code" and not cell.name


def _as_new(raw: Json) -> Json:
    return raw | {"id": "", "metadata": {}}


def _without(notebook: Json, moved: set[int]) -> Json:
    """Return the notebook without the answers that moved, but for those that it still runs."""
    cells = []
    for at, (raw, cell) in enumerate(zip(notebook["cells"], cells_of(notebook), strict=True)):
        if at not in moved:
            cells.append(raw)
        elif NOTICE_TAG not in cell.tags:
            cells.append(raw | {"metadata": {}})
    return notebook | {"cells": cells}

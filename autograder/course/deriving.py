"""Derives the students' version of a notebook from its solution, with nbgrader's preprocessors."""

import copy
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
from jsonschema.validators import validator_for
from nbgrader import preprocessors as stock
from nbgrader.nbgraderformat import MetadataValidator

from autograder.common.errors import UserError
from autograder.course.folder import Course
from autograder.course.preprocessors import (
    ClearAttachments,
    CollapseMachinery,
    DropSlideCells,
    FollowLessonLinks,
    SealAnswers,
    WaiveGoingFurther,
)
from autograder.course.selecting import SelectParts
from autograder.course.stubs import PlaceholderStubs
from autograder.course.summary_cell import NumberSummary
from autograder.notebooks.cells import Cell, as_cell, titles
from autograder.notebooks.lesson_notebook import Notebook

_AS_SET_FOR_A_DECK = [SelectParts, WaiveGoingFurther]
AS_SET = [DropSlideCells, *_AS_SET_FOR_A_DECK]
WITHOUT_SOLUTIONS = [stock.LockCells, PlaceholderStubs, stock.ClearOutput, stock.ComputeChecksums]
WITHOUT_SECRETS = [stock.ClearHiddenTests, stock.ClearMarkScheme]
FINISHED = [
    ClearAttachments,
    NumberSummary,
    FollowLessonLinks,
    SealAnswers,
    CollapseMachinery,
    stock.ComputeChecksums,
]

_SILENT = logging.Logger("silent", logging.CRITICAL)


class _BadCell(Exception):
    """nbgrader could not use this cell. The cause says why."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell


def derive_notebook(course: Course, path: Path, is_for_deck: bool = False) -> Notebook:
    """Read a solution and derive its other versions, or say what nbgrader cannot use in it."""
    where = path.relative_to(course.root).as_posix()
    try:
        source = nbformat.read(path, as_version=4)
    except Exception:
        raise UserError(f"{where} is not a readable notebook. Open it and save it again.") from None
    if any(re.search(r"^### (HASHED )?AUTOTEST", cell.source, re.M) for cell in source.cells):
        raise UserError(f"{where} uses nbgrader's AUTOTEST lines. Write those tests out instead.")
    try:
        return _versions(course, path, source, _AS_SET_FOR_A_DECK if is_for_deck else AS_SET)
    except UserError:
        raise
    except _BadCell as cell:
        cells = [as_cell(each) for each in source.cells]
        title = next(
            (t for t, each in zip(titles(cells), cells, strict=True) if each.id == cell.cell.id), ""
        )
        place = f"the cell {cell.cell.name or cell.cell.source[:40]!r}" + (
            f" under “{title}”" if title else ""
        )
        where = f"{where}, at {place}"
        cause = cell.__cause__
    except Exception as error:
        cause = error
    problem = str(getattr(cause, "message", cause)).splitlines()[0].rstrip(".")
    raise UserError(f"nbgrader cannot use {where}: {problem}. Correct it, and try again.")


def _versions(course: Course, path: Path, source: Any, as_set: list[Any]) -> Notebook:
    def apply(steps: list[Any], notebook: Any) -> Any:
        return _apply(course, path.parent.name, steps, notebook)

    solution = apply(as_set, _with_header_and_footer(course, source))
    _validate(solution)
    master = apply(WITHOUT_SOLUTIONS, solution)
    visible = apply(WITHOUT_SECRETS, master)
    released = apply(FINISHED, visible)
    # Saved widgets hold outputs of the solution, and a pairing would make a second file.
    for key in ("widgets", "jupytext"):
        released.metadata.pop(key, None)
    pairs = enumerate(zip(master.cells, visible.cells, strict=True))
    return Notebook(
        name=path.stem,
        id=path.stem,
        folder=path.parent,
        is_trusted=True,
        solution=[as_cell(cell) for cell in solution.cells],
        master=[as_cell(cell) for cell in master.cells],
        visible=[as_cell(cell) for cell in visible.cells],
        released=[as_cell(cell) for cell in released.cells],
        released_file=released,
        hidden=frozenset(at for at, (whole, shown) in pairs if whole.source != shown.source),
    )


def _validate(notebook: Any) -> None:
    """Apply nbgrader's rules for metadata, without its checking the schema itself for each cell."""
    rules = MetadataValidator()
    schema = validator_for(rules.schema)(rules.schema)
    rules.schema = {}
    for cell in notebook.cells:
        with _naming(cell):
            if "nbgrader" in cell.metadata:
                schema.validate(cell.metadata["nbgrader"])
                rules.validate_cell(cell)
    rules.validate_nb(notebook)


def _with_header_and_footer(course: Course, notebook: Any) -> Any:
    step = stock.IncludeHeaderFooter(config=course.config, log=_SILENT)
    # nbgrader reads these from the working directory, which it takes to be the course.
    step.header = step.header and str(course.root / step.header)
    step.footer = step.footer and str(course.root / step.footer)
    return step.preprocess(notebook, {})[0]


def _apply(course: Course, lesson: str, steps: list[Any], notebook: Any) -> Any:
    notebook = copy.deepcopy(notebook)
    resources = {"nbgrader": {"assignment": lesson}}
    for step in steps:
        preprocessor = _naming_cells(step)(config=course.config, log=_SILENT)
        notebook, resources = preprocessor.preprocess(notebook, resources)
    return notebook


def _naming_cells(step: Any) -> Any:
    """Return this preprocessor, made to say which cell it failed on."""

    class Naming(step):
        def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
            with _naming(cell):
                return super().preprocess_cell(cell, resources, cell_index)

    return Naming


@contextmanager
def _naming(cell: Any) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _BadCell(as_cell(cell)) from error

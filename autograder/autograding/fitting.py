"""Finds whether the answers that are typed in a notebook fit the key to another table."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from autograder.assignment.allocation import PRACTICE
from autograder.common.parsing import statements_in
from autograder.course.tables import IssuedTables, comparable
from autograder.notebooks.cells import Cell

_ODDS = 100_000  # against wrong answers fitting a given table's key by chance
_LEAST_FITTING = 4  # answers


def fitting_table(
    cells: Iterable[Cell], own: int, tables: IssuedTables
) -> tuple[int | None, list[str]]:
    """Return any other table whose key the typed answers match far beyond chance.

    The statements that match come with it. An answer that is right for one's own table says
    nothing, and any other counts for as much as it is rare among the keys.
    """
    surprise = defaultdict[int, float](float)
    fitting = defaultdict[int, list[str]](list)
    for name, (value, statement) in _typed_answers(cells).items():
        fits = tables.by_answer.get((name, comparable(value)), [])
        for number in [] if own in fits else fits:
            surprise[number] += math.log(len(tables.variants) / len(fits))
            fitting[number].append(statement)
    best = max(surprise, key=surprise.__getitem__, default=own)
    if best == PRACTICE or len(fitting[best]) < _LEAST_FITTING or surprise[best] < math.log(_ODDS):
        return None, []
    return best, fitting[best]


def _typed_answers(cells: Iterable[Cell]) -> Mapping[str, tuple[object, str]]:
    """Return the last value that is written out for each variable, with its statement as typed."""
    typed = {}
    for source in (cell.source.lstrip() for cell in cells if cell.kind == "code"):
        for statement in statements_in(source):
            match statement:
                case ast.Assign([ast.Name(name)], value):
                    with suppress(ValueError, TypeError, IndexError, RecursionError):
                        literal = ast.literal_eval(value)
                        text = ast.get_source_segment(source, statement) or ""
                        if not text.startswith(name):  # a magic has moved it
                            text = ast.unparse(statement)
                        typed[name] = literal, text
    return typed

"""Turns an assignment into one student's lesson, or into their key."""

import ast
import pprint
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from autograder.assignment.variant import ID_NAME, StoredVariant
from autograder.common.parsing import parse_cell
from autograder.course.lesson import Lesson
from autograder.notebooks.cells import Cell, Role


def on_variant(lesson: Lesson, number: int) -> Lesson:
    """Return the assignment as it is run and judged on this table."""
    variant = lesson.tables.variants[number].opened()
    notebooks = [replace(notebook, variant=variant) for notebook in lesson.notebooks]
    return replace(lesson, notebooks=notebooks, one_table=lesson.tables.only(number))


def solved_on_variant(lesson: Lesson, number: int, student_id: str = "key") -> Lesson:
    """Return the same, with this table's answers in place of the solution's."""
    own = on_variant(lesson, number)
    variant = lesson.tables.variants[number]
    notebooks = [
        replace(each, solution=[solved_cell(cell, variant, student_id) for cell in each.solution])
        for each in own.notebooks
    ]
    return replace(own, notebooks=notebooks)


def solved_cell(cell: Cell, variant: StoredVariant, student_id: str) -> Cell:
    """Return a cell of the solution, with this table's answers in it."""
    if cell.role is not Role.ANSWER:
        return cell
    if cell.kind == "code":
        answers = variant.answers | {ID_NAME: student_id}
        return replace(cell, source=_with_values(cell.source, answers))
    return replace(cell, source=variant.notes or cell.source)


def _with_values(source: str, values: Mapping[str, Any]) -> str:
    lines = source.lstrip().splitlines()
    tree = parse_cell(source.lstrip())
    for statement in reversed(tree.body if tree else []):
        match statement:
            case ast.Assign([ast.Name(name)]) if name in values:
                value = pprint.pformat(values[name], compact=True)
                lines[statement.lineno - 1 : statement.end_lineno] = [f"{name} = {value}"]
    return "\n".join(lines)

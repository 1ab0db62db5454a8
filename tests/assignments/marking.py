"""Makes an assignment's tables, and marks answers on them with its own test cells."""

from contextlib import redirect_stdout, suppress
from functools import cache
from io import StringIO
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
from lesson_support import ROOT

import pca_helpers
from autograder.assignment.allocation import Allocation
from autograder.assignment.generating import generator, generator_path
from autograder.assignment.variant import StoredVariant
from autograder.checks.engine.verdict import FAILING
from autograder.checks.engine.whole_cell import run_test_cell
from autograder.course.folder import Course
from autograder.course.lesson import Lesson
from autograder.course.personalising import solved_on_variant
from autograder.course.tables import IssuedTables
from autograder.notebooks.cells import Role
from autograder.values.encoding import decode
from autograder.values.namespace import answer_request


@cache
def assignment(name, count):
    with generator(generator_path(ROOT, name)) as generate:
        made = [StoredVariant.of(generate(f"test {number}")) for number in range(count)]
    return with_variants(Lesson.read(Course(ROOT), name), made)


def with_variants(lesson, made):
    return lesson.with_record(tables=IssuedTables(Allocation("", {}), dict(enumerate(made, 1))))


def stored_variants(lesson):
    return list(lesson.tables.variants.values())


def marked_cells(lesson):
    return [cell for cell in lesson.notebooks[0].master if cell.role is Role.TEST]


def failures(lesson, variant, answers):
    """The message of each test that these answers fail, by the test's name."""

    def ask(request):
        return decode(answer_request(answers, request))

    last = {c.name: run_test_cell(c.source, ask, set, variant)[-1] for c in marked_cells(lesson)}
    return {name: verdict.message for name, verdict in last.items() if verdict.state in FAILING}


def share_earned(lesson, variant, answers):
    lost, cells = failures(lesson, variant, answers), marked_cells(lesson)
    return 1 - sum(c.points for c in cells if c.name in lost) / sum(c.points for c in cells)


def run_on(cells, variant):
    """The variables that this code leaves, on this table. It carries on after an error."""
    plt = MagicMock(**{"subplots.return_value": (None, [MagicMock(), MagicMock()])})
    helpers = vars(pca_helpers) | {"biplot": MagicMock()}
    names = helpers | {"np": np, "pd": pd, "plt": plt, "ph": SimpleNamespace(**helpers)}
    names["my_table"] = lambda _: variant.table.copy()
    for cell in cells:
        if cell.kind == "code" and (cell.role is Role.ANSWER or cell.name == "your-table"):
            with suppress(Exception), redirect_stdout(StringIO()):
                exec(cell.source, names)
    return names


def key_for(lesson, number):
    return solved_on_variant(lesson, number).notebooks[0].solution

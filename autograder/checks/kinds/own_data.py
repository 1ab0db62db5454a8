"""The checks of a project, whose table the student brings. Bundled data is for practice only."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.engine.bundled import bundled_source
from autograder.checks.engine.public import public_check
from autograder.checks.engine.running import fetch, run_check
from autograder.checks.engine.session import Session, current, using
from autograder.checks.engine.verdict import Mistake, State, Verdict, not_yet
from pca_helpers.validation import InputError

# The names under which a project's student keeps their table, and their choices.
TABLE = "my_table"
DATA = "my_data"
SCALE = "my_scale"
K = "my_k"

# What a mark records as its mistake when the work is right, and only its table earns no credit.
ON_PRACTICE_DATA = "practice data"

_FEWEST_ROWS = 30
_FEWEST_COLUMNS = 4


@dataclass(frozen=True)
class OwnAnalysis:
    """A student's table, whether they standardise it, and how many components they keep."""

    data: pd.DataFrame
    scale: bool
    k: int


@public_check(shows_answer=False)
def own_table(name: str, *, cleaned: bool = False) -> None:
    """Check that a table is the student's own, and is large enough for a project.

    Parameters
    ----------
    name : str
        The name of the student's DataFrame.
    cleaned : bool
        Whether it must also be ready for PCA: complete, with no text, no repeated row name, and
        no column that is constant, numbers the rows, or is a weighted sum of others.

    Examples
    --------
    >>> trees = load_dataset("scor").head(5)
    >>> check.own_table("trees")
    ✘ Not yet: `trees`. The table is too small. It needs 30 rows, and has 5.
    """

    def judge(table: Any) -> Verdict:
        fault = _unusable(table) or (_not_cleaned(table) if cleaned else None)
        return fault or _practice(name, table) or Verdict(State.RIGHT)

    run_check(name, judge)


@public_check(shows_answer=False)
def own_analysis(name: str, judge: Callable[[OwnAnalysis], None]) -> None:
    """Check a result against the student's own `my_data`, `my_scale` and `my_k`.

    A right result does not pass if `my_data`, or `my_table` before it, is a bundled data set.

    Parameters
    ----------
    name : str
        The name of the student's variable.
    judge : function
        Calls any checks on `name`. Its argument has the student's `data`, `scale` and `k`.

    Examples
    --------
    >>> my_data, my_scale, my_k = check.unseen(seed=1), False, 2
    >>> shares = pca(my_data, scale=False).pve
    >>> check.own_analysis("shares", lambda own: check.pve("shares", own.data, scale=own.scale))
    ✔ Right: `shares`.
    """
    table = fetch(DATA)
    own = _analysis(table, fetch(SCALE), fetch(K))
    if isinstance(own, Verdict):
        run_check(name, lambda _: own)
        return
    try:
        with using(_InPlaceOfRight(current(), _practice(DATA, table))):
            judge(own)
    except InputError as error:
        refusal = not_yet(f"This cannot be worked out from your `{DATA}`.", detail=str(error))
        run_check(name, lambda _: refusal)


@dataclass(frozen=True)
class _InPlaceOfRight:
    """A session that reports `substitute`, if there is one, where an answer is right."""

    session: Session
    substitute: Verdict | None
    variant = None

    def ask(self, request: dict[str, Any]) -> Any:
        return self.session.ask(request)

    def wrong_answers(self) -> set[str]:
        return self.session.wrong_answers()

    def report(self, verdict: Verdict) -> None:
        if self.substitute and verdict.state is State.RIGHT:
            verdict = replace(self.substitute, subject=verdict.subject)
        self.session.report(verdict)


def _practice(name: str, table: pd.DataFrame) -> Verdict | None:
    """Return the verdict on right work, if this table or the one as it was read is bundled."""
    for each, value in {TABLE: fetch(TABLE), name: table}.items():
        if isinstance(value, pd.DataFrame) and (source := bundled_source(value)):
            advice = (
                f"`{each}` holds the course's `{source}` data, which is for practice and earns no "
                "points. For credit, read a table of your own, and run the cells again."
            )
            return Mistake(ON_PRACTICE_DATA, "Right, but on practice data.", advice).verdict()
    return None


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    return table.select_dtypes(["number", "bool"], exclude="complex").astype(float)


def _unusable(table: Any) -> Verdict | None:
    if not isinstance(table, pd.DataFrame):
        return not_yet("The table should be a DataFrame.")
    if len(table) < _FEWEST_ROWS:
        sizes = f"It needs {_FEWEST_ROWS} rows, and has {len(table)}."
        return not_yet("The table is too small.", detail=sizes)
    columns = _numbers(table).shape[1]
    if columns < _FEWEST_COLUMNS:
        sizes = f"It needs {_FEWEST_COLUMNS} columns of numbers, and has {columns}."
        advice = "If numbers were read as text, see how the file marks its gaps."
        return not_yet("The table is too small.", advice, sizes)
    if table.columns.has_duplicates:
        return not_yet("Two columns of the table have the same name.", "Rename or drop one.")
    return None


def _not_cleaned(table: pd.DataFrame) -> Verdict | None:
    numbers = _numbers(table)
    faults = {
        "does not hold numbers. Leave it out": ~table.dtypes.index.to_series().isin(list(numbers)),
        "has gaps or infinite values. Drop it, or those rows": ~np.isfinite(numbers).all(),
        "never varies. Leave it out": numbers.nunique() == 1,
        "only numbers the rows. Leave it out": numbers.apply(_numbers_the_rows),
    }
    for fault, has_it in faults.items():
        if has_it.any():
            return not_yet(f"The column `{str(has_it.idxmax())[:80]}` {fault}.")
    if table.index.has_duplicates:
        return not_yet(
            "Some rows have the same name.", "Number them with `reset_index(drop=True)`."
        )
    standardised = (numbers - numbers.mean()) / numbers.std()
    is_tall = len(numbers) > numbers.shape[1]
    if is_tall and np.linalg.matrix_rank(standardised.fillna(0), tol=1e-8) < numbers.shape[1]:
        return not_yet("One column is a weighted sum of others.", "Find it, and leave it out.")
    return None


def _numbers_the_rows(column: pd.Series) -> bool:
    """Whether a column counts up in ones, apart from some rows that were dropped."""
    steps = column.diff().iloc[1:]
    return bool((steps >= 1).all() and (steps == 1).mean() > 0.5)


def _analysis(table: Any, scale: Any, k: Any) -> OwnAnalysis | Verdict:
    """Return what to judge a result against, or else what the student must supply first."""
    if isinstance(table, pd.DataFrame):
        table = _numbers(table).dropna()
    if fault := _unusable(table):
        return replace(fault, context=f"This is checked against your `{DATA}`.")
    if not isinstance(scale, bool):
        return not_yet(f"Set `{SCALE}` to `True` or `False` first.")
    most = min(len(table) - 1, table.shape[1])
    if type(k) is not int or not 1 <= k <= most:
        return not_yet(f"Set `{K}` to a whole number from 1 to {most} first.")
    return OwnAnalysis(table, scale, k)

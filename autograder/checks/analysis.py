"""The right analysis of a table, and the analyses that result from a wrong first step.

Every kind of answer is a function of an `Analysis`. So each slip listed here is recognised in
eigenvalues, loadings, scores and whatever else it affects.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from autograder.checks import mistakes
from autograder.checks.session import Answer, Call
from autograder.checks.verdict import Mistake
from pca_helpers import load_dataset
from pca_helpers.decomposition import principal_axes, standardise
from pca_helpers.validation import Array, InputError, as_table

Data: TypeAlias = str | pd.DataFrame | Array | None


@dataclass(frozen=True)
class Analysis:
    """Data `x`, prepared as `z = (x - center) / scale`, whose variances divide by `divisor`."""

    x: Array
    z: Array
    center: Array
    scale: Array
    rows: pd.Index
    columns: pd.Index
    divisor: int
    axes: Callable[[], tuple[Array, Array]] = field(repr=False)
    is_scaled: bool = False
    stretch: float = 1.0  # of z, since `axes` was set

    @cached_property
    def eigenvalues(self) -> Array:
        """One for each variable, so wide data ends in zeros."""
        variances = (self.axes()[0] * self.stretch) ** 2 * (len(self.z) - 1) / self.divisor
        return np.pad(variances, (0, self.z.shape[1] - len(variances)))

    @property
    def vectors(self) -> Array:
        return self.axes()[1]

    @property
    def rank(self) -> int:
        sdev = self.axes()[0]
        return int((sdev > sdev[0] * 1e-12).sum())

    @cached_property
    def ties(self) -> Any:
        """A number for each component, shared by those whose eigenvalues are equal."""
        sdev = self.axes()[0]
        drops = sdev[:-1] - sdev[1:] > 1e-7 * sdev[:-1] + 1e-12 * sdev[0]
        return np.concatenate([[0], np.cumsum(drops)])

    def conventions(self) -> Iterator[tuple[str, "Analysis"]]:
        """This analysis as R does it, then with n in place of n - 1 at either step."""
        n = len(self.z)
        yield "", self
        if self.is_scaled:
            factor = np.sqrt(n / (n - 1))
            by_n = replace(self, z=self.z * factor, scale=self.scale / factor, stretch=factor)
            yield mistakes.DIVISOR_N, by_n
            yield mistakes.DIVISOR_N, replace(by_n, divisor=n)
        yield mistakes.DIVISOR_N, replace(self, divisor=n)


def analyse(table: pd.DataFrame, scale: bool) -> Analysis:
    x = table.to_numpy(dtype=float, na_value=np.nan)
    z = x.copy()
    center, sd = standardise(z, scale)
    divided_by = np.where(scale & (sd > 0), sd, 1)
    axes = cache(lambda: principal_axes(z))
    return Analysis(x, z, center, divided_by, table.index, table.columns, len(x) - 1, axes, scale)


def _prepared_as(right: Analysis, z: Array, **changes: Any) -> Analysis:
    return replace(right, z=z, axes=cache(lambda: principal_axes(np.nan_to_num(z))), **changes)


def table_for(of: Data, answer: Answer) -> pd.DataFrame:
    """The data that a check names, or else the first argument of the student's function."""
    if of is None and isinstance(answer, Call) and answer.args:
        of = answer.args[0]
    if of is None:
        raise InputError("Tell the check which data it is about, with of=...")
    return load_dataset(of) if isinstance(of, str) else as_table(of)


@dataclass(frozen=True)
class Problem:
    """A table, of which the numeric columns outside `drop` and the complete rows are analysed."""

    table: pd.DataFrame
    scale: bool
    drop: Sequence[str]

    @cached_property
    def variables(self) -> pd.DataFrame:
        kept = self.table.drop(columns=self.drop) if len(self.drop) else self.table
        numeric = [dtype.kind in "iufb" for dtype in kept.dtypes]
        return kept if all(numeric) else kept.loc[:, numeric]

    @cached_property
    def complete(self) -> Any:
        return ~np.isnan(self.variables.to_numpy(dtype=float, na_value=np.nan)).any(axis=1)

    @cached_property
    def right(self) -> Analysis:
        return analyse(self.variables[self.complete], self.scale)

    def slips(self) -> Iterator[tuple[Mistake, Analysis]]:
        yield from self._scaling_slips()
        yield from self._column_slips()
        if not self.complete.all() or self.table.isna().any(axis=None):
            yield from self._missing_value_slips()

    def _scaling_slips(self) -> Iterator[tuple[Mistake, Analysis]]:
        right = self.right
        x, nothing, ones = right.x, np.zeros_like(right.center), np.ones_like(right.scale)
        other = analyse(self.variables[self.complete], not self.scale)
        if self.scale:
            variance = right.scale**2
            detail = (
                f"`{right.columns[variance.argmax()]}` then weighs most, with a variance "
                f"{variance.max() / variance.min():,.1f} times that of "
                f"`{right.columns[variance.argmin()]}`."
            )
            yield replace(mistakes.NOT_SCALED, detail=detail), other
            by_variance = _prepared_as(right, right.z / right.scale, scale=variance)
            yield mistakes.DIVIDED_BY_VARIANCE, by_variance
            uncentred = _prepared_as(right, x, center=nothing, scale=ones, is_scaled=False)
            yield mistakes.NOT_CENTRED, uncentred
        else:
            yield mistakes.SCALED, other
        yield mistakes.NOT_CENTRED, _prepared_as(right, x / right.scale, center=nothing)
        by_row = x.T.copy()
        standardise(by_row, self.scale)
        yield mistakes.WRONG_AXIS, _prepared_as(right, by_row.T)
        # np.cov and scikit-learn then centre the columns themselves.
        yield mistakes.WRONG_AXIS, _prepared_as(right, by_row.T - by_row.mean(axis=1))
        for rows in (right.z, x):
            for scaled in (False, True):
                turned = pd.DataFrame(rows.T, right.columns, right.rows, copy=False)
                if len(turned) > 1 and len(turned.columns) <= 2000:
                    yield mistakes.ROWS_AS_VARIABLES, analyse(turned, scaled)

    def _column_slips(self) -> Iterator[tuple[Mistake, Analysis]]:
        table = self.table
        if table.index.name is not None and table.index.name not in table:
            table = table.assign(**{str(table.index.name): table.index})
        extra = [name for name in table if name not in self.variables][:12]
        numeric = [name for name in extra if name in self.drop and table[name].dtype.kind in "iufb"]
        for names in [[name] for name in extra] + [numeric] * (len(numeric) > 1):
            wider = table[[name for name in table if name in self.variables or name in names]]
            codes = {
                name: pd.factorize(wider[name], sort=True)[0]
                for name in names
                if wider[name].dtype.kind not in "iufb"
            }
            wider = wider.assign(**codes).dropna()
            if len(wider) > 1:
                detail = f"Here that is {' and '.join(f'`{name}`' for name in names)}."
                yield replace(mistakes.COLUMN_LEFT_IN, detail=detail), analyse(wider, self.scale)

    def _missing_value_slips(self) -> Iterator[tuple[Mistake, Analysis]]:
        variables = self.variables
        for mistake, table in (
            (mistakes.GAPS_AS_ZERO, variables.fillna(0)),
            (mistakes.GAPS_AS_MEAN, variables.fillna(variables.mean())),
            (mistakes.COLUMNS_DROPPED, variables.dropna(axis=1)),
            (mistakes.TOO_MANY_ROWS_DROPPED, variables[self.table.notna().all(axis=1)]),
        ):
            if len(table) > 1 and len(table.columns):
                yield mistake, analyse(table, self.scale)
        early = (variables - variables.mean()) / (variables.std() if self.scale else 1)
        z = early[self.complete].to_numpy(dtype=float)
        yield mistakes.SCALED_BEFORE_DROPPING, _prepared_as(self.right, z)
        yield mistakes.SCALED_BEFORE_DROPPING, _prepared_as(self.right, z - z.mean(axis=0))
        pairwise = np.nan_to_num(variables.corr() if self.scale else variables.cov())
        eigenvalues, vectors = np.linalg.eigh(pairwise)
        axes = (np.sqrt(eigenvalues[::-1].clip(0)), vectors[:, ::-1])
        yield mistakes.PAIRWISE, replace(self.right, axes=lambda: axes)


def problem_for(answer: Answer, of: Data, scale: bool, drop: str | Sequence[str]) -> Problem:
    return Problem(table_for(of, answer), scale, [drop] if isinstance(drop, str) else list(drop))

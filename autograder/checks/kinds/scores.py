"""Scores: where the fitted rows, or new ones, lie on the components."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from autograder.checks.engine import mistakes
from autograder.checks.engine.analysis import Analysis, Divisor
from autograder.checks.engine.cache import fingerprint
from autograder.checks.engine.calls import Answer
from autograder.checks.engine.columns import allowing_solver_error, any_columns, component_columns
from autograder.checks.engine.kind import Kind, Selection
from autograder.checks.engine.problem import Data
from autograder.checks.engine.public import public_check
from autograder.checks.engine.targets import Target, WrongTargets
from autograder.checks.engine.weights import MOST_VARIABLES, applied_to, misread_weights
from pca_helpers.validation import Array, as_table

_NEARLY = 1e-3  # of the scores' length


@public_check(shows_answer=False)
def scores(
    answer: Answer,
    of: Data = None,
    *,
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    component: int | None = None,
    new: pd.DataFrame | None = None,
) -> None:
    """Check the rows' coordinates, observations by components, under either sign.

    Parameters
    ----------
    {answer}
    {table}
    {scale}
    {components}
    new : DataFrame, optional
        Ask for the scores of these rows, on the components of `of`.

    Examples
    --------
    >>> cars = load_dataset("mtcars")
    >>> placed = pca(cars[:25]).transform(cars[25:])
    >>> check.scores("placed", of=cars[:25], new=cars[25:])
    ✔ Right: `placed`.
    """
    score_kind(AnswerRows(new)).check(answer, of, scale, drop, k, component)


class AnswerRows:
    """The rows that an answer is about: `new` ones, or else those that were fitted."""

    def __init__(self, new: pd.DataFrame | Array | None = None) -> None:
        self._new = None if new is None else as_table(new).copy()
        self.key = fingerprint(new)

    @property
    def are_fitted(self) -> bool:
        return self._new is None

    @property
    def can_be_refitted(self) -> bool:
        return self._new is not None and len(self._new) > 1

    @cached_property
    def _numbers(self) -> tuple[dict[object, int], Array]:
        assert self._new is not None
        numeric = self._new.select_dtypes(["number", "bool"])
        values = numeric.to_numpy(dtype=float, na_value=np.nan)
        lacking = np.full((len(values), 1), np.nan)
        return {name: at for at, name in enumerate(numeric)}, np.hstack([values, lacking])

    def names(self, analysis: Analysis) -> pd.Index:
        return analysis.rows if self._new is None else self._new.index

    def raw(self, analysis: Analysis) -> Array:
        """NaN where a slip brought in a column that the new rows lack."""
        if self._new is None:
            return analysis.x
        position, values = self._numbers
        return values[:, [position.get(name, -1) for name in analysis.columns.tolist()]]

    def prepared(self, analysis: Analysis) -> Array:
        if self._new is None:
            return analysis.z
        return (self.raw(analysis) - analysis.center) / analysis.scale

    def by_themselves(self, analysis: Analysis) -> Analysis:
        """The new rows with their own means and scales, under the same convention."""
        return _like(analysis, self.raw(analysis))

    def refits(self, analysis: Analysis) -> Iterator[Analysis]:
        yield self.by_themselves(analysis)
        if analysis.is_scaled:
            yield analysis.of_other(self.prepared(analysis), scale=False)

    def pooled(self, analysis: Analysis) -> Iterator[Analysis]:
        """The held-out rows let into the scaling and the PCA, or into the scaling alone."""
        both = _like(analysis, np.vstack([analysis.x, self.raw(analysis)]))
        yield both
        if analysis.is_scaled:
            fit = analysis.of_other(both.z[: len(analysis.x)], scale=False)
            yield replace(fit, center=analysis.center, scale=both.scale)


def _like(analysis: Analysis, x: Array) -> Analysis:
    scalings = list(analysis.of_other(x, analysis.is_scaled).conventions(Divisor.IN_SCALING))
    return scalings[0 if analysis.stretch == 1 else -1][1]


def score_kind(rows: AnswerRows) -> Kind:
    def projected(z: Array, vectors: Array, analysis: Analysis, selection: Selection) -> Target:
        # A large table has hundreds of components, of which few are asked for or tied with those.
        ties = analysis.ties
        last = min(selection.last or len(ties), len(ties))
        needed = vectors[:, : ties.searchsorted(ties[last - 1], side="right")]
        return component_columns(z @ needed, rows.names(analysis), analysis, selection)

    def target(analysis: Analysis, selection: Selection) -> Target:
        return projected(rows.prepared(analysis), analysis.vectors, analysis, selection)

    def own_mistakes(analysis: Analysis, selection: Selection) -> WrongTargets:
        x = rows.raw(analysis)
        z = rows.prepared(analysis)
        vectors = analysis.vectors
        right = target(analysis, selection)
        whitening = vectors / np.where(analysis.sdev > 0, analysis.sdev, 1)
        yield mistakes.VECTORS_UNSORTED, any_columns(z @ vectors, right, selection)
        yield mistakes.TRANSPOSED, right.transposed()
        wrong = [
            (mistakes.RAW_PROJECTED, x, vectors),
            (mistakes.WHITENED, z, whitening),
            (mistakes.WHITENED, z, whitening / np.sqrt(analysis.divisor)),
            (mistakes.ROWS_REVERSED, z, vectors[::-1, ::-1]),
        ]
        if analysis.is_scaled:
            wrong.append((mistakes.RAW_PROJECTED, x - analysis.center, vectors))
            wrong.append((mistakes.RAW_PROJECTED, x / analysis.scale, vectors))
        if rows.can_be_refitted:
            alone = rows.by_themselves(analysis)
            wrong.append((mistakes.RESCALED, alone.z, vectors))
            if analysis.is_scaled:
                wrong.append((mistakes.RESCALED, (x - alone.center) / analysis.scale, vectors))
                wrong.append((mistakes.RESCALED, (x - analysis.center) / alone.scale, vectors))
            for pooled in rows.pooled(analysis):
                yield mistakes.FITTED_ON_ALL, target(pooled, selection)
            for own in rows.refits(analysis):
                refitted = projected(own.z, own.vectors, own, selection)
                yield mistakes.REFITTED, replace(refitted, labels=right.labels)
        for mistake, data, weights in wrong:
            yield mistake, projected(data, weights, analysis, selection)
        if vectors.shape[0] == vectors.shape[1] <= MOST_VARIABLES:
            # Z V' in place of Z V, for whichever signs the columns of V had.
            across = Target(vectors[selection.positions]).signs_free().transposed()
            yield from applied_to(z, [(mistakes.ROW_FOR_COLUMN, across)])

    def further_mistakes(analysis: Analysis, selection: Selection) -> WrongTargets:
        z = rows.prepared(analysis)
        right = target(analysis, selection)
        sdev = analysis.sdev[selection.positions]
        ranges = np.ptp(right.values, axis=0).clip(1e-300)
        for mistake, factors in (
            (mistakes.SCORES_OVER_RANGE, 1 / ranges),
            (mistakes.SCORES_STRETCHED, sdev),
            (mistakes.SCORES_STRETCHED, sdev**2),
        ):
            yield mistake, replace(right, values=right.values * factors).signs_free()
        yield mistakes.SCORES_OVER_RANGE, _from_zero_to_one(right, ranges)
        spread = right.values.std(axis=0).clip(1e-300)
        yield mistakes.WHITENED, Target(right.values / spread, right.labels).signs_free()
        if analysis.is_scaled:
            raw = analysis.of_other(analysis.x, scale=False)
            for data in (z, z - raw.center):  # `transform` subtracts the means of the fit
                yield mistakes.FITTED_UNSCALED, projected(data, raw.vectors, raw, selection)
        yield from applied_to(z, misread_weights(analysis, len(sdev)))

    def progress(analysis: Analysis, answer: Array) -> str:
        z = rows.prepared(analysis)
        if len(z) <= 2 * z.shape[1] or z.shape[1] > MOST_VARIABLES:
            return ""  # with so few rows, almost anything is a weighted sum of the columns
        design = np.column_stack([z - z.mean(axis=0), np.ones(len(z))])
        residuals = answer - design @ np.linalg.lstsq(design, answer)[0]
        if np.linalg.norm(residuals) <= _NEARLY * np.linalg.norm(answer):
            return (
                "Each column is a weighted sum of the right variables, in the right rows, so the "
                "fault is in the scaling or in the weights."
            )
        return (
            "These are not weighted sums of the table's variables, so look first at the data that "
            "went in: its columns, its values and the order of its rows."
        )

    return Kind(
        ("scores", rows.key),
        target,
        own_mistakes,
        "It needs a row for each observation and a column for each component asked for.",
        Divisor.IN_SCALING,
        allowing_solver_error(target),
        by_rows=rows.are_fitted,
        combines=rows.are_fitted,
        further_mistakes=further_mistakes,
        last_slips=[(mistakes.TRANSPOSED, Target.transposed)],
        progress=progress,
    )


def _from_zero_to_one(scores: Target, ranges: Array) -> Target:
    """Each column min-max scaled, under either sign."""
    scaled = (scores.values - scores.values.min(axis=0)) / ranges
    centred = Target(scaled - 0.5).signs_free()

    def nearest(answer: Array) -> Array | None:
        closest = centred.closest_to(answer - 0.5)
        return None if closest is None else closest + 0.5

    return Target(scaled, scores.labels, nearest)

"""Data rebuilt from the first `k` components, and how far that is from the original."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from autograder.checks import mistakes
from autograder.checks.analysis import Analysis, Data
from autograder.checks.directions import turned_towards
from autograder.checks.kind import Kind, Selection, Ways
from autograder.checks.session import Answer
from autograder.checks.targets import Target
from pca_helpers.validation import Array

Units = Literal["original", "standard"]
Measure = Literal["mse", "rmse", "sse", "share"]

_MEASURES: dict[str, Callable[[Array, Array], float]] = {
    "mse": lambda errors, _: (errors**2).mean(),
    "rmse": lambda errors, _: np.sqrt((errors**2).mean()),
    "sse": lambda errors, _: (errors**2).sum(),
    "share": lambda errors, centred: (errors**2).sum() / (centred**2).sum(),
}


def reconstruction(
    answer: Answer,
    of: Data = None,
    *,
    k: int,
    scale: bool = True,
    drop: Sequence[str] = (),
    units: Units = "original",
    row: object = None,
) -> None:
    """The table, or the one `row` with that name, rebuilt from `k` components."""

    def target(analysis: Analysis, selection: Selection) -> Target:
        if units == "standard":
            return _rebuilt(analysis, selection, 1, 0, row)
        return _rebuilt(analysis, selection, analysis.scale, analysis.center, row)

    def own_mistakes(analysis: Analysis, selection: Selection) -> Ways:
        scale, center = analysis.scale, analysis.center
        if units == "standard":
            yield mistakes.ORIGINAL_UNITS, _rebuilt(analysis, selection, scale, center, row)
            return
        yield mistakes.MEAN_NOT_RESTORED, _rebuilt(analysis, selection, scale, 0, row)
        if analysis.is_scaled:
            yield mistakes.STANDARD_UNITS, _rebuilt(analysis, selection, 1, 0, row)
            for wrong in (center, center * scale):
                stretch = 1 if wrong is center else scale
                yield (
                    mistakes.SCALE_NOT_RESTORED,
                    _rebuilt(analysis, selection, stretch, wrong, row),
                )

    layout = "Rebuilt data has the shape of the original, however few components it uses."
    Kind(target, own_mistakes, layout).check(answer, of, scale, drop, k)


def reconstruction_error(
    answer: Answer,
    of: Data = None,
    *,
    k: int,
    scale: bool = True,
    drop: Sequence[str] = (),
    units: Units = "original",
    measure: Measure = "mse",
) -> None:
    """The error over all cells. "share" is the squared error over the total sum of squares."""

    def error(analysis: Analysis, selection: Selection, units: Units, measure: str) -> Target:
        kept = analysis.vectors[:, : selection.k]
        unit = analysis.scale if units == "original" else 1
        errors = (analysis.z - analysis.z @ kept @ kept.T) * unit
        value = np.array(_MEASURES[measure](errors, analysis.z * unit))
        whole = _MEASURES[measure](analysis.z * unit, analysis.z * unit)
        return Target(value, spread=np.array(value + 1e-3 * whole))

    def own_mistakes(analysis: Analysis, selection: Selection) -> Ways:
        if units == "original":
            yield mistakes.STANDARD_UNITS, error(analysis, selection, "standard", measure)
        else:
            yield mistakes.ORIGINAL_UNITS, error(analysis, selection, "original", measure)
        for other in _MEASURES.keys() - {measure}:
            yield mistakes.OTHER_MEASURE, error(analysis, selection, units, other)
        right = error(analysis, selection, units, measure)
        if measure == "share":
            yield mistakes.PER_CENT, right.times(100)
            yield mistakes.KEPT_FOR_LOST, Target(1 - right.values)

    kind = Kind(lambda a, s: error(a, s, units, measure), own_mistakes, "Give a single number.")
    kind.check(answer, of, scale, drop, k)


def _rebuilt(
    analysis: Analysis, selection: Selection, scale: Array | int, center: Array | int, row: object
) -> Target:
    z, vectors, k = analysis.z, analysis.vectors, selection.k
    values = z @ vectors[:, :k] @ vectors[:, :k].T * scale + center
    spread = z.std(axis=0) * scale
    if row is not None:
        at = analysis.rows.get_indexer([row])[0]
        return Target(values[at], (analysis.columns,), spread=spread)

    def nearest(answer: Array) -> Array | None:
        if answer.shape != values.shape:
            return None
        if k is None or k >= analysis.rank or analysis.ties[k - 1] != analysis.ties[k]:
            return values
        # k cuts through tied components, so use those of them that the answer used.
        used = np.linalg.svd((answer - center) / scale, full_matrices=False)[2][:k].T
        kept = turned_towards(used, vectors, analysis.ties)
        return z @ kept @ kept.T * scale + center

    return Target(values, (analysis.rows, analysis.columns), nearest, spread)

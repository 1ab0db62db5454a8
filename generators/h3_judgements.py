"""Draws what the third assignment's laboratory needs, with one clear right answer to each need."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from h3_samples import Design, Samples, unrelated_to
from numpy.random import Generator
from numpy.typing import NDArray
from simulating import pick, shuffled, standardised

from pca_helpers.regression import predict_for_every_m, split_rows
from pca_helpers.validation import Array

DOUBTFUL = 2  # the notebook calls a sample doubtful within this many RMSEs of the limit

_FOLD_COUNTS = (10, 10, 5, 5, 5, 5, 5)
# The notebook says that PCR helps if its error is at most 2/3 of that of least squares.
_CLEARLY_HELPS = 0.42
_CLEARLY_DOES_NOT = 0.78
_TOLERANCE_MARGIN = 1.17  # the least ratio between a tolerance and an error that decides it
_OUT_OF_REACH = 0.55  # a tolerance that no model meets, as a share of the least error
_WELL_INSIDE = 0.3  # in RMSEs: some sample lies this far inside each zone of the decision
_RECORD_CORRELATIONS = np.array([0.85, 0.68, 0.52, 0.36, 0.15, 0.04])
_USEFUL_RECORDS = 4


@dataclass(frozen=True)
class Tolerance:
    rmse: float
    smallest_m: int | None  # None if no model meets it


@dataclass(frozen=True)
class Selection:
    """The laboratory picks a sample if `side * (prediction - limit) > margin * error`."""

    limit: float
    side: int  # 1 if it wants a high response, and -1 if a low one
    margin: int

    def picks(self, predictions: Array, error: float) -> NDArray[np.bool_]:
        return self.side * (predictions - self.limit) > self.margin * error


@dataclass(frozen=True)
class Records:
    """The other columns, in the order of their correlation with the residuals, strongest first."""

    names: list[str]
    values: Array
    in_time: list[str]


def cross_validated(rng: Generator, samples: Samples) -> Array:
    """Return the mean squared error for k = 0, 1, 2... (columns) on several foldings (rows)."""
    x = samples.x
    y = samples.y
    curves: list[Array] = []
    for folds in _FOLD_COUNTS:
        # The first folds are consecutive, so that the key shows what `pcr` gives by default.
        order = rng.permutation(len(y)) if curves else np.arange(len(y))
        squares = []
        for train, test in split_rows(folds, x, y):
            predicted = predict_for_every_m(x[order[train]], y[order[train]], x[order[test]], True)
            squares.append((predicted - y[order[test], None]) ** 2)
        curves.append(np.vstack(squares).mean(axis=0))
    return np.array(curves)


def shows_whether_pcr_helps(design: Design, curves: Array) -> bool:
    against_least_squares = curves.min(axis=1) / curves[:, -1]
    if design.pcr_helps:
        return bool(against_least_squares.max() < _CLEARLY_HELPS)
    return bool(against_least_squares.min() > _CLEARLY_DOES_NOT)


def clear_tolerances(design: Design, curves: Array) -> list[Tolerance] | None:
    """Return a tolerance in each step of the error curve, and one below them all.

    Return None if any step is too small. Leaving out just that one would favour the others.
    """
    errors = np.sqrt(curves)
    tolerances = [Tolerance(_OUT_OF_REACH * errors.min(), None)]
    for m in design.useful:
        before = errors[:, :m].min()
        after = errors[:, m].max()
        if before / after < _TOLERANCE_MARGIN**2:
            return None
        tolerances.append(Tolerance(float(np.sqrt(before * after)), m))
    return tolerances


def draw_selection(
    rng: Generator, predictions: Array, error: float, decimals: int
) -> Selection | None:
    """Return a rule, or None if the laboratory's attitude to risk would not change its picks."""
    limit = float(f"{np.quantile(predictions, rng.uniform(0.2, 0.8)):.3g}")
    margins = (-DOUBTFUL, 0, DOUBTFUL)
    # Rounded predictions are accepted, so the attitude must change the picks from those too.
    beyond = (np.array([predictions, predictions.round(decimals)]) - limit) / error
    for low, high in pairwise((-np.inf, *margins, np.inf)):
        inside = (beyond > low + _WELL_INSIDE) & (beyond < high - _WELL_INSIDE)
        if not inside.all(axis=0).any():
            return None
    return Selection(limit, pick(rng, [1, -1]), pick(rng, margins))


def draw_records(rng: Generator, design: Design, samples: Samples) -> Records:
    """Return columns that hold more or less of what the sensors miss.

    The weaker ones repeat what the sensors already say, so their correlation with the response
    misleads. Each of the useful ones is equally likely to be the best that is known in time.
    """
    names = shuffled(rng, design.setting.records)
    missed = standardised(samples.residuals()[:, design.best_m - 1])
    already_known = samples.scores[:, design.useful[0] - 1]
    own = unrelated_to(rng, np.column_stack([samples.scores, samples.y]), len(names))
    spare_variance = 1 - _RECORD_CORRELATIONS**2
    repeated = rng.uniform(0, 0.8, len(names))
    z = (
        np.outer(missed, _RECORD_CORRELATIONS)
        + np.outer(already_known, np.sqrt(spare_variance * repeated))
        + own * np.sqrt(spare_variance * (1 - repeated))
    )
    values = 50 + 10 * z * rng.choice([-1, 1], len(names))
    best = int(rng.integers(_USEFUL_RECORDS))
    # With only one record in time, the best could be named without any calculation.
    weaker: list[str] = []
    while not weaker:
        weaker = [name for name in names[best + 1 :] if rng.random() < 0.5]
    return Records(names, values.round(1), [names[best], *weaker])

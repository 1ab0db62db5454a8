"""How far an ordinary row may lie from a fit, within its components and outside them."""

import numpy as np
import pandas as pd

from pca_helpers.numerics import quick_axes, standardise
from pca_helpers.result import PCAResult, require_unrotated
from pca_helpers.validation import Array, InputError, probability, refuse_weights

_FOLDS = 20


def distance_limits(fit: PCAResult, k: int, level: float = 0.95, new: bool = False) -> pd.Series:
    """Return the `t2` and `q` that a share `level` of normal rows would stay below.

    Rows that shaped the fit lie closer to it than `new` ones do, so each kind has its own limits.
    """
    from scipy import stats

    require_unrotated(fit)
    refuse_weights(
        fit.weights,
        "The limits for T² and Q",
        "Look for outliers in pca(data) without weights, or read fit.distances(k) without limits.",
    )
    q = fit.distances(k)["q"].to_numpy()
    level = probability(level, "level")
    n = len(fit.scores)
    if n < k + 3:
        raise InputError(f"Limits for {k} components need {k + 3} rows. Keep fewer components.")
    if new:
        t2 = k * (n - 1) * (n + 1) / (n * (n - k)) * stats.f.ppf(level, k, n - k)
        q = _held_out_q(fit, k)
        critical_value = stats.t.ppf(level, n - 1) * np.sqrt(1 + 1 / n)
    else:
        t2 = (n - 1) ** 2 / n * stats.beta.ppf(level, k / 2, (n - k - 1) / 2)
        critical_value = stats.norm.ppf(level)
    # The cube root of a sum of squares is close to normal (Wilson and Hilferty, 1931).
    roots = np.cbrt(q)
    limit = (roots.mean() + critical_value * roots.std(ddof=1)) ** 3
    # If the components hold everything, q is only rounding error, and must raise no alarm.
    return pd.Series({"t2": t2, "q": max(limit, 1e-18 * fit.eigenvalues.sum())}, name="limit")


def _held_out_q(fit: PCAResult, k: int) -> Array:
    """Return each row's q under a fit that has not seen it."""
    z = fit.scores.to_numpy() @ fit.loadings.to_numpy().T
    folds = np.arange(len(z)) % _FOLDS
    q = np.empty(len(z))
    for fold in np.unique(folds):
        held = folds == fold
        others = z[~held]
        center, sd = standardise(others, scale=False)
        scale = np.where(fit.scaled & (sd > 1e-8), sd, 1)
        _, axes = quick_axes(others / scale, k)
        rows = (z[held] - center) / scale
        q[held] = ((rows - rows @ axes @ axes.T) ** 2).sum(axis=1)
    return q

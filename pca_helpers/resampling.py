"""How much a PCA would change with another sample of rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.decomposition import pca, quick_axes, standardise
from pca_helpers.result import PCAResult
from pca_helpers.validation import (
    Array,
    InputError,
    as_numbers,
    as_table,
    probability,
    whole_number,
)

_MOST_KEPT = 50_000_000  # resampled loadings, which take 400 MB
_LEAST_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """Intervals round a fit, each meant to hold the population's value with probability `level`.

    Attributes
    ----------
    eigenvalues, pve : DataFrame
        Components by `estimate`, `low` and `high`.
    loadings_low, loadings_high : DataFrame
        Variables by components.
    too_close : list of pairs of names
        Neighbours whose variances cannot be told apart. Their plane may be stable, but their
        directions in it are not, so their own loadings and intervals mean little.
    """

    fit: PCAResult
    level: float
    eigenvalues: pd.DataFrame
    pve: pd.DataFrame
    loadings_low: pd.DataFrame
    loadings_high: pd.DataFrame
    too_close: list[tuple[str, str]]

    def __repr__(self) -> str:
        table = pd.concat({"eigenvalue": self.eigenvalues, "pve": self.pve}, axis=1).round(3)
        pairs = "; ".join(f"{one} and {other}" for one, other in self.too_close[:6]) or "none"
        return (
            f"{100 * self.level:g} % bootstrap intervals\n{table.to_string(max_rows=20)}\n"
            f"Too close to tell apart: {pairs}{'; and more' if self.too_close[6:] else ''}."
        )


def bootstrap(
    data: Any,
    k: int | None = None,
    scale: bool = True,
    resamples: int = 1000,
    level: float = 0.95,
    seed: int = 0,
) -> Bootstrap:
    """Refit the PCA on rows drawn with replacement, and give intervals for `k` components.

    Each refit's loadings are matched to the fit's, in order and in sign, by their directions.
    Eigenvalues are matched by rank, since the second eigenvalue means the second largest.
    """
    from scipy.optimize import linear_sum_assignment
    from scipy.special import stdtrit

    fit, x = pca(data, scale), as_numbers(as_table(data))
    (n, p), level = x.shape, probability(level, "level")
    if n < _LEAST_ROWS:
        raise InputError(f"The bootstrap needs at least {_LEAST_ROWS} rows, and there are {n}.")
    resamples = whole_number(resamples, "resamples", 20, min(10**6, max(20, _MOST_KEPT // p)))
    # A resample has only about two thirds of the rows, and so may have fewer components.
    most = min(fit.rank, n // 2, max(1, _MOST_KEPT // (resamples * p)))
    k = most if k is None else whole_number(k, "k", 1, most)
    axes = fit.loadings.to_numpy()[:, : min(k + 1, fit.rank)]
    values, totals = np.empty((resamples, k)), np.empty((resamples, 1))
    loadings, along = np.empty((resamples, p, k)), np.empty((resamples, axes.shape[1]))
    chance = np.random.default_rng(seed)
    for at in range(resamples):
        z = x[chance.integers(n, size=n)]
        standardise(z, scale)
        eigenvalues, vectors = quick_axes(z, min(n, p, 2 * k + 5))
        cosines = axes.T @ vectors
        own, matched = (order[:k] for order in linear_sum_assignment(-(cosines**2)))
        loadings[at] = vectors[:, matched] * np.sign(cosines[own, matched])
        values[at], totals[at] = eigenvalues[:k], eigenvalues.sum()
        along[at] = cosines**2 @ eigenvalues[: vectors.shape[1]]
    tails, names = [(1 - level) / 2, (1 + level) / 2], fit.sdev.index[:k]
    low, high = (
        pd.DataFrame(q, fit.loadings.index, names) for q in np.quantile(loadings, tails, axis=0)
    )
    shares, reach = values / totals.clip(1e-300), stdtrit(n - 1, tails[1])
    return Bootstrap(
        fit=fit,
        level=level,
        eigenvalues=_intervals(fit.eigenvalues[names], values, reach, p if scale else np.inf),
        pve=_intervals(fit.pve[names], shares, reach, 1),
        loadings_low=low,
        loadings_high=high,
        too_close=_too_close(fit, along, level),
    )


def _intervals(estimate: pd.Series, draws: Array, reach: float, most: float) -> pd.DataFrame:
    """Return intervals of `reach` root mean square errors, on the scale of cube roots.

    A variance's cube root is close to normal. A sample exaggerates its first eigenvalues, and a
    resample does so again; measuring the draws from the estimate counts that bias too.
    """
    middle = np.cbrt(estimate.to_numpy())
    margin = reach * np.sqrt(((np.cbrt(draws) - middle) ** 2).mean(axis=0))
    low, high = np.clip([(middle - margin) ** 3, (middle + margin) ** 3], 0, most)
    return pd.DataFrame({"estimate": estimate, "low": low, "high": high})


def _too_close(fit: PCAResult, along: Array, level: float) -> list[tuple[str, str]]:
    """`along` holds each resample's variances along the fit's own axes.

    If two eigenvalues are equal, their squared gap over its variance is chi-squared on 2 df.
    """
    gaps = -np.diff(fit.eigenvalues.to_numpy()[: along.shape[1]])
    is_close = gaps**2 <= -2 * np.log(1 - level) * np.diff(along).var(axis=0)
    return [(fit.sdev.index[at], fit.sdev.index[at + 1]) for at in np.flatnonzero(is_close)]

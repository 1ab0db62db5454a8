"""Rules for how many components to keep. Each takes a fit, or a table to standardise and fit."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.decomposition import pca
from pca_helpers.result import PCAResult, require_unrotated
from pca_helpers.rotation import Rotated
from pca_helpers.validation import Array, InputError, refuse_weights, several, whole_number

_ROUNDING = 1e-10


def as_fit(data: Any) -> PCAResult:
    fit = data if isinstance(data, PCAResult | Rotated) else pca(data)
    return require_unrotated(fit)


def kaiser(data: Any) -> int:
    """Count the components with more variance than one standardised variable has."""
    fit = as_fit(data)
    if not fit.scaled:
        raise InputError(
            "Kaiser's rule compares each eigenvalue with 1, the variance of a standardised "
            "variable, so it means nothing for unscaled data. Fit with scale=True, or use "
            "variance_threshold."
        )
    return int((fit.eigenvalues > 1 + _ROUNDING).sum())


def variance_threshold(data: Any, threshold: float = 0.9) -> int:
    """Return the fewest components that hold at least this proportion of the variance."""
    short = as_fit(data).cumulative_pve < proportion(threshold, "threshold") - _ROUNDING
    return int(short.sum()) + 1


def elbow(data: Any) -> int:
    """Return the component at the scree plot's elbow.

    That is the point farthest below the straight line from the first eigenvalue to the last.
    Some people keep it, and some keep only those before it.
    """
    return elbow_of(as_fit(data).eigenvalues.to_numpy())


def elbow_of(eigenvalues: Array) -> int:
    line = np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues))
    return int(np.argmax(((line - eigenvalues) / eigenvalues[0]).round(10))) + 1


@dataclass(frozen=True, eq=False, repr=False)
class ParallelAnalysis:
    """The data's eigenvalues, and the `threshold` that noise stays under `quantile` of the time."""

    eigenvalues: pd.Series
    threshold: pd.Series
    quantile: float

    @property
    def k(self) -> int:
        """How many components beat noise, stopping at the first that does not."""
        return int((self.eigenvalues > self.threshold + _ROUNDING).cummin().sum())

    def __repr__(self) -> str:
        table = pd.DataFrame({"data": self.eigenvalues, "noise": self.threshold}).T.round(4)
        heading = f"Parallel analysis at {100 * self.quantile:g} % keeps {self.k}"
        return f"{heading}\n{table.to_string(max_cols=12)}"


def parallel_analysis(
    data: Any, quantile: float = 0.95, simulations: int = 500, seed: int = 0
) -> ParallelAnalysis:
    """Compare each eigenvalue with those of independent normal columns (Horn's method).

    The simulated tables have the data's size and the variances that the fit saw.
    """
    fit = as_fit(data)
    refuse_weighted_fit(fit)
    if fit.n is None:
        raise InputError("Parallel analysis needs the sample size: pca_from_matrix(matrix, n=...).")
    quantile = proportion(quantile, "quantile")
    sd = (fit.variable_sd / fit.scale).to_numpy()
    rank = min(fit.n - 1, len(sd))
    rng = np.random.default_rng(seed)
    noise = np.zeros((whole_number(simulations, "simulations", 1, 100_000), len(fit.sdev)))
    for eigenvalues in noise:
        # Bartlett's shortcut: this triangle has the same distribution of cross-products as
        # n centred rows of noise, at a cost that does not grow with n.
        z = np.triu(rng.standard_normal((rank, len(sd))))
        np.fill_diagonal(z, np.sqrt(rng.chisquare(fit.n - 1 - np.arange(rank))))
        z *= sd / np.linalg.norm(z, axis=0)
        eigenvalues[:rank] = np.linalg.eigvalsh(z @ z.T)[::-1]
    threshold = pd.Series(np.quantile(noise, quantile, axis=0), fit.sdev.index, name="threshold")
    return ParallelAnalysis(fit.eigenvalues, threshold, quantile)


def refuse_weighted_fit(fit: PCAResult) -> None:
    """Refuse weights, since all rows count equally in parallel analysis's simulated tables."""
    refuse_weights(fit.weights, "Parallel analysis", "compare_rules(fit) gives the other rules.")


def compare_rules(data: Any, thresholds: tuple[float, ...] = (0.8, 0.9)) -> pd.DataFrame:
    """Tabulate what each rule that applies would keep, and the variance that this holds."""
    fit = as_fit(data)
    kept = {"Kaiser": kaiser(fit)} if fit.scaled else {}
    kept["Elbow"] = elbow(fit)
    for threshold in several(thresholds):
        kept[f"{100 * threshold:g} % of variance"] = variance_threshold(fit, threshold)
    if fit.n is not None and fit.weights is None:
        kept["Parallel analysis"] = parallel_analysis(fit).k
    table = pd.DataFrame({"k": kept}).rename_axis("rule")
    return table.assign(cumulative_pve=[fit.pve.iloc[:k].sum() for k in kept.values()])


def proportion(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{name} is a proportion, such as 0.9 for 90 %, not {value!r}.")
    return float(value)

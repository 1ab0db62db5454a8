"""How far scikit-learn's randomised solver may stray from the exact components.

`PCA(n_components=k)` picks that solver by itself for a table with more than 500 rows or columns.
It works with 10 spare components and q power iterations, so its error in component i is of the
order (eigenvalue k + 11 / eigenvalue i) ** (q + 1/2) (Halko, Martinsson and Tropp, 2011).
"""

from dataclasses import dataclass

import numpy as np

from autograder.checks.engine.analysis import Analysis
from pca_helpers.validation import Array


@dataclass(frozen=True)
class SolverErrorBounds:
    """Bounds for each of the first k components, as proportions."""

    direction: Array  # the length of the error in its unit vector
    variance: Array  # how much its eigenvalue may fall short
    running_total: Array  # how much the variance up to it may fall short


def solver_error_bounds(analysis: Analysis, k: int | None) -> SolverErrorBounds | None:
    n, p = analysis.z.shape
    if k is None or max(n, p) <= 500 or k + 10 >= analysis.rank:
        return None
    values = analysis.eigenvalues[:k]
    iterations = 7 if k < 0.1 * min(n, p) else 4
    order = (analysis.eigenvalues[k + 10] / values) ** (iterations + 0.5)
    variance = np.minimum(30 * order**2, 0.1)
    # Less than a whole component may be lost, so that k - 1 is never taken for k.
    lost = np.minimum((variance * values).cumsum(), 0.7 * values)
    return SolverErrorBounds(30 * order, variance, lost / values.cumsum())

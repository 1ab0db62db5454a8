"""PCA itself: centre, scale, and take the singular value decomposition (SVD).

For an array `x` with a row for each observation, this is the whole method:

    z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    u, singular_values, v_transposed = np.linalg.svd(z, full_matrices=False)
    sdev = singular_values / np.sqrt(len(z) - 1)
    loadings = v_transposed.T
    scores = z @ loadings

`pca` takes the same steps, and adds checks and labels. What makes them quick and accurate on
difficult tables is in `numerics.py`, which you do not need in order to understand PCA.
"""

from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.numerics import standardise, svd_without_u
from pca_helpers.result import PCAResult, component_names
from pca_helpers.signs import orient
from pca_helpers.validation import Array, as_observations, as_table, as_weights, refuse_constant


def pca(data: Any, scale: bool = True, weights: Any = None) -> PCAResult:
    """Find the principal components of a table, as R's `prcomp` does.

    Parameters
    ----------
    data : DataFrame or 2-D array
        One row for each observation, and one numeric column for each variable.
    scale : bool
        True standardises the columns, which analyses the correlation matrix. False only centres
        them, which analyses the covariance matrix.
    weights : one positive number for each row, optional
        How much each row counts in the means, variances and correlations, as in a survey. Only
        their ratios matter. A Series is matched by row name.
    """
    table = as_table(data)
    z = as_observations(table)
    row_weights = None if weights is None else as_weights(weights, table.index)

    # 1. Subtract each column's mean and, if asked, divide by its SD. This changes z itself.
    center, sd = standardise(z, scale, row_weights)
    refuse_constant(table.columns, sd, scale)

    # 2. Find the directions in which the rows vary most. Variances are made of squares, so
    #    multiplying a row by the root of its weight makes it count that many times.
    weighted = z if row_weights is None else z * np.sqrt(row_weights)[:, None]
    sdev, loadings = principal_axes(weighted)

    # 3. A row's scores are its coordinates along those directions.
    scores = z @ loadings

    names = component_names(len(sdev))
    return PCAResult(
        sdev=pd.Series(sdev, names, name="sdev"),
        loadings=pd.DataFrame(loadings, table.columns, names, copy=False),
        variable_sd=pd.Series(sd, table.columns, name="sd"),
        scaled=bool(scale),
        n=len(z),
        _center=pd.Series(center, table.columns, name="center"),
        _scores=pd.DataFrame(scores, table.index, names, copy=False),
        weights=None if row_weights is None else pd.Series(row_weights, table.index, name="weight"),
    )


def principal_axes(z: Array) -> tuple[Array, Array]:
    """Return the components' standard deviations and loadings, for centred data `z`.

    If Z = U D V', then the covariance matrix Z'Z / (n - 1) is V (D^2 / (n - 1)) V'. So the columns
    of V are its eigenvectors, and we never have to form it, which would halve the accuracy.
    """
    singular_values, v = svd_without_u(z)
    sdev = singular_values / np.sqrt(len(z) - 1)
    return sdev, orient(v)

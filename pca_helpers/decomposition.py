"""PCA itself: centre, scale, and take the singular value decomposition."""

from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.result import PCAResult, component_names
from pca_helpers.validation import Array, InputError, as_numbers, as_table, listed, whole_number


def pca(data: Any, scale: bool = True) -> PCAResult:
    """Find the principal components of a table, as R's `prcomp` does.

    Parameters
    ----------
    data : DataFrame or 2-D array
        One row for each observation, and one numeric column for each variable.
    scale : bool
        True standardises the columns, which analyses the correlation matrix. False only centres
        them, which analyses the covariance matrix.
    """
    table = as_table(data)
    n, p = table.shape
    if n < 2 or p < 1:
        raise InputError(
            f"PCA needs at least two rows and a column, but this table is {n} by {p}. "
            "To place a new row on components that you already have, use fit.transform."
        )
    z = as_numbers(table)
    if n == p and _is_labelled_matrix(table, z):
        raise InputError(
            "This looks like a correlation or covariance matrix, and pca takes the observations "
            "themselves. Give it those, or give this matrix to pca_from_matrix."
        )
    center, sd = standardise(z, scale)
    _refuse_constant(table.columns, sd, scale)
    sdev, loadings = principal_axes(z)
    names = component_names(len(sdev))
    return PCAResult(
        sdev=pd.Series(sdev, names, name="sdev"),
        loadings=pd.DataFrame(loadings, table.columns, names, copy=False),
        variable_sd=pd.Series(sd, table.columns, name="sd"),
        scaled=bool(scale),
        n=n,
        _center=pd.Series(center, table.columns, name="center"),
        _scores=pd.DataFrame(z @ loadings, table.index, names, copy=False),
    )


def standardise(x: Array, scale: bool) -> tuple[Array, Array]:
    """Centre, and if asked scale, the columns of `x` in place. Return their means and SDs."""
    center = x.mean(axis=0)
    x -= center
    # Far from zero the first mean has a rounding error, which a second pass removes.
    leftover = x.mean(axis=0)
    x -= leftover
    sd = np.sqrt(np.einsum("ij,ij->j", x, x) / (len(x) - 1))
    constant = sd <= 2 * np.finfo(float).eps * np.abs(center)
    sd[constant] = x[:, constant] = 0
    if scale:
        x /= np.where(constant, 1, sd)
    return center + leftover, sd


def principal_axes(z: Array) -> tuple[Array, Array]:
    """Return the components' standard deviations and loadings, for centred data `z`.

    If Z = U D V', then the covariance matrix Z'Z / (n - 1) is V (D^2 / (n - 1)) V'. So the columns
    of V are its eigenvectors, and we never have to form it, which would halve the accuracy.
    """
    n, p = z.shape
    if n >= p:
        # R, from Z = QR, has Z's singular values and V, and is only p by p.
        r = np.asarray(np.linalg.qr(z, mode="r"))
        # Widest column first, or one in huge units would cost the small components their digits.
        order = np.argsort(-np.abs(r).max(axis=0), kind="stable")
        _, singular_values, v_transposed = np.linalg.svd(r[:, order])
        v = v_transposed.T[np.argsort(order)]
    else:
        v, singular_values, _ = np.linalg.svd(z.T, full_matrices=False)
    return singular_values / np.sqrt(n - 1), orient(v)


def orient(loadings: Array) -> Array:
    """Make each column's largest loading positive. Among equals, the first variable decides."""
    size = np.abs(loadings)
    deciding = np.argmax(size >= size.max(axis=0) * (1 - 1e-8), axis=0)
    return loadings * np.sign(loadings[deciding, np.arange(loadings.shape[1])])


def pca_from_matrix(matrix: Any, scale: bool = True, n: int | None = None) -> PCAResult:
    """Find principal components from a covariance or correlation matrix alone.

    Parameters
    ----------
    matrix : square DataFrame or array
    scale : bool
        As in `pca`: True first turns covariances into correlations.
    n : int, optional
        The number of observations behind the matrix. Parallel analysis needs it.

    The result has everything but the scores and the means, which need the rows.
    """
    table = as_table(matrix)
    if table.index.is_unique and set(table.index) == set(table.columns):
        table = table.loc[table.columns]
        table = table.where(table.notna(), table.T.to_numpy())  # often only a triangle is printed
    s = as_numbers(table)
    if not s.size or s.shape[0] != s.shape[1] or (np.diag(s) < 0).any():
        raise InputError(
            "A covariance or correlation matrix is square, with no negative number on its "
            "diagonal. For a table of observations, use pca."
        )
    sd = np.sqrt(np.diag(s))
    _refuse_constant(table.columns, sd, scale)
    if (np.abs(s - s.T) > 1e-6 * np.outer(sd, sd)).any():
        raise InputError("This matrix is not symmetric. Look for a mistyped entry.")
    eigenvalues, vectors = np.linalg.eigh(s / np.outer(sd, sd) if scale else s)
    # Entries rounded for print can push a zero eigenvalue a little below zero.
    if eigenvalues[0] < -0.005 * eigenvalues.sum():
        raise InputError(
            f"No data can have this matrix: it implies a variance of {eigenvalues[0]:.3g}. Look "
            "for a mistyped entry, or for correlations that were computed on different rows."
        )
    names = component_names(len(sd))
    return PCAResult(
        sdev=pd.Series(np.sqrt(eigenvalues[::-1].clip(0)), names, name="sdev"),
        loadings=pd.DataFrame(orient(vectors[:, ::-1]), table.columns, names),
        variable_sd=pd.Series(sd, table.columns, name="sd"),
        scaled=bool(scale or np.allclose(sd, 1)),
        n=None if n is None else whole_number(n, "n", 2, 10**12),
    )


def _is_labelled_matrix(table: pd.DataFrame, values: Array) -> bool:
    named = table.index.dtype.kind not in "iu" and list(table.index) == list(table.columns)
    return named and np.allclose(values, values.T)


def _refuse_constant(columns: pd.Index, sd: Array, scale: bool) -> None:
    if not np.isfinite(sd).all():
        huge = listed(columns[~np.isfinite(sd)])
        raise InputError(f"The values of {huge} are too large to square. Use a larger unit.")
    if not sd.any():
        raise InputError("Every row is the same, so there is no variation to analyse.")
    if scale and not sd.all():
        raise InputError(
            f"These columns never vary, so they cannot be standardised: {listed(columns[sd == 0])}."
            " Drop them, or pass scale=False if all the columns share a unit."
        )

"""PCA itself: centre, scale, and take the singular value decomposition."""

from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.result import PCAResult, component_names
from pca_helpers.signs import orient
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


def quick_axes(z: Array, k: int) -> tuple[Array, Array]:
    """Return every eigenvalue and the first `k` loadings, for methods that refit many times.

    This forms the smaller of Z'Z and ZZ', which is quick, but blurs the very smallest eigenvalues.
    """
    n, p = z.shape
    values, vectors = np.linalg.eigh(z.T @ z if n >= p else z @ z.T)
    values, vectors = values[::-1].clip(0), vectors[:, ::-1][:, :k]
    if n < p:
        vectors = (
            z.T @ vectors / np.sqrt(np.where(values[:k] > 1e-14 * values[0], values[:k], np.inf))
        )
    return values / (n - 1), vectors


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
    _refuse_indefinite(s, sd)
    names = component_names(len(sd))
    return PCAResult(
        sdev=pd.Series(np.sqrt(eigenvalues[::-1].clip(0)), names, name="sdev"),
        loadings=pd.DataFrame(orient(vectors[:, ::-1]), table.columns, names),
        variable_sd=pd.Series(sd, table.columns, name="sd"),
        scaled=bool(scale or np.allclose(sd, 1)),
        n=None if n is None else whole_number(n, "n", 2, 10**12),
    )


def _refuse_indefinite(s: Array, sd: Array) -> None:
    """Refuse a negative variance, unless rounding the entries for print could have caused it."""
    scales = np.outer(*[np.where(sd > 0, sd, 1)] * 2)
    least = np.linalg.eigvalsh(s / scales)[0]
    errors = _half_units(s) / scales
    if (np.diag(s) == 1).all():
        np.fill_diagonal(errors, 0)
    # Independent errors move an eigenvalue by about twice the length of a row of them, at most.
    allowed = np.clip(2 * np.linalg.norm(errors, axis=1).max(), 1e-6, 0.005 * len(s))
    if least < -allowed:
        raise InputError(
            f"No data can have this matrix: it implies a variance of {least:.3g}. The usual cause "
            "is correlations computed on different rows, as data.corr() does if there are gaps; "
            "use pca(impute(data)) or pca(data.dropna()). Otherwise, look for a mistyped entry."
        )


def _half_units(s: Array) -> Array:
    """Return how far each entry may be out, if all were rounded to some decimals or digits."""
    sizes = 10 ** np.floor(np.log10(np.where(s == 0, 1e-30, np.abs(s))))
    found = np.zeros_like(s)
    for first_unit in (np.ones_like(s), sizes):
        for unit in (first_unit / 10**digits for digits in range(7)):
            if np.allclose(s / unit, np.round(s / unit), rtol=0, atol=1e-6):
                found = np.maximum(found, unit / 2)
                break
    return found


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

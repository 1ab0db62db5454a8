"""The steps of `decomposition.py`, arranged for speed and for accuracy in floating point."""

import numpy as np

from pca_helpers.validation import Array

_NEGLIGIBLE = 1e-14  # an eigenvalue below this share of the first is rounding error


def standardise(x: Array, scale: bool, weights: Array | None = None) -> tuple[Array, Array]:
    """Centre, and if asked scale, the columns of `x` in place. Return their means and SDs.

    The rows' `weights`, if there are any, must average 1.
    """
    center = _means(x, weights)
    x -= center
    # Far from zero the first mean has a rounding error, which a second pass removes.
    leftover = _means(x, weights)
    x -= leftover
    weighted = x if weights is None else x * weights[:, None]
    sd = np.sqrt(np.einsum("ij,ij->j", weighted, x) / (len(x) - 1))
    constant = sd <= 2 * np.finfo(float).eps * np.abs(center)
    sd[constant] = 0
    x[:, constant] = 0
    if scale:
        x /= np.where(constant, 1, sd)
    return center + leftover, sd


def _means(x: Array, weights: Array | None) -> Array:
    means: Array = x.mean(axis=0) if weights is None else weights @ x / len(x)
    return means


def svd_without_u(z: Array) -> tuple[Array, Array]:
    """Return the diagonal of D, and V, from Z = U D V'."""
    n, p = z.shape
    if n < p:
        v, singular_values, _ = np.linalg.svd(z.T, full_matrices=False)
        return singular_values, v
    # R, from Z = QR, has Z's singular values and V, and is only p by p.
    r = np.asarray(np.linalg.qr(z, mode="r"))
    # Widest column first, or one in huge units would cost the small components their digits.
    order = np.argsort(-np.abs(r).max(axis=0), kind="stable")
    _, singular_values, v_transposed = np.linalg.svd(r[:, order])
    return singular_values, v_transposed.T[np.argsort(order)]


def quick_axes(z: Array, k: int) -> tuple[Array, Array]:
    """Return every eigenvalue and the first `k` loadings, for methods that refit many times.

    This forms the smaller of Z'Z and ZZ', which is quick, but blurs the very smallest eigenvalues.
    """
    n, p = z.shape
    values, vectors = np.linalg.eigh(z.T @ z if n >= p else z @ z.T)
    values = values[::-1].clip(0)
    vectors = vectors[:, ::-1][:, :k]
    if n < p:
        divisors = np.where(values[:k] > _NEGLIGIBLE * values[0], values[:k], np.inf)
        vectors = z.T @ vectors / np.sqrt(divisors)
    return values / (n - 1), vectors

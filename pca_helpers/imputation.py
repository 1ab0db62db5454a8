"""Fills a table's gaps by regularised iterative PCA (Josse and Husson, 2012)."""

from typing import Any

import numpy as np
import pandas as pd

from pca_helpers.numerics import quick_axes, standardise
from pca_helpers.validation import Array, InputError, as_numbers, as_table, listed, whole_number

_MOST_STEPS = 3_000
_MAX_STEP_LENGTH = 1_000
_HELD_OUT_CELLS = 4_000  # enough to compare two values of k
_PATIENCE = 3  # how many values of k in a row may fail to improve on the best
_ABOUT_AS_GOOD = 1.02  # a root mean square error within 2 % of the least


def impute(data: Any, k: int | None = None, scale: bool = True, seed: int = 0) -> pd.DataFrame:
    """Return the table with each gap filled from `k` components, and every other cell as it was.

    Parameters
    ----------
    k : int, optional
        By default, the smallest that predicts cells hidden at random, by `seed`, about as well
        as any does. It is kept in the result's `attrs["k"]`.
        With 0, each gap gets its column's mean.
    scale : bool
        As in `pca`.
    """
    table = as_table(data)
    x = as_numbers(table, allow_gaps=True)
    gaps = np.isnan(x)
    for what, names, empty in (
        ("columns", table.columns, gaps.all(0)),
        ("rows", table.index, gaps.all(1)),
    ):
        if empty.any():
            raise InputError(f"These {what} are entirely empty: {listed(names[empty])}. Drop them.")
    most = max(0, min(len(x) - 2, x.shape[1] - 1))
    if k is not None:
        k = whole_number(k, "k", 0, most)
    result = table.copy()
    if gaps.any():
        is_k_given = k is not None
        k = _choose_k(x, most, scale, seed) if k is None else k
        filled = _with_means(x)
        while not _refine(filled, gaps, k, scale, tolerance=1e-9, steps=_MOST_STEPS):
            if is_k_given:
                raise InputError(
                    f"The filled values did not converge with k={k}. Give a smaller k, keep "
                    "scale=True if the units differ, or drop what is mostly empty."
                )
            k //= 2
            filled = _with_means(x)
        for at in np.flatnonzero(gaps.any(axis=0)):
            result.isetitem(at, filled[:, at])
    result.attrs["k"] = k
    return result


def _with_means(x: Array) -> Array:
    return np.where(np.isnan(x), np.nanmean(x, axis=0), x)


def _refine(x: Array, gaps: Any, k: int, scale: bool, tolerance: float, steps: int) -> bool:
    """Improve the guesses in `x`, in place, and return whether they have settled."""
    z = x.copy()
    center, sd = standardise(z, scale=False)
    if k == 0 or not sd.any():
        return True
    unit = np.where(sd > 0, sd, 1) if scale else np.full(len(sd), np.sqrt((sd**2).mean()))
    z /= unit
    cells = np.nonzero(gaps)
    max_length = 1.0
    for _ in range(steps):
        start = z[cells]
        first_difference = _guess_again(z, cells, k, scale) - start
        if np.abs(first_difference).max() <= tolerance:
            break
        second_difference = _guess_again(z, cells, k, scale) - start - 2 * first_difference
        # Small steps in one direction are taken many at once (Varadhan and Roland, 2008).
        curvature = max(float(np.linalg.norm(second_difference)), 1e-300)
        length = np.clip(np.linalg.norm(first_difference) / curvature, 1, max_length)
        z[cells] = start + 2 * length * first_difference + length**2 * second_difference
        max_length = min(2 * max_length, _MAX_STEP_LENGTH)
        _guess_again(z, cells, k, scale)
    x[cells] = center[cells[1]] + z[cells] * unit[cells[1]]
    return bool(np.abs(first_difference).max() <= tolerance)


def _guess_again(x: Array, cells: Any, k: int, scale: bool) -> Array:
    """Fit `k` components, put what they give into these cells of `x`, and return it."""
    n, p = x.shape
    rows, columns = cells
    z = x.copy()
    center, sd = standardise(z, scale)
    eigenvalues, axes = quick_axes(z, k)
    # Each component is shrunk by the part of its variance that noise alone would give it.
    noise = n * p / min(p, n - 1) * eigenvalues[k:].sum() / ((n - 1 - k) * (p - k))
    shrinkage = 1 - min(noise, eigenvalues[k]) / eigenvalues[:k].clip(1e-300)
    guesses = np.einsum("ij,ij->i", (z @ axes * shrinkage)[rows], axes[columns])
    x[cells] = center[columns] + guesses * (sd[columns] if scale else 1)
    return x[cells]


def _choose_k(x: Array, most: int, scale: bool, seed: int) -> int:
    """Hide a twentieth of the known cells, and return the least k that predicts them well."""
    rng = np.random.default_rng(seed)
    known = ~np.isnan(x)
    spread = np.nanstd(x, axis=0) if scale else np.ones(x.shape[1])
    trials = []
    for _ in range(int(np.clip(_HELD_OUT_CELLS / (0.05 * known.sum()), 1, 30))):
        hidden = known & (rng.random(x.shape) < 0.05) & (spread > 0)
        hidden &= (known & ~hidden).sum(axis=0) >= 2
        trials.append((hidden, _with_means(np.where(hidden, np.nan, x))))
    errors: list[float] = []
    while len(errors) <= most and (not errors or len(errors) - np.argmin(errors) <= _PATIENCE):
        error = 0.0
        for hidden, guessed in trials:  # each k starts from the guesses of the last
            _refine(guessed, hidden | ~known, len(errors), scale, tolerance=1e-2, steps=30)
            error += (((guessed - x)[hidden] / spread[np.nonzero(hidden)[1]]) ** 2).sum()
        errors.append(error)
    # Past the true k the errors are nearly level, so chance would decide which is least.
    is_good = np.sqrt(errors) <= _ABOUT_AS_GOOD * np.sqrt(min(errors))
    return int(np.argmax(is_good))

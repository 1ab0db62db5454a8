"""Plots with a row for each variable."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pca_helpers.decomposition import standardise
from pca_helpers.plots.canvas import (
    BLUE,
    COLOURS,
    GREY,
    RED,
    axes_for,
    chosen,
    note_selection,
    with_share,
)
from pca_helpers.result import PCAResult
from pca_helpers.validation import InputError, as_numbers, as_table, whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_correlations(data: Any, ax: Axes | None = None) -> Axes:
    """Draw a heat map of the correlations between a table's columns.

    A table that is already a correlation matrix is drawn as it is. Constant columns are grey.
    """
    table = as_table(data)
    r = as_numbers(table)
    n, p = r.shape
    if n < 2 or p < 1:
        raise InputError(f"Correlations need two rows and a column, but this table is {n} by {p}.")
    if not (n == p and np.allclose(r, r.T) and np.allclose(np.diag(r), 1)):
        _, sd = standardise(r, scale=True)
        r = np.where(np.outer(sd, sd) > 0, r.T @ r / (n - 1), np.nan)
    side = min(2.2 + 0.42 * p, 7)
    ax = axes_for(ax, side + 1, side)
    image = ax.imshow(r, cmap="RdBu", vmin=-1, vmax=1)
    ax.set_facecolor("#BBBBBB")
    ax.figure.colorbar(image, ax=ax, label="Correlation", shrink=0.8, ticks=[-1, -0.5, 0, 0.5, 1])
    ticks = range(0, p, -(-p // 25))
    names = [str(table.columns[tick]) for tick in ticks]
    ax.set_xticks(ticks, names, rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
    ax.set_yticks(ticks, names, parse_math=False)
    if p <= 12:
        for row, column in np.argwhere(np.isfinite(r)):
            value = r[row, column]
            colour = "white" if abs(value) > 0.6 else "black"
            ax.text(column, row, f"{value:z.2f}", ha="center", va="center", color=colour, size=8.5)
    return ax


def plot_loadings(
    fit: PCAResult, components: Any = (1, 2), top: int = 20, ax: Axes | None = None
) -> Axes:
    """Draw the loadings of one or more components as bars, for the `top` largest variables."""
    names = chosen(fit, components)
    loadings = fit.loadings[names]
    largest = loadings.abs().max(axis=1).nlargest(whole_number(top, "top", 1, 1000))
    loadings = loadings[loadings.index.isin(largest.index)]
    ax = _variable_rows(loadings.index, ax)
    thickness = 0.8 / len(names)
    for number, name in enumerate(names):
        ax.barh(
            np.arange(len(loadings)) - 0.4 + (number + 0.5) * thickness,
            loadings[name],
            thickness,
            color=COLOURS[number % len(COLOURS)],
            label=with_share(fit, name),
        )
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_xlabel("Loading" if len(names) > 1 else f"Loading on {with_share(fit, *names)}")
    if len(names) > 1:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9, frameon=False)
    note_selection(ax, len(loadings), len(fit.loadings), "largest")
    return ax


def plot_contributions(
    fit: PCAResult, components: Any = 1, top: int = 20, ax: Axes | None = None
) -> Axes:
    """Draw the `top` contributions to a component, or to several together, largest first."""
    names = chosen(fit, components)
    shares = fit.contributions_to(*names).nlargest(whole_number(top, "top", 1, 1000))
    ax = _variable_rows(shares.index, ax)
    ax.barh(range(len(shares)), shares, color=BLUE)
    ax.axvline(100 / len(fit.loadings), color=RED, linestyle="--", label="If all were equal")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9, frameon=False)
    ax.set_xlabel(f"Contribution, in %, to {with_share(fit, *names)}")
    note_selection(ax, len(shares), len(fit.loadings), "largest")
    return ax


def _variable_rows(variables: pd.Index, ax: Axes | None) -> Axes:
    ax = axes_for(ax, 5.5, 1.6 + 0.27 * len(variables))
    ax.set_yticks(range(len(variables)), [str(name) for name in variables], parse_math=False)
    ax.set(ylim=(len(variables) - 0.4, -0.6), ylabel="Variable")
    return ax

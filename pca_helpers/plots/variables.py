"""Plots with a row for each variable."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pca_helpers.numerics import standardise
from pca_helpers.plots.canvas import (
    COLOURS,
    GREY,
    SKY,
    Components,
    axes_for,
    chosen,
    colour_bar,
    legend_below,
    make_room,
    require_same_fit,
    selection,
    size_in_points,
    widest,
    with_share,
)
from pca_helpers.resampling import Bootstrap
from pca_helpers.validation import InputError, as_numbers, as_table, whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_correlations(data: Any, ax: Axes | None = None) -> Axes:
    """Draw a heat map of the correlations between a table's columns.

    The table may also be their covariance or correlation matrix. Constant columns are grey.
    """
    table = as_table(data)
    r = as_numbers(table)
    n, p = r.shape
    if n < 2 or p < 1:
        raise InputError(f"Correlations need two rows and a column, but this table is {n} by {p}.")
    if not (n == p and np.allclose(r, r.T, atol=0) and (np.diag(r) >= 0).all()):
        standardise(r, scale=False)
        r = r.T @ r
    sd = np.sqrt(np.where(np.diag(r) > 0, np.diag(r), np.nan))
    r = r / np.outer(sd, sd)
    ticks = range(0, p, 1 if p <= 30 else -(-p // 20))
    names = [str(table.columns[tick]) for tick in ticks]
    side = min(1.3 + 0.35 * p, 5.2)
    margin = widest(names)
    left = max(margin - 35, 0)
    bottom = max(0.7 * margin - 18, 0)
    ax = axes_for(ax, side + 2.15 + left / 72, side + 1 + bottom / 72)
    make_room(ax, left, bottom)
    colour_bar(ax, ax.imshow(r, cmap="RdBu", vmin=-1, vmax=1), "Correlation")
    ax.set_facecolor("#BBBBBB")
    ax.grid(False)
    ax.set_xticks(ticks, names, rotation=45, ha="right", rotation_mode="anchor", parse_math=False)
    ax.set_yticks(ticks, names, parse_math=False)
    ax.tick_params(labelsize=min(0.65 * size_in_points(ax).min() / len(ticks), 10))
    size = min(size_in_points(ax).min() / p / 3, 9)
    if size > 5.5:  # if the numbers fit their cells
        for row, column in np.argwhere(np.isfinite(r)):
            colour = "white" if abs(r[row, column]) > 0.6 else "black"
            text = f"{r[row, column]:z.2f}"
            ax.text(
                column, row, text, ha="center", va="center", c=colour, size=size, in_layout=False
            )
    return ax


def plot_loadings(
    fit: Components,
    components: Any = (1, 2),
    top: int = 20,
    ax: Axes | None = None,
    intervals: Bootstrap | None = None,
) -> Axes:
    """Draw the loadings of one or more components as bars, for the `top` largest variables.

    `intervals` is the result of `bootstrap`.
    """
    names = chosen(fit, components)
    loadings = fit.loadings[names]
    largest = loadings.abs().max(axis=1).nlargest(whole_number(top, "top", 1, 1000))
    loadings = loadings[loadings.index.isin(largest.index)]
    ax = _variable_rows(fit, loadings.index, ax)
    thickness = 0.8 / len(names)
    for number, name in enumerate(names):
        heights = np.arange(len(loadings)) - 0.4 + (number + 0.5) * thickness
        if intervals is not None:
            low, high = _loading_ends(fit, intervals, name).loc[loadings.index].to_numpy().T
            label = "" if number else f"{100 * intervals.level:g} % interval"
            ax.hlines(heights, low, high, colors="k", lw=1, zorder=3, label=label)
        ax.barh(
            heights,
            loadings[name],
            thickness,
            color=COLOURS[number % len(COLOURS)],
            label=with_share(fit, name),
        )
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.set_xlabel("Loading" if len(names) > 1 else f"Loading on {with_share(fit, *names)}")
    if len(names) > 1 or intervals is not None:
        legend_below(ax)
    return ax


def _loading_ends(fit: Components, intervals: Bootstrap, name: str) -> pd.DataFrame:
    """Return both ends of a component's intervals, turned if the fit has been flipped."""
    require_same_fit(fit, intervals)
    if name not in intervals.loadings_low:
        raise InputError(f"These intervals stop before {name}. Give bootstrap a larger k.")
    sign = np.sign(fit.loadings[name] @ intervals.fit.loadings[name])
    return sign * pd.concat([intervals.loadings_low[name], intervals.loadings_high[name]], axis=1)


def plot_contributions(
    fit: Components, components: Any = 1, top: int = 20, ax: Axes | None = None
) -> Axes:
    """Draw the `top` contributions to a component, or to several together, largest first."""
    names = chosen(fit, components)
    shares = fit.contributions_to(*names).nlargest(whole_number(top, "top", 1, 1000))
    ax = _variable_rows(fit, shares.index, ax)
    ax.barh(range(len(shares)), shares, color=SKY)
    ax.axvline(100 / len(fit.loadings), color="k", linestyle="--", label="If all were equal")
    legend_below(ax)
    ax.set_xlabel(f"Contribution, in %, to {with_share(fit, *names)}")
    return ax


def _variable_rows(fit: Components, variables: pd.Index, ax: Axes | None) -> Axes:
    count = len(variables)
    left = max(widest(variables) - 25, 0)
    ax = axes_for(ax, 5.6 + left / 72, 2 + 0.25 * count)
    make_room(ax, left)
    ax.set_yticks(range(count), [str(name) for name in variables], parse_math=False)
    ax.tick_params(axis="y", labelsize=min(0.75 * size_in_points(ax)[1] / count, 10))
    ax.set(ylim=(count - 0.4, -0.6), ylabel=f"Variable{selection(fit, count)}")
    return ax

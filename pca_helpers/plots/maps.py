"""Observations and variables in the plane of two components. Both axes share one scale."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pca_helpers.plots.canvas import (
    COLOURS,
    GREY,
    MARKERS,
    axes_for,
    chosen,
    with_share,
)
from pca_helpers.plots.labels import Label, place_labels
from pca_helpers.result import PCAResult
from pca_helpers.validation import Array, InputError, listed, one_for_each_row, whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.quiver import Quiver

_ARROW_COLOUR = "#A33C00"
_CIRCLE = np.column_stack([f(np.linspace(0, 2 * np.pi, 120)) for f in (np.cos, np.sin)])


def plot_scores(
    fit: PCAResult,
    components: Any = (1, 2),
    groups: Any = None,
    ellipses: bool = False,
    labels: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot each observation's scores on two components.

    Parameters
    ----------
    groups : one value for each row, optional
        Gives each group a colour and a marker.
    ellipses : bool
        Draw the ellipse that would hold 68 % of each group if the group were normal.
    labels : bool, int or list of row names, optional
        True names every row up to 50, and beyond that the 12 farthest from the centre. A number
        names that many of the farthest. By default rows are named if they have names.
    """
    names = _pair(fit, components)
    points = fit.scores[names]
    ax = _plane(fit, names, ax, 8 if len(_named_rows(points, labels)) > 25 else 6.4)
    _draw_points(ax, points, groups, ellipses)
    place_labels(ax, _named_rows(points, labels), points.to_numpy()[:500])
    return ax


def biplot_coordinates(
    fit: PCAResult, components: Any = (1, 2), scale: float = 1
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a biplot's points and arrows, as R's `biplot.prcomp` computes them."""
    names = _pair(fit, components)
    if not 0 <= scale <= 1:
        raise InputError(f"A biplot's scale runs from 0 to 1, not {scale!r}.")
    stretch = (fit.sdev[names] * np.sqrt(len(fit.scores))) ** scale
    return fit.scores[names] / stretch, fit.loadings[names] * stretch


def biplot(
    fit: PCAResult,
    components: Any = (1, 2),
    scale: float = 1,
    groups: Any = None,
    ellipses: bool = False,
    labels: Any = None,
    top: int = 12,
    ax: Axes | None = None,
) -> Axes:
    """Plot observations as points and the `top` variables as arrows.

    At `scale=0` the points are the scores, so distances between them approximate distances in the
    data. At `scale=1` the angles between arrows approximate correlations. The arrows are measured
    on the top and right axes. The other arguments are as in `plot_scores`.
    """
    points, arrows = biplot_coordinates(fit, components, scale)
    arrows = _leading(fit, arrows, top)
    rows = _named_rows(points, labels)
    ax = _plane(fit, list(points.columns), ax, 8 if len(rows) > 25 else 6.4)
    _draw_points(ax, points, groups, ellipses)
    zoom = 0.85 * np.hypot(*points.to_numpy().T).max() / np.hypot(*arrows.to_numpy().T).max()
    _, variables, shafts = _draw_arrows(ax, arrows * zoom, color=_ARROW_COLOUR)
    conversion = (lambda v: v / zoom, lambda v: v * zoom)
    top_axis = ax.secondary_xaxis("top", conversion)
    top_axis.set_xlabel(f"Arrows{_selection(fit, arrows)}, scale = {scale:g}", color=_ARROW_COLOUR)
    for axis in (top_axis, ax.secondary_yaxis("right", conversion)):
        axis.tick_params(colors=_ARROW_COLOUR)
    place_labels(ax, variables + rows, np.vstack([points.to_numpy()[:500], shafts]))
    return ax


def plot_correlation_circle(
    fit: PCAResult, components: Any = (1, 2), top: int = 12, ax: Axes | None = None
) -> Axes:
    """Plot the `top` variables' correlations with two components, coloured by contribution.

    An arrow that reaches the circle belongs to a variable that this plane shows in full.
    """
    from matplotlib import colormaps, colors

    names = _pair(fit, components)
    arrows = _leading(fit, fit.correlations[names].dropna(), top)
    ax = _plane(fit, names, ax, 7.4)
    ax.plot(*_CIRCLE.T, color=GREY, linewidth=0.8)
    ax.update_datalim([(-1.2, -1), (1.2, 1)])
    shares = fit.contributions_to(*names)[arrows.index]
    # Viridis, without the yellow end that is lost against white.
    palette = colors.ListedColormap(colormaps["viridis_r"](np.linspace(0.15, 1, 200)))
    quiver, variables, shafts = _draw_arrows(ax, arrows, shares, cmap=palette)
    quiver.set_clim(0, shares.max())
    label = f"Contribution, in %{_selection(fit, arrows)}"
    ax.figure.colorbar(quiver, ax=ax, label=label, shrink=0.8)
    place_labels(ax, variables, shafts)
    return ax


def _pair(fit: PCAResult, components: Any) -> list[str]:
    names = chosen(fit, components)
    if len(set(names)) != 2 or len(names) != 2:
        raise InputError("This plot needs two different components, such as components=(1, 2).")
    return names


def _plane(fit: PCAResult, names: list[str], ax: Axes | None, width: float) -> Axes:
    ax = axes_for(ax, width, 0.78 * width)
    ax.axhline(0, color="#CCCCCC", linewidth=0.8, zorder=0)
    ax.axvline(0, color="#CCCCCC", linewidth=0.8, zorder=0)
    ax.set(xlabel=with_share(fit, names[0]), ylabel=with_share(fit, names[1]))
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.1)
    return ax


def _draw_points(ax: Axes, points: pd.DataFrame, groups: Any, ellipses: bool) -> None:
    if groups is None:
        members = [(None, points)]
    else:
        membership = one_for_each_row(groups, points.index, "groups").to_numpy()
        members = list(points.groupby(membership, dropna=False))
        if len(members) > 30:
            raise InputError(f"{len(members)} groups are too many to tell apart. Use 30 at most.")
    size = 22 if len(points) <= 300 else 6
    for (name, rows), colour, marker in zip(members, cycle(COLOURS), cycle(MARKERS)):
        xy = rows.to_numpy()
        label = str(name).replace("$", r"\$")
        ax.scatter(
            xy[:, 0], xy[:, 1], size, color=colour, marker=marker, alpha=0.75, lw=0, label=label
        )
        if ellipses and len(xy) > 2:
            variances, directions = np.linalg.eigh(np.cov(xy.T))
            radius = np.sqrt(-2 * np.log(1 - 0.68))  # the root of chi-squared's quantile, on 2 df
            outline = xy.mean(axis=0) + radius * _CIRCLE * np.sqrt(variances.clip(0)) @ directions.T
            ax.plot(*outline.T, color=colour, linewidth=1.2)
    if groups is not None:
        # Below the plot, clear of the points and of a biplot's second pair of axes.
        ax.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, -0.12),
            ncols=min(len(members), 5),
            markerscale=(40 / size) ** 0.5,
            columnspacing=1,
            handletextpad=0.1,
            frameon=False,
        )


def _draw_arrows(
    ax: Axes, arrows: pd.DataFrame, *shades: pd.Series, **style: Any
) -> tuple[Quiver, list[Label], Array]:
    """Return the arrows, their labels, and points along them for labels to avoid."""
    tips = arrows.to_numpy()
    starts = np.zeros_like(tips)
    true_to_scale: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1}
    quiver = ax.quiver(*starts.T, *tips.T, *shades, width=0.004, **true_to_scale, **style)
    ax.update_datalim(tips)
    colour = style.get("color", "black")
    labels = [
        Label(str(name), tip.to_numpy(), colour, 9, "bold") for name, tip in arrows.iterrows()
    ]
    return quiver, labels, np.vstack([tips * along for along in np.linspace(0.1, 1, 20)])


def _leading(fit: PCAResult, arrows: pd.DataFrame, top: int) -> pd.DataFrame:
    shares = fit.contributions_to(*arrows.columns)[arrows.index]
    return arrows.loc[shares.nlargest(whole_number(top, "top", 1, 1000)).index]


def _selection(fit: PCAResult, arrows: pd.DataFrame) -> str:
    total = len(fit.loadings)
    return f" (top {len(arrows)} of {total} variables)" if len(arrows) < total else ""


def _named_rows(points: pd.DataFrame, labels: Any) -> list[Label]:
    if labels is None:
        labels = points.index.name is not None or points.index.dtype.kind not in "iu"
    if labels is True:
        labels = len(points) if len(points) <= 50 else 12
    if isinstance(labels, int | np.integer):
        distance = np.hypot(*points.to_numpy().T)
        named = points.iloc[np.argsort(-distance, kind="stable")[: max(int(labels), 0)]]
    else:
        wanted = [labels] if isinstance(labels, str) else list(labels)
        if unknown := [name for name in wanted if name not in points.index]:
            raise InputError(f"No row is called {listed(unknown)}. See fit.scores.index.")
        named = points.loc[wanted]
    return [Label(str(name), xy) for name, xy in zip(named.index, named.to_numpy(), strict=True)]

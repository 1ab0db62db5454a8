"""Observations and variables in the plane of two components. Both axes share one scale."""

from __future__ import annotations

import re
from itertools import cycle
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pca_helpers.plots.canvas import (
    COLOURS,
    GREY,
    axes_for,
    chosen,
    colour_bar,
    legend_below,
    make_room,
    selection,
    size_in_points,
    text_width,
    widest,
    with_share,
)
from pca_helpers.result import PCAResult
from pca_helpers.validation import (
    Array,
    InputError,
    listed,
    one_for_each_row,
    several,
    whole_number,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.quiver import Quiver
    from matplotlib.text import Annotation

_ARROW_COLOUR = "#A33C00"
_MARKERS = "os^DvPX*<"  # nine, so that no pairing with the ten colours comes round again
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
        True names every row up to 50; beyond that, the 12 farthest from the centre (5 if there
        are groups). A number names that many of the farthest. The default is True for named rows.
    """
    names = _pair(fit, components)
    points = fit.scores[names]
    named = _named(points, labels, groups)
    ax = axes_for(ax, 8.4, 6.2) if len(named) > 25 else axes_for(ax, 6.8, 5.2)
    _draw_rows(fit, points, groups, ellipses, ax)
    _label(ax, points.iloc[:0], named, points)
    return ax


def biplot_coordinates(
    fit: PCAResult, components: Any = (1, 2), scale: float = 1
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a biplot's points and arrows, as R's `biplot.prcomp` computes them."""
    names = _pair(fit, components)
    if not isinstance(scale, Real) or not 0 <= float(scale) <= 1:
        raise InputError(f"A biplot's scale runs from 0 to 1, not {scale!r}.")
    if scale and fit.pve[names].min() < 1e-24:
        raise InputError("One of these components has no variance to divide by. Pass scale=0.")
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
    named = _named(points, labels, groups)
    side = 6.6 if len(named) > 25 else 5.6
    ax = axes_for(ax, side + 1 + min(widest(arrows.index) / 60, 2.5), side)
    _draw_rows(fit, points, groups, ellipses, ax)
    make_room(ax, right=30, top=30)
    zoom = 0.85 * np.hypot(*points.to_numpy().T).max() / np.hypot(*arrows.to_numpy().T).max()
    _draw_arrows(ax, arrows * zoom, color=_ARROW_COLOUR)
    conversion = (lambda v: v / zoom, lambda v: v * zoom)
    top_axis = ax.secondary_xaxis("top", conversion)
    caption = f"Arrows{selection(fit, len(arrows))}, scale = {scale:g}"
    top_axis.set_xlabel(caption, color=_ARROW_COLOUR, size=9)
    for axis in (top_axis, ax.secondary_yaxis("right", conversion)):
        axis.tick_params(colors=_ARROW_COLOUR, labelsize=9)
    _label(ax, arrows * zoom, named, points, _ARROW_COLOUR)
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
    ax = _plane(fit, names, axes_for(ax, 6.4 + min(widest(arrows.index) / 45, 3), 5.2))
    ax.plot(*_CIRCLE.T, color=GREY, linewidth=0.8)
    shares = fit.contributions_to(*names)[arrows.index]
    # Viridis, without the yellow end that is lost against white.
    palette = colors.ListedColormap(colormaps["viridis_r"](np.linspace(0.15, 1, 200)))
    quiver = _draw_arrows(ax, arrows, shares, cmap=palette)
    # Nearly equal contributions must not look far apart.
    quiver.set_clim(min(shares.min(), 0.7 * shares.max()), shares.max())
    colour_bar(ax, quiver, f"Contribution, in %{selection(fit, len(arrows))}")
    _label(ax, arrows, arrows.iloc[:0], arrows)
    return ax


def _pair(fit: PCAResult, components: Any) -> list[str]:
    names = chosen(fit, components)
    if len(set(names)) != 2 or len(names) != 2:
        raise InputError("This plot needs two different components, such as components=(1, 2).")
    return names


def _plane(fit: PCAResult, names: list[str], ax: Axes) -> Axes:
    ax.axhline(0, color="#CCCCCC", linewidth=0.8, zorder=0)
    ax.axvline(0, color="#CCCCCC", linewidth=0.8, zorder=0)
    ax.set(xlabel=with_share(fit, names[0]), ylabel=with_share(fit, names[1]))
    ax.set_aspect("equal")
    ax.margins(0.08)
    return ax


def _draw_rows(fit: PCAResult, points: pd.DataFrame, groups: Any, ellipses: bool, ax: Axes) -> None:
    if groups is None:
        members = [(None, points)]
    else:
        membership = one_for_each_row(groups, points.index, "groups").values
        members = list(points.groupby(membership, dropna=False, observed=True))
        if len(members) > 30:
            raise InputError(f"{len(members)} groups are too many to tell apart. Use 30 at most.")
    _plane(fit, list(points.columns), ax)
    size = float(np.clip(400 / np.sqrt(len(points)), 5, 22))
    for (name, rows), colour, marker in zip(members, cycle(COLOURS), cycle(_MARKERS)):
        xy = rows.to_numpy()
        label = "missing" if pd.isna(name) else re.sub("^_", " _", str(name))  # or legends skip it
        ax.scatter(
            xy[:, 0], xy[:, 1], size, color=colour, marker=marker, alpha=0.75, lw=0, label=label
        )
        if ellipses and len(xy) > 2:
            variances, directions = np.linalg.eigh(np.cov(xy.T))
            radius = np.sqrt(-2 * np.log(1 - 0.68))  # the root of chi-squared's quantile, on 2 df
            outline = xy.mean(axis=0) + radius * _CIRCLE * np.sqrt(variances.clip(0)) @ directions.T
            ax.plot(*outline.T, color=colour, linewidth=1.2)
    if groups is not None:
        legend_below(ax, markerscale=(40 / size) ** 0.5)


def _draw_arrows(ax: Axes, arrows: pd.DataFrame, *shades: pd.Series, **style: Any) -> Quiver:
    tips = arrows.to_numpy()
    ax.update_datalim(tips)
    style |= {"angles": "xy", "scale_units": "xy", "scale": 1, "units": "inches", "width": 0.02}
    return ax.quiver(*np.zeros_like(tips).T, *tips.T, *shades, zorder=2, **style)


def _label(
    ax: Axes, arrows: pd.DataFrame, rows: pd.DataFrame, points: pd.DataFrame, colour: str = "k"
) -> None:
    """Name the arrows and these rows, keeping clear of the arrows and the points."""
    from pca_helpers.plots.labels import Labels

    plain: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center"}
    plain |= {"parse_math": False, "in_layout": False}
    backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
    bold = {"size": 9, "weight": "bold", "color": colour, "bbox": backing}
    texts = [
        ax.annotate(str(name), (x, y), (0, 0), **plain, **style)
        for table, style in ((arrows, bold), (rows, {"size": 8}))
        for name, x, y in table.itertuples(name=None)
    ]
    _frame(ax, arrows.to_numpy(), texts[: len(arrows)])
    shafts = [arrows.to_numpy() * along for along in np.linspace(0.1, 1, 20)]
    sample = points.to_numpy()[:: 1 + len(points) // 500]
    if texts:
        ax.add_artist(Labels(ax, texts, len(arrows), np.vstack([sample, *shafts])))


def _frame(ax: Axes, tips: Array, names: list[Annotation]) -> None:
    """Widen the view until each arrow's name fits beyond its tip, and the axes are filled."""
    room = size_in_points(ax)
    widths = np.array([text_width(name.get_text(), name.get_fontproperties()) for name in names])
    x, y = tips.T
    for _ in range(4):
        per_point = (ax.dataLim.size / room).max()
        reach = np.minimum(widths, 0.25 * room[0]) * per_point
        ax.update_datalim(np.column_stack([x + np.sign(x) * reach, y]))
    middle, half = ax.dataLim.get_points().mean(axis=0), per_point * room / 2
    ax.update_datalim([middle - half, middle + half])
    ax.autoscale_view()


def _leading(fit: PCAResult, arrows: pd.DataFrame, top: int) -> pd.DataFrame:
    shares = fit.contributions_to(*arrows.columns)[arrows.index]
    return arrows.loc[shares.nlargest(whole_number(top, "top", 1, 1000)).index]


def _named(points: pd.DataFrame, labels: Any, groups: Any) -> pd.DataFrame:
    """The rows that `labels` asks for."""
    if labels is None:
        labels = points.index.name is not None or points.index.dtype.kind not in "iu"
    if labels is True:
        labels = len(points) if len(points) <= 50 else 12 if groups is None else 5
    if isinstance(labels, int | np.integer):
        farthest = np.argsort(-np.hypot(*points.to_numpy().T), kind="stable")
        return points.iloc[farthest[: whole_number(int(labels), "labels", 0, 300)]]
    wanted = several(labels)
    if unknown := [name for name in wanted if name not in points.index]:
        raise InputError(
            f"No row is called {listed(unknown)}. labels chooses among fit.scores.index; to name "
            "the rows by a column, call data.set_index(...) before pca."
        )
    return points.loc[wanted]

"""Observations and variables in the plane of two components. Both axes share one scale."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pca_helpers.plots.canvas import (
    GREY,
    RED,
    Components,
    axes_for,
    chosen,
    colour_bar,
    legend_below,
    make_room,
    name_each,
    selection,
    size_in_points,
    text_width,
    widest,
    with_share,
)
from pca_helpers.plots.rows import CIRCLE, draw_rows, named_rows
from pca_helpers.rotation import Rotated
from pca_helpers.validation import (
    Array,
    InputError,
    refuse_weights,
    whole_number,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.quiver import Quiver
    from matplotlib.text import Annotation

_ARROW_COLOUR = "#A33C00"


def plot_scores(
    fit: Components,
    components: Any = (1, 2),
    groups: Any = None,
    ellipses: bool | float = False,
    labels: Any = None,
    ax: Axes | None = None,
    categories: Any = None,
    new_rows: Any = None,
) -> Axes:
    """Plot each observation's scores on two components.

    Parameters
    ----------
    groups : one value for each row, optional
        Gives each group a colour and a marker. A measurement gets a colour bar.
    ellipses : bool or float
        Draw the ellipse that would hold this share of each group if it were normal. True is 0.68.
    labels : bool, int, list of row names or column of names, optional
        True names every row up to 50; beyond that, the 12 farthest from the centre (5 if there
        are groups). A number names that many of the farthest. The default is True for named rows.
    categories : one value for each row, optional
        Marks and names each category's mean.
    new_rows : DataFrame, optional
        Rows that had no part in the fit, drawn as rings.
    """
    names = _pair(fit, components)
    _refuse_weighted_ellipses(fit, ellipses)
    points = fit.scores[names]
    named = named_rows(points, labels, groups)
    ax = axes_for(ax, 8.4, 6.2) if len(named) > 25 else axes_for(ax, 6.8, 5.2)
    if categories is not None:
        means = fit.category_means(categories)[names]
        ax.scatter(
            means[names[0]],
            means[names[1]],
            s=60,
            c="k",
            marker="D",
            ec="w",
            zorder=3,
            label="Category mean",
        )
        named = pd.concat([named, means.iloc[:300]])
    if new_rows is not None:
        new = fit.transform(new_rows)[names]
        ax.scatter(new[names[0]], new[names[1]], s=36, fc="none", ec=RED, zorder=3, label="New row")
        named = pd.concat([named, named_rows(new, None if labels is not False else 0, None)])
    draw_rows(_plane(fit, names, ax), points, groups, ellipses)
    _label(ax, points.iloc[:0], named, points)
    return ax


def biplot_coordinates(
    fit: Components, components: Any = (1, 2), scale: float = 1
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a biplot's points and arrows, as R's `biplot.prcomp` computes them."""
    names = _pair(fit, components)
    if not isinstance(scale, Real) or not 0 <= float(scale) <= 1:
        raise InputError(f"A biplot's scale runs from 0 to 1, not {scale!r}.")
    if isinstance(fit, Rotated):
        if scale != 1:
            raise InputError(
                "Rotated scores all have variance 1, so their biplot has scale=1. Leave scale out."
            )
        root_n = np.sqrt(len(fit.scores))
        return fit.scores[names] / root_n, fit.loadings[names] * root_n
    if scale and fit.pve[names].min() < 1e-24:
        raise InputError("One of these components has no variance to divide by. Pass scale=0.")
    stretch = (fit.sdev[names] * np.sqrt(len(fit.scores))) ** scale
    return fit.scores[names] / stretch, fit.loadings[names] * stretch


def biplot(
    fit: Components,
    components: Any = (1, 2),
    scale: float = 1,
    groups: Any = None,
    ellipses: bool | float = False,
    labels: Any = None,
    top: int = 12,
    ax: Axes | None = None,
) -> Axes:
    """Plot observations as points and the `top` variables as arrows.

    At `scale=0` the points are the scores, so distances between them approximate distances in the
    data. At `scale=1` the angles between arrows approximate correlations. The arrows are measured
    on the top and right axes. This `scale` has nothing to do with `pca`'s, which standardises the
    columns: it only redraws one fit. The other arguments are as in `plot_scores`.
    """
    points, arrows = biplot_coordinates(fit, components, scale)
    _refuse_weighted_ellipses(fit, ellipses)
    arrows = leading_arrows(fit, arrows, top)
    named = named_rows(points, labels, groups)
    side = 6.6 if len(named) > 25 else 5.6
    ax = axes_for(ax, side + 1 + min(widest(arrows.index) / 60, 2.5), side)
    draw_rows(_plane(fit, list(points.columns), ax), points, groups, ellipses)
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
    fit: Components,
    components: Any = (1, 2),
    top: int = 12,
    ax: Axes | None = None,
    supplementary: Any = None,
) -> Axes:
    """Plot the `top` variables' correlations with two components, coloured by contribution.

    An arrow that reaches the circle belongs to a variable that this plane shows in full.
    `supplementary` is a table of other variables, which are drawn dashed.
    """
    from matplotlib import colormaps, colors

    names = _pair(fit, components)
    arrows = leading_arrows(fit, fit.correlations[names].dropna(), top)
    ax = _plane(fit, names, axes_for(ax, 6.4 + min(widest(arrows.index) / 45, 3), 5.2))
    ax.plot(*CIRCLE.T, color=GREY, linewidth=0.8)
    shares = fit.contributions_to(*names)[arrows.index]
    # Viridis, without the yellow end that is lost against white.
    palette = colors.ListedColormap(colormaps["viridis_r"](np.linspace(0.15, 1, 200)))
    quiver = _draw_arrows(ax, arrows, shares, cmap=palette)
    # Nearly equal contributions must not look far apart.
    quiver.set_clim(min(shares.min(), 0.7 * shares.max()), shares.max())
    colour_bar(ax, quiver, f"Contribution, in %{selection(fit, len(arrows))}")
    if supplementary is not None:
        others = fit.supplementary(supplementary)[names].dropna()
        others = others.loc[(others**2).sum(axis=1).nlargest(top).index]
        for at, (x, y) in enumerate(others.to_numpy()):
            label = None if at else "Supplementary"
            ax.plot([0, x], [0, y], "--o", color=RED, markevery=[1], ms=4, label=label)
        arrows = pd.concat([arrows, others])
        if len(others):
            legend_below(ax)
    _label(ax, arrows, arrows.iloc[:0], arrows)
    return ax


def _pair(fit: Components, components: Any) -> list[str]:
    names = chosen(fit, components)
    if len(set(names)) != 2 or len(names) != 2:
        raise InputError("This plot needs two different components, such as components=(1, 2).")
    return names


def _refuse_weighted_ellipses(fit: Components, ellipses: bool | float) -> None:
    if ellipses:
        advice = "Leave them out. plot_scores(fit, categories=...) marks weighted means."
        refuse_weights(fit.weights, "Ellipses", advice)


def _plane(fit: Components, names: list[str], ax: Axes) -> Axes:
    ax.axhline(0, color="#CCCCCC", linewidth=0.8, zorder=0)
    ax.axvline(0, color="#CCCCCC", linewidth=0.8, zorder=0)
    ax.set(xlabel=with_share(fit, names[0]), ylabel=with_share(fit, names[1]))
    ax.set_aspect("equal")
    ax.margins(0.08)
    return ax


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

    backing = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
    bold = {"size": 9, "weight": "bold", "color": colour, "bbox": backing}
    texts = name_each(ax, arrows, **bold) + name_each(ax, rows, size=8)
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
    middle = ax.dataLim.get_points().mean(axis=0)
    half = per_point * room / 2
    ax.update_datalim([middle - half, middle + half])
    ax.autoscale_view()


def leading_arrows(fit: Components, arrows: pd.DataFrame, top: int) -> pd.DataFrame:
    """Return the `top` arrows, of the variables that contribute most to their plane."""
    shares = fit.contributions_to(*arrows.columns)[arrows.index]
    return arrows.loc[shares.nlargest(whole_number(top, "top", 1, 1000)).index]

"""What the plots share: colours, axes, legends and axis labels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from pca_helpers.resampling import Bootstrap
from pca_helpers.result import PCAResult, require_unrotated
from pca_helpers.rotation import Rotated
from pca_helpers.validation import Array, InputError, refuse_weights, several

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.text import Annotation

Components = PCAResult | Rotated

# Okabe and Ito's palette, then three of Paul Tol's: colour-blind readers can tell them apart.
BLUE = "#0072B2"
SKY = "#56B4E9"
RED = "#D55E00"
GREEN = "#009E73"
GREY = "#555555"
COLOURS = (BLUE, "#E69F00", GREEN, "#CC79A7", SKY, "k", "#882255", "#999933", "#999999", RED)


def axes_for(ax: Axes | None, width: float = 6.2, height: float = 3.9) -> Axes:
    """Return `ax`, or the Axes of a new figure of this size in inches."""
    # Importing pyplot takes half a second, which `pca` alone should not pay.
    import matplotlib.pyplot as plt
    from matplotlib.figure import Figure

    if isinstance(ax, np.ndarray | tuple | Figure):
        raise InputError("ax takes one Axes: fig, axes = plt.subplots(1, 2), then ax=axes[0].")
    if ax is not None:
        return ax
    across = {"left": 0.95 / width, "right": 1 - 0.25 / width}
    up = {"bottom": 0.6 / height, "top": 1 - 0.4 / height}
    return plt.subplots(figsize=(width, height), gridspec_kw=across | up)[1]


def make_room(
    ax: Axes, left: float = 0, bottom: float = 0, right: float = 0, top: float = 0
) -> None:
    """Shrink the axes by these many points, so that what we put round them meets nothing else.

    A layout engine would do this too, but doubles the time that a figure takes to draw.
    """
    if ax.get_subplotspec() is not None:
        inset = ax.get_axes_locator()
        inset = inset if isinstance(inset, _Inset) else _Inset(ax)
        inset.margins = np.maximum(inset.margins, [[left, bottom], [right, top]])
        ax.set_axes_locator(inset)
        ax.set_position(inset(ax, None), which="active")
        ax.set_in_layout(True)  # which set_position turns off


class _Inset:
    """Keeps axes some points inside their panel, wherever a layout engine may move it."""

    def __init__(self, ax: Axes) -> None:
        self.get_subplotspec = ax.get_subplotspec  # tight_layout asks for this
        self.margins: Array = np.zeros((2, 2))

    def __call__(self, ax: Any, renderer: Any) -> Any:
        panel = ax.get_position(original=True)
        margins = self.margins * ax.figure.dpi / 72 / ax.figure.bbox.size
        low, high = np.minimum(margins, 0.45 * panel.size)
        return panel.from_extents(*panel.p0 + low, *panel.p1 - high)


def size_in_points(ax: Axes) -> Array:
    return np.array([ax.bbox.width, ax.bbox.height]) * 72 / ax.figure.dpi


def text_width(text: str, font: Any = None) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    measure = text_to_path.get_text_width_height_descent
    font = font or FontProperties()
    return max(measure(line, font, ismath=False)[0] for line in text.split("\n"))


def widest(names: Iterable[Any]) -> float:
    return max(text_width(name) for name in sorted(map(str, names), key=len)[-3:])


def legend_below(ax: Axes, **style: Any) -> None:
    """Put the legend under the axis label, where it hides no data."""
    from matplotlib.collections import PathCollection
    from matplotlib.transforms import offset_copy

    handles, names = ax.get_legend_handles_labels()
    fitting = max(int((size_in_points(ax)[0] + 50) / (0.9 * widest(names) + 28)), 1)
    rows = -(-len(names) // fitting)
    make_room(ax, bottom=15 * (rows + bool(style.get("title"))) + 4)
    legend = ax.legend(
        handles,
        names,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=offset_copy(ax.transAxes, ax.figure.figure, y=-32, units="points"),
        ncols=-(-len(names) // rows),
        fontsize=9,
        title_fontsize=9,
        columnspacing=1,
        handlelength=1.6,
        handletextpad=0.4,
        frameon=False,
        **style,
    )
    for handle in legend.legend_handles:
        if isinstance(handle, PathCollection):  # a large table's points are too small to tell apart
            handle.set_sizes([40])
    for text in legend.get_texts():
        text.set_parse_math(False)


def name_each(ax: Axes, points: pd.DataFrame, **style: Any) -> list[Annotation]:
    """Write each row's name on its point, for `Labels` to move clear."""
    style |= {"textcoords": "offset points", "ha": "center", "va": "center"}
    return [
        ax.annotate(str(name), (x, y), (0, 0), parse_math=False, in_layout=False, **style)
        for name, x, y in points.itertuples(name=None)
    ]


def colour_bar(ax: Axes, drawn: Any, label: str) -> None:
    from matplotlib.ticker import MaxNLocator

    make_room(ax, right=68)
    cax = ax.inset_axes((1.03, 0.05, 0.035, 0.9))
    ax.figure.colorbar(drawn, cax=cax, label=label, ticks=MaxNLocator(5, steps=[1, 2, 5]))


def require_same_fit(fit: Components, intervals: Any) -> None:
    fit = require_unrotated(fit)
    refuse_weights(fit.weights, "The bootstrap", "Leave out intervals.")
    is_bootstrap = (
        isinstance(intervals, Bootstrap) and intervals.fit.loadings.shape == fit.loadings.shape
    )
    if not is_bootstrap or not np.allclose(intervals.fit.sdev, fit.sdev):
        raise InputError("intervals takes bootstrap(data), with the data and scale of this fit.")


def chosen(fit: Components, components: Any) -> list[str]:
    """Name the components that the caller asked for: one, or several."""
    if not isinstance(fit, Rotated):
        require_unrotated(fit)
    return [fit.component(which) for which in several(components) or [components]]


def with_share(fit: Components, *names: str) -> str:
    return f"{' and '.join(names)} ({100 * fit.pve[list(names)].sum():.1f} % of variance)"


def selection(fit: Components, shown: int) -> str:
    """Words for an axis label, if only some of the variables are drawn."""
    return f" (top {shown} of {len(fit.loadings)})" if shown < len(fit.loadings) else ""

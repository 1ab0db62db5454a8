"""What a matplotlib figure shows: its data and its words, without its pixels."""

import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pca_helpers.validation import Array


@dataclass(frozen=True)
class Panel:
    """One Axes. `series` holds an n by 2 array for each line, set of bars or set of points."""

    xlabel: str
    ylabel: str
    series: list[Array]
    images: list[Array]
    levels: list[float]  # the heights of horizontal lines
    texts: list[str]
    legend: list[str]
    x_ticks: dict[float, str]

    @classmethod
    def checked(cls, fields: dict[str, Any]) -> "Panel":
        """Build a panel from untrusted fields, or raise."""
        given = cls(**fields)
        return cls(
            xlabel=str(given.xlabel),
            ylabel=str(given.ylabel),
            series=[np.asarray(xy, float).reshape(-1, 2) for xy in given.series[:200]],
            images=[np.asarray(image, float) for image in given.images[:200]],
            levels=[float(level) for level in given.levels],
            texts=[str(text) for text in given.texts],
            legend=[str(text) for text in given.legend],
            x_ticks={float(at): str(text) for at, text in given.x_ticks.items()},
        )


@dataclass(frozen=True)
class Drawing:
    panels: list[Panel]


def read_drawing(value: Any) -> Drawing | None:
    """Read an Axes, a Figure, a seaborn grid, or whatever a plotting call returned."""
    if "matplotlib.axes" not in sys.modules:
        return None
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

    several = isinstance(value, list | tuple) or (
        isinstance(value, np.ndarray) and value.dtype == object and value.ndim > 0
    )
    if type(value).__module__.startswith("seaborn"):
        value = getattr(value, "figure", None)
    items = list(getattr(value, "flat", value)) if several else [value]
    if not items or not all(isinstance(item, Artist) for item in items):
        return None
    found: list[Any] = [item.axes if isinstance(item, FigureBase) else [item.axes] for item in items]
    axes = dict.fromkeys(ax for group in found for ax in group if isinstance(ax, Axes))
    return Drawing([panel for ax in axes for panel in _panels(ax)])


def _panels(ax: Any) -> list[Panel]:
    from matplotlib.collections import LineCollection, PathCollection, QuadMesh
    from matplotlib.container import BarContainer

    series: list[Array] = []
    clouds: list[Array] = []
    levels, sideways = [], []
    for line in ax.lines:
        xy = np.asarray(line.get_xydata(), float)
        if len(xy) > 1 and np.ptp(xy[:, 1]) == 0:
            levels.append(float(xy[0, 1]))
        if line.get_transform() == ax.transData:
            (clouds if line.get_linestyle() == "None" else series).append(xy)
    images = [_floats(image.get_array()) for image in ax.images]
    for drawn in ax.collections:
        if isinstance(drawn, PathCollection):
            clouds.append(_floats(drawn.get_offsets()))
        elif isinstance(drawn, LineCollection):
            levels += [float(xy[0, 1]) for xy in drawn.get_segments() if np.ptp(xy[:, 1]) == 0]
        elif isinstance(drawn, QuadMesh):
            images.append(_floats(drawn.get_array()))
    upright = []
    for bars in ax.containers:
        if isinstance(bars, BarContainer) and len(bars):
            if bars.orientation == "horizontal":
                sideways.append(np.array([(bar.get_center()[1], bar.get_width()) for bar in bars]))
            else:
                upright.append(np.array([(bar.get_center()[0], bar.get_height()) for bar in bars]))
    legends = [legend for legend in (ax.get_legend(), *ax.figure.legends) if legend]
    panel = Panel(
        xlabel=ax.get_xlabel() or ax.figure.get_supxlabel(),
        ylabel=ax.get_ylabel() or ax.figure.get_supylabel(),
        series=series + _with_union(clouds) + _with_union(upright),
        images=images,
        levels=levels,
        texts=[text.get_text() for text in ax.texts],
        legend=[text.get_text() for legend in legends for text in legend.get_texts()],
        x_ticks=_ticks(ax.xaxis),
    )
    if not sideways:
        return [panel]
    turned = {"xlabel": panel.ylabel, "ylabel": panel.xlabel, "x_ticks": _ticks(ax.yaxis)}
    return [panel, replace(panel, series=_with_union(sideways), **turned)]  # type: ignore[arg-type]


def _floats(masked: Any) -> Array:
    return np.ma.filled(np.ma.asarray(masked, float), np.nan)


def _with_union(parts: list[Array]) -> list[Array]:
    """Groups are often drawn one at a time, so also offer them together."""
    if len(parts) < 2:
        return parts
    return [np.vstack(parts), *parts[:100]]


def _ticks(axis: Any) -> dict[float, str]:
    positions = axis.get_majorticklocs()
    texts = axis.get_major_formatter().format_ticks(positions)
    return {float(at): text for at, text in zip(positions, texts, strict=True)}

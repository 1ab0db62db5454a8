"""Places text beside points so that it can be read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pca_helpers.validation import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Where a label may go: how many points away, and how far round from straight outwards.
_GAPS = np.repeat([3, 9, 16, 25, 36, 50], 16)
_TURNS = np.tile(np.linspace(-np.pi, np.pi, 16, endpoint=False), 6)


@dataclass(frozen=True)
class Label:
    text: str
    xy: Array
    colour: str = "black"
    size: float = 8
    weight: str = "normal"


def place_labels(ax: Axes, labels: list[Label], obstacles: Array) -> None:
    """Give each label in turn the nearest free place, keeping off `obstacles` where it can."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    ax.autoscale_view()
    ax.apply_aspect()
    in_points = 72 / ax.figure.dpi
    low, high = ax.bbox.get_points() * in_points
    origin, *dots = ax.transData.transform(np.vstack([[0, 0], obstacles])) * in_points
    taken = np.empty((0, 4))  # the centre and half-size of each label so far
    for label in labels:
        font = FontProperties(size=label.size, weight=label.weight)
        width, _, _ = text_to_path.get_text_width_height_descent(label.text, font, ismath=False)
        half = np.array([width / 2 + 1.5, label.size * 0.6])
        anchor = ax.transData.transform(label.xy) * in_points
        angles = np.arctan2(*(anchor - origin)[::-1]) + _TURNS
        towards = np.column_stack([np.cos(angles), np.sin(angles)])
        offsets = towards * _GAPS[:, None] + half * (1.5 * towards).clip(-1, 1)
        centres = anchor + offsets
        cost = (
            1000 * (abs(centres[:, None] - taken[:, :2]) < half + taken[:, 2:]).all(2).sum(1)
            + 300 * ((centres - half < low) | (centres + half > high)).any(1)
            + 14 * (abs(centres[:, None] - dots) < half + 2).all(2).sum(1).clip(max=3)
            + _GAPS
            + abs(_TURNS)
        )
        best = cost.argmin()
        taken = np.vstack([taken, [*centres[best], *half]])
        leader = {"arrowstyle": "-", "color": "#888888", "lw": 0.5, "shrinkA": 0, "shrinkB": 2}
        ax.annotate(
            label.text,
            (label.xy[0], label.xy[1]),
            tuple(offsets[best]),
            textcoords="offset points",
            ha="center",
            va="center",
            color=label.colour,
            fontproperties=font,
            parse_math=False,
            bbox={"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 0},
            arrowprops=leader if _GAPS[best] > _GAPS[0] else None,
        )

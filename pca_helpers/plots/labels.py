"""Places text beside points so that it can be read."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Annotation

from pca_helpers.plots.canvas import size_in_points, text_width
from pca_helpers.validation import Array

# Where a label may go: how many points away, and how far round from straight outwards.
_GAPS = np.repeat([3, 9, 15, 23, 33, 46], 16)
_TURNS = np.tile(np.pi / 8 * np.r_[0:8, -8:0], 6)


class Labels(Artist):
    """Moves labels apart as the figure is drawn, since only then is the axes' size known.

    The first `arrows` of the `texts` name arrows, and the rest name points.
    """

    zorder = 2.5  # just before the text

    def __init__(self, ax: Axes, texts: list[Annotation], arrows: int, obstacles: Array) -> None:
        super().__init__()
        self.ax = ax
        self.texts = texts
        self.arrows = arrows
        self.obstacles = obstacles
        self.anchors = np.array([text.xy for text in texts], float)
        self.sizes = np.array([text.get_fontsize() for text in texts], float)
        self.fonts = [text.get_fontproperties().copy() for text in texts]
        self.leaders = Line2D([], [], color="#777777", linewidth=0.5, transform=ax.transData)
        self.placed_for: list[float] = []

    @cached_property
    def halves(self) -> Array:
        """Half of each label's width and height. A figure that is never drawn is spared this."""
        pairs = zip(self.texts, self.fonts, strict=True)
        widths = [text_width(text.get_text(), font) for text, font in pairs]
        return np.column_stack([np.divide(widths, 2) + 1.5, 0.58 * self.sizes])

    def draw(self, renderer: Any) -> None:
        view = np.round([*size_in_points(self.ax), *self.ax.viewLim.bounds], 9).tolist()
        if view != self.placed_for:
            self.placed_for = view
            self._place()
        self.leaders.draw(renderer)

    def _place(self) -> None:
        room = size_in_points(self.ax)
        view = self.ax.viewLim
        zoom = room / view.size
        anchors = (self.anchors - view.p0) * zoom
        origin = -view.p0 * zoom
        # Smaller type, down to three quarters, in narrow axes or to cover at most a sixth of them.
        covered = 4 * self.halves.prod(axis=1).sum() / room.prod()
        shrink = np.clip(min(room[0] / 320, (6 * covered) ** -0.5), 0.75, 1)
        dots = (self.obstacles - view.p0) * zoom
        offsets, leaders = arrange(anchors, self.halves * shrink, origin, dots, room, self.arrows)
        for text, offset, size in zip(self.texts, offsets, self.sizes * shrink, strict=True):
            text.set(position=offset, fontsize=size)
        strokes = np.stack([anchors, anchors + leaders, np.nan * anchors], axis=1)
        in_view = ((anchors >= 0) & (anchors <= room)).all(axis=1)
        self.leaders.set_data((strokes[in_view].reshape(-1, 2) / zoom + view.p0).T)


def arrange(
    anchors: Array, halves: Array, origin: Array, dots: Array, room: Array, arrows: int
) -> tuple[Array, Array]:
    """Return each label's offset from its anchor, and the line that leads to it, in points.

    Each label in turn takes its cheapest place, given the others; then they all reconsider.
    """
    angles = np.arctan2(*(anchors - origin).T[::-1])[:, None] + _TURNS
    towards = np.stack([np.cos(angles), np.sin(angles)], axis=-1)  # label, place, x and y
    offsets = towards * _GAPS[:, None] + halves[:, None] * (2 * towards).clip(-1, 1)
    offsets[:arrows, 0] = _fan_out(anchors[:arrows], offsets[:arrows, 0], halves[:arrows])
    leaders = np.clip(0, offsets - halves[:, None], offsets + halves[:, None])
    leaders[..., 1] = np.where(leaders[..., 0], offsets[..., 1], leaders[..., 1])
    centres = anchors[:, None] + offsets
    midways = anchors[:, None] + 0.6 * leaders
    outside = (abs(centres - room / 2) > room / 2 - halves[:, None]).any(axis=2)
    fixed = _GAPS + abs(_TURNS) + 300 * outside
    fixed[:arrows, 0] -= 25
    for i, anchor in enumerate(anchors):
        fixed[i] += 20 * _near(centres[i], dots, halves[i] + 1.5).clip(max=3)
        # A label that almost touches another point would seem to be that point's.
        others = anchors[(anchors != anchor).any(axis=1)]
        fixed[i] += 9 * _near(centres[i], others, halves[i] + 5).clip(max=2)
    rows = np.arange(len(anchors))
    best = np.full(len(anchors), -1)
    best[:arrows] = 0
    for i in np.tile(rows, 3):
        placed = rows[(best >= 0) & (rows != i)]
        at = placed, best[placed]
        overlaps = _near(centres[i], centres[at], halves[i] + halves[placed])
        crossings = _near(midways[i], centres[at], halves[placed])
        crossings += _near(centres[i], midways[at], halves[i])
        best[i] = np.argmin(fixed[i] + 1000 * overlaps + 15 * crossings)
    far = np.hypot(*(abs(offsets[rows, best]) - halves).clip(0).T) > 5
    return offsets[rows, best], leaders[rows, best] * far[:, None]


def _fan_out(tips: Array, offsets: Array, halves: Array) -> Array:
    """Stack the names of neighbouring arrows in the order of their tips."""
    rank = np.argsort(np.argsort(tips[:, 1]))
    above = np.sign(rank[:, None] - rank)
    x, y = (tips + offsets).T
    reach_x, reach_y = (halves[:, None] + halves).T
    stacked = abs(x[:, None] - x) < reach_x
    for _ in range(60):
        overlap = (reach_y + 0.5 - above * (y[:, None] - y)).clip(0)
        pushes = stacked * above * overlap
        y = y + 0.5 * pushes.sum(axis=1) / np.count_nonzero(pushes, axis=1).clip(1)
    return np.column_stack([x, y]) - tips


def _near(places: Array, others: Array, reach: Array) -> Array:
    """For each place, count the `others` within `reach` both across and up."""
    across = abs(places[:, None, 0] - others[:, 0]) < reach[..., 0]
    return (across & (abs(places[:, None, 1] - others[:, 1]) < reach[..., 1])).sum(axis=1)

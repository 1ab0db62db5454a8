"""Each row's two distances from a fit, against their limits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pca_helpers.outliers import distance_limits
from pca_helpers.plots.canvas import RED, axes_for, name_each
from pca_helpers.plots.rows import draw_rows
from pca_helpers.result import PCAResult, require_unrotated

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED = 12
_DOTS_IN_A_LINE = 100  # names keep clear of a limit as they do of points


def plot_outliers(
    fit: PCAResult,
    k: int,
    new_rows: Any = None,
    level: float = 0.95,
    groups: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot `q` against `t2`, for the fitted rows or for new ones, and name the worst.

    A row far to the right follows the pattern to an extreme. A row high up breaks the pattern.
    """
    from pca_helpers.plots.labels import Labels

    require_unrotated(fit)
    points = fit.distances(k, new_rows)
    limits = distance_limits(fit, k, level, new_rows is not None)
    ax = axes_for(ax, 6.8, 5.2)
    line: dict[str, Any] = {"color": RED, "linestyle": "--", "linewidth": 1}
    ax.axvline(limits["t2"], label=f"{100 * level:g} % limits", **line)
    ax.axhline(limits["q"], **line)
    draw_rows(ax, points, groups)
    right, top = 1.2 * points.max().clip(lower=limits)
    ax.set(xlim=(-0.02 * right, right), ylim=(-0.02 * top, top))
    ax.set(
        xlabel=f"T²: how extreme on the components (k = {k})",
        ylabel="Q: how far from the components",
    )
    excess = (points / limits).max(axis=1).reset_index(drop=True)
    worst = points.iloc[excess[excess > 1].nlargest(_MOST_NAMED).index]
    if texts := name_each(ax, worst, size=8):
        sample = points.to_numpy()[:: 1 + len(points) // 500]
        upright = np.linspace((limits["t2"], 0), (limits["t2"], top), _DOTS_IN_A_LINE)
        flat = np.linspace((0, limits["q"]), (right, limits["q"]), _DOTS_IN_A_LINE)
        ax.add_artist(Labels(ax, texts, 0, np.vstack([sample, upright, flat])))
    return ax

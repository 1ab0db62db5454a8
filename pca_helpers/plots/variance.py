"""Curves over the number of components."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from pca_helpers import choosing
from pca_helpers.plots.canvas import (
    BLUE,
    GREEN,
    GREY,
    RED,
    axes_for,
    legend_below,
    make_room,
    require_same_fit,
)
from pca_helpers.regression import PCRResult
from pca_helpers.resampling import Bootstrap
from pca_helpers.result import PCAResult, require_unrotated
from pca_helpers.validation import InputError, several, whole_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_scree(
    fit: PCAResult,
    k: int | None = None,
    kaiser: bool | None = None,
    parallel: bool | choosing.ParallelAnalysis = False,
    ax: Axes | None = None,
    intervals: Bootstrap | None = None,
) -> Axes:
    """Plot the first `k` eigenvalues (default: all), with their shares on the right-hand axis.

    Kaiser's line is drawn for standardised data unless `kaiser=False`. `parallel` adds the noise
    threshold: pass True, or the result of `parallel_analysis`. `intervals` is that of `bootstrap`.
    """
    require_unrotated(fit)
    if kaiser:
        choosing.kaiser(fit)  # refuses unscaled data
    ax = _curve(fit.eigenvalues, k, ax, "Eigenvalue")
    if intervals is not None:
        require_same_fit(fit, intervals)
        bars = intervals.eigenvalues.iloc[:k]
        label = f"{100 * intervals.level:g} % interval"
        ax.vlines(range(1, len(bars) + 1), bars["low"], bars["high"], "k", lw=1.2, label=label)
    if fit.scaled and kaiser is not False:
        ax.axhline(1, color=RED, linestyle="--", label="Kaiser's rule (1)")
    if parallel:
        choosing.refuse_weighted_fit(fit)
        noise = choosing.parallel_analysis(fit) if parallel is True else parallel
        line = noise.threshold.to_numpy()[:k]
        label = f"Parallel analysis ({100 * noise.quantile:g} %)"
        ax.plot(range(1, len(line) + 1), line, ":", color=GREEN, linewidth=2, label=label)
    if ax.get_legend_handles_labels()[1][1:]:
        ax.legend(fontsize=9)
    make_room(ax, right=36)
    one_per_cent = fit.eigenvalues.sum() / 100
    share = ax.secondary_yaxis("right", (lambda v: v / one_per_cent, lambda v: v * one_per_cent))
    share.set_ylabel("Share of variance (%)")
    ax.set(xlabel="Component", ylabel="Eigenvalue (variance)")
    ax.set_ylim(bottom=-0.03 * fit.eigenvalues.iloc[0])
    return ax


def plot_cumulative(
    fit: PCAResult,
    k: int | None = None,
    thresholds: tuple[float, ...] = (0.8, 0.9),
    ax: Axes | None = None,
) -> Axes:
    """Plot the proportion of variance kept by 1, 2... `k` components, with threshold lines."""
    require_unrotated(fit)
    ax = _curve(fit.cumulative_pve, k, ax, "Variance kept")
    for number, threshold in enumerate(several(thresholds)):
        height = choosing.proportion(threshold, "A threshold")
        dashes = (0, (6 / (number + 1), 2))
        ax.axhline(height, color=RED, linestyle=dashes, linewidth=1, label=f"{100 * height:g} %")
    ax.legend(loc="lower right", fontsize=9)
    ax.set(xlabel="Components kept", ylabel="Cumulative proportion of variance", ylim=(0, 1.05))
    return ax


def plot_cv(model: PCRResult, baseline: bool = True, ax: Axes | None = None) -> Axes:
    """Plot cross-validated error against k, with bars of one standard error."""
    if not isinstance(model, PCRResult):
        raise InputError(f"plot_cv draws the result of pcr(X, y), not a {type(model).__name__}.")
    error = model.cv_mse
    ax = _curve(error, None, axes_for(ax, height=4.4), "CV error ± 1 standard error")
    ax.errorbar(error.index, error, model.cv_se, fmt="none", color=BLUE, alpha=0.6)
    if baseline:
        ax.axhline(model.baseline_mse, color=GREY, linestyle="--", label="No components")
    for m, marker, colour, name in (
        (model.best_m, "o", RED, f"Least error, at {model.best_m}"),
        (model.one_se_m, "s", GREEN, f"One-standard-error rule, at {model.one_se_m}"),
    ):
        ax.plot(m, error[m], marker, color=colour, mfc="none", ms=13, mew=2, label=name)
    legend_below(ax, markerscale=0.7)
    ax.set(xlabel="Components in the regression", ylabel="Cross-validated mean squared error")
    return ax


def _curve(values: pd.Series, k: int | None, ax: Axes | None, label: str) -> Axes:
    from matplotlib.ticker import FixedLocator

    k = len(values) if k is None else whole_number(k, "k", 1, len(values))
    ax = axes_for(ax)
    ax.plot(range(1, k + 1), values.iloc[:k], "o-" if k <= 40 else "-", color=BLUE, label=label)
    if k <= 15:
        ax.xaxis.set_major_locator(FixedLocator(range(1, k + 1)))  # set_xticks would make each now
    else:
        ax.locator_params(axis="x", integer=True)
    return ax

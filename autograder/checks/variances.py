"""Answers with one number for each component: eigenvalues and shares of variance.

Each check takes all components, the first `k`, or one `component`, counted from 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from autograder.checks import mistakes
from autograder.checks.analysis import Analysis, Divisor
from autograder.checks.kind import Kind, Selection
from autograder.checks.problem import Data
from autograder.checks.randomised import Blur
from autograder.checks.session import Answer
from autograder.checks.targets import Target, Ways
from pca_helpers.validation import Array


def eigenvalues(
    answer: Answer,
    of: Data = None,
    *,
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    component: int | None = None,
) -> None:
    """The components' variances, largest first."""
    EIGENVALUES.check(answer, of, scale, drop, k, component)


def pve(
    answer: Answer,
    of: Data = None,
    *,
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    component: int | None = None,
) -> None:
    """Each component's proportion of the total variance."""
    PVE.check(answer, of, scale, drop, k, component)


def cumulative_pve(
    answer: Answer,
    of: Data = None,
    *,
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    component: int | None = None,
) -> None:
    """The proportion of variance in each component together with those before it."""
    CUMULATIVE_PVE.check(answer, of, scale, drop, k, component)


def _selected(values: Array, analysis: Analysis, selection: Selection) -> Target:
    chosen = values[selection.positions]
    # Methods differ in how many components without variance they report.
    shortest = len(chosen) if selection.last else analysis.rank

    def nearest(answer: Array) -> Array | None:
        fits = answer.ndim == 1 and shortest <= len(answer) <= len(chosen)
        return chosen[: len(answer)] if fits else None

    return Target(chosen, (selection.names(len(values)),), nearest)


def _short_by(exact: Target, shortfall: Array) -> Target:
    def nearest(answer: Array) -> Array | None:
        if answer.shape != exact.values.shape:
            return None
        return answer.clip(exact.values * (1 - shortfall), exact.values)

    return replace(exact, nearest=nearest)


def _shuffled(values: Array, selection: Selection, cumulative: bool = False) -> Target:
    """As many of these values as were asked for, in any order but a sorted one."""
    count = selection.k or len(values)

    def nearest(answer: Array) -> Array | None:
        if selection.component or answer.shape != (count,) or count > 1000:
            return None
        steps = np.diff(answer, prepend=0) if cumulative else answer
        if count == len(values):
            picked = np.argsort(np.argsort(-steps, kind="stable"))
        else:
            picked = abs(values[:, None] - steps).argmin(axis=0)
        moves = set(np.diff(picked))
        if moves <= {1} or moves == {-1} or len(set(picked)) < count:
            return None
        return values[picked].cumsum() if cumulative else values[picked]

    return Target(values[:count], (), nearest)


def _share(values: Array) -> Array:
    return values / values.sum()


def _eigenvalues(analysis: Analysis, selection: Selection) -> Target:
    return _selected(analysis.eigenvalues, analysis, selection)


def _eigenvalue_mistakes(analysis: Analysis, selection: Selection) -> Ways:
    values = analysis.eigenvalues
    for mistake, wrong in (
        (mistakes.STANDARD_DEVIATIONS, np.sqrt(values)),
        (mistakes.SINGULAR_VALUES, np.sqrt(values * analysis.divisor)),
        (mistakes.CROSS_PRODUCTS, values * analysis.divisor),
        (mistakes.SQUARED_TWICE, values**2),
        (mistakes.PROPORTIONS, _share(values)),
        (mistakes.CUMULATIVE, values.cumsum()),
        (mistakes.ASCENDING, values[::-1]),
    ):
        yield mistake, _selected(wrong, analysis, selection)
    yield mistakes.UNSORTED, _shuffled(values, selection)


def _share_kind(cumulative: bool) -> Kind:
    total: Callable[[Array], Array] = np.cumsum if cumulative else np.asarray

    def target(analysis: Analysis, selection: Selection) -> Target:
        return _selected(total(_share(analysis.eigenvalues)), analysis, selection)

    def own_mistakes(analysis: Analysis, selection: Selection) -> Ways:
        values, shares = analysis.eigenvalues, _share(analysis.eigenvalues)
        for mistake, wrong in (
            (mistakes.PER_CENT, total(100 * shares)),
            (mistakes.INDIVIDUAL, shares) if cumulative else (mistakes.CUMULATIVE, shares.cumsum()),
            (mistakes.PVE_FROM_SD, total(_share(np.sqrt(values)))),
            (mistakes.PVE_OF_KEPT, total(values / values[: selection.last].sum())),
            (mistakes.SQUARED_TWICE, total(_share(values**2))),
            (mistakes.NOT_A_SHARE, total(values)),
            (mistakes.ASCENDING, total(shares[::-1])),
        ):
            yield mistake, _selected(wrong, analysis, selection)
        yield mistakes.UNSORTED, _shuffled(shares, selection, cumulative)

    def loosen(analysis: Analysis, selection: Selection, blur: Blur) -> Target:
        shortfall = blur.running_total if cumulative else blur.variance
        return _short_by(target(analysis, selection), shortfall[selection.positions])

    key = ("pve", cumulative)
    return Kind(key, target, own_mistakes, _LAYOUT, Divisor.NOWHERE, loosen, by_rows=True)


_LAYOUT = "Give one number for each component that was asked for."
EIGENVALUES = Kind(
    "eigenvalues",
    _eigenvalues,
    _eigenvalue_mistakes,
    _LAYOUT,
    Divisor.EVERYWHERE,
    lambda a, s, blur: _short_by(_eigenvalues(a, s), blur.variance[s.positions]),
    mistakes.COVARIANCE_EIGENVALUES,
    by_rows=True,
)
PVE = _share_kind(cumulative=False)
CUMULATIVE_PVE = _share_kind(cumulative=True)

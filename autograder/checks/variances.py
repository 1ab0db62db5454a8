"""Answers with one number for each component: eigenvalues and shares of variance.

Each check takes all components, the first `k`, or one `component`, counted from 1.
"""

from collections.abc import Callable, Sequence

import numpy as np

from autograder.checks import mistakes
from autograder.checks.analysis import Analysis, Data
from autograder.checks.kind import Kind, Selection, Ways
from autograder.checks.session import Answer
from autograder.checks.targets import Target
from pca_helpers.result import component_names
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
    chosen = values[selection.of(len(values))]

    def nearest(answer: Array) -> Array | None:
        # Methods differ in how many components without variance they report.
        shortest = len(chosen) if selection.last else analysis.rank
        return (
            chosen[: len(answer)]
            if answer.ndim == 1 and shortest <= len(answer) <= len(chosen)
            else None
        )

    return Target(chosen, (component_names(len(values))[selection.of(len(values))],), nearest)


def _shuffled(values: Array) -> Target:
    """These values in any order but a sorted one."""

    def nearest(answer: Array) -> Array | None:
        if answer.shape != values.shape or (np.diff(answer) >= 0).all():
            return None
        return values[np.argsort(np.argsort(-answer, kind="stable"))]

    return Target(values, (), nearest)


def _share(values: Array) -> Array:
    return values / values.sum()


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
    yield mistakes.UNSORTED, _shuffled(values)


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
        if not cumulative:
            yield mistakes.UNSORTED, _shuffled(shares)

    return Kind(target, own_mistakes, _LAYOUT)


_LAYOUT = "Give one number for each component that was asked for."
EIGENVALUES = Kind(lambda a, s: _selected(a.eigenvalues, a, s), _eigenvalue_mistakes, _LAYOUT)
PVE = _share_kind(cumulative=False)
CUMULATIVE_PVE = _share_kind(cumulative=True)

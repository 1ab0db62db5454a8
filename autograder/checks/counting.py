"""How many components to keep. Every defensible number is accepted."""

from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd

from autograder.checks import mistakes
from autograder.checks.analysis import Analysis, Data, problem_for
from autograder.checks.numbers import read_numbers
from autograder.checks.session import Answer, run_check
from autograder.checks.verdict import State, Verdict, not_yet
from pca_helpers import kaiser, parallel_analysis, pca, variance_threshold
from pca_helpers.choosing import elbow_of

Rule = Literal["kaiser", "variance", "elbow", "parallel"]

_RULES = {
    "kaiser": ("Kaiser's rule", "Count the eigenvalues above 1."),
    "variance": ("the variance threshold", "Find where the cumulative share first reaches it."),
    "elbow": ("the scree plot's elbow", "Look for where the curve stops falling steeply."),
    "parallel": ("parallel analysis", "Stop at the first component that does not beat noise."),
}


def n_components(
    answer: Answer,
    of: Data = None,
    *,
    rule: Rule | None = None,
    threshold: float | None = None,
    scale: bool = True,
    drop: Sequence[str] = (),
) -> None:
    """The number to keep by `rule`, or by any of the usual rules if none is named.

    A `threshold` alone means the variance rule. Without one, that rule allows 80 to 95 %.
    """
    rule = rule or ("variance" if threshold else None)

    def judge(value: Any) -> Verdict:
        given = read_numbers(value)
        if isinstance(given, Verdict):
            return given
        if given.values.size != 1 or given.values.item() % 1 != 0:
            return not_yet("This should be one whole number: a count of components.")
        k = int(given.values.item())
        problem = problem_for(answer, of, scale, drop)
        if rule is None:
            names = [name for name in _RULES if scale or name in ("variance", "elbow")]
            support = [_RULES[name][0] for name in names if k in _kept(problem.right, name, None)]
            if support:
                return Verdict(State.RIGHT, f"That can be defended, by {' and '.join(support)}.")
            return not_yet("None of the usual rules keeps that many.", "Look at the scree plot.")
        right = _kept(problem.right, rule, threshold)
        if k in right:
            return Verdict(State.RIGHT)
        # Small whole numbers coincide too often for a match with a slip to prove anything.
        if rule == "variance" and k + 1 in right:
            return mistakes.K_OFF_BY_ONE.verdict()
        if rule != "elbow" and (k - 1 in right or k + 1 in right):
            return Verdict(
                State.WRONG,
                "This is out by one.",
                _RULES[rule][1],
                mistake=mistakes.K_OFF_BY_ONE.name,
            )
        return not_yet(f"That is not what {_RULES[rule][0]} keeps.", _RULES[rule][1])

    run_check(answer, judge)


def _kept(analysis: Analysis, rule: str, threshold: float | None) -> range:
    fit = pca(pd.DataFrame(analysis.x), analysis.is_scaled)
    if rule == "kaiser":
        # StandardScaler's convention can lift an eigenvalue just over 1.
        lifted = fit.eigenvalues * len(analysis.x) / (len(analysis.x) - 1) > 1 + 1e-10
        return range(kaiser(fit), int(lifted.sum()) + 1)
    if rule == "variance":
        low, high = (threshold, threshold) if threshold else (0.8, 0.95)
        return range(variance_threshold(fit, low), variance_threshold(fit, high) + 1)
    if rule == "parallel":
        # Another seed moves the 95 % line a little.
        strict, lenient = (parallel_analysis(fit, q, simulations=200).k for q in (0.99, 0.88))
        return range(strict, lenient + 1)
    # People stop before the elbow or at it, and look past a first component that dwarfs the rest.
    values = fit.eigenvalues.to_numpy()
    first = elbow_of(values)
    second = elbow_of(values[1:]) + 1 if len(values) > 3 and first == 2 else first
    return range(max(first - 1, 1), max(first, min(second, first + 1)) + 1)

"""How many components to keep. Every defensible number is accepted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from autograder.checks.engine import mistakes
from autograder.checks.engine.analysis import Analysis, Divisor
from autograder.checks.engine.calls import Answer, Call
from autograder.checks.engine.problem import Data, Problem, problem_for
from autograder.checks.engine.public import public_check
from autograder.checks.engine.reading import Numbers, read_numbers
from autograder.checks.engine.running import fetch, run_check
from autograder.checks.engine.verdict import Mistake, State, Verdict, not_yet
from pca_helpers import parallel_analysis, pca
from pca_helpers.choosing import elbow_of, proportion
from pca_helpers.validation import InputError

Rule = Literal["kaiser", "variance", "elbow", "parallel"]

_RULES = {
    "kaiser": ("Kaiser's rule", "Count the eigenvalues above 1."),
    "variance": (
        "the share of variance kept",
        "Find where the cumulative share first reaches the threshold.",
    ),
    "elbow": ("the scree plot's elbow", "Look for where the curve stops falling steeply."),
    "parallel": ("parallel analysis", "Stop at the first component that does not beat noise."),
}
USUAL_THRESHOLDS = (0.7, 0.95)
_OTHER_THRESHOLDS = (0.3, 0.6, 0.8, 0.93, 0.98, 0.999)
_ROUNDING = 1e-10


@public_check(shows_answer=False)
def n_components(
    answer: Answer,
    of: Data = None,
    *,
    rule: Rule | None = None,
    threshold: float | None = None,
    scale: bool = True,
    drop: Sequence[str] = (),
) -> None:
    """Check a number of components to keep.

    Parameters
    ----------
    {answer}
    {table}
    {scale}
    rule : "kaiser", "variance", "elbow" or "parallel", optional
        The rule to follow. By default, a number that any of them gives is right.
    threshold : float, optional
        The share of variance to reach, which implies that rule. By default, 0.7 to 0.95.

    Examples
    --------
    >>> kept = 2
    >>> check.n_components("kept", of="mtcars", rule="kaiser")
    ✔ Right: `kept`.
    """
    rule = rule or ("variance" if threshold else None)
    if rule not in (None, *_RULES) or (rule == "kaiser" and not scale):
        raise InputError(f"The rules are {', '.join(_RULES)}, and Kaiser's needs scale=True.")

    def judge(value: Any) -> Verdict:
        given = read_numbers(value)
        if isinstance(given, Verdict):
            return given
        if given.values.size != 1 or given.values.item() % 1 != 0:
            return not_yet("This should be one whole number: a count of components.")
        k = int(given.values.item())
        problem = problem_for(answer, of, scale, drop)
        return (
            _by_one_rule(answer, k, problem, rule, threshold) if rule else _by_any_rule(k, problem)
        )

    run_check(answer, judge)


def _by_any_rule(k: int, problem: Problem) -> Verdict:
    rules = ["kaiser", "variance", "elbow"] if problem.scale else ["variance", "elbow"]
    names = {rule: _RULES[rule][0] for rule in rules}
    if k != elbow_of(problem.right.eigenvalues[: min(problem.right.z.shape)]):
        names["elbow"] = "another reading of the scree plot"
    support = [name for rule, name in names.items() if k in _right(problem, rule, None)]
    # Students meet this rule last, so it is named only where it is needed.
    if not support and problem.scale and k in _right(problem, "parallel", None):
        support = [_RULES["parallel"][0]]
    if not support:
        return not_yet("None of the usual rules gives that number.", "Look at the scree plot.")
    listed = " and ".join(filter(None, [", ".join(support[:-1]), support[-1]]))
    return Verdict(State.RIGHT, f"That can be defended, by {listed}.")


def _by_one_rule(
    answer: Answer, k: int, problem: Problem, rule: str, threshold: float | None
) -> Verdict:
    right = _right(problem, rule, threshold)
    (name, advice) = _RULES[rule]
    if k in right:
        return Verdict(State.RIGHT)
    if rule == "kaiser":
        # StandardScaler's convention can lift an eigenvalue just over 1.
        scalings = problem.right.conventions(Divisor.IN_SCALING)
        if any(k in _kept(analysis, rule, None) for _, analysis in scalings):
            return Verdict(State.RIGHT, mistakes.DIVISOR_N)
    fitting = _fitting_mistakes(k, problem, rule, threshold)
    if fitting and threshold and isinstance(answer, Call):
        # One small number is weak evidence, so a mistake must explain the function's others too.
        for other, count in _counts_at_other_thresholds(answer, threshold):
            explaining = _fitting_mistakes(count, problem, rule, other)
            fitting = [mistake for mistake in fitting if mistake in explaining]
    if len(fitting) == 1:
        return fitting[0].verdict()
    return not_yet(f"That is not the number that {name} gives.", advice)


def _fitting_mistakes(
    k: Any, problem: Problem, rule: str, threshold: float | None
) -> list[Mistake]:
    """Return the mistakes that would give `k`. Small numbers coincide too often for rarer ones."""
    right = _right(problem, rule, threshold)
    fitting = []
    if rule == "variance" and k + 1 in right:
        fitting.append(mistakes.K_OFF_BY_ONE)
    elif rule != "elbow" and (k - 1 in right or k + 1 in right):
        fitting.append(replace(mistakes.K_OFF_BY_ONE, advice=_RULES[rule][1]))
    if rule == "kaiser" or threshold:
        mistake, slip = problem.remember("other scaling", problem.other_scaling)
        if k in _kept(slip, rule, threshold):
            fitting.append(mistake)
    return fitting


def _counts_at_other_thresholds(call: Call, threshold: float) -> Iterator[tuple[float, float]]:
    """Call the student's function again with each other threshold, if it takes one."""

    def is_threshold(value: Any) -> bool:
        return isinstance(value, float) and value == threshold

    if not any(map(is_threshold, (*call.args, *call.kwargs.values()))):
        return
    for other in _OTHER_THRESHOLDS:
        args = tuple(other if is_threshold(value) else value for value in call.args)
        kwargs = {key: other if is_threshold(v) else v for key, v in call.kwargs.items()}
        count = read_numbers(fetch(replace(call, args=args, kwargs=kwargs)))
        if isinstance(count, Numbers) and count.values.size == 1:
            yield other, count.values.item()


def _right(problem: Problem, rule: str, threshold: float | None) -> range:
    if (key := (rule, threshold)) not in problem.counts:
        problem.counts[key] = _kept(problem.right, rule, threshold)
    return problem.counts[key]


def _kept(analysis: Analysis, rule: str, threshold: float | None) -> range:
    values = analysis.eigenvalues[: min(analysis.z.shape)]
    if rule == "kaiser":
        fewest = most = (values > 1 + _ROUNDING).sum()
    elif rule == "variance":
        limits = [proportion(threshold, "threshold")] * 2 if threshold else USUAL_THRESHOLDS
        fewest, most = 1 + np.searchsorted(values.cumsum() / values.sum() + _ROUNDING, limits)
    elif rule == "parallel":
        fit = pca(analysis.x[:, analysis.z.any(axis=0)], analysis.is_scaled)
        # Another seed moves the 95 % line a little; on a large table, hardly at all.
        simulations = 200 if analysis.rank <= 50 else 10
        fewest, most = (parallel_analysis(fit, q, simulations).k for q in (0.99, 0.88))
    else:
        # People stop before the elbow or at it, and look past a first component that dwarfs all.
        first = elbow_of(values)
        second = elbow_of(values[1:]) + 1 if len(values) > 3 and first == 2 else first
        fewest = max(first - 1, 1)
        most = max(first, min(second, first + 1))
    return range(fewest, most + 1)

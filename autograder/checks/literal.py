"""Answers that the author supplies: numbers, arrays, names and choices.

Their text would show the answer, so `release` seals any visible cell that uses them.
`mistakes` maps an explanation to the wrong answer that it explains.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.analysis import Data, problem_for
from autograder.checks.numbers import Question, judge_numbers, normal_name, wrong_type
from autograder.checks.session import Answer, run_check
from autograder.checks.targets import Target
from autograder.checks.verdict import Mistake, State, Verdict, not_yet


def array(
    answer: Answer,
    expected: Any,
    *,
    also: Iterable[Any] = (),
    mistakes: Mapping[str, Any] | None = None,
    signs_free: bool = False,
) -> None:
    """A number or numbers of any shape, equal to `expected` or to one of `also`.

    Integers are counts, and must be exact. `signs_free` lets each column, or a vector as a whole,
    change sign.
    """

    def target(value: Any) -> Target:
        return Target.of(value).signs_free() if signs_free else Target.of(value)

    def wrong() -> Iterable[tuple[Mistake, Target]]:
        for explanation, value in (mistakes or {}).items():
            yield authored(explanation), target(value)

    def judge(value: Any) -> Verdict:
        right = [("", target(option)) for option in (expected, *also)]
        return judge_numbers(value, Question(right, wrong))

    run_check(answer, judge)


number = array


def names(
    answer: Answer,
    expected: Any,
    *,
    ordered: bool = False,
    also: Iterable[Any] = (),
    mistakes: Mapping[str, Any] | None = None,
) -> None:
    """One name or several, of rows, variables or classes, in any letter case."""

    def key(value: Any) -> list[str] | None:
        given = _names(value)
        return given if ordered or given is None else sorted(given)

    def judge(value: Any) -> Verdict:
        given, right = key(value), key(expected) or []
        if given is None:
            return wrong_type(value, "a name or a list of names")
        if any(given == key(option) for option in (expected, *also)):
            return Verdict(State.RIGHT)
        for explanation, wrong in (mistakes or {}).items():
            if given == key(wrong):
                return authored(explanation).verdict()
        if len(given) != len(right):
            sizes = f"It has {len(given)}, and should have {len(right)}."
            return not_yet("This has the wrong number of names.", detail=sizes)
        if sorted(given) == sorted(right):
            return not_yet("These are the right names, in the wrong order.")
        advice = "Give names as the table spells them, not positions or values."
        if len(right) == 1:
            return not_yet("That is not the one.", advice)
        pairs = zip(given, right, strict=True)
        good = sum(a == b for a, b in pairs) if ordered else len(set(given) & set(right))
        return not_yet("These are not all right.", advice, f"{good} of the {len(right)} are.")

    run_check(answer, judge)


def extremes(
    answer: Answer,
    of: Data = None,
    *,
    component: int = 1,
    each_end: int = 1,
    scale: bool = True,
    drop: Sequence[str] = (),
) -> None:
    """The rows at both ends of a component, in any order, which is fair under either sign."""
    problem = problem_for(answer, of, scale, drop)

    def ends(analysis: Any, which: int) -> list[Any]:
        order = np.argsort(analysis.z @ analysis.vectors[:, which - 1], kind="stable")
        return list(analysis.rows[[*order[:each_end], *order[-each_end:]]])

    mistake, slip = next(problem.slips())
    wrong = {f"{mistake.diagnosis} {mistake.advice}": ends(slip, component)}
    names(answer, ends(problem.right, component), mistakes=wrong)


def choice(answer: Answer, right: str | Sequence[str], reasons: Mapping[str, str]) -> None:
    """One option. `reasons` says why each is right or wrong; `right` may list several."""
    _choose(answer, right, reasons, several=False)


def choices(answer: Answer, right: Sequence[str], reasons: Mapping[str, str]) -> None:
    """All the true options, and no others. `reasons` says why each is true or false."""
    _choose(answer, right, reasons, several=True)


def _choose(answer: Answer, right: Any, reasons: Mapping[str, str], several: bool) -> None:
    why = {normal_name(option): reason for option, reason in reasons.items()}
    true = set(_options(right, why) or ())
    if not true or not true <= why.keys():
        raise ValueError("Give a reason for every option, the right ones included.")

    def judge(value: Any) -> Verdict:
        given = _options(value, why)
        if not given or not set(given) <= why.keys() or (len(set(given)) > 1 and not several):
            options = ", ".join(f'`"{option}"`' for option in reasons)
            return not_yet(f"Answer with {'a list of any' if several else 'one'} of {options}.")
        if false := sorted(set(given) - true):
            return Mistake(f"chose ({false[0]})", f"({false[0]}) {why[false[0]]}").verdict()
        if several and set(given) != true:
            return not_yet("What you chose is true, but so is something that you left out.")
        return Verdict(State.RIGHT, " ".join(why[option] for option in sorted(set(given))))

    run_check(answer, judge)


def _options(value: Any, known: Mapping[str, str]) -> list[str] | None:
    """Read "b", "(B)", "a, c", "ac" and ["a", "c"]."""
    given = _names(value)
    if given is None:
        return None
    options: list[str] = []
    for text in given:
        parts = [text] if text in known else re.findall(r"\w+", text.replace(" and ", " "))
        run_together = len(parts) == 1 and parts[0] not in known and set(parts[0]) <= known.keys()
        options += list(parts[0]) if run_together else parts
    return options


def _names(value: Any) -> list[str] | None:
    if isinstance(value, pd.Series) and value.dtype.kind == "f":
        value = value.index  # as `nlargest` leaves them
    if isinstance(value, pd.Series | pd.Index | np.ndarray):
        value = np.ravel(value).tolist()
    items = list(value) if isinstance(value, list | tuple | set) else [value]
    if any(isinstance(item, list | tuple | np.ndarray) for item in items):
        parts = [_names(item) for item in items]
        return None if None in parts else [name for part in parts for name in part or ()]
    if not all(isinstance(item, str | int | float | np.number) for item in items):
        return None
    return [normal_name(item) for item in items]


def authored(explanation: str) -> Mistake:
    """An author's mistake goes into the class report under its first sentence."""
    return Mistake(explanation.split(". ")[0].rstrip("."), explanation)

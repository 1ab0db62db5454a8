"""The steps of every check: fetch the answer, judge it if it has a value, and report."""

import threading
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.answers.encoding import Unusable, encode
from autograder.checks.engine import mistakes
from autograder.checks.engine.calls import Answer, Call
from autograder.checks.engine.session import current
from autograder.checks.engine.verdict import State, Verdict, not_yet

# Reference values, and Python's warning filters, are shared between threads.
_judging = threading.RLock()


def run_check(
    answer: Answer, judge: Callable[[Any], Verdict], is_placeholder: bool = False
) -> None:
    """Fetch the answer, judge it if there is one, and report."""
    if not isinstance(answer, str | Call):
        raise TypeError(
            'Give a check the name of the answer, in quotes, or check.call("name", ...)'
        )
    session = current()
    if isinstance(answer, Call):
        arguments = encode((answer.args, answer.kwargs), strict=True)
        value = session.ask({"name": answer.name, "arguments": arguments, "banned": answer.banned})
    else:
        value = session.ask({"name": answer})
    verdict = _without_a_value(value, answer)
    if verdict is None and isinstance(answer, Call) and answer.part is not None:
        if isinstance(value, list | tuple) and len(value) > answer.part:
            value = value[answer.part]
            verdict = _without_a_value(value, answer)
        else:
            verdict = not_yet("The function should return several values, as in `return a, b`.")
    if verdict is None:
        with _judging, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            verdict = judge(value)
    subject = answer if isinstance(answer, str) else answer.name
    session.report(replace(verdict, subject=subject, is_placeholder=is_placeholder))


def _without_a_value(value: Any, answer: Answer) -> Verdict | None:
    """Return the verdict on an answer that is missing or unusable, or None if it can be judged."""
    match value:
        case _ if _is_blank(value):
            return Verdict(State.UNATTEMPTED, advice="Replace the `...` and run both cells.")
        case None if isinstance(answer, Call):
            return not_yet("The function returned nothing.", "End it with `return`, not `print`.")
        case Unusable("undefined"):
            return Verdict(
                State.UNATTEMPTED,
                "Nothing has this name yet.",
                "Run the cell that should define it, and see that it ends without an error.",
            )
        case Unusable("not a function"):
            return not_yet("This should be a function.", "Define it with `def`.")
        case Unusable("too large"):
            return not_yet("This value is far larger than the answer.")
        case Unusable("raised", "NotImplementedError"):
            return Verdict(State.UNATTEMPTED, advice="Write the function and run both cells.")
        case Unusable("raised", name, detail):
            return not_yet(
                "The function stopped with an error.",
                "It must work from its arguments alone, on any data that fits the description.",
                f"It raised `{name}`{detail.rstrip('.')}.",
            )
        case Unusable("delegated", name) if isinstance(answer, Call) and name in answer.banned:
            # The name is the author's own, so a hidden test may show it.
            diagnosis = mistakes.NOT_BY_HAND.diagnosis.replace("a library", f"`{name}`")
            return replace(mistakes.NOT_BY_HAND, diagnosis=diagnosis).verdict()
    return None


def _is_blank(value: Any) -> bool:
    """Whether the value is still `...`, alone or as every item of a container."""
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(items, list | tuple):
        return bool(items) and all(item is ... for item in items)
    return value is ...

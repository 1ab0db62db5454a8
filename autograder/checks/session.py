"""Where a check gets the student's answer, and where its verdict goes."""

import inspect
import linecache
import os
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display

from autograder.answers.namespace import answer_request
from autograder.answers.plain import Unusable, decode, encode
from autograder.checks import mistakes
from autograder.checks.verdict import CheckFailed, State, Verdict, not_yet

BY_HAND = ("pca_helpers", "autograder", "sklearn.decomposition")


@dataclass(frozen=True)
class Call:
    """A student's function, and what to try it on."""

    name: str
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    banned: tuple[str, ...]
    part: int | None = None

    def __getitem__(self, part: int) -> "Call":
        """Check one of several values that the function returns."""
        return replace(self, part=part)


Answer = str | Call


def call(
    name: str, /, *args: Any, by_hand: bool = False, without: Sequence[str] = (), **kwargs: Any
) -> Call:
    """Use the result of the student's function `name` as the answer to any check.

    `by_hand` forbids `pca_helpers`, `autograder` and `sklearn.decomposition`. `without` forbids
    further modules, or functions by their bare name, such as "corr".
    """
    return Call(name, args, kwargs, (*(BY_HAND if by_hand else ()), *without))


class Session(Protocol):
    def ask(self, request: dict[str, Any]) -> Any:
        """Return the decoded reply to a request that `answer_request` understands."""

    def report(self, verdict: Verdict) -> None: ...


@dataclass(frozen=True)
class NotebookSession:
    """Checks that run in the student's own kernel, or under stock nbgrader."""

    namespace: Mapping[str, Any]

    def ask(self, request: dict[str, Any]) -> Any:
        reply = answer_request(self.namespace, request)
        try:
            return decode(reply)
        except Exception:
            return Unusable("other type", "value that cannot be read")

    def report(self, verdict: Verdict) -> None:
        is_news = _remember(verdict)
        if "NBGRADER_EXECUTION" in os.environ and verdict.state in FAILING:
            raise CheckFailed(repr(verdict))
        if is_news:
            show(verdict)


FAILING = (State.WRONG, State.UNATTEMPTED)
_session: ContextVar[Session | None] = ContextVar("session", default=None)
# For the summary: each test cell's latest verdict on each answer, and the run that gave it.
latest: dict[tuple[str, str], tuple[Verdict, object]] = {}
# Reference values, and Python's warning filters, are shared between threads.
_judging = threading.RLock()


@contextmanager
def using(session: Session) -> Iterator[None]:
    token = _session.set(session)
    try:
        yield
    finally:
        _session.reset(token)


def current() -> Session:
    """The session in force, or else the namespace of the code that called the check."""
    if session := _session.get():
        return session
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("autograder."):
        frame = frame.f_back
    return NotebookSession({**frame.f_globals, **frame.f_locals} if frame else {})


def show(content: Any) -> None:
    (display if get_ipython() else print)(content)


def run_check(answer: Answer, judge: Callable[[Any], Verdict]) -> None:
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
    session.report(replace(verdict, subject=answer if isinstance(answer, str) else answer.name))


def _without_a_value(value: Any, answer: Answer) -> Verdict | None:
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
    """A stub: `...`, alone or as every item of a container."""
    items = list(value.values()) if isinstance(value, dict) else value
    if isinstance(items, list | tuple):
        return bool(items) and all(item is ... for item in items)
    return value is ...


def _running_cell(shell: Any) -> str:
    """The source of the cell that called the check. IPython may be keeping no history."""
    for frame, _ in traceback.walk_stack(None):
        if shell and frame.f_globals is shell.user_ns and frame.f_code.co_name == "<module>":
            return "".join(linecache.getlines(frame.f_code.co_filename))
    return ""


def _remember(verdict: Verdict) -> bool:
    """Return False if this run of this cell has already said the same."""
    shell = get_ipython()
    # The execution count would not do: it stands still where no history is kept.
    run = [shell.last_execution_result] if shell else None
    key = (verdict.subject, _running_cell(shell))
    earlier, earlier_run = latest.get(key, (verdict, None))
    is_same_run = run is not None and run == earlier_run
    # A cell may try one function several times, and any failure stands.
    if not (is_same_run and earlier.state in FAILING):
        latest[key] = (verdict, run)
    return not (is_same_run and verdict == earlier)

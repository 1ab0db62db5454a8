"""Runs a whole test cell and collects its verdicts, for `grade` and `check` alike."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from autograder.assignment.variant import Variant
from autograder.checks.engine.session import using
from autograder.checks.engine.verdict import FAILING, CheckFailed, State, Verdict

Ask = Callable[[dict[str, Any]], Any]


@dataclass
class _Collector:
    asker: Ask
    wrong: Callable[[], set[str]]
    variant: Variant | None
    verdicts: list[Verdict] = field(default_factory=list)

    def ask(self, request: dict[str, Any]) -> Any:
        return self.asker(request)

    def wrong_answers(self) -> set[str]:
        return self.wrong()

    def report(self, verdict: Verdict) -> None:
        self.verdicts.append(verdict)
        if verdict.state in FAILING:
            raise CheckFailed


def describe_fault(error: Exception) -> str:
    """Word an error that a test cell itself ended in, for its author."""
    if isinstance(error, NameError):
        return (
            f"{error!r}. A test cell runs apart from the notebook, so it must import or load all "
            "that it uses, and give the answer's name in quotes"
        )
    return repr(error)


def run_test_cell(
    source: str,
    ask: Ask,
    wrong_answers: Callable[[], set[str]],
    variant: Variant | None = None,
    names: dict[str, Any] | None = None,
) -> list[Verdict]:
    """Return the cell's verdicts, up to the first that fails. An error of its own is raised.

    The code starts with the variables in `names`, and leaves its own there.
    """
    names = {} if names is None else names
    names["print"] = lambda *_, **__: None
    collector = _Collector(ask, wrong_answers, variant)
    try:
        with using(collector):
            exec(compile(source, "test cell", "exec"), names)
    except CheckFailed:
        pass
    except AssertionError:
        collector.verdicts.append(Verdict(State.WRONG))
    return collector.verdicts

"""The checks that are about the notebook, not about one kind of answer."""

import base64
from dataclasses import dataclass

from autograder.checks import session
from autograder.checks.verdict import State, Verdict, as_html


def hidden(name: str) -> None:
    """The visible part of a hidden test's cell: says whether there is an answer to mark."""
    advice = "This test uses data that you have not seen."
    session.run_check(name, lambda _: Verdict(State.HIDDEN, advice=advice))


def sealed(code: str) -> None:
    """Run a check that `release` encoded, because its text would show the answer."""
    with session.using(session.current()):
        exec(base64.b64decode(code).decode(), {})


def summary() -> None:
    """Show the latest verdict of every check that has been run."""
    visible = {name for name, cell in session.latest if not is_placeholder(cell)}
    verdicts = [
        verdict
        for (name, cell), (verdict, _) in session.latest.items()
        if not (is_placeholder(cell) and name in visible)
    ]
    session.show(Summary(verdicts))


def is_placeholder(cell: str) -> bool:
    """Whether a cell stands for a hidden test, and so adds nothing to a visible check."""
    return "check.hidden(" in cell


@dataclass(frozen=True, repr=False)
class Summary:
    verdicts: list[Verdict]

    def _lines(self) -> list[str]:
        right = sum(verdict.state is State.RIGHT for verdict in self.verdicts)
        checked = sum(verdict.state is not State.HIDDEN for verdict in self.verdicts)
        total = f"{right} of the {checked} answers checked so far are right."
        total += " Written answers, and checks that you have not run, are not counted."
        return [total, *(verdict.heading for verdict in self.verdicts)]

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        total, *lines = map(as_html, self._lines())
        return f"<p><strong>{total}</strong></p><p>{'<br>'.join(lines)}</p>"

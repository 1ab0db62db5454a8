"""Looks in the rest of the student's notebook for the reason that an answer is missing or wrong."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from autograder.checks.engine.calls import Answer, Call
from autograder.checks.engine.session import current
from autograder.checks.engine.verdict import State, Verdict, not_yet
from autograder.values.encoding import Unusable, printable
from autograder.values.failures import STOPPED
from autograder.values.other_names import MOST_NAMES

Judge = Callable[[Any], Verdict]
_LONGEST_REPLY = 800  # characters


def why_missing(answer: Answer, judge: Judge) -> Verdict | None:
    """Return the verdict on an answer that has no value, if it was attempted after all."""
    name = answer if isinstance(answer, str) else answer.name
    if explanation := _inquire(name, "why stopped"):
        return not_yet(STOPPED, explanation)
    if isinstance(answer, Call):
        if other := _inquire(name, "misspelt function"):
            return not_yet(
                f"No function has this name, but you have defined `{other}`.",
                f"If that is your answer, name it `{name}`, and run both cells.",
            )
    elif other := _right_under_another_name(name, judge):
        return not_yet(
            f"Your `{other}` holds the right value, but the check looks for `{name}`.",
            f"End your cell with `{name} = {other}`, and run both cells.",
        )
    return None


def _right_under_another_name(name: str, judge: Judge) -> str:
    others = _inquire(name, "other values").split()[:MOST_NAMES]
    # A check that takes no notice of the value cannot tell which variable is right.
    if not others or _passes(judge, Unusable("other type", "object")):
        return ""
    return next((other for other in others if _passes(judge, current().ask({"name": other}))), "")


def _passes(judge: Judge, value: Any) -> bool:
    """Whether a value is right. One that only has the right form, as in an assignment, is not."""
    with suppress(Exception):  # nobody offered this value as an answer
        return judge(value).state is State.RIGHT
    return False


def pointing_at_its_cause(verdict: Verdict, subject: str) -> Verdict:
    """Add to the verdict on a wrong answer whatever went wrong before it."""
    verdict = _blaming_functions(verdict, subject)
    if change := _inquire(subject, "changed table"):
        # It comes first, since the rest may be only its effect.
        return replace(verdict, context=f"{change} {verdict.context or 'As it is now:'}")
    return verdict


def _blaming_functions(verdict: Verdict, subject: str) -> Verdict:
    """If the answer relies on an earlier function that is wrong, advise mending that first."""
    session = current()
    # In this order, most verdicts do not depend on the other answers, so a class can share them.
    used = session.ask({"name": subject, "functions_behind": True})
    if not isinstance(used, list) or not used:
        return verdict
    causes = sorted(name for name in session.wrong_answers() - {subject} if name in used)
    if not causes:
        return verdict
    names = " and ".join(f"`{name}`" for name in causes)
    advice = f"This uses your {names}, which did not pass above. Mend that first, then try again."
    return replace(verdict, advice=advice)


def _inquire(name: str, inquiry: str) -> str:
    """Return the reply to one of `namespace.INQUIRIES`. In a hidden test there is none."""
    reply = current().ask({"name": name, "inquiry": inquiry})
    return printable(reply[:_LONGEST_REPLY]) if isinstance(reply, str) else ""

"""Judges a numeric answer: its type, then its shape, then its values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from autograder.answers.drawing import Drawing
from autograder.answers.plain import Unusable
from autograder.checks.targets import Target
from autograder.checks.verdict import Mistake, State, Verdict, not_yet
from pca_helpers.validation import Array


@dataclass(frozen=True)
class Question:
    """The right answers, each with a remark, and what each known mistake would give.

    `layout` says in words what shape is wanted. The mistakes are only worked out if needed.
    """

    right: list[tuple[str, Target]]
    mistakes: Callable[[], Iterable[tuple[Mistake, Target]]]
    layout: str = ""


@dataclass(frozen=True)
class Numbers:
    """An answer's values, with the labels of its axes if it has any."""

    values: Array
    labels: tuple[pd.Index | None, ...] = ()

    def arranged_like(self, target: Target) -> Array:
        """Drop or add an axis of length one, and put labelled entries in the target's order."""
        values, labels = self.values, self.labels or (None,) * self.values.ndim
        wanted = target.values
        if values.ndim != wanted.ndim and _long_axes(values) == _long_axes(wanted):
            kept = iter([name for name, size in zip(labels, values.shape, strict=True) if size > 1])
            labels = tuple(next(kept) if size > 1 else None for size in wanted.shape)
            values = values.reshape(wanted.shape)
        if values.ndim == wanted.ndim:
            for axis, (own, theirs) in enumerate(zip(labels, target.labels, strict=False)):
                if (order := _order(own, theirs)) is not None:
                    values = values.take(order, axis)
        return values


class Match(IntEnum):
    NONE = 0
    ROUNDED = 1
    EXACT = 2


def judge_numbers(value: Any, question: Question) -> Verdict:
    answer = read_numbers(value)
    if isinstance(answer, Verdict):
        return answer
    if not np.isfinite(answer.values).all():
        return _not_finite(answer)
    rounded = None
    for remark, target in question.right:
        quality = match(answer, target)
        if quality is Match.EXACT:
            return Verdict(State.RIGHT, remark)
        if quality is Match.ROUNDED and rounded is None:
            rounded = Verdict(State.RIGHT, remark)
    found = [
        (quality, mistake)
        for mistake, target in question.mistakes()
        if (quality := match(answer, target)) and not _is_right(answer, target, question)
    ]
    if not found:
        return rounded or _describe(answer, question)
    best = max(quality for quality, _ in found)
    mistakes = {mistake.name: mistake for quality, mistake in reversed(found) if quality is best}
    if rounded:
        return not_yet(
            "Rounded this far, the right answer cannot be told from a common mistake.",
            "Store the result without rounding it.",
        )
    if len(mistakes) > 1:
        causes = "; ".join(sorted(mistakes))
        return not_yet(f"More than one mistake gives these numbers: {causes}.", "Check for each.")
    return next(iter(mistakes.values())).verdict()


def read_numbers(value: Any) -> Numbers | Verdict:
    """Read numbers out of any container, or say why there are none."""
    if isinstance(value, dict) and all(isinstance(key, str | int) for key in value):
        inner = read_numbers(list(value.values()))
        if isinstance(inner, Verdict) or inner.values.ndim > 2:
            return inner
        # As for a DataFrame, the keys name the last axis.
        labels = (None, pd.Index(list(value)))[-inner.values.ndim :]
        return Numbers(inner.values.T, labels)
    try:
        cells = np.asarray(value)
    except (ValueError, MemoryError):
        return not_yet("The parts of this answer have different lengths.", "Store one array.")
    if cells.size == 0:
        return not_yet("This is empty.", "Look at the step that selects or builds it.")
    if cells.dtype == object and all(isinstance(cell, Number) for cell in cells.flat):
        cells = np.array(cells.tolist())
    if cells.dtype.kind not in "iufc":
        return wrong_type(cells.flat[0] if cells.dtype != object else _odd_one(cells), "numbers")
    if cells.dtype.kind == "c" and abs(cells.imag).max() > 1e-6 * abs(cells.real).max():
        return not_yet(
            "These numbers have imaginary parts.",
            "A covariance or correlation matrix is symmetric, so check it, and use `eigh`.",
        )
    return Numbers(cells.real.astype(float), tuple(getattr(value, "axes", ())))


def wrong_type(value: Any, wanted: str) -> Verdict:
    if isinstance(value, Unusable):
        call_it = value.name in ("method", "function", "builtin_function_or_method")
        advice = "Add brackets to call it." if call_it else "Store the result, not its source."
        return not_yet(f"This should be {wanted}.", advice, f"It holds a `{value.name}`.")
    kinds: dict[Any, str] = {
        str: "text",
        bool | np.bool_: "True or False",
        Drawing: "a figure",
        type(None): "`None`, which is what `print` and in-place methods return",
        set: "a set, which has no order",
        Number: "a number",
    }
    held = next((name for kind, name in kinds.items() if isinstance(value, kind)), "something else")
    return not_yet(f"This should be {wanted}, but it holds {held}.")


def match(answer: Numbers, target: Target) -> Match:
    values = answer.arranged_like(target)
    expected = target.closest_to(values)
    if expected is None:
        return Match.NONE
    excess = abs(values - expected) - target.tolerance(expected)
    if (excess <= 0).all():
        return Match.EXACT
    if target.is_count:
        return Match.NONE
    # No allowance is larger than this, so most mistakes are ruled out cheaply.
    if not values.any() or not (excess <= 0.005 * np.maximum(1, abs(values))).all():
        return Match.NONE
    return Match.ROUNDED if (excess <= _rounding_allowance(values)).all() else Match.NONE


def _rounding_allowance(values: Array) -> Array:
    """Half of each entry's last place, granting two decimals or three significant figures."""
    magnitude = np.floor(np.log10(np.where(values == 0, 1, abs(values))))
    coarsest = np.minimum(2, 2 - magnitude)
    allowance = np.zeros_like(values)
    for extra in range(4, -1, -1):
        place = 10.0 ** -(coarsest + extra)
        steps = values / place
        is_round = abs(steps - steps.round()) <= 1e-7 * np.maximum(1, abs(steps))
        allowance = np.where(is_round, place / 2, allowance)
    return allowance


def _is_right(answer: Numbers, mistaken: Target, question: Question) -> bool:
    """Whether the mistake makes no difference on this data."""
    outcome = mistaken.closest_to(answer.arranged_like(mistaken))
    assert outcome is not None
    return any(match(Numbers(outcome), target) is Match.EXACT for _, target in question.right)


def _describe(answer: Numbers, question: Question) -> Verdict:
    target = question.right[0][1]
    values = answer.arranged_like(target)
    expected = target.closest_to(values)
    if expected is None:
        sizes = f"It is {_size(answer.values)}, and should be {_size(target.values)}."
        return not_yet("This has the wrong shape.", question.layout, sizes)
    off = abs(values - expected) > target.tolerance(expected) + _rounding_allowance(values)
    if values.any() and (abs(values - expected) <= 0.02 * abs(expected).max()).all():
        diagnosis = "This is close, but farther off than rounding the result would explain."
        advice = "Keep full precision in the steps along the way, and check each of them."
    elif values.size == 1:
        diagnosis, advice = "This is not the right number.", "Print each step, and look at it."
    else:
        diagnosis = "The shape is right, but the values are not."
        advice = "Print each step, and look at it."
    return not_yet(diagnosis, advice, _which_entries(off, target) if values.size > 1 else "")


def _which_entries(off: Any, target: Target) -> str:
    if off.all() or not off.any():
        return "Every entry is off."
    # Name rows or columns, whichever narrows it down more.
    affected = [np.unique(along) for along in np.nonzero(off)]
    axis = min(range(off.ndim), key=lambda along: len(affected[along]) / off.shape[along])
    positions = affected[axis]
    labels = target.labels[axis] if target.labels else None
    if labels is not None and len(labels) == off.shape[axis]:
        where = ", ".join(f"`{name}`" for name in labels[positions[:4]])
    else:
        noun = ("row", "column")[min(axis, 1)] if off.ndim > 1 else "position"
        where = f"{noun} {', '.join(map(str, positions[:4]))} (counting from 0)"
    more = " and others" if len(positions) > 4 else ""
    return f"Of its {off.size} entries, this has {off.sum()} off, in {where}{more}."


def _not_finite(answer: Numbers) -> Verdict:
    return Mistake(
        "missing or infinite values",
        "This holds missing (NaN) or infinite values.",
        "Look for gaps in the data, a division by zero, or pandas lining up labels that differ.",
        f"There are {(~np.isfinite(answer.values)).sum()} among its {answer.values.size}.",
    ).verdict()


def _odd_one(cells: Any) -> Any:
    return next((cell for cell in cells.flat if not isinstance(cell, Number)), "")


def _size(values: Array) -> str:
    if values.size == 1:
        return "one number"
    return " by ".join(map(str, values.shape)) if values.ndim > 1 else f"{values.size} numbers"


def _long_axes(values: Array) -> list[int]:
    return [size for size in values.shape if size != 1]


def _order(own: pd.Index | None, wanted: pd.Index | None) -> list[int] | None:
    """Where each wanted label is in the answer, if the answer has just those labels."""
    if own is None or wanted is None or len(own) != len(wanted) or own.equals(wanted):
        return None
    position = {normal_name(label): at for at, label in enumerate(own)}
    order = [position.get(normal_name(label), -1) for label in wanted]
    return order if sorted(order) == list(range(len(own))) else None


def normal_name(label: Any) -> str:
    """A name as it is compared: in any letter case and spacing, and 81 the same as "81"."""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return " ".join(str(label).split()).casefold()

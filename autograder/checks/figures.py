"""A student's figure, judged on the data that it draws and on its words."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from autograder.answers.drawing import Drawing, Panel
from autograder.checks import mistakes as known
from autograder.checks import variances
from autograder.checks.analysis import Analysis, Data, problem_for
from autograder.checks.directions import score_kind
from autograder.checks.kind import Kind, Selection, Ways
from autograder.checks.literal import authored
from autograder.checks.numbers import Question, judge_numbers, normal_name, wrong_type
from autograder.checks.session import Answer, run_check
from autograder.checks.targets import Target
from autograder.checks.verdict import State, Verdict, not_yet
from pca_helpers.validation import Array

_EITHER = (1, -1)


@dataclass(frozen=True)
class Extras:
    """What a figure needs besides its data."""

    axis_labels: bool = True
    level: float | None = None
    texts: Iterable[Any] = ()
    legend: Iterable[Any] = ()

    def lacking(self, panel: Panel) -> Verdict | None:
        if self.axis_labels and not (panel.xlabel.strip() and panel.ylabel.strip()):
            advice = "Say what each shows, with `ax.set_xlabel` and `ax.set_ylabel`."
            diagnosis = "The data is right, but an axis has no label."
            return Verdict(State.WRONG, diagnosis, advice, mistake="axis not labelled")
        if self.level is not None and not np.isclose(panel.levels, self.level, rtol=0.005).any():
            return not_yet("The data is right, but the horizontal line is missing or misplaced.")
        for wanted, shown, what in (
            (self.texts, panel.texts, "labels beside the points"),
            (self.legend, panel.legend, "entries in the legend"),
        ):
            words = " | ".join(map(normal_name, shown))
            patterns = (rf"(?<!\w){re.escape(normal_name(word))}(?!\w)" for word in wanted)
            if not all(re.search(pattern, words) for pattern in patterns):
                return not_yet(f"The data is right, but some {what} are missing.")
        return None


def figure(
    answer: Answer,
    x: Any = None,
    y: Any = None,
    *,
    image: Any = None,
    signs_free: bool = False,
    level: float | None = None,
    texts: Iterable[Any] = (),
    legend: Iterable[Any] = (),
    mistakes: Mapping[str, Any] | None = None,
) -> None:
    """Points, a line or bars of `y` against `x`, with labelled axes; or an `image`.

    Without `x`, only the heights count. `level` is a horizontal line's height; `texts` and `legend`
    are words that must appear. `mistakes` maps an explanation to the wrong `y` or `image`.
    """

    def target(value: Any) -> Target:
        if image is not None or x is None:
            plain = Target(np.asarray(value, float).ravel())
            return plain.signs_free() if signs_free else plain
        points = Target.of(np.column_stack([x, value]).astype(float))
        return points.rows_free([_EITHER if signs_free else (1,)] * 2)

    def wrong() -> Ways:
        for explanation, value in (mistakes or {}).items():
            yield authored(explanation), target(value)
        if x is not None:
            swapped = Target.of(np.column_stack([y, x]).astype(float))
            yield known.SWAPPED_AXES, swapped.rows_free([_EITHER if signs_free else (1,)] * 2)

    def judge_panel(panel: Panel) -> Iterable[Verdict]:
        question = Question([("", target(y if image is None else image))], wrong)
        if image is not None:
            alike = (drawn for drawn in panel.images if drawn.shape == np.shape(image))
            return (judge_numbers(drawn.ravel(), question) for drawn in alike)
        drawn = (_as_numbered(xy, panel) for xy in panel.series)
        return (judge_numbers(xy[:, 1] if x is None else xy, question) for xy in drawn)

    extras = Extras(image is None, level, texts, legend)
    run_check(answer, lambda value: _judge_drawing(value, judge_panel, extras))


def scree_plot(
    answer: Answer,
    of: Data = None,
    *,
    shows: Literal["eigenvalues", "pve", "cumulative_pve"] = "eigenvalues",
    scale: bool = True,
    drop: Sequence[str] = (),
    k: int | None = None,
    level: float | None = None,
) -> None:
    """A line, points or bars against the component's number. Shares may be in per cent."""
    kind: Kind = getattr(variances, shows.upper())

    def judge_panel(panel: Panel) -> Iterable[Verdict]:
        question = kind.question(problem_for(answer, of, scale, drop), Selection(k))
        for xy in panel.series:
            numbers, heights = _as_numbered(xy, panel).T
            if shows == "cumulative_pve" and len(xy) > 1 and not xy[0].any():
                numbers, heights = numbers[1:], heights[1:]  # drawn from the origin
            verdict = judge_numbers(heights, question)
            if verdict.mistake == known.PER_CENT.name:
                verdict = Verdict(State.RIGHT)
            counted = np.allclose(numbers, np.arange(1, len(numbers) + 1), atol=0.45)
            misnumbered = verdict.state is State.RIGHT and not counted
            yield known.COUNTED_FROM_ZERO.verdict() if misnumbered else verdict

    def judge(value: Any) -> Verdict:
        verdict = _judge_drawing(value, judge_panel, Extras(level=level))
        if verdict.state is State.RIGHT or level is None or shows == "eigenvalues":
            return verdict
        in_per_cent = _judge_drawing(value, judge_panel, Extras(level=100 * level))
        return in_per_cent if in_per_cent.state is State.RIGHT else verdict

    run_check(answer, judge)


def scores_plot(
    answer: Answer,
    of: Data = None,
    *,
    components: tuple[int, int] = (1, 2),
    scale: bool = True,
    drop: Sequence[str] = (),
    texts: Iterable[Any] = (),
    legend: Iterable[Any] = (),
) -> None:
    """Every row's scores on two components, under either sign and in any order."""

    def plane(analysis: Analysis, pair: Sequence[int]) -> Target:
        every = score_kind().target(analysis, Selection(k=max(pair)))
        if list(pair) != [1, 2]:
            every = Target(every.values.take([which - 1 for which in pair], axis=1, mode="clip"))
        return every.rows_free([_EITHER] * 2)

    def own_mistakes(analysis: Analysis, _: Selection) -> Ways:
        yield known.SWAPPED_AXES, plane(analysis, components[::-1])
        yield known.K_OFF_BY_ONE, plane(analysis, [which + 1 for which in components])

    def judge_panel(panel: Panel) -> Iterable[Verdict]:
        kind = Kind(lambda analysis, _: plane(analysis, components), own_mistakes, "")
        question = kind.question(problem_for(answer, of, scale, drop), Selection())
        named = [re.findall(r"pc ?(\d+)", text.lower()) for text in (panel.xlabel, panel.ylabel)]
        pairs = zip(named, components, strict=True)
        misnamed = any(found and str(which) not in found for found, which in pairs)
        for xy in panel.series:
            verdict = judge_numbers(xy, question)
            if verdict.state is State.RIGHT and misnamed:
                verdict = Verdict(
                    State.WRONG,
                    "An axis label names the wrong component.",
                    mistake="axis mislabelled",
                )
            yield verdict

    extras = Extras(texts=texts, legend=legend)
    run_check(answer, lambda value: _judge_drawing(value, judge_panel, extras))


def _judge_drawing(
    value: Any, judge_panel: Callable[[Panel], Iterable[Verdict]], extras: Extras
) -> Verdict:
    """Accept the figure if anything in it is right; otherwise say the most useful thing."""
    if not isinstance(value, Drawing):
        advice = "Start with `fig, ax = plt.subplots()`, draw on `ax`, and store `ax`."
        return replace(wrong_type(value, "a matplotlib Axes"), advice=advice)
    if not any(panel.series or panel.images for panel in value.panels):
        return Verdict(State.UNATTEMPTED, "Nothing is drawn on these axes yet.")
    nearly, named = None, None
    for panel in value.panels[:50]:
        for verdict in judge_panel(panel):
            if verdict.state is State.RIGHT:
                if (lacking := extras.lacking(panel)) is None:
                    return verdict
                nearly = nearly or lacking
            elif verdict.mistake:
                named = named or verdict
    advice = "Print the values that you pass to the plot, and see that all of them are drawn."
    return nearly or named or not_yet("The figure does not show the data asked for.", advice)


def _as_numbered(xy: Array, panel: Panel) -> Array:
    """Categories such as "PC1" are drawn at 0, 1, 2...; read them as their labels number them."""
    if not np.allclose(xy[:, 0], np.arange(len(xy))):
        return xy
    shown = {
        float(found[0]) - at
        for at, text in panel.x_ticks.items()
        if at in xy[:, 0] and (found := re.findall(r"\d+\.?\d*", text))
    }
    return xy + np.array([shown.pop(), 0]) if len(shown) == 1 else xy

"""A kind of answer, written once: what it is for a given analysis, and its own mistakes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.checks import mistakes
from autograder.checks.analysis import Analysis, Data, Problem, problem_for
from autograder.checks.numbers import Question, judge_numbers
from autograder.checks.session import Answer, run_check
from autograder.checks.targets import Target
from autograder.checks.verdict import Mistake, Verdict
from pca_helpers.validation import InputError


@dataclass(frozen=True)
class Selection:
    """Which components an exercise asks about: the first `k`, one `component`, or all."""

    k: int | None = None
    component: int | None = None

    @property
    def last(self) -> int | None:
        return self.component or self.k

    def of(self, count: int) -> slice:
        return slice((self.component or 1) - 1, self.last or count)

    def slips(self, available: int) -> Iterator[tuple[Mistake, "Selection"]]:
        for step in (-1, 1):
            if self.component and 1 <= self.component + step <= available:
                yield mistakes.K_OFF_BY_ONE, Selection(component=self.component + step)
            if self.k and 1 <= self.k + step < available:
                yield mistakes.K_OFF_BY_ONE, Selection(k=self.k + step)
        if self.k:
            yield mistakes.ALL_COMPONENTS, Selection()


Ways = Iterable[tuple[Mistake, Target]]


@dataclass(frozen=True)
class Kind:
    target: Callable[[Analysis, Selection], Target]
    own_mistakes: Callable[[Analysis, Selection], Ways]
    layout: str

    def check(
        self,
        answer: Answer,
        of: Data,
        scale: bool,
        drop: Sequence[str],
        k: int | None = None,
        component: int | None = None,
    ) -> None:
        def judge(value: Any) -> Verdict:
            problem = problem_for(answer, of, scale, drop)
            return judge_numbers(value, self.question(problem, Selection(k, component)))

        run_check(answer, judge)

    def question(self, problem: Problem, selection: Selection) -> Question:
        available = min(problem.right.z.shape)
        if selection.last is not None and not 1 <= selection.last <= available:
            raise InputError(f"The check asks for component {selection.last} of {available}.")
        conventions = list(problem.right.conventions())

        def wrong() -> Ways:
            for _, analysis in conventions:
                yield from self.own_mistakes(analysis, selection)
                for mistake, other in selection.slips(available):
                    yield mistake, self.target(analysis, other)
            for mistake, slip in problem.slips():
                if (selection.last or 0) <= min(slip.z.shape):
                    for _, analysis in slip.conventions():
                        yield mistake, self.target(analysis, selection)

        right = [(remark, self.target(analysis, selection)) for remark, analysis in conventions]
        return Question(right, wrong, self.layout)

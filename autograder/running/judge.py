"""Runs a repaired notebook from the top, and marks each test cell."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.checks.engine.verdict import FAILING, State, Verdict
from autograder.checks.engine.whole_cell import describe_fault, run_test_cell
from autograder.common.code_names import names_in_cell, words_in
from autograder.common.errors import UserError
from autograder.common.limits import Limits
from autograder.notebooks.cells import Cell, Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import Step, is_untouched
from autograder.notebooks.skipping import must_run
from autograder.running.figures import FigurePlan, SavedPictures
from autograder.running.known_verdicts import Exchange, KnownVerdicts, Request
from autograder.running.lesson_folder import LessonFolder
from autograder.running.marks import AutomaticMark, Run
from autograder.sandbox.launch import Launcher
from autograder.sandbox.outputs import Output, errors_in
from autograder.sandbox.process import Stopped
from autograder.sandbox.runner import Runner, decoded

_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_WRONG_ANSWERS = {"wrong answers": True}  # a request that the judge itself replies to


class _Postponed(BaseException):
    """A hidden test is about to send its data into the sandbox."""


@dataclass
class _TestPart:
    """Code of a test cell, with the variables that any earlier part of the cell has left it."""

    source: str
    names: dict[str, Any] = field(default_factory=dict)
    origin: str = ""  # the state of the exchange that those variables came of


def judge_notebook(
    notebook: Notebook,
    steps: list[Step],
    files: Mapping[str, bytes],
    launcher: Launcher,
    limits: Limits,
    with_illustrations: bool = False,
    saved: SavedPictures | None = None,
    known: KnownVerdicts | None = None,
) -> Run:
    """Run and mark the notebook, skipping the lesson's cells that no answer needs.

    `with_illustrations`, all is run and drawn. Otherwise pictures come only if `saved` is given.
    A class that is marked by the same tests may share what is `known` of their verdicts.
    """
    cells = [Cell(s.kind, "") if s.position is None else notebook.master[s.position] for s in steps]
    sources = [step.source if step.kind == "code" else "" for step in steps]
    skippable = [c.is_illustration or (c.role is Role.TEST and c.uses_checks) for c in cells]
    needed = must_run(sources, skippable)
    if with_illustrations:
        needed |= {at for at, cell in enumerate(cells) if cell.is_illustration}
    figures = FigurePlan(notebook, steps, saved)
    while True:
        with Runner(launcher, files, limits) as runner:
            judge = _Judge(notebook, runner, figures, with_illustrations, known)
            run = judge.run_all(steps, needed)
        # Reading the code can miss a use, as in `eval`. The error that follows cannot be missed.
        texts = [*run.errors, *(mark.message for mark in run.marks.values())]
        undefined = {name for text in texts for name in _UNDEFINED.findall(text)}
        skipped = {at for at, may_skip in enumerate(skippable) if may_skip} - needed
        if not any(names_in_cell(sources[at]).binds & undefined for at in skipped):
            return run
        needed |= skipped


class _Judge:
    """One pass through a notebook."""

    def __init__(
        self,
        notebook: Notebook,
        runner: Runner,
        figures: FigurePlan,
        draws_all: bool,
        known: KnownVerdicts | None,
    ) -> None:
        self._notebook = notebook
        self._runner = runner
        self._figures = figures
        self._draws_all = draws_all
        self._known = None if notebook.variant else known  # each table has its own answers
        self._run = Run()
        self._wrong_answers: set[str] = set()
        self._postponed: list[int] = []
        # For a test whose visible part has passed: its verdicts, and the rest with its variables.
        self._in_sight: dict[int, list[Verdict]] = {}
        self._still_to_run: dict[int, _TestPart] = {}

    def run_all(self, steps: list[Step], needed: set[int]) -> Run:
        """Run from the top, except that hidden calls wait until every output has been collected.

        So nothing that the student's code learns from a hidden test can reach the feedback.
        """
        for index, step in enumerate(steps):
            if index in needed:
                outputs = self._run_cell(index, step)
                if (
                    step.position is not None
                    and self._notebook.master[step.position].is_illustration
                ):
                    self._run.illustration_errors[step.position] = errors_in(outputs)
            self._take_step(index, step)
        self._figures.settle(self._run, self._runner)
        self._run.files = self._runner.file_use()
        # What was earned before a slow cell used up the time still counts.
        self._runner.reset_clock()
        for position in self._postponed:
            self._judge_checks(position, is_postponed=True)
        self._run.stops = list(dict.fromkeys(self._runner.problems))
        return self._run

    def _run_cell(self, index: int, step: Step) -> list[Output]:
        is_drawn = self._draws_all or self._figures.is_drawn_at_once(index)
        return self._runner.run(step.source, number=None if is_drawn else index)

    def _take_step(self, index: int, step: Step) -> None:
        position = step.position
        cell = Cell(step.kind, "") if position is None else self._notebook.master[position]
        if step.kind == "code" and cell.role is not Role.TEST and not cell.is_illustration:
            self._run.outputs[index] = self._run_cell(index, step)
        if position is None:
            return
        if cell.role is Role.TEST and cell.uses_checks:
            self._judge_checks(position)
        elif cell.role is Role.TEST:
            self._judge_asserts(position)
        elif cell.is_manual:
            blank = cell.role is Role.ANSWER and is_untouched(step.source, cell)
            self._run.marks[cell.name] = (
                AutomaticMark(0, State.UNATTEMPTED) if blank else AutomaticMark(None)
            )
        if cell.role is Role.TEST:
            self._figures.draw_failed(self._run, self._runner)
        if position in self._notebook.untested_code and errors_in(self._run.outputs[index]):
            self._note_obstacle(position, words_in(step.source))

    def _judge_checks(self, position: int, is_postponed: bool = False) -> None:
        cell = self._notebook.master[position]
        is_hidden = self._notebook.is_hidden(position)
        failed: list[Verdict] = []
        try:
            if is_postponed:
                self._runner.restore_names(position)
            if is_hidden and not is_postponed and (failed := self._failed_in_sight(position)):
                is_hidden = False
            part = self._still_to_run.get(position, _TestPart(cell.source))
            part = replace(part, names=dict(part.names))
            may_call = is_postponed or not is_hidden
            verdicts = failed or self._verdicts(part, may_call, is_hidden, self._known)
        except _Postponed:
            self._postponed.append(position)
            with suppress(Stopped):
                self._runner.save_names(position)
            return
        except Stopped as stop:
            self._runner.problems.append(f"A test was stopped, and the rest was graded. {stop}")
            verdicts = [Verdict(State.WRONG, f"This could not be checked. {stop}")]
        if isinstance(verdicts, str):
            # The fault is the test's, so it must not become the student's zero.
            self._run.faulty_tests[position] = verdicts
            mark = AutomaticMark(
                None, message="The test could not decide, so this is marked by hand."
            )
        else:
            verdicts = [*self._in_sight.get(position, []), *verdicts]
            mark = self._mark_from(verdicts, position, is_hidden)
        if is_hidden and mark.state in FAILING:
            self._run.failed_out_of_sight.add(position)
        self._run.marks[cell.name] = mark

    def _mark_from(self, verdicts: list[Verdict], position: int, is_hidden: bool) -> AutomaticMark:
        """Return the mark that a test cell's verdicts come to, and remember a wrong answer."""
        points = self._notebook.master[position].points
        if not verdicts:
            return AutomaticMark(points, State.RIGHT, "")
        if (last := verdicts[-1]).state in FAILING:
            self._wrong_answers.add(last.subject)
            self._note_obstacle(position, frozenset(v.subject for v in verdicts if v.subject))
            message = replace(last, detail="").message if is_hidden else last.message
            mark = AutomaticMark(0, last.state, message, last.mistake, last.mistake_is_option)
        else:
            remarks = [replace(v, detail="").message for v in verdicts if v.state is State.RIGHT]
            mark = AutomaticMark(points, State.RIGHT, next(filter(None, remarks), ""))
        mark = replace(mark, subject=last.subject)
        if not self._notebook.is_trusted and last.state is State.WELL_FORMED:
            mark = replace(mark, state=State.WELL_FORMED)
        if not self._notebook.is_trusted and all(v.is_placeholder for v in verdicts):
            state = State.HIDDEN if mark.state == State.RIGHT else mark.state
            mark = replace(mark, state=state, is_placeholder=True)
        return mark

    def _failed_in_sight(self, position: int) -> list[Verdict]:
        """Return the verdicts of a hidden test's visible checks, if one of them fails."""
        whole = self._notebook.master[position].source
        visible = self._notebook.visible[position].source
        part = _TestPart(visible)
        # This part always runs, since the rest needs its variables.
        verdicts = self._verdicts(part, may_call=True, is_hidden=False, known=None)
        if isinstance(verdicts, str) or not verdicts:
            return []
        if verdicts[-1].state in FAILING:
            return [] if verdicts[-1].is_placeholder else verdicts
        rest = whole.removeprefix(visible)
        if self._notebook.is_trusted and rest != whole and rest.lstrip("\n").startswith("#"):
            self._still_to_run[position] = replace(part, source=rest)
            self._in_sight[position] = verdicts
        return []

    def _verdicts(
        self, part: _TestPart, may_call: bool, is_hidden: bool, known: KnownVerdicts | None
    ) -> list[Verdict] | str:
        """Return a test cell's verdicts, or the error that it ended in."""
        if not self._notebook.is_trusted:
            return self._runner.test(part.source, self._wrong_answers)

        def send(request: Request) -> Any:
            if request == _WRONG_ANSWERS:
                return sorted(self._wrong_answers)
            if "inquiry" in request and is_hidden:
                return ""  # the reply is shown, and by now it could hold the test's data
            if "arguments" in request and not may_call:
                raise _Postponed
            return self._runner.ask(request)

        exchange = Exchange(send, ascii((part.origin, part.source)))
        if known and (earlier := known.follow(exchange)) is not None:
            return earlier
        verdicts = self._run_test(part, exchange)
        part.origin = exchange.state
        if known and not isinstance(verdicts, str):
            known.remember(exchange, verdicts)
        return verdicts

    def _run_test(self, part: _TestPart, exchange: Exchange) -> list[Verdict] | str:
        folder = LessonFolder(self._notebook.folder)

        def ask(request: Request) -> Any:
            with folder.left():
                return decoded(exchange.ask(request))

        def wrong_answers() -> set[str]:
            return set(exchange.ask(_WRONG_ANSWERS))

        try:
            with folder:
                return run_test_cell(
                    part.source, ask, wrong_answers, self._notebook.variant, part.names
                )
        except (FileNotFoundError, IsADirectoryError) as error:
            return describe_fault(error)
        except (Stopped, UserError, OSError):
            raise
        except Exception as error:
            return describe_fault(error)

    def _judge_asserts(self, position: int) -> None:
        cell = self._notebook.master[position]
        is_hidden = self._notebook.is_hidden(position)
        outputs = self._runner.run(cell.source, is_test=True, history=not is_hidden)
        mark = self._run.marks[cell.name] = _as_nbgrader_marks(cell, outputs, is_hidden)
        if mark.score != cell.points:
            self._run.failed_out_of_sight |= {position} if is_hidden else set()
            self._note_obstacle(position, names_in_cell(cell.source).reads)

    def _note_obstacle(self, position: int, names: frozenset[str]) -> None:
        if obstacle := self._runner.obstacle_behind(names):
            self._run.obstacles[position] = obstacle


def _as_nbgrader_marks(cell: Cell, outputs: list[Output], hidden: bool) -> AutomaticMark:
    points = cell.points or 0
    if (score := _nbgraders_score(outputs, points)) > points:
        return AutomaticMark(
            None, message="The test gave more than full marks, so this is marked by hand."
        )
    message = "" if hidden else "".join(errors_in(outputs))
    is_right = score == points and not errors_in(outputs)
    return AutomaticMark(score, State.RIGHT if is_right else State.WRONG, message)


def _nbgraders_score(outputs: list[Output], points: float) -> float:
    """An error earns nothing, a last value that is a number earns that, and all else earns all."""
    for output in outputs:
        if output["output_type"] == "error" or output.get("name") == "stderr":
            return 0
        if output["output_type"] == "execute_result":
            with suppress(ValueError):
                if (given := float(output["data"]["text/plain"])) >= 0:
                    return given
            break
    return points

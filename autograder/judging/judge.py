"""Marks a repaired notebook. Test cells that use our checks run here, outside the sandbox."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from nbformat import from_dict
from nbgrader.utils import determine_grade

from autograder.checks.engine import session
from autograder.checks.engine.verdict import FAILING, CheckFailed, State, Verdict
from autograder.common.errors import UserError
from autograder.common.limits import Limits
from autograder.judging.lesson_folder import LessonFolder
from autograder.notebooks.cells import Cell, Role
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import Step, is_untouched
from autograder.notebooks.skipping import must_run
from autograder.sandbox.launch import Launcher
from autograder.sandbox.outputs import Output, errors_in
from autograder.sandbox.process import Stopped
from autograder.sandbox.runner import Runner


@dataclass(frozen=True)
class Mark:
    """What one cell earned; None if a person must decide. The message is safe to show."""

    score: float | None
    state: str = ""
    message: str = ""
    mistake: str = ""
    mistake_is_option: bool = False


@dataclass
class Run:
    """What running one notebook gave."""

    outputs: dict[int, list[Output]] = field(default_factory=dict)  # by step
    marks: dict[str, Mark] = field(default_factory=dict)  # by the cell's name
    problems: list[str] = field(default_factory=list)
    faulty_tests: list[str] = field(default_factory=list)

    @property
    def errors(self) -> list[str]:
        return [text for outputs in self.outputs.values() for text in errors_in(outputs)]


class _Postponed(BaseException):
    """A hidden test is about to send its data into the sandbox."""


@dataclass
class _Session:
    runner: Runner
    folder: LessonFolder
    may_call: bool
    verdicts: list[Verdict] = field(default_factory=list)

    def ask(self, request: dict[str, Any]) -> Any:
        if "arguments" in request and not self.may_call:
            raise _Postponed
        with self.folder.left():
            return self.runner.ask(request)

    def report(self, verdict: Verdict) -> None:
        self.verdicts.append(verdict)
        if verdict.state in FAILING:
            raise CheckFailed


def judge_notebook(
    notebook: Notebook,
    steps: list[Step],
    files: Mapping[str, bytes],
    launcher: Launcher,
    limits: Limits,
) -> Run:
    """Run top to bottom, except that hidden calls wait until every output has been collected.

    So nothing that the student's code learns from a hidden test can reach the feedback.
    """
    run, postponed, folder = Run(), [], LessonFolder(notebook.folder)
    cells = [Cell(s.kind, "") if s.position is None else notebook.master[s.position] for s in steps]
    skippable = [c.is_illustration or (c.role is Role.TEST and c.uses_checks) for c in cells]
    needed = must_run([step.source if step.kind == "code" else "" for step in steps], skippable)
    with Runner(launcher, files, limits) as runner:
        for index, (step, cell) in enumerate(zip(steps, cells, strict=True)):
            if index in needed:
                runner.run(step.source)
            hidden = step.position is not None and notebook.is_hidden(step.position)
            if cell.role is Role.TEST and cell.uses_checks:
                try:
                    run.marks[cell.name] = _judge(
                        cell, _Session(runner, folder, not hidden), run, hidden
                    )
                except _Postponed:
                    postponed.append((index, cell))
                    with suppress(Stopped):
                        runner.save_names(index)
            elif cell.role is Role.TEST:
                outputs = runner.run(cell.source, history=not hidden)
                run.marks[cell.name] = _as_nbgrader_marks(cell, outputs, hidden)
            elif step.kind == "code" and not cell.is_illustration:
                run.outputs[index] = runner.run(step.source)
            if cell.is_manual:
                blank = cell.role is Role.ANSWER and is_untouched(step.source, cell)
                run.marks[cell.name] = Mark(0, State.UNATTEMPTED) if blank else Mark(None)
        # What was earned before a slow cell used up the time still counts.
        runner.reset_clock()
        for index, cell in postponed:
            run.marks[cell.name] = _judge(
                cell, _Session(runner, folder, True), run, True, restore=index
            )
        run.problems = list(dict.fromkeys(runner.problems))
    return run


def _judge(
    cell: Cell, judging: _Session, run: Run, hidden: bool, restore: int | None = None
) -> Mark:
    try:
        if restore is not None:
            judging.runner.restore_names(restore)
        with judging.folder, session.using(judging):
            exec(compile(cell.source, cell.name, "exec"), {"print": lambda *_, **__: None})
    except CheckFailed:
        verdict = judging.verdicts[-1]
        shown = replace(verdict, detail="") if hidden else verdict
        return Mark(0, verdict.state, shown.message, verdict.mistake, verdict.mistake_is_option)
    except Stopped as stop:
        judging.runner.problems.append(f"A test was stopped, and the rest was graded. {stop}")
        return Mark(0, State.WRONG, f"This could not be checked. {stop}")
    except AssertionError:
        return Mark(0, State.WRONG)
    except (UserError, OSError):
        raise
    except Exception as error:
        # The fault is the test's, so it must not become the student's zero.
        run.faulty_tests.append(f"A test itself failed: {cell.name}, with {error!r}.")
        return Mark(None, message="The test could not decide, so this is marked by hand.")
    right = [verdict for verdict in judging.verdicts if verdict.state is State.RIGHT]
    remarks = [replace(verdict, detail="").message for verdict in right]
    return Mark(cell.points, State.RIGHT, next(filter(None, remarks), ""))


def _as_nbgrader_marks(cell: Cell, outputs: list[Output], hidden: bool) -> Mark:
    node = {"cell_type": "code", "outputs": outputs, "metadata": {"nbgrader": cell.nbgrader}}
    try:
        score, points = determine_grade(from_dict(node))
    except ValueError:
        return Mark(None, message="The test gave more than full marks, so this is marked by hand.")
    message = "" if hidden else "".join(errors_in(outputs))
    return Mark(score, State.RIGHT if score == points else State.WRONG, message)

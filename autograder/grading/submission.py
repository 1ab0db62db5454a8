"""Grades one student's files: choose the notebook, repair it, run it, judge it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from autograder.checks.engine.verdict import State
from autograder.common.files import digest
from autograder.common.limits import Limits
from autograder.course.choosing import ChosenNotebook, choose, is_notebook
from autograder.course.lesson import Lesson
from autograder.course.submitted import EXCHANGE_FILES
from autograder.grading import findings
from autograder.grading.autograded import autograded_notebook
from autograder.grading.result import NotebookResult, Result, Work
from autograder.judging.judge import Mark, Run, judge_notebook
from autograder.notebooks.cells import Cell, Role
from autograder.notebooks.data_files import with_local_paths
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import Step, is_untouched, repair
from autograder.sandbox.launch import Launcher
from autograder.sandbox.outputs import errors_in


def fingerprint(lesson: Lesson, files: Mapping[str, bytes], limits: Limits) -> str:
    """Changes when the submission needs grading again."""
    contents = {name: digest(content) for name, content in files.items()}
    return digest(repr((lesson.fingerprint, contents, limits)).encode())


def grade_submission(
    lesson: Lesson, files: Mapping[str, bytes], launcher: Launcher, limits: Limits
) -> tuple[Result, dict[str, Any]]:
    """Return the result, and each notebook as the formgrader is to show it."""
    choice = choose(files, lesson, limits)
    result, for_formgrader = Result(fingerprint(lesson, files, limits)), {}
    findings.on_choice(result, lesson, choice)
    if result.cause:
        return result, {}
    for notebook in lesson.notebooks:
        chosen = choice.notebooks.get(notebook.name) or ChosenNotebook("", notebook.released)
        repaired = repair(chosen.cells, notebook)
        available = _own_files(files, chosen.file) | lesson.files
        steps = [_with_local_paths(step, notebook, list(available)) for step in repaired.steps]
        run = judge_notebook(notebook, steps, available, launcher, limits)
        collected = result.notebooks[notebook.name] = _collect(notebook, repaired.steps, run)
        _blame_errors(notebook, collected)
        result.answers[notebook.name] = _answer_digests(notebook, collected)
        findings.on_repairs(result, notebook, chosen, repaired, steps)
        findings.on_run(result, run)
        for_formgrader[notebook.name] = autograded_notebook(
            notebook, repaired.steps, run, result.notes
        )
    return result, for_formgrader


def _own_files(files: Mapping[str, bytes], notebook_file: str) -> dict[str, bytes]:
    """The student's other files, named as the notebook would see them."""
    beside = f"{PurePosixPath(notebook_file).parent}/"
    others = [name for name in files if not is_notebook(name) and name not in EXCHANGE_FILES]
    if any(name.startswith(beside) for name in others):
        # What lies elsewhere in their zip goes into a folder, where no name can clash.
        inside = {n.removeprefix(beside): files[n] for n in others if n.startswith(beside)}
        return inside | {f".elsewhere/{n}": files[n] for n in others if not n.startswith(beside)}
    return {name: files[name] for name in others}


def _with_local_paths(step: Step, notebook: Notebook, files: list[str]) -> Step:
    is_own = step.position is None or notebook.released[step.position].source != step.source
    if step.kind != "code" or not is_own:
        return step
    return replace(step, source=with_local_paths(step.source, files))


def _collect(notebook: Notebook, steps: list[Step], run: Run) -> NotebookResult:
    """Give each exercise its answer cell, and the cells that the student added beside it."""
    collected = NotebookResult(run.marks, {}, [])
    owner: Cell | None = None
    following = [step.position for step in steps]
    for index, step in enumerate(steps):
        work = Work(step.kind, step.source, run.outputs.get(index, []))
        if step.position is not None:
            cell = notebook.released[step.position]
            if cell.role is Role.ANSWER:
                collected.work.setdefault(cell.name, []).append(work)
            owner = cell if cell.role is Role.ANSWER else owner if cell.role is Role.TEST else None
            continue
        below = next((notebook.released[at] for at in following[index:] if at is not None), None)
        if home := below if below and below.role is Role.ANSWER and not owner else owner:
            collected.work.setdefault(home.name, []).append(work)
        else:
            collected.elsewhere.append(work)
    return collected


def _blame_errors(notebook: Notebook, collected: NotebookResult) -> None:
    """An answer that ended in an error has left no value, but it was attempted."""
    for exercise in notebook.exercises:
        stub = notebook.released[exercise.answer]
        work = collected.work.get(stub.name, [])
        if any(errors_in(part.outputs) and not is_untouched(part.source, stub) for part in work):
            for name in (notebook.released[at].name for at in exercise.marked):
                if collected.marks[name].state == State.UNATTEMPTED:
                    stopped = "Your cell stopped before it gave an answer."
                    collected.marks[name] = Mark(0, State.WRONG, stopped)


def _answer_digests(notebook: Notebook, collected: NotebookResult) -> dict[str, str]:
    """For each marked cell, what a manual mark on it would have been given for."""
    digests: dict[str, str] = {}
    for exercise in notebook.exercises:
        work = collected.work.get(notebook.released[exercise.answer].name) or collected.elsewhere
        text = "\n".join(Cell(part.kind, part.source).text for part in work)
        digests |= {notebook.released[at].name: digest(text.encode()) for at in exercise.marked}
    return digests

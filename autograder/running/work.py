"""Sorts a student's cells, with their outputs, under the exercises that they answer."""

from dataclasses import dataclass, replace

from autograder.checks.engine.verdict import State
from autograder.notebooks.cells import Cell, Role
from autograder.notebooks.lesson_notebook import Exercise, Notebook
from autograder.notebooks.repair import Step, is_untouched
from autograder.running.marks import AutomaticMark, Run
from autograder.sandbox.outputs import Output, error_line
from autograder.values.failures import STOPPED, explained, failure_from_text


@dataclass(frozen=True)
class Work:
    """One of the student's cells, with what it printed and drew."""

    kind: str
    source: str
    outputs: list[Output]


@dataclass
class NotebookResult:
    marks: dict[str, AutomaticMark]  # by the cell's name
    work: dict[str, list[Work]]  # by the name of each exercise's answer cell
    elsewhere: list[Work]  # the student's cells that belong to no exercise

    def answer_to(self, name: str) -> list[Work]:
        """Return the cells that answer an exercise. A task has no cell of its own, so any may."""
        return self.work.get(name) or self.elsewhere

    def is_unattempted(self, notebook: Notebook, exercise: Exercise) -> bool:
        marks = (self.marks[notebook.released[at].name] for at in exercise.marked)
        return all(mark.state == State.UNATTEMPTED for mark in marks)


def collect_work(notebook: Notebook, steps: list[Step], run: Run) -> NotebookResult:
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
        if step.may_answer:
            for position in step.may_answer:
                collected.work[notebook.released[position].name].append(work)
            continue
        below = next((notebook.released[at] for at in following[index:] if at is not None), None)
        if home := below if below and below.role is Role.ANSWER and not owner else owner:
            collected.work.setdefault(home.name, []).append(work)
        else:
            collected.elsewhere.append(work)
    _blame_errors(notebook, collected)
    return collected


def _blame_errors(notebook: Notebook, collected: NotebookResult) -> None:
    """Count an answer that ended in an error as attempted, although it left no value.

    A check says so itself where it can. A hidden test cannot, and nor can any check if the cell
    never names the answer.
    """
    for exercise in notebook.exercises:
        stub = notebook.released[exercise.answer]
        errors = [
            output
            for part in collected.work.get(stub.name, [])
            for output in part.outputs
            if output["output_type"] == "error" and not is_untouched(part.source, stub)
        ]
        if not errors:
            continue
        message = f"{STOPPED} {explained(failure_from_text(error_line(errors[0])))}"
        for name in (notebook.released[at].name for at in exercise.marked):
            mark = collected.marks[name]
            if mark.state == State.UNATTEMPTED:
                collected.marks[name] = replace(mark, state=State.WRONG, message=message)

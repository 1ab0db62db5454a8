"""Words what each step of grading found, and adds it to the result."""

import re
from pathlib import PurePosixPath

from autograder.course.choosing import ChosenNotebook, NotebookChoice
from autograder.course.lesson import Lesson
from autograder.grading.result import Result
from autograder.intake.ledger import FileStatus
from autograder.judging.judge import Run
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import Repaired, Step

_NO_FILE = re.compile(r".{0,200}No such file or directory(: .{0,200})?")


def on_choice(result: Result, lesson: Lesson, choice: NotebookChoice) -> None:
    """Say which files were not used, and set `cause` if nothing can be graded."""
    causes = [f"{name} cannot be graded: {why}." for name, why in choice.unusable.items()]
    missing = [n.name for n in lesson.notebooks if n.name not in choice.notebooks]
    status = FileStatus.ATTENTION if missing else FileStatus.IGNORED
    result.unused = {name: [status, why] for name, why in choice.unusable.items()}
    if not choice.notebooks or (missing and causes):
        result.cause = " ".join(causes[:5]) or "No notebook was handed in."
        return
    result.attention += [
        f"{name}.ipynb was not handed in, so it earns nothing." for name in missing
    ]
    result.notes += causes[:5]
    for name in choice.passed_over:
        result.unused[name] = [FileStatus.SUPERSEDED, "another copy has as many answers, or more"]
        result.attention.append(f"There are several copies of the notebook; {name} was not used.")


def on_repairs(
    result: Result,
    notebook: Notebook,
    chosen: ChosenNotebook,
    repaired: Repaired,
    as_run: list[Step],
) -> None:
    """Say how what was run differs from what was handed in."""
    if chosen.file and PurePosixPath(chosen.file).name != f"{notebook.name}.ipynb":
        result.notes.append(f"The notebook was handed in as {chosen.file}.")
    if as_run != repaired.steps:
        result.notes.append("A file's path was changed to that of the file handed in.")
    result.notes += repaired.notes


def on_run(result: Result, run: Run) -> None:
    """Say what stopped a cell or a test."""
    result.attention += run.problems
    result.faulty_tests += run.faulty_tests
    if found := next(filter(None, map(_NO_FILE.search, run.errors)), None):
        result.attention.append(
            f"A cell needs a file that was not handed in, or not found. {found[0]}"
        )

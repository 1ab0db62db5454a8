"""The reasons to hold a mark that show when a notebook is run."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from autograder.common.file_names import TIMESTAMP
from autograder.common.parsing import parse_cell
from autograder.course.finding_notebook import NotebookChoice
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import is_untouched
from autograder.record.hold import Hold, Reason
from autograder.running.marks import Run
from autograder.running.work import NotebookResult, Work

_LEAST_WORDS = 4  # in prose that could be an answer, and is not just a name
_DOCUMENTS = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".pages", ".txt", ".md", ".tex", ".html")
_SIGN_OF_CODE = re.compile(r"^\s*[\w.]+ *=|\w[(\[]", re.M)  # an assignment, a call or an index


def in_the_files(choice: NotebookChoice, has_unreadable_time: bool) -> Iterator[Hold]:
    for notebook in choice.missing:
        yield Hold(Reason.MISSING_NOTEBOOK, detail=(notebook,))
    if choice.rivals:
        yield Hold(Reason.RIVAL_COPIES, detail=(", ".join(choice.rivals),))
    if has_unreadable_time:
        yield Hold(Reason.UNREADABLE_TIME)


def in_the_run(
    notebook: Notebook, run: Run, changed: Collection[str], passed_when_saved: Collection[int]
) -> Iterator[Hold]:
    """Yield a hold for the marks that were lost through what may not be the student's fault.

    `changed` has the names of the answers that an earlier kit asked for differently.
    """
    by_cause = defaultdict(list)
    for position, obstacle in sorted(run.obstacles.items()):
        by_cause[obstacle.cause].append(position)
    for cause, positions in by_cause.items():
        yield Hold(Reason.OBSTACLE, notebook.answer_ids(positions), detail=(cause,))
    failed = []
    for exercise in notebook.exercises:
        cells = [notebook.released[at] for at in exercise.marked]
        is_right = all(run.marks[cell.name].score == cell.points for cell in cells)
        if notebook.released[exercise.answer].name in changed and not is_right:
            failed.append(exercise.answer)
    if failed:
        yield Hold(Reason.CHANGED_QUESTION, notebook.answer_ids(failed))
    if passed_when_saved:
        yield Hold(Reason.PASSED_WHEN_SAVED, notebook.answer_ids(passed_when_saved))


def in_the_blanks(
    notebook: Notebook, collected: NotebookResult, file: str, unread_files: list[str]
) -> Iterator[Hold]:
    """Yield a hold for blank answers, where the work is likely to be somewhere else."""
    written = {
        cell.name
        for cell in notebook.released
        if cell.is_manual and cell.points and cell.kind == "markdown"
    }
    typed = [
        (name, work)
        for name, works in collected.work.items()
        for work in works
        if not is_untouched(work.source, notebook.released[notebook.positions[name]])
    ]
    has_points = any(mark.score for mark in collected.marks.values())
    answered = {name for name in written if collected.marks[name].score != 0}
    blank = notebook.answer_ids(notebook.positions[name] for name in written - answered)
    others = [work for name, work in typed if name not in answered] + collected.elsewhere
    documents = [n for n in unread_files if n.lower().endswith(_DOCUMENTS) and TIMESTAMP not in n]
    if file and collected.work and not typed and not has_points:
        yield Hold(Reason.UNTOUCHED, detail=(file,))
    elif blank and any(map(_is_prose, others)):
        yield Hold(Reason.PROSE_ELSEWHERE, blank)
    elif blank and documents:
        yield Hold(Reason.OTHER_DOCUMENT, blank, detail=(documents[0],))


def _is_prose(work: Work) -> bool:
    """Whether a cell holds sentences or a picture: Markdown, or only comments and quoted text."""
    if work.kind == "markdown":
        is_words = True
    elif tree := parse_cell(work.source):
        is_words = all(
            isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            for statement in tree.body
        )
    else:
        is_words = not _SIGN_OF_CODE.search(work.source)
    return is_words and (
        len(re.findall(r"\w+", work.source)) >= _LEAST_WORDS or "![" in work.source
    )

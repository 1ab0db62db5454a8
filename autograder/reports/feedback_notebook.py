"""The feedback as a notebook, since Canvas names it after the notebook that was handed in."""

import json
from typing import Any

from autograder.common.markdown import literal_markdown, typed_markdown
from autograder.notebooks.cells import FEEDBACK_NOTICE
from autograder.notebooks.lesson_notebook import Notebook
from autograder.reports.feedback import Feedback
from autograder.reports.feedback_summary import adjustment_heading, headline, remarks_on_total
from autograder.reports.outcome import Outcome, Part
from autograder.reports.render import signed
from autograder.running.work import Work

Cell = dict[str, Any]


def feedback_notebook(feedback: Feedback) -> bytes:
    """Return one notebook that says what all of a submission's pages say."""
    notebooks = feedback.standing.state.lesson.notebooks
    cells = _opening(feedback)
    if feedback.is_detailed:
        for notebook in notebooks:
            if len(notebooks) > 1:
                cells.append(_prose(f"# {literal_markdown(notebook.name)}"))
            cells += _details(feedback, notebook)
    content = {
        "cells": [cell | {"id": f"feedback-{number}"} for number, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(content, indent=1).encode()


def _opening(feedback: Feedback) -> list[Cell]:
    standing = feedback.standing
    paragraphs = [
        f"# Feedback on {literal_markdown(standing.state.lesson.name)}",
        literal_markdown(standing.student.name or standing.student.id),
        f"## {headline(standing)}",
        *map(literal_markdown, remarks_on_total(standing)),
    ]
    if standing.adjustment and (heading := adjustment_heading(standing)):
        paragraphs += [f"**{heading}**", typed_markdown(standing.adjustment.reason)]
    cells = [_prose(*paragraphs), _prose(FEEDBACK_NOTICE)]
    if feedback.is_detailed and feedback.notes:
        notes = "\n".join(f"- {literal_markdown(note)}" for note in feedback.notes)
        cells.append(_prose("**Notes on your file**", notes))
    return cells


def _details(feedback: Feedback, notebook: Notebook) -> list[Cell]:
    table = ["| Exercise | Mark |", "|:--|--:|"]
    for row in feedback.rows(notebook, others_are="in a part of its own"):
        mark = f"**✘ {row.mark}**" if row.is_short else row.mark
        title = literal_markdown(row.title)
        table.append(f"| {title} | {mark} |")
    if not feedback.standing.is_excused:
        table.append(f"| **Total** | **{feedback.total}** |")
    cells = [_prose("\n".join(table))]
    if feedback.brief:
        cells.append(_prose("## Your brief", feedback.brief))
    for outcome in feedback.outcomes[notebook.id]:
        cells += _exercise(outcome)
    if elsewhere := feedback.elsewhere(notebook):
        cells += [_prose("## Your other cells"), *map(_own_cell, elsewhere)]
    return cells


def _exercise(outcome: Outcome) -> list[Cell]:
    title = f"## {literal_markdown(outcome.exercise.title)}"
    said = [paragraph for part in outcome.parts for paragraph in _verdict(part)]
    if outcome.is_dropped:
        said.append("This exercise counts for nobody.")
    if outcome.comment:
        said += [f"**{outcome.comment_heading}**", typed_markdown(outcome.comment)]
    said += map(literal_markdown, outcome.remarks)
    cells = [_prose(title, outcome.exercise.prompt), *map(_own_cell, outcome.work)]
    if said:
        # As a quotation, it stands apart from the student's own words above it.
        lines = "\n\n".join(said).split("\n")
        cells.append(_prose("\n".join(f"> {line}" for line in lines)))
    return cells


def _verdict(part: Part) -> list[str]:
    paragraphs = [f"**{part.heading}** {literal_markdown(part.explanation)}"]
    if part.steps:
        steps = (f"- **{signed(points)}** {typed_markdown(why)}" for points, why in part.steps)
        paragraphs.append("\n".join(steps))
    return paragraphs


def _own_cell(work: Work) -> Cell:
    if work.kind != "code":
        return _prose("**You wrote:**", typed_markdown(work.source))
    code = {"cell_type": "code", "execution_count": None, "outputs": work.outputs}
    return _prose(work.source) | code


def _prose(*paragraphs: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(paragraphs)}

"""Each page as one file, and the data that the marking page is given."""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from autograder.common.content import TEMPLATES
from autograder.common.records import Json, as_json
from autograder.course.lesson import Lesson
from autograder.manual_marking.answers import Answer, answer_html
from autograder.manual_marking.mark_book import MarkBook
from autograder.manual_marking.questions import Question
from autograder.reports.render import render

_MARKING_SCRIPTS = ("asking", "marks", "saving", "view", "dialogs", "keys")
_RECORD_SCRIPTS = {"class": ("class",), "student": ("asking", "student"), "problem": ()}


def page_html(lesson: Lesson, share: Json | None = None) -> str:
    """Return the page. It fetches its data from the server, unless it is given a marker's share."""
    return _with_script("page", _MARKING_SCRIPTS, lesson=lesson, share=share)


def record_page(name: str, **values: Any) -> str:
    """Return the class's page, a student's, or the one that says why neither can be shown."""
    return _with_script(name, _RECORD_SCRIPTS[name], share=None, **values)


def _with_script(page: str, scripts: Iterable[str], **values: Any) -> str:
    folder = TEMPLATES / "marking"
    script = "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in scripts)
    # Only this very script may run, whatever an answer holds.
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render(f"marking/{page}.html", script=script, allowed=allowed, **values)


def questions_data(
    questions: Iterable[Question], answers: Mapping[str, list[Answer]]
) -> list[Json]:
    return [
        vars(question)
        | {
            "answer_name": question.answer_name,
            "answers": [_answer_data(a) for a in answers[question.id]],
        }
        for question in questions
        if answers.get(question.id)
    ]


def _answer_data(answer: Answer) -> Json:
    return {name: value for name, value in as_json(answer).items() if name != "text"}


def marks_data(book: MarkBook) -> Json:
    """Return all that marking changes: marks, rubrics, and other markers' marks still to weigh."""
    rivals: dict[str, dict[str, list[Any]]] = {question: {} for question in book.questions}
    for (student, name), returned in book.returned.items():
        for each in (o for o in returned if o.is_open and name in book.questions):
            question = book.questions[name]
            rivals[name].setdefault(book.handle(student), []).append(
                {
                    "marker": each.marker,
                    "version": each.version,
                    "points": each.points,
                    "html": answer_html(question, each.answer) if each.answer else "",
                    "mark": each.mark,
                }
            )
    return as_json({"marks": book.marks(), "rubrics": book.rubrics, "rivals": rivals})

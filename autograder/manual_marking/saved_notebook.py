"""A notebook as it was handed in, with the outputs that were saved in it. None of it runs."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.common.file_names import EXCHANGE_FILES
from autograder.course.finding_notebook import is_notebook
from autograder.gradebook.open_lesson import OpenLesson
from autograder.manual_marking.related_work import picture_address
from autograder.notebooks.cells import Unreadable, as_mapping, joined_text, read_with_outputs
from autograder.record.attempt import Attempt
from autograder.running.work import Work
from autograder.sandbox.outputs import Outputs, error

_PICTURES = ("image/png", "image/jpeg")
# What each kind of output is called, by a part of its media type.
_NOT_DRAWN = {
    "plotly": "a Plotly figure",
    "vega": "an Altair figure",
    "bokeh": "a Bokeh figure",
    "widget": "a widget",
    "javascript": "a script",
    "svg": "an SVG picture",
}
_STAND_IN = re.compile(r"<[^\n]*>|\s*")  # the text of an object that has only a rich form


@dataclass(frozen=True)
class SavedWork:
    work: Work
    is_own: bool  # whether it is not one of the lesson's cells, as that now stands
    not_drawn: list[str]  # what each output that is left out is


@dataclass(frozen=True)
class SavedFile:
    """A notebook has `cells`, unless there is a `problem`. Any other file may be a picture."""

    name: str
    attempt: Attempt
    path: Path
    cells: list[SavedWork] = field(default_factory=list)
    problem: str = ""
    picture: str = ""  # as a data address


def files_of(state: OpenLesson, sources: dict[str, Attempt]) -> list[SavedFile]:
    """Return these files, each from its attempt, with the notebooks first."""
    names = sorted(sources.keys() - set(EXCHANGE_FILES), key=lambda n: (not is_notebook(n), n))
    return [_read(state, name, sources[name]) for name in names]


def _read(state: OpenLesson, name: str, attempt: Attempt) -> SavedFile:
    path = state.store.folder_of(attempt) / name
    limits = state.course.limits
    try:
        if not is_notebook(name):
            return SavedFile(name, attempt, path, picture=picture_address(name, path))
        cells = read_with_outputs(path.read_bytes(), limits)
    except (Unreadable, OSError) as cause:
        return SavedFile(name, attempt, path, problem=str(cause))
    outputs = Outputs(limits)
    given = {cell.text for notebook in state.lesson.notebooks for cell in notebook.released}
    shown = []
    for cell, saved in cells:
        not_drawn = []
        for output in saved:
            if what := _not_drawn(as_mapping(output.get("data"))):
                not_drawn.append(what)
            else:
                outputs.add(_as_the_sandbox_gives(output))
        work = Work(cell.kind, cell.source, outputs.take())
        shown.append(SavedWork(work, cell.text not in given, list(dict.fromkeys(not_drawn))))
    return SavedFile(name, attempt, path, shown)


def _not_drawn(data: dict[str, Any]) -> str:
    """Return what an output is, if neither a picture nor its text can stand for it."""
    if not data or any(mime in data for mime in _PICTURES):
        return ""
    for part, what in _NOT_DRAWN.items():
        if any(part in mime for mime in data):
            return what
    text = joined_text(data.get("text/markdown") or data.get("text/plain"))
    if data.keys() <= {"text/plain", "text/markdown"} or not _STAND_IN.fullmatch(text):
        return ""
    if "plotly" in joined_text(data.get("text/html")).casefold():
        return _NOT_DRAWN["plotly"]
    return "HTML" if "text/html" in data else "an output of another kind"


def _as_the_sandbox_gives(output: dict[str, Any]) -> dict[str, Any]:
    """Join the lists of lines that a notebook's file has."""
    if output.get("output_type") == "error":
        lines = output.get("traceback")
        text = "\n".join(map(str, lines)) if isinstance(lines, list) else ""
        name = str(output.get("ename"))
        return error(name, text or f"{name}: {output.get('evalue')}")
    data = {mime: joined_text(value) for mime, value in as_mapping(output.get("data")).items()}
    return output | {"text": joined_text(output.get("text")), "data": data}

"""What a marker may want beside an answer: the student's code, its outputs and their pictures."""

import base64
import mimetypes
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.gradebook.open_lesson import OpenLesson
from autograder.reports.render import render_cells
from autograder.running.work import Work

_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


@dataclass(frozen=True)
class Section:
    title: str
    html: str
    cell: str = ""  # the name of the answer's cell, if it is an exercise


def related_work(
    state: OpenLesson, student: str, hide: Callable[[str], str] = str
) -> list[Section]:
    """Return all of a submission but its written answers, passing its text through `hide`."""

    def shown(cells: list[Work]) -> str:
        return render_cells([_hidden(cell, hide) for cell in cells])

    sections = []
    notebooks = state.work_of(student)
    for notebook in state.lesson.notebooks:
        if not (own := notebooks.get(notebook.id)):
            continue
        for exercise in notebook.exercises:
            stub = notebook.released[exercise.answer]
            work = own.work.get(stub.name, []) if stub.kind == "code" else []
            sections.append(Section(exercise.title.replace("`", ""), shown(work), stub.name))
        sections.append(Section("Their other cells", shown(own.elsewhere)))
    # Under no name of their own, since a file's name often gives away the student's.
    return sections + [
        Section("A picture that was handed in", f'<img alt="" src="{address}">')
        for address in handed_in_pictures(state, student)
    ]


def handed_in_pictures(state: OpenLesson, student: str) -> list[str]:
    """Return each picture among a student's files, as a data address."""
    paths = state.store.paths(student)
    return [address for name in paths if (address := picture_address(name, paths[name]))]


def picture_address(name: str, path: Path) -> str:
    """Return a file as a data address, or "" if it is not a picture."""
    mime = mimetypes.guess_type(name)[0]
    if mime not in _PICTURES:
        return ""
    return f"data:{mime};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _hidden(cell: Work, hide: Callable[[str], str]) -> Work:
    outputs = []
    for output in cell.outputs:
        if "text" in output:
            output = output | {"text": hide(output["text"])}
        if "traceback" in output:
            output = output | {"traceback": [hide(line) for line in output["traceback"]]}
        if "text/plain" in output.get("data", {}):
            output = output | {
                "data": output["data"] | {"text/plain": hide(output["data"]["text/plain"])}
            }
        outputs.append(output)
    return replace(cell, source=hide(cell.source), outputs=outputs)

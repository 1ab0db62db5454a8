"""Leaves out of a notebook the sections and exercises that the course does not set."""

import builtins
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nbgrader.preprocessors import NbGraderPreprocessor

from autograder.common.code_names import names_in_cell
from autograder.common.errors import UserError
from autograder.course.folder import CONFIG_FILE, Course
from autograder.notebooks.cells import Cell, Role, as_cell
from autograder.notebooks.duration import core_minutes, with_less_time
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.skipping import must_run

_SECTION_DEPTH = 2
_WITH = "with:"  # starts a tag that names the answer which a lead-in, or a comment, is about
_NUMBERED = re.compile(r"(?:(written)\D*|exercise *|section *)?(\d+)", re.I)
_RANGE = re.compile(r"(written *)?(\d{1,3}) *(?:-|–|to) *(\d{1,3})")


@dataclass
class _Piece:
    """A cell, or the part of a cell of prose from one heading to the next."""

    position: int
    text: str
    heading: str = ""
    section: str = ""
    is_set: bool = True


class SelectParts(NbGraderPreprocessor):
    """Applies `c.Course.sections`, `c.Course.exercises` and `c.Course.skip`."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        course = Course.of_config(self.config)
        lesson = resources["nbgrader"]["assignment"]
        sections, exercises, skip = (
            course.setting(name, lesson) for name in ("sections", "exercises", "skip")
        )
        if sections is None and exercises is None and skip is None:
            return nb, resources
        # Without the pasted pictures, which must stay attachments.
        cells = [as_cell({**cell, "attachments": {}}) for cell in nb.cells]
        notebook = Notebook.as_handed_out(lesson, cells)
        pieces = _pieces(cells)
        if sections is not None:
            _keep_sections(notebook, pieces, sections)
        _keep_exercises(notebook, pieces, exercises, skip)
        _leave_out_lead_ins(cells, pieces)
        _keep_needed_code(cells, pieces)
        _require_needed_answers(notebook, pieces)
        kept: dict[int, str] = {}
        for piece in (piece for piece in pieces if piece.is_set):
            kept[piece.position] = kept.get(piece.position, "") + piece.text
        for position, text in kept.items():
            if text != cells[position].source:
                nb.cells[position].source = text.strip()
        nb.cells = [nb.cells[at] for at in kept if kept[at].strip() or cells[at].name]
        spared = core_minutes(cells) - core_minutes([as_cell(cell) for cell in nb.cells])
        for opening in nb.cells[:1]:
            opening.source = with_less_time(opening.source, spared)
        return nb, resources


def _pieces(cells: list[Cell]) -> list[_Piece]:
    pieces = []
    section = ""
    for position, cell in enumerate(cells):
        headings = cell.headings
        ends = [*(heading.start() for heading in headings), len(cell.source)]
        if ends[0] or not headings:
            pieces.append(_Piece(position, cell.source[: ends[0]], "", section))
        for heading, end in zip(headings, ends[1:], strict=True):
            if len(heading[1]) <= _SECTION_DEPTH:
                section = heading[2] if len(heading[1]) == _SECTION_DEPTH else ""
            pieces.append(_Piece(position, cell.source[heading.start() : end], heading[2], section))
    return pieces


def _keep_sections(notebook: Notebook, pieces: list[_Piece], wanted: list[str]) -> None:
    """Keep these sections, and any with neither a number nor an exercise, such as the ending."""
    with_exercises = {exercise.section for exercise in notebook.exercises}
    titles = dict.fromkeys(piece.section for piece in pieces if piece.section)
    optional = [title for title in titles if title in with_exercises or _NUMBERED.match(title)]
    keys = {title: _keys(title, at) for at, title in enumerate(optional, 1)}
    picked = _picked(wanted, keys, f"sections of {notebook.name}")
    for piece in pieces:
        if piece.section in keys and piece.section not in picked:
            piece.is_set = False


def _keep_exercises(
    notebook: Notebook, pieces: list[_Piece], wanted: list[str] | None, skip: list[str] | None
) -> None:
    marked = {notebook.released[e.answer].name: e for e in notebook.exercises if e.marked}
    keys = exercise_keys(notebook)
    what = f"exercises of {notebook.name}"
    picked = set(keys) if wanted is None else _picked(wanted, keys, what)
    for name in keys.keys() - (picked - _picked(skip or [], keys, what)):
        exercise = marked[name]
        above = [at for at, piece in enumerate(pieces) if piece.position < exercise.answer]
        heading = next((at for at in reversed(above) if pieces[at].heading), None)
        has_own_heading = (
            heading is not None and pieces[heading].heading == exercise.title != exercise.section
        )
        start = heading if heading is not None and has_own_heading else len(above)
        for piece in pieces[start:]:
            if piece.position <= exercise.answer or piece.position in exercise.marked:
                piece.is_set = False


def _leave_out_lead_ins(cells: list[Cell], pieces: list[_Piece]) -> None:
    """Leave out each cell tagged `with:ANSWER-ID` whose answers are all left out."""
    left_out = {cells[piece.position].name for piece in pieces if not piece.is_set}
    for piece in pieces:
        answers = set(cells[piece.position].tagged(_WITH))
        if answers and answers <= left_out:
            piece.is_set = False


def _keep_needed_code(cells: list[Cell], pieces: list[_Piece]) -> None:
    """Put back any of the lesson's own code that what is set depends on."""
    code = [
        p
        for p in pieces
        if cells[p.position].kind == "code" and (p.is_set or cells[p.position].role is Role.GIVEN)
    ]
    for at in must_run([piece.text for piece in code], [not piece.is_set for piece in code]):
        code[at].is_set = True


def exercise_keys(notebook: Notebook) -> dict[str, set[str]]:
    """Return the ways to name each marked exercise, by the name of its answer's cell."""
    marked = {notebook.released[e.answer].name: e for e in notebook.exercises if e.marked}
    return {
        name: _keys(exercise.title, at) | {name.casefold()}
        for at, (name, exercise) in enumerate(marked.items(), 1)
    }


def parts_called(name: str, keys: Mapping[str, set[str]]) -> list[str]:
    """Return the parts that have this title, cell id or number, or else stand in that place."""
    spelt_out = _expanded(name.casefold())
    number = spelt_out[0] if len(spelt_out) == 1 else ""
    for key in (name.casefold(), number, f"#{number}"):
        if found := [part for part, own in keys.items() if key in own]:
            return found
    return []


def choices_among(keys: Mapping[str, set[str]]) -> str:
    return "; ".join(
        min(own, key=lambda key: (not key[-1].isdigit(), len(key))).lstrip("#")
        for own in keys.values()
    )


def _require_needed_answers(notebook: Notebook, pieces: list[_Piece]) -> None:
    """Refuse a choice whose code uses an answer that is left out, and name each part to add."""
    code = [piece for piece in pieces if notebook.solution[piece.position].kind == "code"]
    waiting = [piece for piece in code if piece.is_set]
    bound = set(dir(builtins)).union(*(names_in_cell(piece.text).binds for piece in waiting))
    missing: dict[int, str] = {}
    while waiting:
        user = waiting.pop(0)
        reads, later, _ = names_in_cell(user.text)
        for name in sorted((reads | later) - bound):
            binders = [piece for piece in code if name in names_in_cell(piece.text).binds]
            # The nearest above counts, but a function may use a name from further down.
            nearest = [piece for piece in reversed(binders) if piece.position < user.position]
            if not (source := next(iter(nearest or binders), None)):
                continue
            bound.add(name)
            waiting.append(source)
            if notebook.solution[source.position].role is Role.ANSWER:
                section = f", in “{source.section}”" if source.section else ""
                missing[source.position] = (
                    f"  “{notebook.title_of(source.position)}”{section}: "
                    f"“{notebook.title_of(user.position)}” uses its {name}"
                )
    if missing:
        advice = (
            f"What is set of {notebook.name} needs answers that are left out. In {CONFIG_FILE}, "
            "set these too, or leave out the parts that use them:"
        )
        raise UserError("\n".join([advice, *(missing[at] for at in sorted(missing))]))


def _keys(title: str, place: int) -> set[str]:
    """Return the ways to name a part: its title, and its number or, if it has none, its place."""
    numbered = _NUMBERED.match(title)
    number = f"{numbered[1] or ''} {numbered[2]}".strip() if numbered else f"#{place}"
    return {title.casefold(), number.casefold()}


def _picked(wanted: list[str], keys: Mapping[str, set[str]], what: str) -> set[str]:
    """Return the parts that a setting such as "1-4, written 2" names."""
    picked = set()
    for item in wanted:
        is_title = any(item.casefold() in own for own in keys.values())
        for name in [item.casefold()] if is_title else _expanded(item.casefold()):
            if not (found := parts_called(name, keys)):
                choices = choices_among(keys)
                raise UserError(
                    f"{CONFIG_FILE} names {name!r} among the {what}, which are: {choices}. Correct "
                    "it."
                )
            picked.update(found)
    return picked


def _expanded(text: str) -> list[str]:
    names = []
    for item in filter(None, map(str.strip, text.split(","))):
        if span := _RANGE.fullmatch(item):
            numbers = range(int(span[2]), int(span[3]) + 1)
            names += [f"written {n}" if span[1] else str(n) for n in numbers] or [item]
        elif numbered := _NUMBERED.fullmatch(item):
            names.append(f"{numbered[1] or ''} {int(numbered[2])}".strip())
        else:
            names.append(item)
    return names

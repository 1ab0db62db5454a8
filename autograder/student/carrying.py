"""Carries a student's work from their notebook into a new version of the lesson."""

import copy
import re
import uuid
from collections import defaultdict
from dataclasses import dataclass, field

from autograder.common.records import Json
from autograder.notebooks.cells import NOTICE_TAG, Cell, Role, as_cell
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.repair import match_cells

_TOP = -1  # stands for a position before the first cell


@dataclass
class Copy:
    """A student's notebook, and the version of the lesson that it started from."""

    notebook: Json
    given: list[Cell]


def carry_work(copies: list[Copy], lesson: Json, backup: str) -> Json:
    """Return `lesson` with all that the student typed in it, and a notice of what has changed.

    Where two copies answer one exercise, the first counts, and the other's answer is quoted.
    """
    merged = _Merged(copy.deepcopy(lesson["cells"]), cells_of(lesson))
    for each in copies:
        merged.add(each)
    changed = [title for each in copies for title in _changed_exercises(each.given, merged.lesson)]
    notices = (
        [_notice(_news(list(dict.fromkeys(changed)), backup))]
        if changed and merged.has_work
        else []
    )
    cells = [*notices, *merged.after[_TOP]]
    for position, cell in enumerate(merged.cells):
        cells += [*merged.before[position], cell, *merged.after[position]]
    _give_ids(cells)
    metadata = lesson.get("metadata", {}) | copies[0].notebook.get("metadata", {})
    return lesson | {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def cells_of(notebook: Json) -> list[Cell]:
    """Return the cells with their text as it is stored, and so without their pasted pictures."""
    return [as_cell(cell | {"attachments": {}}) for cell in notebook["cells"]]


@dataclass
class _Merged:
    cells: list[Json]  # the new lesson's, as they are to be written
    lesson: list[Cell]
    before: dict[int, list[Json]] = field(default_factory=lambda: defaultdict(list))
    after: dict[int, list[Json]] = field(default_factory=lambda: defaultdict(list))
    typed_in: dict[int, str] = field(default_factory=dict)  # the text carried into each position
    has_work: bool = False

    def add(self, source: Copy) -> None:
        own = cells_of(source.notebook)
        successors = match_cells(source.given, self.lesson)
        known = {
            as_cell(cell).text
            for group in (*self.before.values(), *self.after.values())
            for cell in group
        }
        anchor, seen = _TOP, set()
        for raw, cell, position in zip(
            source.notebook["cells"], own, match_cells(own, source.given), strict=True
        ):
            if position is None or position in seen:
                if (cell.text or raw.get("attachments")) and cell.text not in known:
                    self._keep(self.after[anchor], _as_own(raw))
                continue
            seen.add(position)
            given, successor = source.given[position], successors[position]
            if successor is not None:
                anchor = successor
                self._carry(raw, cell, given, successor)
            elif typed := _typed(cell, given):
                text = (
                    f"This was in a part that is no longer in the lesson:\n\n{_quoted(typed, cell)}"
                )
                self._keep(self.after[anchor], _notice(text, raw))

    def _carry(self, raw: Json, cell: Cell, given: Cell, position: int) -> None:
        """Bring one of the lesson's cells across, with whatever was typed into it."""
        new, typed = self.lesson[position], _typed(cell, given)
        is_taken = position in self.typed_in
        if cell.text == new.text and not is_taken and cell.kind == new.kind:
            self._fill(position, raw)
        elif not typed or self.typed_in.get(position) == cell.text:
            return
        elif is_taken:
            self._keep(
                self.after[position],
                _notice(f"Another copy of yours had this here:\n\n{_quoted(typed, cell)}", raw),
            )
        elif (
            given.role is new.role is Role.ANSWER or given.text == new.text
        ) and cell.kind == new.kind:
            self._fill(position, raw)
            self.typed_in[position], self.has_work = cell.text, True
        elif cell.kind == "code" and new.role is not Role.ANSWER:
            self._keep(
                self.before[position], _as_own(raw) | {"id": ""}
            )  # so that the lesson's own runs last
        else:
            self._keep(self.after[position], _as_own(raw) | {"id": "", "source": typed})

    def _fill(self, position: int, raw: Json) -> None:
        kept = ("source", "outputs", "execution_count", "attachments")
        self.cells[position] |= {key: raw[key] for key in kept if key in raw}

    def _keep(self, place: list[Json], cell: Json) -> None:
        place.append(cell)
        self.has_work |= NOTICE_TAG not in as_cell(cell).tags


def _typed(cell: Cell, given: Cell) -> str:
    """Return what the student wrote in a cell of the lesson: all of it, or a prompt's new lines."""
    if cell.text == given.text or cell.is_as_handed_out:
        return ""
    if given.role is not Role.PROSE:
        return cell.source if cell.text else ""
    known = set(given.text.splitlines())
    return "\n".join(
        line for line in cell.source.splitlines() if line.rstrip() not in known
    ).strip()


def _as_own(raw: Json) -> Json:
    """Return the cell as one that the student added, which they can edit and delete."""
    metadata = {
        k: v
        for k, v in raw.get("metadata", {}).items()
        if k not in ("nbgrader", "editable", "deletable")
    }
    return raw | {"metadata": metadata, "id": ""} if metadata != raw.get("metadata") else dict(raw)


def _notice(text: str, pictures_from: Json | None = None) -> Json:
    """Return a cell that is ours, and that grading ignores."""
    cell: Json = {"cell_type": "markdown", "metadata": {"tags": [NOTICE_TAG]}, "source": text}
    if pictures_from and pictures_from.get("attachments"):
        cell["attachments"] = pictures_from["attachments"]
    return cell


def _quoted(text: str, cell: Cell) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}python\n{text}\n{fence}" if cell.kind == "code" else text


def _news(changed: list[str], backup: str) -> str:
    lines = [
        "**This lesson has been updated, and your work has been carried over.** Read these again:",
        "",
        *(f"- {title}" for title in changed),
        "",
        f"Your notebook as it was is in `{backup}`. You may delete this note.",
    ]
    return "\n".join(f"> {line}".rstrip() for line in lines)


def _changed_exercises(old: list[Cell], new: list[Cell]) -> list[str]:
    def texts(cells: list[Cell]) -> dict[str, tuple[str, list[str]]]:
        return {
            cells[e.answer].name: (
                e.title,
                [e.prompt.strip(), *(cells[at].text for at in (e.answer, *e.marked))],
            )
            for e in Notebook.as_handed_out("", cells).exercises
        }

    before, after = texts(old), texts(new)
    changed = [
        title if name in before else f"{title} (new)"
        for name, (title, _) in after.items()
        if before.get(name) != after[name]
    ]
    return changed + [
        f"{title} (no longer set)" for name, (title, _) in before.items() if name not in after
    ]


def _give_ids(cells: list[Json]) -> None:
    """Give each cell an id of its own. The lesson's cells keep theirs."""
    used = set()
    for cell in sorted(cells, key=lambda cell: "nbgrader" not in cell.get("metadata", {})):
        if not cell.get("id") or cell["id"] in used:
            cell["id"] = str(uuid.uuid4())
        used.add(cell["id"])

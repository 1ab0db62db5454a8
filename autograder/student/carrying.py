"""Carries a student's work from their notebook into a new version of the lesson."""

import copy
import uuid
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from autograder.common.code_names import names_in_cell
from autograder.common.records import Json
from autograder.notebooks.cells import NOTICE_TAG, Cell, Role, as_cell
from autograder.notebooks.repair import match_cells, successors_in
from autograder.notebooks.skipping import must_run
from autograder.student import notices

_TOP = -1  # stands for a position before the first cell


@dataclass
class Copy:
    """A student's notebook, and the version of the lesson that it started from."""

    notebook: Json
    given: list[Cell]
    is_certain: bool = True  # if not, the prose of `given` may hold words of the student's


def carry_work(copies: list[Copy], lesson: Json, backup: str, moved_to: Mapping[str, str]) -> Json:
    """Return `lesson` with all that the student typed in it, and a notice of what has changed.

    Where two copies answer one exercise, the first counts, and the other's answer is quoted.
    `moved_to` names the lesson that each answer's exercise has moved to, by its cell's name.
    """
    merged = _Merged(copy.deepcopy(lesson["cells"]), cells_of(lesson))
    for each in copies:
        merged.add(each)
    cells = merged.finish()
    changed = [
        title
        for each in copies
        for title in notices.changed_exercises(each.given, merged.lesson, moved_to)
    ]
    if changed and merged.has_work:
        cells.insert(0, notices.news(list(dict.fromkeys(changed)), backup))
    _give_ids(cells)
    metadata = lesson.get("metadata", {}) | copies[0].notebook.get("metadata", {})
    return lesson | {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def cells_of(notebook: Json) -> list[Cell]:
    """Return the cells with their text as it is stored, and so without their pasted pictures."""
    return [as_cell(cell | {"attachments": {}}) for cell in notebook["cells"]]


@dataclass
class _Removed:
    """A cell of the student's notebook that the lesson no longer has."""

    raw: Json
    given: Cell
    cell: Cell


@dataclass
class _Merged:
    cells: list[Json]  # the new lesson's, as they are to be written
    lesson: list[Cell]
    before: dict[int, list[Json | _Removed]] = field(default_factory=lambda: defaultdict(list))
    after: dict[int, list[Json | _Removed]] = field(default_factory=lambda: defaultdict(list))
    typed_in: dict[int, str] = field(default_factory=dict)  # the text carried into each position
    has_work: bool = False

    def add(self, source: Copy) -> None:
        """Bring in the work in one copy."""
        own = cells_of(source.notebook)
        successors = successors_in(source.given, self.lesson)
        known = {
            (cell.cell if isinstance(cell, _Removed) else as_cell(cell)).text
            for cell in chain(*self.before.values(), *self.after.values())
        }
        anchor = _TOP
        seen = set()
        doubtful: dict[int, list[tuple[str, Json]]] = defaultdict(list)
        for raw, cell, position in zip(
            source.notebook["cells"], own, match_cells(own, source.given), strict=True
        ):
            if position is None or position in seen:
                if (cell.text or raw.get("attachments")) and cell.text not in known:
                    self._add_own(raw, cell, anchor)
                continue
            seen.add(position)
            given = source.given[position]
            successor = successors[position]
            if successor is not None:
                anchor = successor
                self._carry(raw, cell, given, successor)
            elif not (_typed(cell, given) and cell.text in known):
                self.after[anchor].append(_Removed(raw, given, cell))
            if not source.is_certain and given.role is Role.PROSE:
                new = Cell(given.kind, "") if successor is None else self.lesson[successor]
                if text := _typed(given, new):
                    doubtful[anchor].append((text, raw))
        for anchor, passages in doubtful.items():
            self.after[anchor].append(notices.folded(passages))

    def finish(self) -> list[Json]:
        """Return the cells in order. Code that was removed stays if other code needs it."""
        entries = list(self.after[_TOP])
        for position, cell in enumerate(self.cells):
            entries += [*self.before[position], cell, *self.after[position]]
        needed = must_run(
            [self._code_in(entry) for entry in entries],
            [isinstance(entry, _Removed) for entry in entries],
        )
        cells = []
        for at, entry in enumerate(entries):
            if not isinstance(entry, _Removed):
                cells.append(entry)
            elif at in needed:
                cells.append(notices.still_used(entry.raw, entry.given, entry.cell))
            elif typed := _typed(entry.cell, entry.given):
                cells.append(notices.set_aside(typed, entry.raw, entry.given, entry.cell))
                self.has_work = True
        return cells

    def _code_in(self, entry: Json | _Removed) -> str:
        """Return the code that a cell would run, or none if the lesson has taken its place."""
        cell = entry.cell if isinstance(entry, _Removed) else as_cell(entry)
        if cell.kind != "code" or cell.role is Role.TEST:
            return ""
        if isinstance(entry, _Removed) and not _typed(cell, entry.given):
            # The instructor may have moved this code, and corrected it.
            bound = (names_in_cell(c.source).binds for c in self.lesson if c.kind == "code")
            if cell.role is Role.ANSWER or not names_in_cell(cell.source).binds.difference(*bound):
                return ""
        return cell.source

    def _add_own(self, raw: Json, cell: Cell, anchor: int) -> None:
        """Keep a cell that is not the lesson's, or put back one that an update set aside."""
        origin = notices.origin(cell)
        homes = (at for at, new in enumerate(self.lesson) if origin == (new.name or new.id))
        home = next(homes, None) if origin else None
        kind = "code" if home is None else self.lesson[home].kind
        restored, around = notices.taken_back(raw, cell, kind)
        (answer,) = cells_of({"cells": [restored]})
        if home is not None:
            self._carry(restored, answer, replace(self.lesson[home], source=""), home)
            if around:
                self._keep(home, notices.notice(around, raw))
        elif origin and answer.kind != cell.kind and not around:
            # Quoted code is weighed again, since an answer that comes back may use it.
            blank = Cell("code", "", nbgrader={"grade_id": origin, "solution": True})
            self.after[anchor].append(_Removed(restored, blank, answer))
        elif NOTICE_TAG in cell.tags:
            self._keep(anchor, raw | {"source": notices.corrected(cell.source, self.lesson)})
        else:
            self._keep(anchor, _as_own(raw))

    def _carry(self, raw: Json, cell: Cell, given: Cell, position: int) -> None:
        """Bring one of the lesson's cells across, with whatever was typed into it."""
        new = self.lesson[position]
        typed = _typed(cell, given)
        is_taken = position in self.typed_in
        if cell.text == new.text and not is_taken and cell.kind == new.kind:
            self._fill(position, raw)
        elif not typed or self.typed_in.get(position) == cell.text:
            return
        elif is_taken:
            text = f"Another copy of yours had this here:\n\n{notices.quoted(typed, cell)}"
            self._keep(position, notices.notice(text, raw))
        elif (
            given.role is new.role is Role.ANSWER or given.text == new.text
        ) and cell.kind == new.kind:
            self._fill(position, raw)
            self.typed_in[position] = cell.text
            self.has_work = True
        elif cell.kind == "code" and new.role is not Role.ANSWER:
            # Above, so that the lesson's own runs last.
            self.before[position].append(_as_own(raw) | {"id": ""})
            self.has_work = True
        else:
            self._keep(position, _as_own(raw) | {"id": "", "source": typed})

    def _fill(self, position: int, raw: Json) -> None:
        kept = ["source", "outputs", "execution_count", "attachments"]
        lesson = self.lesson[position]
        if lesson.role is Role.GIVEN and "check.summary(" in lesson.source:
            kept = ["source"]  # what it showed was about the exercises as they were
        self.cells[position] |= {key: raw[key] for key in kept if key in raw}

    def _keep(self, after: int, cell: Json) -> None:
        self.after[after].append(cell)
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


def _give_ids(cells: list[Json]) -> None:
    """Give each cell an id of its own. The lesson's cells keep theirs."""
    used = set()
    for cell in sorted(cells, key=lambda cell: "nbgrader" not in cell.get("metadata", {})):
        if not cell.get("id") or cell["id"] in used:
            cell["id"] = str(uuid.uuid4())
        used.add(cell["id"])

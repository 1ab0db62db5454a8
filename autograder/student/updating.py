"""Brings a working copy up to date with a kit, leaving one file for each notebook.

Each step can be repeated: a backup comes first, a file is replaced in one move, and the version
that a notebook started from is told from its content. So an update may be killed at any point, or
undone by an editor that still has the old notebook open, and the next one puts it right.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.common.content import KIT_TIME, NOTEBOOK_IDS
from autograder.common.files import digest, files_in, read_folder, write_file, write_json
from autograder.common.limits import Limits
from autograder.common.records import Json, as_json, from_json
from autograder.migrations.working_copy import copies_beside
from autograder.notebooks.cells import Cell, Role, Unreadable, read_cells
from autograder.notebooks.repair import match_cells
from autograder.notebooks.versions import Version, version_worked_on
from autograder.student.carrying import Copy, carry_work, cells_of
from autograder.student.moving import Move, move_answers, moves_into
from autograder.student.notices import is_from_an_update
from autograder.student.working_copy import (
    handed_out,
    save_handed_out,
    version_of,
    version_of_cells,
    was_handed_out,
)
from pca_helpers.reading.cells import decode_text

_OURS = ".pca-course"
_KITS = f"{_OURS}/kits.json"
_BACKUPS = "backups"  # not in our hidden folder, which JupyterLab will not open


@dataclass
class Update:
    notes: list[str] = field(default_factory=list)
    started_again: list[Path] = field(default_factory=list)  # notebooks that had been taken away


@dataclass
class _Applied:
    """For each file: when the kit that brought it was made, and the digest of what it brought."""

    times: dict[str, float] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)  # the name that each first had in its course
    format: int = 2  # which an earlier kit looks for, if the student starts that again


def update_working_copy(lessons: Path, copy: Path, only_new_files: bool = False) -> Update:
    """Bring in new lessons and new versions, unless the copy has had a newer kit."""
    updater = _Updater(lessons, copy)
    if not only_new_files:
        updater.make_way()
    for name, content in updater.kit.items():
        updater.update(name, content, only_new_files)
    if not only_new_files:
        updater.follow_moved_exercises()
    updater.save()
    return Update(list(dict.fromkeys(updater.notes)), updater.started_again)


class _Updater:
    def __init__(self, lessons: Path, copy: Path) -> None:
        self.kit = read_folder(lessons)
        self._copy = copy
        self._seen = handed_out(copy)
        self._applied = _Applied()
        self._kit_ids: dict[str, str] = {}
        with suppress(OSError, ValueError):
            self._kit_ids = json.loads((lessons / NOTEBOOK_IDS).read_bytes())
        self._time: float | None = None  # a checkout has none, and always applies
        with suppress(OSError, ValueError):
            self._time = float((lessons.parent / KIT_TIME).read_text(encoding="ascii"))
        with suppress(OSError, ValueError):  # a damaged record counts as none
            self._applied = from_json(_Applied, json.loads((copy / _KITS).read_bytes()))
        self.notes: list[str] = []
        self.started_again: list[Path] = []

    def save(self) -> None:
        # Forget a notebook that was renamed, so that its name is new if it is used again.
        for name in self._seen.keys() - self.kit.keys():
            if name.endswith(".ipynb") and not (self._copy / name).exists():
                for record in (self._seen, self._applied.digests, self._applied.times):
                    record.pop(name, None)
        save_handed_out(self._copy, self._seen)
        write_json(self._copy / _KITS, as_json(self._applied))

    def update(self, name: str, content: bytes, only_if_new: bool) -> None:
        path = self._copy / name
        is_notebook = name.endswith(".ipynb")
        is_changed = self._applied.digests.get(name) != digest(content)
        names = [name, *self._earlier_names(name)] if is_notebook else [name]
        if is_changed and any((self._copy / each).exists() for each in names):
            latest = max(self._applied.times.get(each, 0) for each in names)
            if self._time is not None and self._time < latest:
                self.notes.append(
                    "You have used a newer kit than this one, so its lessons are kept."
                )
                return
            if only_if_new:
                if version_of(name, content) not in self._seen.get(name, [])[-1:]:
                    self.notes.append(
                        "JupyterLab is still open on your work, so nothing in it was updated. "
                        "Save, close it, and run this again."
                    )
                return
        if is_notebook:
            write_file(self._given(name) / f"{digest(content)[:16]}.ipynb", content)
            if not (only_if_new and path.exists()) and not self._update_notebook(
                name, content, is_changed
            ):
                return
        else:
            self._update_file(name, content, is_changed)
        version = version_of(name, content)
        self._seen[name] = [*(v for v in self._seen.get(name, []) if v != version), version]
        self._applied.digests[name] = digest(content)
        self._applied.ids[name] = self._kit_id(name)
        if is_changed or self._time:
            self._applied.times[name] = max(
                self._time or 0, 0 if is_changed else self._applied.times.get(name, 0)
            )

    def _update_file(self, name: str, content: bytes, is_changed: bool) -> None:
        path = self._copy / name
        seen = self._seen.get(name, [])
        own = digest(path.read_bytes()) if path.exists() else None
        if own is None or own in seen:
            write_file(path, content)
        elif is_changed and own != digest(content) and digest(content) not in seen[-1:]:
            beside = path.with_stem(f"{path.stem}-new-{digest(content)[:4]}")
            if not beside.exists():
                write_file(beside, content)
            self.notes.append(
                f"{name} has changed. You have edited yours, so the new one is {beside.name}."
            )

    def _update_notebook(self, name: str, content: bytes, is_changed: bool) -> bool:
        """Return whether the notebook is now this version."""
        path = self._copy / name
        lesson = _parsed(content)
        sources = {each: each.read_bytes() for each in self._copies_of(name)}
        if not sources or not lesson:
            if not path.exists():
                write_file(path, content)
                if name in self._seen:
                    self.started_again.append(path)
            return True
        notebooks = {each: notebook for each, raw in sources.items() if (notebook := _parsed(raw))}
        if path in sources and path not in notebooks:
            self.notes.append(
                f"{name} cannot be read, so it is left as it is. Rename it to get a fresh one."
            )
            return False
        new = cells_of(lesson)
        copies = [
            Copy(notebook, *self._started_from(self._known_as(each, name), cells_of(notebook), new))
            for each, notebook in notebooks.items()
        ]
        if (
            list(notebooks) == [path]
            and version_of_cells(copies[0].given) == version_of_cells(new)
            and not (is_changed and name in self._applied.digests)
        ):
            return True
        backups = [self._back_up(each, sources[each]) for each in notebooks]
        merged = carry_work(copies, lesson, backups[0], self._moved_to(name)) if copies else lesson
        if any(each.read_bytes() != sources[each] for each in notebooks):
            self.notes.append(
                f"{name} is being saved by another program. Close that, and run this again."
            )
            return False
        _write_notebook(path, merged)
        for other in notebooks.keys() - {path}:
            other.unlink()
            self._bring_own_files(other.parent, path.parent)
        if version_of_cells(cells_of(merged)) != version_of_cells(new):
            self.notes.append(
                f"{name} is updated, with your work in it. The old file is {backups[0]}."
            )
        return True

    @cached_property
    def _moves(self) -> list[Move]:
        moves = []
        for name, content in self.kit.items():
            if name.endswith(".ipynb") and (lesson := _parsed(content)):
                moves += moves_into(name, cells_of(lesson))
        return moves

    def _first_lesson_name(self, name: str) -> str:
        """Return the first name of the lesson that this file is in."""
        return self._kit_ids.get(name, self._applied.ids.get(name, name)).partition("/")[0]

    def _moved_to(self, name: str) -> dict[str, str]:
        """Return the lesson that each exercise which has left this notebook is now in."""
        return {
            answer: move.notebook.partition("/")[0]
            for move in self._moves
            if move.old_lesson == self._first_lesson_name(name)
            for answer in move.answers
        }

    def follow_moved_exercises(self) -> None:
        """Take each answer that was set aside to the lesson that its exercise is now in."""
        for move in self._moves:
            if self._applied.digests.get(move.notebook) != digest(self.kit[move.notebook]):
                continue
            for name in sorted(self._seen):
                if name.endswith(".ipynb") and self._first_lesson_name(name) == move.old_lesson:
                    self._move_answers(name, move)

    def _move_answers(self, name: str, move: Move) -> None:
        paths = [self._copy / name, self._copy / move.notebook]
        contents = [path.read_bytes() if path.is_file() else b"" for path in paths]
        old, new, lesson = map(_parsed, [*contents, self.kit[move.notebook]])
        if not (old and new and lesson):
            return
        if moved := move_answers(old, new, lesson, move):
            for path, content in zip(paths, contents, strict=True):
                self._back_up(path, content)
            # The new one first, so that an answer is never in neither.
            _write_notebook(paths[1], moved.new)
            _write_notebook(paths[0], moved.old)
            self.notes.append(
                f"Some exercises of {name} are now in {move.notebook}, with your work."
            )

    def _copies_of(self, name: str) -> list[Path]:
        """Return the student's files of this notebook, the one saved last first."""
        path = self._copy / name
        renamed = [self._copy / earlier for earlier in self._earlier_names(name)]
        found = [each for each in (path, *copies_beside(path), *renamed) if each.is_file()]
        return sorted(found, key=lambda each: -each.stat().st_mtime)

    def _earlier_names(self, name: str) -> list[str]:
        """Return the names under which earlier kits brought a notebook to this working copy."""
        gone = sorted(self._seen.keys() - self.kit.keys())
        return [old for old in gone if self._applied.ids.get(old, old) == self._kit_id(name)]

    def _kit_id(self, name: str) -> str:
        return self._kit_ids.get(name, name)

    def make_way(self) -> None:
        """Move aside each notebook whose name now belongs to another, until its own update."""
        applied = self._applied
        for name in sorted(self._seen.keys() & self.kit.keys()):
            is_older_kit = self._time is not None and self._time < applied.times.get(name, 0)
            own_id = applied.ids.get(name, name)
            if is_older_kit or own_id == self._kit_id(name) or not (self._copy / name).is_file():
                continue
            # With no successor it is the same lesson, as set in another course or a new folder.
            if own_id not in map(self._kit_id, self.kit):
                continue
            aside = f"{name.removesuffix('.ipynb')}-earlier.ipynb"
            records: list[dict[str, Any]] = [self._seen, applied.digests, applied.times]
            for record in (each for each in records if name in each):
                record[aside] = record.pop(name)
            applied.ids[aside] = own_id
            (self._copy / name).replace(self._copy / aside)
            with suppress(OSError):
                self._given(name).replace(self._given(aside))
            self.save()

    def _bring_own_files(self, old: Path, new: Path) -> None:
        """Move what else the student has in a lesson's old folder to its new one."""
        if old == new or any(name.startswith(f"{old.name}/") for name in self.kit):
            return
        for name, path in list(files_in(old)):
            if f"{old.name}/{name}" in self._seen and name.endswith(".ipynb"):
                continue  # it moves in its own turn
            if was_handed_out(path):
                path.unlink()
            elif not (new / name).exists() or was_handed_out(new / name):
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                path.replace(new / name)
        with suppress(OSError):  # something is left in it
            old.rmdir()

    def _known_as(self, path: Path, name: str) -> str:
        """Return the name under which the versions of this copy of `name` are recorded."""
        own = path.relative_to(self._copy).as_posix()
        return own if own in self._seen else name

    def _started_from(self, name: str, own: list[Cell], new: list[Cell]) -> tuple[list[Cell], bool]:
        """Return the version that these cells were typed into, and whether that is certain."""
        own = [cell for cell in own if not is_from_an_update(cell)]  # those quote other versions
        if name not in self._applied.digests:
            if set(self._seen.get(name, [])) == {version_of_cells(new)}:
                return new, True
            return _without_typing(own, new), False
        kept = {
            p.stem: Version(cells_of(n))
            for p in self._given(name).glob("*.ipynb")
            if (n := _parsed(p.read_bytes()))
        }
        applied = kept.get(self._applied.digests[name][:16], Version(new))
        return version_worked_on(own, applied, list(kept.values())).cells, True

    def _given(self, name: str) -> Path:
        return self._copy / _OURS / "given" / name.removesuffix(".ipynb")

    def _back_up(self, path: Path, content: bytes) -> str:
        name = f"{_BACKUPS}/{path.stem}-{digest(content)[:8]}.ipynb"
        write_file(self._copy / name, content)
        return name


def _without_typing(own: list[Cell], new: list[Cell]) -> list[Cell]:
    """Return the lesson's part of a notebook whose starting version was not kept.

    An answer that has been changed becomes a blank, so that it is carried over. Prose stays as it
    is, and what the new lesson lacks of it goes into a note. Code with no name is the student's.
    """
    given = []
    for cell, position in zip(own, match_cells(own, new), strict=True):
        known = cell if cell.name or position is None else new[position]
        is_unchanged = cell.is_as_handed_out or (
            position is not None and new[position].text == cell.text
        )
        if is_unchanged or (cell.kind != "code" and known.role is Role.PROSE):
            given.append(cell)
        elif cell.name or position is not None:
            given.append(replace(known, source=""))
    return given


def _write_notebook(path: Path, notebook: Json) -> None:
    write_file(path, json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")


def _parsed(content: bytes) -> Json | None:
    with suppress(Unreadable):
        read_cells(content, Limits())
        notebook = json.loads(decode_text(content)[0], strict=False)
        return notebook if all(isinstance(cell, dict) for cell in notebook["cells"]) else None
    return None

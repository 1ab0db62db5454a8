"""Brings a working copy up to date with a kit, leaving one file for each notebook.

Each step can be repeated: a backup comes first, a file is replaced in one move, and the version
that a notebook started from is told from its content. So an update may be killed at any point, or
undone by an editor that still has the old notebook open, and the next one puts it right.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.common.content import KIT_TIME
from autograder.common.files import digest, read_folder, write_file
from autograder.common.limits import Limits
from autograder.common.records import DamagedRecord, Json, read_record, write_record
from autograder.notebooks.cells import Cell, Unreadable, read_cells
from autograder.notebooks.lesson_notebook import Notebook
from autograder.notebooks.recognising import which_notebook
from autograder.notebooks.versions import Version, version_worked_on
from autograder.student.carrying import Copy, carry_work, cells_of
from autograder.student.guessing import guess_given
from autograder.student.notices import is_from_an_update
from autograder.student.working_copy import (
    handed_out,
    save_handed_out,
    version_of,
    version_of_cells,
)
from pca_helpers.reading.cells import decode_text

_OURS = ".pca-course"


@dataclass
class Update:
    notes: list[str] = field(default_factory=list)
    started_again: list[Path] = field(default_factory=list)  # notebooks that had been taken away


@dataclass
class _Applied:
    """For each file: when the kit that brought it was made, and the digest of what it brought."""

    times: dict[str, float] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)


def update_working_copy(lessons: Path, copy: Path, only_new_files: bool = False) -> Update:
    """Bring in new lessons and new versions, unless the copy has had a newer kit."""
    updater = _Updater(lessons, copy)
    for name, content in updater.kit.items():
        updater.update(name, content, only_new_files)
    updater.save()
    return Update(list(dict.fromkeys(updater.notes)), updater.started_again)


class _Updater:
    def __init__(self, lessons: Path, copy: Path) -> None:
        self.kit, self._copy = read_folder(lessons), copy
        self._seen, self._applied = handed_out(copy), _Applied()
        self._time: float | None = None  # a checkout has none, and always applies
        with suppress(OSError, ValueError):
            self._time = float((lessons.parent / KIT_TIME).read_text(encoding="ascii"))
        with suppress(DamagedRecord):
            self._applied = read_record(copy / _OURS / "kits.json", _Applied, dict) or _Applied()
        self.notes: list[str] = []
        self.started_again: list[Path] = []

    def save(self) -> None:
        # Forget a notebook that was renamed, so that its name is new if it is used again.
        for name in self._seen.keys() - self.kit.keys():
            if name.endswith(".ipynb") and not (self._copy / name).exists():
                for record in (self._seen, self._applied.digests, self._applied.times):
                    record.pop(name, None)
        save_handed_out(self._copy, self._seen)
        write_record(self._copy / _OURS / "kits.json", self._applied)

    def update(self, name: str, content: bytes, only_if_new: bool) -> None:
        path, is_notebook = self._copy / name, name.endswith(".ipynb")
        is_changed = self._applied.digests.get(name) != digest(content)
        names = [name, *self._earlier_names(name, content)] if is_notebook else [name]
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
        if is_changed or self._time:
            self._applied.times[name] = max(
                self._time or 0, 0 if is_changed else self._applied.times.get(name, 0)
            )

    def _update_file(self, name: str, content: bytes, is_changed: bool) -> None:
        path, seen = self._copy / name, self._seen.get(name, [])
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
        path, lesson = self._copy / name, _parsed(content)
        sources = {each: each.read_bytes() for each in self._copies_of(name, content)}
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
        merged = carry_work(copies, lesson, backups[0]) if copies else lesson
        if any(each.read_bytes() != sources[each] for each in notebooks):
            self.notes.append(
                f"{name} is being saved by another program. Close that, and run this again."
            )
            return False
        write_file(path, json.dumps(merged, indent=1, ensure_ascii=False) + "\n")
        for other in notebooks.keys() - {path}:
            other.unlink()
        if version_of_cells(cells_of(merged)) != version_of_cells(new):
            self.notes.append(
                f"{name} is updated, with your work in it. The old file is {backups[0]}."
            )
        return True

    def _copies_of(self, name: str, content: bytes) -> list[Path]:
        """Return the student's files of this notebook, the one saved last first.

        Version 0.1.0 put each new version beside the old, and an instructor may rename a notebook.
        """
        path = self._copy / name
        found = [
            path,
            *(p for p in path.parent.glob("*-new-????.ipynb") if p.stem[:-9] == path.stem),
            *(self._copy / earlier for earlier in self._earlier_names(name, content)),
        ]
        return sorted(
            (each for each in found if each.is_file()), key=lambda each: -each.stat().st_mtime
        )

    def _earlier_names(self, name: str, content: bytes) -> list[str]:
        """Return the names under which earlier kits brought a notebook whose name is new."""
        found = []
        for old in () if name in self._seen else self._seen.keys() - self.kit.keys():
            if Path(old).parent == Path(name).parent and old.endswith(".ipynb"):
                with suppress(OSError, Unreadable):
                    lesson = Notebook.as_handed_out(name, read_cells(content, Limits()))
                    cells = read_cells((self._copy / old).read_bytes(), Limits())
                    if which_notebook(cells, [lesson]):
                        found.append(old)
        return found

    def _known_as(self, path: Path, name: str) -> str:
        """Return the name under which the versions of this copy of `name` are recorded."""
        own = path.relative_to(self._copy).as_posix()
        return own if own in self._seen else name

    def _started_from(self, name: str, own: list[Cell], new: list[Cell]) -> tuple[list[Cell], bool]:
        """Return the version that these cells were typed into, and whether that is certain."""
        own = [cell for cell in own if not is_from_an_update(cell)]  # those quote other versions
        if name not in self._applied.digests:
            return guess_given(own, new, self._seen.get(name, []))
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
        name = f"{_OURS}/backups/{path.stem}-{digest(content)[:8]}.ipynb"
        write_file(self._copy / name, content)
        return name


def _parsed(content: bytes) -> Json | None:
    with suppress(Unreadable):
        read_cells(content, Limits())
        notebook = json.loads(decode_text(content)[0], strict=False)
        return notebook if all(isinstance(cell, dict) for cell in notebook["cells"]) else None
    return None

"""What a lesson has released: which of its notebooks, and each version of their text."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.common.limits import Limits
from autograder.common.records import read_record, write_record
from autograder.course.folder import Course
from autograder.course.lesson_files import links_in
from autograder.notebooks.cells import Cell, Role, Unreadable, read_cells
from autograder.notebooks.versions import Version

_BACKUP_WORDS = re.compile(r"copy( of)?|old|backup|bak|orig(inal)?|draft|v\d+|\(\d+\)", re.I)


@dataclass
class Needs:
    """The files that a lesson was found to need, when the lesson with this digest was checked."""

    digest: str
    handed_out: list[str]
    for_hidden_tests: list[str]


@dataclass
class _Record:
    versions: list[Version] = field(default_factory=list)
    needs: Needs | None = None


def record_path(course: Course, lesson: str) -> Path:
    return course.root / "releases" / f"{lesson}.json"


def _load(course: Course, lesson: str) -> _Record:
    return read_record(record_path(course, lesson), _Record, dict) or _Record()


def recorded_needs(course: Course, lesson: str) -> Needs | None:
    return _load(course, lesson).needs


def is_released(course: Course, lesson: str) -> bool:
    return bool(recorded_needs(course, lesson) or _released(course, lesson))


def known_versions(course: Course, lesson: str) -> list[Version]:
    """Return the recorded versions, oldest first, and any other that is in the release folder."""
    versions = _load(course, lesson).versions
    for cells in _released(course, lesson).values():
        # The instructor may have tried an answer there, which must not pass for a stub.
        version = Version(
            [
                replace(cell, source="")
                if cell.role is Role.ANSWER and not cell.is_as_handed_out
                else cell
                for cell in cells
            ]
        )
        if not any(
            version.texts - {""} <= known.texts and len(cells) == len(known.cells)
            for known in versions
        ):
            versions.append(version)
    return versions


def remember_versions(
    course: Course, lesson: str, current: list[Version], needs: Needs | None = None
) -> None:
    """Record these versions, with those that are known, before anything can replace them."""
    versions = known_versions(course, lesson)
    for version in current:
        same = [at for at, known in enumerate(versions) if known.texts == version.texts]
        if not same:
            versions.append(version)
        elif not versions[same[0]].expected:
            versions[same[0]] = version
    write_record(
        record_path(course, lesson), _Record(versions, needs or recorded_needs(course, lesson))
    )


def pick_notebooks(
    course: Course, lesson: str, candidates: list[Path], to_release: bool
) -> dict[str, Path]:
    """Return the lesson's own solutions among `candidates`, by the names that students know.

    Backups are never among them. Until the next release, nor is a notebook that has not been
    released, and one that has been renamed keeps its released name.
    """
    cells = {path: _cells(path) for path in candidates}
    released = _released(course, lesson)
    own: list[Path] = []
    for path in sorted(
        cells, key=lambda p: (p.stem != lesson, p.stem not in released, len(p.stem), p)
    ):
        if not any(_is_backup(path, original, cells) for original in own):
            own.append(path)
    found = {path.stem: path for path in sorted(own)}
    # One with nothing to mark is the instructor's workings, unless it is linked to or listed.
    main = {
        name: path
        for name, path in found.items()
        if name == lesson or any(c.points is not None for c in cells[path])
    } or found
    prose = [cell for path in main.values() for cell in cells[path] if cell.role is Role.PROSE]
    wanted = {*(course.setting("files", lesson) or []), *links_in(prose)}
    found = {name: path for name, path in found.items() if name in main or path.name in wanted}
    if to_release:
        return found
    picked = {path.stem: path for path in own if path.stem in released}
    for name in released.keys() - {path.stem for path in candidates}:
        spare = [path for path in own if path not in picked.values()]
        renamed = [
            path for path in spare if _mostly_shared(_names(released[name]), _names(cells[path]))
        ]
        if renamed:
            picked[name] = renamed[0]
    return dict(sorted(picked.items())) or found


def _is_backup(path: Path, original: Path, cells: Mapping[Path, list[Cell]]) -> bool:
    def exercises(notebook: Path) -> set[str]:
        return {f"{c.name} {c.text}" for c in cells[notebook] if c.role in (Role.ANSWER, Role.TEST)}

    addition = path.stem.replace(original.stem, "").strip(" _-.")
    is_named_so = original.stem in path.stem and bool(_BACKUP_WORDS.match(addition))
    return is_named_so or _mostly_shared(exercises(path), exercises(original))


def _names(cells: list[Cell]) -> set[str]:
    return {cell.name for cell in cells if cell.name}


def _mostly_shared(some: set[str], others: set[str]) -> bool:
    return 2 * len(some & others) > len(some)


def _released(course: Course, lesson: str) -> dict[str, list[Cell]]:
    paths = sorted((course.folder("release") / lesson).glob("[!.]*.ipynb"))
    return {path.stem: _cells(path) for path in paths}


def _cells(path: Path) -> list[Cell]:
    with suppress(Unreadable):
        return read_cells(path.read_bytes(), Limits())
    return []

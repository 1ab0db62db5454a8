"""The folder in which a student works, with a record of each version that was put there."""

import json
from contextlib import suppress
from pathlib import Path

from autograder.common.files import digest, files_in, read_folder, write_file, write_json
from autograder.common.limits import Limits
from autograder.notebooks.cells import Unreadable, read_cells

_RECORD = ".handed-out.json"


def update_working_copy(lessons: Path, copy: Path) -> list[str]:
    """Bring in new lessons and new versions, and return notes on them.

    A file is replaced only if it has no work in it, and never by an earlier version.
    """
    handed_out, notes = _handed_out(copy), {}
    for name, content in read_folder(lessons).items():
        path, version, seen = copy / name, _version(name, content), handed_out.setdefault(name, [])
        own = _version(name, path.read_bytes()) if path.exists() else None
        if is_new := version not in seen:
            seen.append(version)
        if own is None or (own in seen[:-1] and version == seen[-1]):
            write_file(path, content)
        elif version != seen[-1]:
            notes[""] = "You have used a newer kit than this one, so its lessons are kept."
        elif is_new and own != version:
            beside = path.with_stem(f"{path.stem}-new-{version[:4]}")
            if not beside.exists():
                write_file(beside, content)
            notes[name] = (
                f"{name} has changed. Your work is untouched. The new version is {beside.name}: "
                "copy your answers into it, and hand that in."
            )
    write_json(copy / _RECORD, handed_out)
    return list(notes.values())


def notebooks_by_use(copy: Path) -> list[Path]:
    """Those with work in them, the latest first, and then the rest in order."""
    blank = {version for versions in _handed_out(copy).values() for version in versions}

    def last_worked(path: Path) -> float:
        return 0 if _version(path.name, path.read_bytes()) in blank else path.stat().st_mtime

    notebooks = [path for name, path in files_in(copy) if name.endswith(".ipynb")]
    return sorted(notebooks, key=lambda path: (-last_worked(path), path.parent, path.stem))


def was_handed_out(path: Path) -> bool:
    """Whether this file of a working copy is just as a kit brought it."""
    version = _version(path.name, path.read_bytes())
    records = (_handed_out(folder) for folder in path.resolve().parents[:3])
    return any(version in versions for record in records for versions in record.values())


def _handed_out(copy: Path) -> dict[str, list[str]]:
    record = copy / _RECORD
    return json.loads(record.read_bytes()) if record.is_file() else {}


def _version(name: str, content: bytes) -> str:
    """Return a digest that stays the same if a notebook is only opened, run and saved."""
    if name.endswith(".ipynb"):
        with suppress(Unreadable):
            cells = read_cells(content, Limits())
            content = ascii([(cell.kind, cell.text) for cell in cells if cell.text]).encode()
    return digest(content)

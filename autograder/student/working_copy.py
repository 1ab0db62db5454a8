"""The folder in which a student works: finding it, and its record of what each kit brought."""

import json
from contextlib import suppress
from pathlib import Path

from autograder.common.files import digest, write_file, write_json
from autograder.common.limits import Limits
from autograder.notebooks.cells import Cell, Unreadable, read_cells

_RECORD = ".handed-out.json"


def handed_out(copy: Path) -> dict[str, list[str]]:
    """Return the versions that each file has had, oldest first. A damaged record counts as none."""
    with suppress(OSError, ValueError, AttributeError, TypeError):
        record = json.loads((copy / _RECORD).read_bytes())
        return {name: list(map(str, versions)) for name, versions in record.items()}
    return {}


def save_handed_out(copy: Path, record: dict[str, list[str]]) -> None:
    write_json(copy / _RECORD, record)


def version_of(name: str, content: bytes) -> str:
    """Return a digest that stays the same if a notebook is only opened, run and saved."""
    if name.endswith(".ipynb"):
        with suppress(Unreadable):
            return version_of_cells(read_cells(content, Limits()))
    return digest(content)


def version_of_cells(cells: list[Cell]) -> str:
    return digest(ascii([(cell.kind, cell.text) for cell in cells if cell.text]).encode())


def was_handed_out(path: Path) -> bool:
    """Whether this file of a working copy is just as a kit brought it."""
    version = version_of(path.name, path.read_bytes())
    records = (handed_out(folder) for folder in path.resolve().parents[:3])
    return any(version in versions for record in records for versions in record.values())


def notebooks_by_use(copy: Path) -> list[Path]:
    """Return the lessons' notebooks: those with work in them, the latest first, then the rest."""
    record = handed_out(copy)

    def last_worked(name: str) -> float:
        path = copy / name
        return 0 if version_of(name, path.read_bytes()) in record[name] else path.stat().st_mtime

    names = [name for name in record if name.endswith(".ipynb") and (copy / name).is_file()]
    return [copy / name for name in sorted(names, key=lambda name: (-last_worked(name), name))]


def remember_working_copy(copy: Path) -> None:
    with suppress(OSError):  # `check` can still be given the folder
        write_file(_last_opened(), str(copy))


def working_copy_in_use(default: Path) -> Path:
    """Return the working copy that the terminal is in, or else the one last opened."""
    options = [Path.cwd(), *Path.cwd().parents]
    with suppress(OSError, ValueError):
        options.append(Path(_last_opened().read_text(encoding="utf-8")))
    return next(
        (folder for folder in options if (folder / _RECORD).is_file()), default.expanduser()
    )


def _last_opened() -> Path:
    return Path.home() / ".pca-course-folder"

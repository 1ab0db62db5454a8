"""Writes files so that an interruption leaves the old content or the new, never half."""

import hashlib
import io
import json
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digests_of(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: digest(content) for name, content in files.items()}


def unused_name(wanted: str, taken: Collection[str]) -> str:
    """Return `wanted`, with a number after it if it is taken in any letter case."""
    folded = {name.casefold() for name in taken}
    names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in folded)


def write_file(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if not (path.is_file() and path.read_bytes() == data):
        with _replacing(path) as partial:
            partial.write_bytes(data)


def write_json(path: Path, value: Any) -> None:
    write_file(path, json.dumps(value))


def write_zip(path: Path, files: Mapping[str, bytes | Path]) -> None:
    with _replacing(path) as partial:
        _zip_into(partial, files)


def zip_content(files: Mapping[str, bytes | Path]) -> bytes:
    _zip_into(content := io.BytesIO(), files)
    return content.getvalue()


def _zip_into(target: Path | io.BytesIO, files: Mapping[str, bytes | Path]) -> None:
    """Write a zip that depends only on its content. Files that start with #! are executable."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, given in sorted(files.items()):
            content = given.read_bytes() if isinstance(given, Path) else given
            entry = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            entry.create_system = 3  # Unix, so that the mode is honoured
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{digest(path.name.encode())[:16]}.partial")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.filename not in (None, str(partial)):
            raise  # it is about a file that was being read
        cause = error.strerror or str(error)
        if isinstance(error, PermissionError) and error.filename2:
            cause = "It cannot be replaced, as happens while it is open in a program such as Excel"
        raise OSError(error.errno, cause, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def is_clutter(parts: tuple[str, ...]) -> bool:
    """Whether a path is one that editors and operating systems leave behind."""
    return any(part.startswith((".", "~$")) or part in CLUTTER for part in parts)


def files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    """Yield each file below `folder` with its relative name, leaving out clutter and links."""
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not path.is_symlink() and not is_clutter(relative.parts):
            yield relative.as_posix(), path


def read_folder(folder: Path, prefix: str = "") -> dict[str, bytes]:
    return {prefix + name: path.read_bytes() for name, path in files_in(folder)}

"""Writes files so that an interruption leaves the old content or the new, never half."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def write_file(path: Path, content: str | bytes) -> None:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    write_file(path, json.dumps(value))


def write_zip(path: Path, files: Mapping[str, str | bytes]) -> None:
    """Files that start with #! are marked executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            entry.create_system = 3  # Unix, so that the mode is honoured
            entry.external_attr = (0o100755 if content[:2] in ("#!", b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_file(path, buffer.getvalue())


def is_clutter(parts: tuple[str, ...]) -> bool:
    """Whether a path is one that editors and operating systems leave behind."""
    return any(part.startswith((".", "~$")) or part in CLUTTER for part in parts)


def files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each real file below `folder`, with its relative name. Links could lead anywhere."""
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if path.is_file() and not path.is_symlink() and not is_clutter(relative.parts):
            yield relative.as_posix(), path


def read_folder(folder: Path, prefix: str = "") -> dict[str, bytes]:
    return {prefix + name: path.read_bytes() for name, path in files_in(folder)}

"""A student's own data files, which their notebook names by a path on their own computer."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from autograder.common.limits import MB, Limits

_FILE_NAME = re.compile(r"""(?<![\w"'])[rR]?(["'])([^"'\n]{1,400}\.[A-Za-z]\w{0,7})\1""")
# What a browser or an LMS adds to a name that it has seen before.
COPY_SUFFIX = re.compile(r"( ?\(\d+\)|-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$")


def with_local_paths(code: str, files: Collection[str]) -> str:
    """Point each quoted path at the file of that name that was handed in."""
    if not files:
        return code
    known = {_key(name, as_first_named=True): name for name in sorted(files)}
    known |= {_key(name): name for name in files}

    def local(match: re.Match[str]) -> str:
        name = match[2] if match[2] in files else known.get(_key(match[2]), match[2])
        return match[0] if name == match[2] else repr(name)

    return _FILE_NAME.sub(local, code)


def named_files(sources: Iterable[str], folder: Path, limits: Limits) -> dict[str, bytes]:
    """Return the files on this computer that the code names, or imports from beside it."""
    code = "\n".join(sources)
    names = [match[2] for match in _FILE_NAME.finditer(code)]
    names += [f"{name}.py" for name in re.findall(r"^\s*(?:from|import) (\w+)", code, re.M)]
    files = {}
    for name in names:
        with suppress(OSError, RuntimeError, ValueError):
            path = folder / Path(name).expanduser()
            if path.is_file() and path.stat().st_size <= limits.file_mb * MB:
                files[path.name] = path.read_bytes()
    return files


def _key(name: str, as_first_named: bool = False) -> str:
    path = PureWindowsPath(unicodedata.normalize("NFC", name).casefold())
    stem = COPY_SUFFIX.sub("", path.stem) if as_first_named else path.stem
    return re.sub(r"[ _+]", "", stem) + path.suffix

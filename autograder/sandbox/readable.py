"""Which files a student's code may read: the Python environment, less anything private."""

import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import autograder
import pca_helpers
from autograder.common.content import CONTENT
from pca_helpers.loading import DATA_FOLDER

_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib
    /usr/share/fonts /usr/share/locale /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime
    /etc/mime.types /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu
"""


def readable_paths(private: Iterable[Path]) -> list[Path]:
    """Folders and files that together hold the environment, and nothing under `private`.

    An environment inside a private folder, such as a course's own .venv, stays readable.
    """
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), Path("/usr"), Path("/usr/local")}
    wanted = [
        *map(Path, _SYSTEM.split()),
        *(prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")),
        *(Path(prefix, "share/zoneinfo") for prefix in prefixes),
        *import_folders(),
        *(Path(package.__path__[0]) for package in (autograder, pca_helpers)),
        DATA_FOLDER,
    ]
    other_installs = (
        copy for prefix in prefixes for copy in prefix.glob("lib*/python*/*/pca_course_content")
    )
    hidden = {path.resolve() for path in (*private, CONTENT, Path.home(), *other_installs)}
    hidden.discard(Path("/"))
    return sorted({part for path in wanted for part in _without(path, hidden)})


def import_folders() -> list[Path]:
    """The folders that Python lists when it looks for a library."""
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [Path(folder) for folder in folders if folder in sys.path and Path(folder).is_dir()]


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    """Yield `path`, or the parts of it that hold nothing hidden, since Landlock can only allow."""
    path = path.resolve()
    if not path.exists() or path in hidden:
        return
    if not any(path in secret.parents for secret in hidden):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _without(child, hidden)

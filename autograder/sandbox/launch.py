"""The two ways to start a worker: forked and confined, or spawned and unconfined."""

import ctypes
import json
import os
import platform
import socket
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any, Self

import psutil

from autograder.common.errors import UserError
from autograder.common.limits import Limits
from autograder.sandbox.channel import BadMessage, pack, receive

# All that a worker learns of the grader's environment.
_INHERITED = """
    HOME PATH LANG LC_ALL TZ LD_LIBRARY_PATH PYTHONUSERBASE MPLCONFIGDIR XDG_CACHE_HOME
    OPENBLAS_CORETYPE OPENBLAS_L2_SIZE SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA
"""
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


@dataclass(frozen=True)
class Worker:
    """`started` is the process that we started, and `pid` the one that runs the code.

    They differ on Windows, where an environment's python.exe only launches the real one.
    """

    started: int
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    reap: Callable[[], object]


def why_no_isolation() -> str | None:
    """Return what this machine lacks for the sandbox, or None if it has everything."""
    if sys.platform != "linux":
        return f"the sandbox needs Linux or WSL2, and this is {platform.system()}"
    if platform.machine() not in ("x86_64", "aarch64"):
        return f"the sandbox does not support {platform.machine()} processors"
    import landlock

    try:
        ctypes.set_errno(0)  # the binding would take an earlier call's error for its own
        landlock.landlock_abi_version()
    except (OSError, ValueError):
        return "this kernel does not offer Landlock (Linux 5.13 or later has it)"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "the system package libseccomp (libseccomp2 on Debian and Ubuntu) is not installed"
    return None


class Launcher(ABC):
    """Starts workers, and owns the temporary folder that their scratch folders go in."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="pca-course-", ignore_cleanup_errors=True)
        self.folder = Path(self._folder.name)
        self.closing = threading.Event()

    @abstractmethod
    def prepare(
        self, modules: Iterable[str], private: Iterable[Path], datasets: Iterable[str] = ()
    ) -> None:
        """Say which libraries and bundled data the lesson uses, and which folders none may read."""

    @abstractmethod
    def start(self, scratch: Path, limits: Limits) -> Worker:
        """Start a worker whose folder is `scratch`."""

    @contextmanager
    def pool(self, at_once: int) -> Iterator[ThreadPoolExecutor]:
        """Give threads to run workers from, and stop them all if the block fails, as on Ctrl-C."""
        with ThreadPoolExecutor(at_once) as threads:
            try:
                yield threads
            except BaseException:
                self.closing.set()
                threads.shutdown(cancel_futures=True)
                self.closing.clear()
                raise

    def _python(self, module: str, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
        environment = {name: os.environ[name] for name in _INHERITED.split() if name in os.environ}
        environment |= dict.fromkeys(_ONE_THREAD, "1") | {
            "NBGRADER_EXECUTION": "autograde",
            "JOBLIB_MULTIPROCESSING": "0",  # so that n_jobs=-1 works, on one core
            "IPYTHONDIR": str(self.folder),
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "PYTHONUTF8": "1",
        }
        return subprocess.Popen(
            [sys.executable, "-P", "-m", f"autograder.sandbox.{module}", *arguments],
            env=environment,
            cwd=self.folder,
            start_new_session=True,
            stderr=subprocess.DEVNULL,
            **streams,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._folder.cleanup()


class UnconfinedLauncher(Launcher):
    """Spawns workers with all the access that we have, or that `user` has if one is given."""

    def __init__(self, user: int | None = None) -> None:
        super().__init__()
        self._user = user
        if user is not None:
            self.folder.chmod(0o711)

    def prepare(
        self, modules: Iterable[str], private: Iterable[Path], datasets: Iterable[str] = ()
    ) -> None:
        """Do nothing: each worker imports for itself, and nothing is kept from it."""

    def start(self, scratch: Path, limits: Limits) -> Worker:
        if self._user is not None:
            for path in (scratch, *scratch.rglob("*")):
                os.chown(path, self._user, self._user)
        process = self._python("worker", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin and process.stdout
        pid = process.pid
        with suppress(OSError, BadMessage):  # a worker that has died shows in its greeting
            process.stdin.write(pack({**_job(scratch, limits), "user": self._user}))
            process.stdin.flush()
            pid = receive(process.stdout, float("inf"))
        return Worker(process.pid, pid, process.stdin, process.stdout, process.wait)


class ConfinedLauncher(Launcher):
    """Asks the fork server for confined workers. It starts loading at once, so make this early."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
            number = theirs.fileno()
            self._fork_server = self._python(
                "start_fork_server", str(number), pass_fds=[number], **quiet
            )
        self._prepared = False
        self._canary = self.folder / "canary"  # which each worker must fail to read
        self._canary.touch()

    def prepare(
        self, modules: Iterable[str], private: Iterable[Path], datasets: Iterable[str] = ()
    ) -> None:
        folders = [str(path.resolve()) for path in (*private, self.folder)]
        request = {"modules": sorted(modules), "private": folders, "datasets": sorted(datasets)}
        # This has no reply, so that the caller can get on while the server is still loading.
        with self._lock, suppress(OSError):  # a server that has stopped shows in the next reply
            self._control.send(json.dumps(request).encode())
        self._prepared = True

    def start(self, scratch: Path, limits: Limits) -> Worker:
        their_requests, requests = os.pipe()
        replies, their_replies = os.pipe()
        try:
            job = _job(scratch, limits) | {"canary": str(self._canary)}
            pid = self._ask(job, their_requests, their_replies)
        finally:
            os.close(their_requests)
            os.close(their_replies)
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        return Worker(pid, pid, *streams, reap=lambda: self._ask({"stop": pid}))

    def _ask(self, request: dict[str, Any], *pipes: int) -> int:
        with self._lock, suppress(OSError, ValueError):
            socket.send_fds(self._control, [json.dumps(request).encode()], pipes)
            return int(self._control.recv(64))
        raise UserError(
            "The process that starts each sandbox has stopped. Run the command again; it carries "
            "on where it left off. If this recurs, reinstall pca-course."
        )

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self._control.close()
        if not self._prepared:
            self._fork_server.kill()  # it has no children yet, and may still be importing
        self._fork_server.wait()
        super().__exit__()


def launcher_for_own_code() -> Launcher:
    """Return a launcher for code that the user trusts, confined where that is possible."""
    return UnconfinedLauncher() if why_no_isolation() else ConfinedLauncher()


def launcher_for_students(unconfined: bool) -> Launcher:
    """Return a confined launcher, or refuse, unless the user has asked for an unconfined one."""
    if unconfined:
        return UnconfinedLauncher()
    if reason := why_no_isolation():
        raise UserError(
            f"Submissions cannot be isolated here: {reason}. To run them anyway, with all the "
            "access to files and the network that you have, add --unconfined."
        )
    return ConfinedLauncher()


def usable_cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def _job(scratch: Path, limits: Limits) -> dict[str, Any]:
    return {"scratch": str(scratch), "limits": asdict(limits)}

"""Takes away, for good, all that a submission does not need. Linux only."""

import ctypes
import errno
import fcntl
import os
import platform
import resource
import signal
import socket
import termios
from pathlib import Path

import psutil
from landlockpy import AccessFS, Ruleset
from seccompy import Action, ArgCmp, CmpOp, Filter
from seccompy.syscalls import AARCH64_SYSCALLS, X86_64_SYSCALLS

from autograder.limits import MB, Limits

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_CLONE_THREAD = 0x10000
_CLONE_PARENT_OR_NAMESPACE = 0x8000 | 0x7E020080

# Calls that act on this process alone, or on files that Landlock has let it reach.
_HARMLESS = """
    read write readv writev pread64 pwrite64 open openat close close_range lseek sendfile
    stat fstat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    ftruncate fsync fdatasync umask dup dup2 dup3 pipe pipe2 eventfd2
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom getsockname
    mmap munmap mremap mprotect madvise brk futex set_robust_list set_tid_address rseq arch_prctl
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm setitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday times getrusage
    getpid gettid getppid getuid geteuid getgid getegid uname sysinfo getrandom
    sched_yield sched_getaffinity wait4 exit exit_group
"""
_NARROWED = "clone3 fcntl ioctl kill tgkill prlimit64 socketpair"
# Landlock does not govern these. They report success, so that `shutil.copy` works, and do nothing.
_IGNORED = "chmod fchmod fchmodat utimensat"


def confine(scratch: Path, readable: list[Path], listable: list[Path], limits: Limits) -> None:
    """Call this while the process has one thread: the kernel confines the caller and its heirs."""
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that the watcher sees orphans too
    _limit_resources(limits)
    _limit_files(scratch, readable, listable)
    _drop_capabilities(libc)
    _limit_system_calls(limits)


def _limit_resources(limits: Limits) -> None:
    for kind, most in (
        (resource.RLIMIT_AS, psutil.Process().memory_info().vms + int(limits.memory_mb * MB)),
        (resource.RLIMIT_FSIZE, int(limits.disk_mb * MB)),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (most, most))


def _limit_files(scratch: Path, readable: list[Path], listable: list[Path]) -> None:
    read = AccessFS.READ_FILE | AccessFS.EXECUTE
    write = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    manage = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
    with Ruleset() as rules:
        for path in (*readable, Path("/proc/self")):
            rules.allow_path(path, read | AccessFS.READ_DIR if path.is_dir() else read)
        for path in listable:
            rules.allow_path(path, AccessFS.READ_DIR)
        rules.allow_path(os.devnull, write)
        rules.allow_path(scratch, write | manage | AccessFS.READ_DIR | AccessFS.REFER)
        rules.restrict()


def _drop_capabilities(libc: ctypes.CDLL) -> None:
    """Root could otherwise raise its own limits."""
    version_3_for_this_process = (ctypes.c_uint32 * 2)(0x20080522, 0)
    if libc.capset(version_3_for_this_process, (ctypes.c_uint32 * 6)()) != 0:
        raise OSError(ctypes.get_errno(), "capset")


def _limit_system_calls(limits: Limits) -> None:
    """Allow a list of calls. There is no socket, ptrace, setsid or shared memory on it."""
    allowed = Filter(default=Action.ERRNO | errno.EPERM)
    for name in _known(f"{_HARMLESS} {_NARROWED} {_IGNORED}"):
        allowed.allow(name)
    allowed.allow("clone", args=[_masked(0, _CLONE_THREAD, _CLONE_THREAD)])
    if limits.processes > 1:
        allowed.allow("clone", args=[_masked(0, _CLONE_PARENT_OR_NAMESPACE, 0)])
        for name in _known("vfork execve"):
            allowed.allow(name)
    _argument_rules().load()
    allowed.load()


def _argument_rules() -> Filter:
    """Narrows the calls that are safe only with some arguments. The stricter filter wins."""
    rules = Filter(default=Action.ALLOW)

    def only(name: str, position: int, values: list[int], otherwise: int = errno.EPERM) -> None:
        for value in values:
            rules.allow(name, args={position: value})
        rules.errno(name, otherwise)

    only("kill", 0, [os.getpid()])
    only("tgkill", 0, [os.getpid()])
    only("prlimit64", 0, [0])
    # F_SETOWN would signal another process, and locks would hold up another submission.
    flags = [fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL]
    only("fcntl", 1, [*flags, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC])
    only("ioctl", 1, [termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO], errno.ENOTTY)
    # asyncio needs a connected pair. A datagram socket could write to any other.
    only("socketpair", 1, [socket.SOCK_STREAM | socket.SOCK_CLOEXEC])
    # Its flags are out of a filter's reach; on this error the C library falls back on clone.
    rules.errno("clone3", errno.ENOSYS)
    for name in _known(_IGNORED):
        rules.errno(name, 0)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name in _known("open openat"):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            truncating = _masked(
                1 + (name == "openat"), os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode
            )
            rules.errno(name, errno.EACCES, args=[truncating])
    return rules


def _masked(position: int, mask: int, value: int) -> ArgCmp:
    return ArgCmp(position, CmpOp.MASKED_EQ, value, mask)


def _known(names: str) -> list[str]:
    """Arm lacks the oldest calls."""
    table = X86_64_SYSCALLS if platform.machine() == "x86_64" else AARCH64_SYSCALLS
    return [name for name in names.split() if name in table]

"""The system calls that a submission may make, as a libseccomp filter. Linux only."""

import errno
import fcntl
import os
import socket
import termios

from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

_CLONE_THREAD = 0x10000
_CLONE_PARENT_OR_NAMESPACE = 0x8000 | 0x7E020080

# Calls that act on this process alone, or on files that Landlock has let it reach.
_HARMLESS = """
    read write readv writev pread64 pwrite64 close close_range lseek sendfile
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
# Landlock does not govern these. They report success, so that `shutil.copy` works, and do nothing.
_IGNORED = "chmod fchmod fchmodat utimensat"
# `shutil.copy2` asks for these, and takes "not supported" for an answer.
_UNSUPPORTED = "listxattr llistxattr flistxattr"


def limit_system_calls(may_start_processes: bool) -> None:
    """Refuse every call that is not listed here, such as socket, ptrace and setsid."""
    rules = SyscallFilter(ERRNO(errno.EPERM))
    for name in _HARMLESS.split():
        rules.add_rule(ALLOW, name)
    for name in _IGNORED.split():
        rules.add_rule(ERRNO(0), name)
    for name in _UNSUPPORTED.split():
        rules.add_rule(ERRNO(errno.ENOTSUP), name)
    _allow_safe_arguments(rules)
    _allow_opening(rules)
    # Its flags are out of a filter's reach; on this error the C library falls back on clone.
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    if may_start_processes:
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_PARENT_OR_NAMESPACE, 0))
        rules.add_rule(ALLOW, "vfork")
        rules.add_rule(ALLOW, "execve")
    rules.load()


def _allow_safe_arguments(rules: SyscallFilter) -> None:
    """Allow the calls that are safe only with certain values of one argument."""

    def only(name: str, position: int, values: list[int], action: int = ALLOW) -> None:
        for value in values:
            rules.add_rule(action, name, Arg(position, EQ, value))

    only("kill", 0, [os.getpid()])
    only("tgkill", 0, [os.getpid()])
    only("prlimit64", 0, [0])
    # F_SETOWN would signal another process, and locks would hold up another submission.
    flags = [fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL]
    only("fcntl", 1, [*flags, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC])
    # SQLite will not read without a lock, so it is told that it has one, and none is taken.
    only("fcntl", 1, [fcntl.F_SETLK], ERRNO(0))
    only("ioctl", 1, [termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO])
    only("ioctl", 1, [termios.TCGETS, termios.TIOCGWINSZ], ERRNO(errno.ENOTTY))
    # asyncio needs a connected pair. A datagram socket could write to any other.
    only("socketpair", 1, [socket.SOCK_STREAM | socket.SOCK_CLOEXEC])


def _allow_opening(rules: SyscallFilter) -> None:
    """Allow truncation only on opening to write, as Landlock misses the rest before Linux 6.2."""
    for name, flags_position in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags_position, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags_position, MASKED_EQ, os.O_ACCMODE, mode))

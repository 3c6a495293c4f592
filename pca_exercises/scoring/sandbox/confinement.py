"""Shutting a Linux process in, for good, by means that need no privilege and bind root too.

Landlock decides which files it may open, seccomp which system calls it may make, and resource
limits how much it may take. The first two are lists of what is allowed; all else is refused.
"""

import ctypes
import errno
import mimetypes
import os
import resource
import signal
import socket
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile

import pyseccomp as seccomp
from landlock import FSAccess, Ruleset

from pca_exercises.course import PACKAGE
from pca_exercises.scoring import limits

SYSTEM_PATHS = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache
    /etc/localtime /dev/urandom /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu
"""
OWN_LIBRARIES = "/proc/self/maps"  # where scikit-learn looks for thread pools
# No new process, socket, signal to others, tracing, link, mount or shared memory.
ALLOWED_CALLS = """
    read readv pread64 write writev pwrite64 sendfile lseek close dup dup2 dup3 pipe pipe2 fsync
    fdatasync ftruncate stat lstat fstat newfstatat statx statfs fstatfs access faccessat
    faccessat2 readlink readlinkat getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink
    unlinkat rename renameat renameat2 umask brk mmap mremap munmap mprotect msync
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu rt_sigaction rt_sigprocmask
    rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause nanosleep
    clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrlimit poll
    ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait recvfrom sendto
    getsockname getpid getppid gettid getuid geteuid getgid getegid getrandom uname sysinfo exit
    exit_group
"""
# Landlock does not guard a file's mode or times. `shutil.copy` sets them, so feign success.
IGNORED_CALLS = "chmod fchmod fchmodat utimensat"
CLONE_THREAD = 0x10000
MADV_HWPOISON = 100  # from here up, advice is for root only
PR_SET_PDEATHSIG, PR_SET_SECCOMP = 1, 22
SECCOMP_MODE_FILTER = ctypes.c_ulong(2)
INSTRUCTION_BYTES = 8
# Copying, flags and locks, but not the commands that make a file signal another process.
FCNTL_COMMANDS = 0, 1, 2, 3, 4, 5, 6, 7, 1030
IOCTL_REQUESTS = 0x5421, 0x5450, 0x5451  # FIONBIO, FIONCLEX, FIOCLEX


class FilterProgram(ctypes.Structure):
    """The kernel's `sock_fprog`."""

    _fields_ = ("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)


class Confinement:
    """Prepared once, and applied in each forked process."""

    def __init__(self, off_limits: list[Path]) -> None:
        roots = _library_paths()
        readable = _covering(roots, off_limits)
        # Importing lists a package's folder, and the names of the course's notebooks are public.
        private = [path for path in off_limits if not path.is_relative_to(PACKAGE)]
        listable = _covering(roots, private)
        self._rights: dict[str, FSAccess] = defaultdict(lambda: FSAccess(0))
        for path in *readable, Path(OWN_LIBRARIES):
            self._rights[str(path)] |= FSAccess.READ_FILE
        for path in filter(Path.is_dir, listable):
            self._rights[str(path)] |= FSAccess.READ_DIR
        self._rights[os.devnull] = FSAccess.READ_FILE | FSAccess.WRITE_FILE
        self._all_rights = FSAccess.all()
        self._filter = _compiled(_system_call_filter())
        self._prctl = ctypes.CDLL(None, use_errno=True).prctl
        self._file_rules(".")  # the first time is the slowest, so it is done here

    def apply(self, scratch: str, cpu_seconds: int) -> None:
        self._prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for kind, amount in {
            resource.RLIMIT_AS: _mapped_bytes() + limits.MEMORY_BYTES,
            resource.RLIMIT_CPU: cpu_seconds,
            resource.RLIMIT_FSIZE: limits.FILE_BYTES,
            resource.RLIMIT_NOFILE: limits.OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }.items():
            _, ceiling = resource.getrlimit(kind)
            amount = amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling)
            resource.setrlimit(kind, (amount, amount))
        os.open(OWN_LIBRARIES, os.O_PATH)  # held, or /proc may make it anew without the rule
        self._file_rules(scratch).apply()
        if self._prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.byref(self._filter)) != 0:
            raise OSError(ctypes.get_errno(), "the filter of system calls was refused")

    def _file_rules(self, scratch: str) -> Ruleset:
        ctypes.set_errno(0)  # the library takes an old error number for a new failure
        files = Ruleset(self._all_rights)
        for path, rights in self._rights.items():
            files.allow(path, rules=rights)
        files.allow(scratch)
        return files


def _mapped_bytes() -> int:
    with open("/proc/self/statm", "rb", buffering=0) as pages:  # noqa: PTH123 (quicker in a fork)
        return int(pages.read().split()[0]) * resource.getpagesize()


def _library_paths() -> set[Path]:
    """Python, its packages and the system's libraries, but no other folder on the import path."""
    paths: list[str | Path] = [PACKAGE, sysconfig.get_path("stdlib"), *SYSTEM_PATHS.split()]
    paths += map(Path, mimetypes.knownfiles)  # openpyxl reads them
    paths += [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    paths += [path for path in sys.path if path.endswith(("-packages", "lib-dynload"))]
    return {Path(path).resolve() for path in paths if Path(path).exists()}


def _covering(roots: set[Path], holes: list[Path]) -> list[Path]:
    """The fewest paths that cover the roots but not the holes. Each costs time in every fork."""
    parts = {part for root in roots for part in _without(root, holes)}
    return [part for part in parts if parts.isdisjoint(part.parents)]


def _without(path: Path, holes: list[Path]) -> Iterator[Path]:
    """Paths that cover `path` except for the holes: Landlock has no rule that forbids."""
    if not any(hole.is_relative_to(path) for hole in holes):
        yield path
    elif path not in holes:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(child, holes)


def _compiled(calls: seccomp.SyscallFilter) -> FilterProgram:
    """libseccomp's own `load` would compile the filter anew in each fork."""
    with TemporaryFile() as file:  # conda's Python may lack `os.memfd_create`
        calls.export_bpf(file)
        file.seek(0)
        instructions = file.read()
    return FilterProgram(len(instructions) // INSTRUCTION_BYTES, instructions)


def _system_call_filter() -> seccomp.SyscallFilter:
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow_if(call: str, argument: int, value: int, mask: int = 2**64 - 1) -> None:
        calls.add_rule(seccomp.ALLOW, call, seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value))

    for call in ALLOWED_CALLS.split():
        calls.add_rule(seccomp.ALLOW, call)
    for call in IGNORED_CALLS.split():
        calls.add_rule(seccomp.ERRNO(0), call)
    for call, flags in ("open", 1), ("openat", 2):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        allow_if(call, flags, 0, mask=os.O_TRUNC)
        allow_if(call, flags, os.O_WRONLY, mask=os.O_ACCMODE)
        allow_if(call, flags, os.O_RDWR, mask=os.O_ACCMODE)
    for command in FCNTL_COMMANDS:
        allow_if("fcntl", 1, command)
    for request in IOCTL_REQUESTS:
        allow_if("ioctl", 1, request)
    calls.add_rule(seccomp.ALLOW, "madvise", seccomp.Arg(2, seccomp.LT, MADV_HWPOISON))
    allow_if("prlimit64", 2, 0)  # reading a limit
    allow_if("socketpair", 1, socket.SOCK_STREAM, mask=0xF)  # asyncio wakes itself with one
    allow_if("clone", 0, CLONE_THREAD, mask=CLONE_THREAD)
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # libc then uses clone, as above
    return calls

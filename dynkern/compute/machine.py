"""How much of the machine a job may use: a container or a batch system often allows less."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from dynkern.video.environment import environment

GROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Numerical libraries read these once, as they load.
THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
# Their idle threads would otherwise spin, which on a busy machine costs more than the work.
NO_SPINNING = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "12"}


def cores() -> int:
    """Those that CPU affinity allows, or fewer if a control group has a quota."""
    from loky import cpu_count  # which heeds the quota of the outermost group alone

    counts = [cpu_count()]
    for group in _groups("cpu"):
        for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
            with suppress(OSError, ValueError):  # absent, or "max"
                quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
                counts += [math.ceil(quota / period)] if quota > 0 else []
    return min(counts)


@contextmanager
def at_most(jobs: int | None) -> Iterator[None]:
    """Hold the libraries' own threads to `jobs` cores, or else to those allowed, for a while.

    A lower limit that the user has set stays. Invalid `jobs` are for `Resources` to refuse.
    """
    count = jobs if isinstance(jobs, int) and jobs > 0 else cores()
    with ExitStack() as stack:
        unset = {name: value for name, value in NO_SPINNING.items() if name not in os.environ}
        stack.enter_context(environment(unset))
        if count < (os.cpu_count() or 1):
            stack.enter_context(_threads(count))
        yield


@contextmanager
def _threads(count: int) -> Iterator[None]:
    from threadpoolctl import ThreadpoolController

    loaded = ThreadpoolController().lib_controllers
    before = {library.filepath: library.num_threads for library in loaded}
    for library in loaded:
        library.set_num_threads(min(count, library.num_threads))
    given = (os.environ.get(name, "") for name in THREAD_LIMITS)
    asked = min((int(text) for text in given if text.isdecimal() and int(text)), default=cores())
    try:
        with environment(dict.fromkeys(THREAD_LIMITS, str(min(count, asked)))):
            yield
    finally:
        for library in ThreadpoolController().lib_controllers:  # those loaded meanwhile too
            library.set_num_threads(before.get(library.filepath, asked))


def memory() -> int:
    """The least of the machine's memory and Linux's limits on this process, in bytes."""
    limits = [sys.maxsize]
    with suppress(AttributeError, ValueError, OSError):  # Windows has no sysconf
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for group in _groups("memory"):
        for name in "memory.max", "memory.limit_in_bytes":
            with suppress(OSError, ValueError):  # absent, or "max"
                limits.append(int((group / name).read_text()))
    return min(limits)


def _groups(controller: str) -> list[Path]:
    """The folders of this process's control group and of each above it, in versions 1 and 2."""
    try:
        lines = MEMBERSHIP.read_text(errors="surrogateescape").splitlines()
    except OSError:
        return []
    folders = []
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if not controllers or controller in controllers.split(","):
            group = PurePosixPath(name.lstrip("/"))
            top = GROUPS / controller if controllers else GROUPS
            folders += [top / level for level in (group, *group.parents)]
    return folders

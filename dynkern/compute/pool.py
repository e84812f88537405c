"""Tasks in worker processes, where a crash or a hang costs one task."""

import faulthandler
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any

from loky.backend.context import LokyContext
from pebble import ProcessExpired, ProcessPool

# Calls `task(*arguments(item))` for each item, and yields the items with their ended futures.
Run = Callable[[Callable[..., Any], Iterable[Any], Callable[[Any], Any]], Iterator[tuple[Any, Any]]]

STALLED = 1  # the exit status of a process that faulthandler ends
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class WorkerLost(Exception):
    """The process that ran a task crashed, or `stalled` and was ended."""

    def __init__(self, stalled: bool) -> None:
        super().__init__(stalled)
        self.stalled = stalled


@contextmanager
def processes(count: int) -> Iterator[Run]:
    # Forked children hang on inherited threads, and "spawn" reruns a caller's unguarded script.
    pool = ProcessPool(count, initializer=_start_worker, context=LokyContext())

    def run(
        task: Callable[..., Any], items: Iterable[Any], arguments: Callable[[Any], Any]
    ) -> Iterator[tuple[Any, Any]]:
        waiting = iter(items)
        running: dict[Any, Any] = {}
        while True:
            for item in islice(waiting, 2 * count - len(running)):  # bounds the results held
                running[pool.schedule(task, arguments(item))] = item
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future

    try:
        _start_deaf(pool)
        yield run
    finally:
        pool.stop()
        pool.join()


def _start_deaf(pool: ProcessPool) -> None:
    """Start with Ctrl-C blocked. Workers inherit that, or they would print a traceback each."""
    if os.name == "posix":
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            pool.schedule(int)  # the first task starts them
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def outcome(future: Any) -> Any:
    """The result of an ended task, from this pool or from a cluster."""
    try:
        return future.result()
    except ProcessExpired as error:
        raise WorkerLost(stalled=error.exitcode == STALLED) from error
    except Exception as error:
        if "distributed" in sys.modules and isinstance(
            error, sys.modules["distributed"].KilledWorker
        ):
            raise WorkerLost(stalled=False) from error
        raise


def _start_worker() -> None:
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))  # before NumPy loads
    faulthandler.disable()  # a crash is reported by the parent, in words


@contextmanager
def watchdog(patience: float) -> Iterator[Callable[[], None]]:
    """Yield a function to call on each sign of life. Without one in time, the process ends.

    A limit on the whole task could not tell a hang from a long file. faulthandler's timer needs
    no interpreter lock, so it fires inside a stuck decoder too.
    """
    parent, last = os.getppid(), -patience
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123

        def beat() -> None:
            nonlocal last
            if (now := time.monotonic()) - last > min(1, patience / 4):
                last = now
                if os.getppid() != parent:
                    os._exit(0)  # the job was killed, and nobody awaits the result
                faulthandler.dump_traceback_later(patience, exit=True, file=nowhere)

        beat()
        try:
            yield beat
        finally:
            faulthandler.cancel_dump_traceback_later()

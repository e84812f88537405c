"""Tasks in worker processes, where a crash or a hang costs one task."""

import faulthandler
import gc
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any

from loky import ProcessPoolExecutor
from loky.backend.context import LokyContext
from loky.process_executor import TerminatedWorkerError
from threadpoolctl import threadpool_limits

from dynkern.compute import watchdog
from dynkern.compute.machine import THREAD_LIMITS
from dynkern.compute.watchdog import Loss, WorkerLost
from dynkern.video.environment import ENVIRONMENT, load_decoders_quietly

Ended = Generator[tuple[Any, Future[Any]], None, None]
# Calls `task(*arguments(item))` for each item, and yields the items with their ended futures.
Runner = Callable[[Callable[..., Any], Iterable[Any], Callable[[Any], Any]], Ended]

TASKS_AHEAD = 2  # tasks given to a worker at a time: it never waits, and few results pile up
LOSSES = {watchdog.STALLED: Loss.STALLED, -9: Loss.KILLED}  # by exit status


@contextmanager
def processes(count: int) -> Iterator[Runner]:
    """A task whose process is lost ends in WorkerLost. A daemon may start none, so uses threads."""
    if multiprocessing.current_process().daemon:
        with in_threads(count) as run:
            yield run
        return
    workers = [_Worker() for _ in range(count)]
    try:
        yield lambda *job: _run(workers, *job)
    finally:
        with ThreadPoolExecutor(count) as closing:
            list(closing.map(_Worker.close, workers))


@contextmanager
def in_threads(count: int) -> Iterator[Runner]:
    """For tasks that cannot crash, and whose arguments would be costly to send."""
    pool = ThreadPoolExecutor(count)

    def run(
        task: Callable[..., Any], items: Iterable[Any], arguments: Callable[[Any], Any]
    ) -> Ended:
        waiting, running = iter(items), dict[Future[Any], Any]()
        while True:
            for item in islice(waiting, TASKS_AHEAD * count - len(running)):
                running[pool.submit(task, *arguments(item))] = item
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future

    try:
        with threadpool_limits(1, user_api="blas"):
            yield run
    finally:
        pool.shutdown(cancel_futures=True)


def _run(
    workers: list["_Worker"],
    task: Callable[..., Any],
    items: Iterable[Any],
    arguments: Callable[[Any], Any],
) -> Ended:
    for worker in workers:
        if worker.tasks:  # left by a run that was abandoned
            worker.close()
    waiting = deque(items)
    while waiting or any(worker.tasks for worker in workers):
        for depth in range(TASKS_AHEAD):
            for worker in workers:
                # The last few wait for whichever worker is free first.
                if len(worker.tasks) == depth and len(waiting) > depth * len(workers):
                    worker.start(item := waiting.popleft(), task, arguments(item))
        wait([w.tasks[0][1] for w in workers if w.tasks], return_when=FIRST_COMPLETED)
        for worker in workers:
            if worker.tasks and worker.tasks[0][1].done():
                item, future = worker.tasks.popleft()
                if isinstance(future.exception(), TerminatedWorkerError):
                    waiting.extendleft(later for later, _ in worker.tasks)  # they never began
                    future = worker.lost()
                yield item, future


class _Worker(LokyContext):
    """One process, in an executor of its own, since an executor fails all its tasks with it.

    Unlike multiprocessing's, loky's processes neither inherit threads nor rerun a caller's script.
    """

    def __init__(self) -> None:
        self.tasks: deque[tuple[Any, Future[Any]]] = deque()
        self.executor: ProcessPoolExecutor | None = None

    def Process(self, *arguments: Any, **options: Any) -> Any:
        self.process = LokyContext.Process(*arguments, **options)  # kept for its exit status
        return self.process

    def start(self, item: Any, task: Callable[..., Any], arguments: Iterable[Any]) -> None:
        # Libraries read these as they load, and on Windows from the process's first environment.
        environment = dict.fromkeys(THREAD_LIMITS, "1") | ENVIRONMENT
        self.executor = self.executor or ProcessPoolExecutor(
            1, context=self, initializer=_start_worker, initargs=(os.getpid(),), env=environment
        )
        try:
            with _ctrl_c_blocked():
                future = self.executor.submit(_perform, task, *arguments)
        except TerminatedWorkerError as error:
            future = _failed(error)
        self.tasks.append((item, future))

    def lost(self) -> Future[Any]:
        self.close()
        return _failed(WorkerLost(LOSSES.get(self.process.exitcode, Loss.CRASHED)))

    def close(self) -> None:
        if self.executor:
            self.executor.shutdown(kill_workers=not all(task.done() for _, task in self.tasks))
        self.executor = None
        self.tasks.clear()


def _failed(error: Exception) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_exception(error)
    return future


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """Block Ctrl-C. A worker inherits that, or each would print a traceback."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int) -> None:
    def end_with_parent() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)  # the job was killed, and nobody awaits the result

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.disable()  # a crash is reported by the parent, in words
    load_decoders_quietly()
    watchdog.may_end_process.set()
    threading.Thread(target=end_with_parent, daemon=True).start()


def _perform(task: Callable[..., Any], *arguments: Any) -> Any:
    result = task(*arguments)
    _freeze_modules()
    return result


@cache
def _freeze_modules() -> None:
    """After the first task only. Otherwise loky's collections visit every module's objects."""
    gc.freeze()

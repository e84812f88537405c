"""Tasks on a Dask cluster, behind the same interface as the local pool."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from dynkern.basics.errors import DynkernError, UsageError
from dynkern.basics.progress import log
from dynkern.basics.wording import Option
from dynkern.compute.pool import Ended, Runner
from dynkern.compute.watchdog import Loss, WorkerLost

CONNECT_SECONDS = 5


@contextmanager
def cluster(address: str) -> Iterator[Runner]:
    try:
        import dask
        import distributed
    except ImportError as error:
        raise DynkernError(
            Option("scheduler"),
            " needs dask.distributed. Install dynkern with its `cluster` extra.",
        ) from error
    # Dask logs tracebacks for failures that are reported below in one line.
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client")]
    levels = {logger: logger.level for logger in loggers}
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        with dask.config.set({"distributed.comm.timeouts.connect": f"{CONNECT_SECONDS}s"}):
            client = _connect(distributed, address)
            try:
                yield lambda *job: _run(distributed, client, address, *job)
            finally:
                with suppress(OSError):
                    client.close(timeout=CONNECT_SECONDS)
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def _connect(distributed: Any, address: str) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise DynkernError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, or correct ",
            Option("scheduler"),
            ".",
        ) from error
    except ValueError as error:
        raise UsageError(
            Option("scheduler"), f" is {address!r}. Give one as tcp://HOST:PORT."
        ) from error


def _run(
    distributed: Any,
    client: Any,
    address: str,
    task: Callable[..., Any],
    items: Iterable[Any],
    arguments: Callable[[Any], Any],
) -> Ended:
    waiting, warned = iter(items), False
    running: dict[Any, Any] = {}
    while True:
        with _scheduler_errors(distributed, address):
            slots = sum(client.nthreads().values())
            if not slots and not warned:
                warned = True
                log.warning("Waiting for workers. Start some with `dask worker %s`.", address)
            for item in islice(waiting, max(0, 4 * max(slots, 1) - len(running))):
                running[client.submit(task, *arguments(item), pure=False)] = item
            if not running:
                return
            ask_again = time.monotonic() + 2  # after the scheduler and its workers
            while time.monotonic() < ask_again and not any(future.done() for future in running):
                time.sleep(0.01)
            ended = [(future, _fetch(distributed, future)) for future in running if future.done()]
        for future, result in ended:
            yield running.pop(future), result


def _fetch(distributed: Any, future: Any) -> Future[Any]:
    """A finished task's result or error, brought here while the scheduler is known to answer."""
    fetched: Future[Any] = Future()
    if future.status == "error":
        error = future.exception()
        killed = isinstance(error, distributed.KilledWorker)
        fetched.set_exception(WorkerLost(Loss.UNKNOWN) if killed else error)
    else:
        fetched.set_result(future.result())
    return fetched


@contextmanager
def _scheduler_errors(distributed: Any, address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        lost = OSError | CancelledError | distributed.client.ClosedClientError | AttributeError
        if not isinstance(error, lost):
            raise
        raise DynkernError(
            f"The Dask scheduler at {address} stopped answering. Start it again and rerun the "
            "command; what was already stored is kept."
        ) from error

"""Mapping a function over many items in worker processes, where that repays starting them.

It is for work of many small NumPy calls, such as coding and aligning tracks, which threads would
only take turns at. A task that decodes a file may crash or hang, and needs `Workers` instead.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.basics.errors import DynkernError
from dynkern.basics.wording import Option

Result = TypeVar("Result")

MIN_WORKER_SECONDS = 1.0  # the least work for which a process is started
BATCH_SECONDS = 0.2  # the work that is sent to a process at a time


def starmap(
    function: Callable[..., Result], items: Iterable[tuple], seconds: np.ndarray, jobs: int
) -> Iterator[Result]:
    """`function(*item)` for each item, in order. `seconds` estimates the time that each takes.

    Items are drawn only as they are needed, so they need not all fit in memory.
    """
    count, items = min(jobs, int(seconds.sum() / MIN_WORKER_SECONDS)), iter(items)
    if count < 2:
        with threadpool_limits(1, "blas"):  # the products are so small that threads slow them
            yield from (function(*item) for item in items)
        return
    from dynkern.compute.pool import processes
    from dynkern.compute.watchdog import WorkerLost

    def arguments(batch: int) -> tuple:
        return function, list(islice(items, sizes[batch]))

    sizes = np.unique(seconds.cumsum() // BATCH_SECONDS, return_counts=True)[1]
    ended, due = {}, 0
    with processes(count) as run:
        for batch, future in run(_apply, range(len(sizes)), arguments):
            if isinstance(future.exception(), WorkerLost):
                cause = "A worker was killed, most likely for lack of memory. Lower "
                raise DynkernError(cause, Option("jobs"), ".")
            ended[batch] = future.result()
            while due in ended:
                yield from ended.pop(due)
                due += 1


def _apply(function: Callable[..., Any], items: list[tuple]) -> list[Any]:
    return [function(*item) for item in items]

"""Tasks that read files, run so that whatever a file provokes costs that task alone.

def count_frames(source: Source, beat: Beat) -> int:
    return sum(1 for _ in Video(source, beat=beat).frames())

with Workers(resources.workers) as workers:
    for source, outcome in workers.run(count_frames, sources):
        ...  # the outcome is the count, or an InputError
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from typing import Self, TypeVar

from dynkern.basics.errors import DynkernError, InputError
from dynkern.basics.limits import PATIENCE_SECONDS
from dynkern.basics.wording import Option
from dynkern.compute.cluster import cluster
from dynkern.compute.pool import in_threads, processes
from dynkern.compute.resources import Resources
from dynkern.compute.watchdog import Beat, Loss, WorkerLost, watched

__all__ = ["Beat", "Workers"]

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """Processes that start when they are first needed, and are kept until the context ends.

    A task is a module's function, or a `partial` of one. It is called as `task(item, beat)`, and
    counts as hung unless it calls `beat` at least every `patience` seconds.

    Args:
        count: The most processes; by default, one for each core.
        patience: Seconds without a beat, after which a task is given up.
        isolated: False runs the tasks on threads. That is for arrays in memory, which cannot crash
            a decoder and would be costly to send.
        scheduler: The address of a Dask scheduler, whose workers then run the tasks.
    """

    def __init__(
        self,
        count: int | None = None,
        patience: float = PATIENCE_SECONDS,
        *,
        isolated: bool = True,
        scheduler: str | None = None,
    ) -> None:
        self.count, self.patience = count or Resources().workers, patience
        local = processes if isolated else in_threads
        self._pool = cluster(scheduler) if scheduler else local(self.count)
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._run = self._stack.enter_context(self._pool)
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def run(
        self, task: Callable[[Item, Beat], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | InputError]]:
        """Each item with its result, or with the reason why it has none, as the tasks end.

        A reason leaves out the item's name. Any other DynkernError that a task raises is raised
        here. An item is not blamed for a loss that another may have caused: it runs again, alone.
        """
        suspects: list[Item] = []
        for together in chain([list(items)], ([suspect] for suspect in suspects)):
            ended = self._run(_guarded, together, lambda item: (task, item, self.patience))
            with closing(ended):
                for item, future in ended:
                    try:
                        yield item, future.result()
                    except InputError as error:
                        yield item, error
                    except WorkerLost as lost:
                        if lost.loss in (Loss.KILLED, Loss.UNKNOWN) and len(together) > 1:
                            suspects.append(item)
                        else:
                            yield item, _explain(lost.loss, self.patience)

    def call(self, task: Callable[[Item, Beat], Result], item: Item) -> Result:
        """The result for one item. If it has none, its InputError is raised."""
        [(_, outcome)] = self.run(task, [item])
        if isinstance(outcome, InputError):
            raise outcome
        return outcome


def _guarded(task: Callable[[Item, Beat], Result], item: Item, patience: float) -> Result:
    """Run a task under the watchdog, and turn any surprise into an InputError."""
    try:
        return watched(lambda beat: task(item, beat), patience)
    except (DynkernError, WorkerLost):
        raise
    except MemoryError:
        raise InputError("needs more memory than is left. Lower ", Option("jobs"), ".") from None
    except Exception as error:
        raise InputError(
            f"could not be used ({type(error).__name__}: {error}). Try it re-encoded."
        ) from None


def _explain(loss: Loss, patience: float) -> InputError:
    if loss is Loss.STALLED:
        cause = f"gave no frame for {patience:g} s. Raise "
        return InputError(cause, Option("timeout"), ", or re-encode it.")
    if loss is Loss.CRASHED:
        return InputError("crashed the decoder. Re-encode it.")
    if loss is Loss.KILLED:
        return InputError("had its worker killed, most likely for lack of memory. Give it more.")
    return InputError("ends each worker that tries it. Re-encode it, or give them more memory.")

"""Tasks that each read one file: whatever a file provokes costs that file alone."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, TypeVar

from dynkern.basics.errors import DynkernError, InputError
from dynkern.basics.wording import Option
from dynkern.compute.pool import Runner
from dynkern.compute.watchdog import Beat, Loss, WorkerLost, watched

T = TypeVar("T")
Item = TypeVar("Item")


def guarded(work: Callable[[Beat], T], patience: float) -> T:
    """What a task calls: `work` under the watchdog, with any surprise as an InputError."""
    try:
        return watched(work, patience)
    except (DynkernError, WorkerLost):
        raise
    except MemoryError:
        raise InputError("needs more memory than is left. Lower ", Option("jobs"), ".") from None
    except Exception as error:
        raise InputError(
            f"could not be used ({type(error).__name__}: {error}). Try it re-encoded."
        ) from None


def outcomes(
    run: Runner,
    task: Callable[..., T],
    items: Sequence[Item],
    arguments: Callable[[Item], Any],
    patience: float,
) -> Iterator[tuple[Item, T | InputError]]:
    """Each item with its task's result, or the reason why it has none, in any order.

    An item is not blamed for a loss that another may have caused: it runs again, alone, at the end.
    """
    suspects: list[Item] = []
    for together in chain([items], ([suspect] for suspect in suspects)):
        for item, future in run(task, together, arguments):
            try:
                yield item, future.result()
            except InputError as error:
                yield item, error
            except WorkerLost as lost:
                if lost.loss in (Loss.KILLED, Loss.UNKNOWN) and len(together) > 1:
                    suspects.append(item)
                else:
                    yield item, _explain(lost.loss, patience)


def _explain(loss: Loss, patience: float) -> InputError:
    if loss is Loss.STALLED:
        cause = f"gave no frame for {patience:g} s. Raise "
        return InputError(cause, Option("timeout"), ", or re-encode it.")
    if loss is Loss.CRASHED:
        return InputError("crashed the decoder. Re-encode it.")
    if loss is Loss.KILLED:
        return InputError("had its worker killed, most likely for lack of memory. Give it more.")
    return InputError("ends each worker that tries it. Re-encode it, or give them more memory.")

"""Models as the tile code sees them, and their preparation for a kernel."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.basics.arrays import Arrays, namespace, nbytes, slices, take
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
PIECE_BYTES = 2**24  # of prepared models; preparing takes a few times that for a moment


class Models(Protocol):
    """Some clips' models, which need not be in memory."""

    @property
    def digests(self) -> np.ndarray:
        """Equal for exact copies."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: slice | np.ndarray) -> Self: ...

    def load(self, names: Iterable[str]) -> Arrays: ...


@dataclass(frozen=True)
class LoadedModels:
    arrays: Arrays
    digests: np.ndarray

    def __len__(self) -> int:
        return len(self.digests)

    def __getitem__(self, rows: slice | np.ndarray) -> "LoadedModels":
        return LoadedModels(take(self.arrays, rows), self.digests[rows])

    def load(self, names: Iterable[str]) -> Arrays:
        return {name: self.arrays[name] for name in names}


@dataclass(frozen=True)
class Prepared:
    arrays: Arrays  # on the device
    own: np.ndarray  # each model's raw value against itself

    def __len__(self) -> int:
        return len(self.own)


@contextmanager
def threads(count: int) -> Iterator[Map]:
    """A parallel map. BLAS stays on one thread: the tiles are the better grain to share out."""
    pool = ThreadPoolExecutor(count)
    try:
        with threadpool_limits(1, user_api="blas"):
            yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def sample(kernel: Kernel, models: Models) -> Arrays:
    """One prepared model, from which to judge sizes."""
    return kernel.prepare(models[:1].load(kernel.needs))


def prepare(kernel: Kernel, models: Models, resources: Resources, each: Map) -> Prepared:
    """Load and prepare piece by piece, straight into the arrays that hold the whole."""
    first = resources.to_device(sample(kernel, models))
    arrays = {
        name: namespace(array).empty((len(models), *array.shape[1:]), array.dtype)
        for name, array in first.items()
    }
    own = np.empty(len(models), kernel.dtype)

    def fill(rows: slice) -> None:
        piece = kernel.prepare(models[rows].load(kernel.needs))
        own[rows] = kernel.own(piece)
        for name, array in resources.to_device(piece).items():
            arrays[name][rows] = array

    piece_bytes = min(PIECE_BYTES, resources.budget // (16 * resources.workers))
    list(each(fill, slices(len(models), max(1, min(256, piece_bytes // nbytes(first))))))
    return Prepared(arrays, own)

"""Named arrays that share their first axis: the form in which many models travel together."""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # a NumPy or a CuPy array
Arrays = dict[str, Array]


def namespace(array: Array) -> ModuleType:
    """NumPy or CuPy, whichever holds `array`, so that tile code runs on both."""
    if isinstance(array, np.ndarray):
        return np
    import cupy

    return cupy


def take(arrays: Arrays, rows: int | slice | Array) -> Arrays:
    return {name: array[rows] for name, array in arrays.items()}


def stack(models: Sequence[Arrays]) -> Arrays:
    """Join single models, whose arrays have equal shapes, along a new first axis."""
    return {name: np.stack([model[name] for model in models]) for name in models[0]}


def slices(total: int, size: int) -> list[slice]:
    """Cut `range(total)` into slices of `size` items, but of at least one item."""
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def evenly_sampled(items: Array, most: int) -> Array:
    """Every k-th item, with the smallest k that leaves no more than `most`."""
    return items[:: math.ceil(len(items) / most)]


def true_runs(mask: np.ndarray) -> np.ndarray:
    """(N, 2): where each run of true values starts, and where it stops."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def length(arrays: Arrays) -> int:
    return len(next(iter(arrays.values())))


def nbytes(arrays: Arrays) -> int:
    return sum(array.nbytes for array in arrays.values())


def to_host(array: Array) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.get()

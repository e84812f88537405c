"""Shelves: the arrays of a segment that have one entry each for the same clips, or files."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dynkern.store.records import Entry


class Versioned(NamedTuple):
    """An array's name, and the version of the model that made it."""

    name: str
    version: int


class Shelf(NamedTuple):
    scope: str
    arrays: tuple[Versioned, ...]
    keys: np.ndarray  # the id of each clip, or the fit of each file


Block = dict[Versioned, np.ndarray]  # the entries of some keys; ragged ones as arrays of arrays
Stock = tuple[Shelf, Iterable[Block]]


def shelved(entries: Iterable[Entry]) -> list[Stock]:
    """The entries on as few shelves as will hold them."""
    holders: dict[tuple[str, Versioned], dict[int, Entry]] = defaultdict(dict)
    for entry in entries:
        for name in entry.arrays:
            holders[entry.scope, Versioned(name, entry.version)][entry.key] = entry
    blocks: dict[tuple[str, tuple[int, ...]], Block] = defaultdict(dict)
    for (scope, array), held in holders.items():
        values = [entry.arrays[array.name] for entry in held.values()]
        ragged = array.name in next(iter(held.values())).ragged
        blocks[scope, tuple(held)][array] = column(values, ragged)
    return [
        (Shelf(scope, tuple(block), np.array(keys)), [block])
        for (scope, keys), block in blocks.items()
    ]


def column(values: Sequence[np.ndarray], ragged: bool) -> np.ndarray:
    """One array a key as a stack or, when their lengths differ, an array of arrays."""
    return np.fromiter(values, dtype=object, count=len(values)) if ragged else np.stack(values)

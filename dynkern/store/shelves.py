"""Shelves, and the index that says which segment and row hold each entry of an array.

A shelf is a set of arrays in one segment that each have one entry for the same clips or files.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.store.hdf5 import unpack_texts
from dynkern.store.records import ModelEntry


class VersionedArray(NamedTuple):
    """An array's name, and the version of the model that made it."""

    name: str
    version: int


class Shelf(NamedTuple):
    scope: str
    arrays: tuple[VersionedArray, ...]
    keys: np.ndarray  # the id of each clip, or the fit of each file


# The entries of some keys. Ragged ones are arrays of arrays.
ShelfRows = dict[VersionedArray, np.ndarray]
ShelfContents = tuple[Shelf, Iterable[ShelfRows]]


def shelved(entries: Iterable[ModelEntry]) -> list[ShelfContents]:
    """The entries on as few shelves as will hold them."""
    holders: dict[tuple[str, VersionedArray], dict[int, ModelEntry]] = defaultdict(dict)
    for entry in entries:
        for name in entry.arrays:
            holders[entry.scope, VersionedArray(name, entry.version)][entry.key] = entry
    blocks: dict[tuple[str, tuple[int, ...]], ShelfRows] = defaultdict(dict)
    for (scope, array), held in holders.items():
        values = [entry.arrays[array.name] for entry in held.values()]
        ragged = array.name in next(iter(held.values())).ragged
        blocks[scope, tuple(held)][array] = column(values, ragged)
    return [
        (Shelf(scope, tuple(block), np.array(keys)), [block])
        for (scope, keys), block in blocks.items()
    ]


def column(values: Sequence[np.ndarray], ragged: bool) -> np.ndarray:
    """Stack the values or, if they are `ragged` (of different lengths), make an array of arrays."""
    return np.fromiter(values, dtype=object, count=len(values)) if ragged else np.stack(values)


class Locations(NamedTuple):
    shelf: np.ndarray  # -1 for a key that has no entry
    row: np.ndarray


class ArrayIndex:
    def __init__(self, segments: list[str], tables: Arrays, counts: Arrays) -> None:
        """The arguments are the fields of a Ledger."""
        self.shelves: list[Shelf] = []
        self.segments: list[str] = []  # the segment of each shelf
        if segments:
            keys = np.split(tables["keys"], tables["shelf_sizes"].cumsum())
            texts = unpack_texts(tables["shelves"])
            self.shelves = [Shelf(*_parsed(t), own) for t, own in zip(texts, keys, strict=False)]
            self.segments = np.repeat(segments, counts["shelf_sizes"]).tolist()
        holders = defaultdict(list)
        for number, shelf in enumerate(self.shelves):
            for array in shelf.arrays:
                holders[shelf.scope, array].append(number)
        self._holders = {key: tuple(numbers) for key, numbers in holders.items()}
        self._sorted: dict[tuple[int, ...], tuple[np.ndarray, Locations]] = {}

    def arrays(self, scope: str) -> list[VersionedArray]:
        return [array for own, array in self._holders if own == scope]

    def holders(self, scope: str, array: VersionedArray) -> tuple[int, ...]:
        """The numbers of the shelves that hold an array."""
        return self._holders.get((scope, array), ())

    def places(self, shelves: tuple[int, ...], keys: np.ndarray) -> Locations:
        """Where these shelves hold each key. If a key has two entries, the later one counts."""
        if shelves not in self._sorted:
            self._sorted[shelves] = self._sort(shelves)
        known, places = self._sorted[shelves]
        at = np.searchsorted(known, keys, side="right") - 1
        return Locations(np.where(known[at] == keys, places.shelf[at], -1), places.row[at])

    def _sort(self, shelves: tuple[int, ...]) -> tuple[np.ndarray, Locations]:
        keys = [np.array([-1]), *(self.shelves[n].keys for n in shelves)]  # -1 precedes every key
        shelf = np.repeat([-1, *shelves], [len(own) for own in keys])
        row = np.concatenate([np.arange(len(own)) for own in keys])
        order = np.argsort(joined := np.concatenate(keys), kind="stable")
        return joined[order], Locations(shelf[order], row[order])


@cache  # most segments of a store have the same shelves
def _parsed(description: str) -> tuple[str, tuple[VersionedArray, ...]]:
    shelf = json.loads(description)
    return shelf["scope"], tuple(VersionedArray(*array) for array in shelf["arrays"])

"""Where the entries of each array lie: in which segment, and in which row."""

import json
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.store.segment import unpack
from dynkern.store.shelves import Shelf, Versioned


class Places(NamedTuple):
    shelf: np.ndarray  # -1 for a key that has no entry
    row: np.ndarray


class Index:
    def __init__(self, segments: list[str], tables: Arrays, counts: Arrays) -> None:
        """From the joined tables of `segment.read_tables`, and each segment's share of them."""
        self.shelves: list[Shelf] = []
        self.segments: list[str] = []  # that each shelf is in
        if segments:
            keys = np.split(tables["keys"], tables["shelf_sizes"].cumsum())
            texts = unpack(tables["shelves"])
            self.shelves = [Shelf(*_parsed(t), own) for t, own in zip(texts, keys, strict=False)]
            self.segments = np.repeat(segments, counts["shelf_sizes"]).tolist()
        holders = defaultdict(list)
        for number, shelf in enumerate(self.shelves):
            for array in shelf.arrays:
                holders[shelf.scope, array].append(number)
        self._holders = {key: tuple(numbers) for key, numbers in holders.items()}
        self._sorted: dict[tuple[int, ...], tuple[np.ndarray, Places]] = {}

    def arrays(self, scope: str) -> list[Versioned]:
        return [array for own, array in self._holders if own == scope]

    def holders(self, scope: str, array: Versioned) -> tuple[int, ...]:
        """The shelves that have an array. Arrays with the same ones have the same places."""
        return self._holders.get((scope, array), ())

    def places(self, shelves: tuple[int, ...], keys: np.ndarray) -> Places:
        """Where these shelves hold each key. Of two entries for one key, the later counts."""
        if shelves not in self._sorted:
            self._sorted[shelves] = self._sort(shelves)
        known, places = self._sorted[shelves]
        at = np.searchsorted(known, keys, side="right") - 1
        return Places(np.where(known[at] == keys, places.shelf[at], -1), places.row[at])

    def _sort(self, shelves: tuple[int, ...]) -> tuple[np.ndarray, Places]:
        keys = [np.array([-1]), *(self.shelves[n].keys for n in shelves)]  # -1 precedes every key
        shelf = np.repeat([-1, *shelves], [len(own) for own in keys])
        row = np.concatenate([np.arange(len(own)) for own in keys])
        order = np.argsort(joined := np.concatenate(keys), kind="stable")
        return joined[order], Places(shelf[order], row[order])


@cache  # most segments of a store have the same shelves
def _parsed(description: str) -> tuple[str, tuple[Versioned, ...]]:
    shelf = json.loads(description)
    return shelf["scope"], tuple(Versioned(*array) for array in shelf["arrays"])

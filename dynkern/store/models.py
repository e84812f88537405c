"""Reading the arrays of chosen clips or files, from whichever segments hold them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dynkern.basics.arrays import Arrays, evenly_sampled
from dynkern.basics.errors import StoreError
from dynkern.basics.text import counted
from dynkern.basics.wording import Call, Message, Option, Part
from dynkern.models.table import owner
from dynkern.store import caches, segment
from dynkern.store.base import Store
from dynkern.store.disk import DiskStore
from dynkern.store.ledger import Ledger
from dynkern.store.shelves import ArrayIndex, Locations, ShelfRows, VersionedArray
from dynkern.video.walk import exists

ENTRIES_PER_OPENING = 16  # Condensing this many entries takes about as long as opening a segment.
MAX_FILES_LOOKED_FOR = 200  # This sample is enough to notice a disk that is not mounted.


class SharedLedger:
    """The latest ledger of a store, shared by every slice of some models.

    A pickle holds only the store's path, which keeps a task for another machine small.
    """

    def __init__(self, store: Store, ledger: Ledger) -> None:
        self.store, self.ledger = store, ledger

    @cached_property
    def ledger(self) -> Ledger:
        return self.read_again()

    def read_again(self) -> Ledger:
        self.store.manifest()  # This raises a clear error if the store is not there.
        if self.store.is_export or self.store.in_memory:
            return Ledger.read(self.store)
        return _ledger_of(self.store, tuple(self.store.segments()))

    def __getstate__(self) -> dict[str, Any]:
        return {"store": self.store.absolute()}


@dataclass(frozen=True)
class StoredModels:
    """The arrays of some clips or files. Slicing is free, since nothing is read until `load`."""

    shared: SharedLedger
    scope: str  # "clip" or "file"
    keys: np.ndarray  # the ids of clips, or the fits of files
    digests: np.ndarray  # equal for exact copies

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: slice | np.ndarray) -> "StoredModels":
        return replace(self, keys=self.keys[rows], digests=self.digests[rows])

    @property
    def index(self) -> ArrayIndex:
        return self.shared.ledger.index

    def array_names(self) -> list[str]:
        """Every array of this scope that the store has for any key."""
        return list(dict.fromkeys(array.name for array in self.index.arrays(self.scope)))

    def has(self, names: Iterable[str]) -> np.ndarray:
        """For each clip or file, whether it has all these arrays, up to date."""
        return self.has_versions(map(_wanted, names))

    def has_versions(self, arrays: Iterable[VersionedArray]) -> np.ndarray:
        found = np.ones(len(self), bool)
        for shelves in {self.index.holders(self.scope, array) for array in arrays}:
            found &= self.index.places(shelves, self.keys).shelf >= 0
        return found

    def lack(self, names: Iterable[str]) -> Message | None:
        """None if all have these arrays, or else a message that tells the user how to add them."""
        if not (names := [name for name in names if not self.has([name]).all()]):
            return None
        store, ledger = self.shared.store, self.shared.ledger
        rows, records = ledger.live
        keys = ledger.clips["id" if self.scope == "clip" else "fit"][rows]
        lacking = np.unique(records[~replace(self, keys=keys).has(names)])
        if not len(lacking):
            return Message(
                f"Clips were removed from {store.path} while they were being read. Try again."
            )
        return explain_lack(store, ledger, names, lacking)

    def load(self, names: Iterable[str]) -> Arrays:
        return {array.name: v for array, v in self.load_versions(map(_wanted, names)).items()}

    def load_part(self, names: Iterable[str], part: slice) -> Arrays:
        """The entries of the one clip or file here. Of a ragged one, only `part` is read."""
        loaded = self.load_versions(map(_wanted, names), part)
        return {array.name: entries[0] for array, entries in loaded.items()}

    def load_versions(
        self, arrays: Iterable[VersionedArray], part: slice | None = None
    ) -> ShelfRows:
        arrays = list(arrays)
        while True:
            ledger = self.shared.ledger
            try:
                return self._load(ledger.index, arrays, part)
            except FileNotFoundError:  # `compact` has moved them
                self.shared.ledger = self.shared.read_again()
                if self.shared.ledger.segments == ledger.segments:
                    raise

    def condensed(
        self, name: str, condense: Callable[[np.ndarray], np.ndarray], title: str
    ) -> np.ndarray:
        """Apply `condense` to an array's entries, and cache its results under `title`."""
        index, store, array = self.index, self.shared.store, _wanted(name)
        shelves = index.holders(self.scope, array)
        places = self._places(index, shelves, [array])
        sizes = {index.segments[shelf]: len(index.shelves[shelf].keys) for shelf in shelves}

        def read(part: str) -> Arrays:
            with store.open(part) as file:
                entries = segment.read_entries(file, array, np.arange(sizes[part]))
            return {"entries": condense(entries)}

        summary = f"{title}-{array.version}"
        costs = {part: 1 + size / ENTRIES_PER_OPENING for part, size in sizes.items()}
        try:
            entries = caches.gather(store, summary, list(sizes), read, costs)[0]["entries"]
        except FileNotFoundError:
            return condense(self.load([name])[name])
        starts = np.cumsum([0, *sizes.values()])
        return entries[starts[np.searchsorted(shelves, places.shelf)] + places.row]

    def _places(
        self, index: ArrayIndex, shelves: tuple[int, ...], arrays: list[VersionedArray]
    ) -> Locations:
        places = index.places(shelves, self.keys)
        if (places.shelf < 0).any():
            raise StoreError(self.lack(array.name for array in arrays) or "The store has changed.")
        return places

    def _load(
        self, index: ArrayIndex, arrays: list[VersionedArray], part: slice | None
    ) -> ShelfRows:
        together = defaultdict(list)
        for array in arrays:
            together[index.holders(self.scope, array)].append(array)
        loaded: ShelfRows = {}
        for shelves, own in together.items():
            places = self._places(index, shelves, arrays)
            order = np.lexsort((places.row, places.shelf))
            numbers, starts = np.unique(places.shelf[order], return_index=True)
            for number, group in zip(numbers, np.split(order, starts[1:]), strict=False):
                rows, inverse = np.unique(places.row[group], return_inverse=True)
                with self.shared.store.open(index.segments[number]) as file:
                    read = {array: segment.read_entries(file, array, rows, part) for array in own}
                for array, entries in read.items():
                    if array not in loaded:
                        loaded[array] = np.empty((len(self), *entries.shape[1:]), entries.dtype)
                    loaded[array][group] = entries if len(rows) == len(group) else entries[inverse]
        return loaded


@lru_cache(1)  # A cluster's worker gets many tasks on one store, and reads its ledger once.
def _ledger_of(store: Store, segments: tuple[str, ...]) -> Ledger:
    return Ledger.read(store)


def _wanted(name: str) -> VersionedArray:
    """The version of an array that this release writes. For an unknown model it is 1."""
    model = owner(name)
    return VersionedArray(name, model.version if model else 1)


def explain_lack(store: Store, ledger: Ledger, arrays: list[str], records: np.ndarray) -> Message:
    """Say which models these file records lack, and what to run to add them."""
    if not store.manifest().has_footage:
        cause = f"There are only vectors in {store.path}, and no footage. This needs the videos, "
        fit = Call("fit", vectors="FILE")
        return Message(cause, "so give both those and the vectors to ", fit, ".")
    models = list(dict.fromkeys(model.name if (model := owner(a)) else a for a in arrays))
    noun, verb = ("models", "are") if len(models) > 1 else ("model", "is")
    cause = (
        f"The {noun} {' and '.join(models)} {verb} missing or outdated for {len(records):,} of the "
        f"{counted(len(ledger.held), 'file')} in {store.path}. "
    )
    if store.in_memory:
        return Message(cause, "Make it again, and add that to ", Option("models"), ".")
    if store.is_export:
        fit = Call("fit", models=models)
        return Message(cause, "Run ", fit, " on its store, and export again.")
    place = {} if store == DiskStore.at(None) else {"store": str(store.path)}
    remedy: list[Part] = ["Run ", Call("fit", models=models, **place), "."]
    paths = (ledger.paths[record] for record in evenly_sampled(records, MAX_FILES_LOOKED_FOR))
    if gone := next((path for path in paths if not exists(path)), None):
        remedy += [f" First bring back those out of reach, such as {gone}, or follow them with "]
        remedy += [Call("relocate"), "."]
    return Message(cause, *remedy)

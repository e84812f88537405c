"""Reading the arrays of chosen clips, from whichever segments hold them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.errors import StoreError
from dynkern.store import segment
from dynkern.store.ledger import Ledger
from dynkern.store.store import Store

PLACE = np.dtype([("id", "i8"), ("digest", "i8"), ("segment", "i4"), ("row", "i4")])


@dataclass(frozen=True)
class StoredModels:
    """Where some clips' arrays lie. It is small, so a task can carry it to another machine."""

    store: Store
    segments: list[str]
    places: np.ndarray  # of PLACE

    @classmethod
    def of(cls, store: Store, ledger: Ledger, rows: np.ndarray) -> "StoredModels":
        starts = np.append(0, ledger.sizes.cumsum())
        places = np.empty(len(rows), PLACE)
        places["id"], places["digest"] = ledger.clips["id"][rows], ledger.clips["digest"][rows]
        places["segment"] = np.searchsorted(starts, rows, side="right") - 1
        places["row"] = rows - starts[places["segment"]]
        return cls(Store(store.path.absolute()), ledger.segments, places)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: slice | np.ndarray) -> "StoredModels":
        return replace(self, places=self.places[rows])

    @property
    def digests(self) -> np.ndarray:
        return self.places["digest"]

    def load(self, names: Iterable[str]) -> Arrays:
        names, models = list(names), self
        while True:
            try:
                return models._load(names)
            except FileNotFoundError:
                models = models._found_again()

    def array_names(self) -> list[str]:
        try:
            return segment.array_names(self._path(self.places["segment"][0]))
        except FileNotFoundError:
            return self._found_again().array_names()

    def _path(self, index: int) -> Path:
        return self.store.folder / self.segments[index]

    def _load(self, names: list[str]) -> Arrays:
        loaded: Arrays = {}
        order = np.argsort(self.places["segment"], kind="stable")
        indices, starts = np.unique(self.places["segment"][order], return_index=True)
        for index, group in zip(indices, np.split(order, starts[1:]), strict=True):
            rows, inverse = np.unique(self.places["row"][group], return_inverse=True)
            distinct = len(rows) == len(group)
            for name, array in segment.read_rows(self._path(index), names, rows).items():
                if name not in loaded:
                    loaded[name] = np.empty((len(self), *array.shape[1:]), array.dtype)
                if distinct:
                    loaded[name][group[np.argsort(inverse)]] = array
                else:
                    loaded[name][group] = array[inverse]
        return loaded

    def _found_again(self) -> "StoredModels":
        """The same clips, after `compact` has moved them."""
        self.store.manifest()
        ledger = Ledger.read(self.store)
        ids, rows = np.unique(ledger.clips["id"], return_index=True)
        if ledger.segments == self.segments or not np.isin(self.places["id"], ids).all():
            raise StoreError(
                f"Clips were removed from {self.store.path} while they were being read. "
                "Run the command again."
            )
        return self.of(self.store, ledger, rows[np.searchsorted(ids, self.places["id"])])

"""The ledger: all the records in a store's segments, and which of them are still in force.

Nothing in a store is overwritten. Fitting, moving or removing a file appends a record for its
path, and the record with the latest stamp supersedes the others.
"""

import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.text import natural_key
from dynkern.store import caches, hdf5, segment
from dynkern.store.base import Store
from dynkern.store.records import CLIP, FILE, FORMAT, REMOVED, UNLISTED, FileRecord
from dynkern.store.shelves import ArrayIndex

_EMPTY = {"catalog": np.zeros(0, CLIP), "table": np.zeros(0, FILE), "removed": np.zeros(0, "i8")}


@dataclass(frozen=True)
class Ledger:
    segments: list[str]
    tables: Arrays  # the tables of `segment.read_tables`, joined over all segments
    counts: Arrays  # for each table, the number of rows that came from each segment

    @classmethod
    def read(cls, store: Store) -> "Ledger":
        def read(name: str) -> Arrays:
            with store.open(name) as file:
                tables = segment.read_tables(file, store.path)
            paths = hdf5.unpack_texts(tables["path"])
            return tables | {"order": hdf5.pack_texts(map(natural_key, paths))}

        while True:
            segments = store.segments() if store.exists() else []
            try:
                tables, counts = caches.gather(store, f"ledger-{FORMAT}", segments, read)
            except FileNotFoundError:
                if store.segments() == segments:
                    raise
                continue  # `compact` replaced a segment
            return cls(segments, tables or _EMPTY, counts)

    @cached_property
    def index(self) -> ArrayIndex:
        return ArrayIndex(self.segments, self.tables, self.counts)

    @property
    def sizes(self) -> np.ndarray:
        """The number of clips in each segment."""
        return self.counts.get("catalog", np.zeros(0, int))

    @property
    def clips(self) -> np.ndarray:
        return self.tables["catalog"]

    @property
    def files(self) -> np.ndarray:
        return self.tables["table"]

    def _texts(self, key: str) -> list[str]:
        return hdf5.unpack_texts(self.tables[key]) if len(self.files) else []

    @cached_property
    def paths(self) -> list[str]:
        return self._texts("path")

    @cached_property
    def names(self) -> list[str]:
        return self._texts("name")

    @cached_property
    def fingerprints(self) -> list[str]:
        return self._texts("fingerprint")

    @cached_property
    def latest(self) -> dict[str, int]:
        """For each path, the index of its latest record."""
        order = np.lexsort((self.files["fit"], self.files["stamp"])).tolist()
        paths = self.paths
        return {paths[index]: index for index in order}

    @cached_property
    def held(self) -> np.ndarray:
        """The indices of the latest records, without those that record a removal."""
        latest = np.fromiter(self.latest.values(), np.intp, len(self.latest))
        return latest[self.files["fit"][latest] != REMOVED]

    @cached_property
    def live(self) -> tuple[np.ndarray, np.ndarray]:
        """The row of each clip that has not been replaced or removed, and its file record."""
        records = self.held[np.argsort(self.files["fit"][self.held])]
        fits = self.files["fit"][records]
        rows = self._best_rows()
        rows = rows[np.isin(self.clips["fit"][rows], fits)]
        rows = rows[~np.isin(self.clips["id"][rows], self.tables["removed"])]
        return rows, records[np.searchsorted(fits, self.clips["fit"][rows])]

    def _best_rows(self) -> np.ndarray:
        """One row for each clip: its latest row that has an `order`, or else its latest row.

        Adding the `pixels` model writes a clip's row again, with its order. Another job that read
        the store before that may commit the row without it later on, and must not undo it.
        """
        ids = self.clips["id"]
        best_first = np.lexsort((self.clips["order"] != UNLISTED, ids))[::-1]
        return best_first[np.unique(ids[best_first], return_index=True)[1]]

    @cached_property
    def live_counts(self) -> np.ndarray:
        """How many clips each file record still has."""
        return np.bincount(self.live[1], minlength=len(self.files))

    @cached_property
    def named(self) -> dict[str, int | None]:
        """The current record for each name, or None for a name that several files have."""
        named: dict[str, int | None] = {}
        for record in self.held.tolist():
            named[self.names[record]] = None if self.names[record] in named else record
        return named

    def shown_name(self, record: int) -> str:
        """The path as given, or in full when different files were given under one name."""
        name = self.names[record]
        return self.paths[record] if self.named[name] is None else name

    def natural_ranks(self) -> np.ndarray:
        """Each record's place in the natural order of paths."""
        keys = self._texts("order")
        ranks = np.empty(len(keys), np.intp)
        ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
        return ranks

    def record(self, index: int) -> FileRecord:
        texts = self.paths[index], self.names[index], self.fingerprints[index]
        return FileRecord(*texts, *self.files[index].tolist())

    def is_fitted(self, path: str, fingerprint: str) -> bool:
        """Are all the clips of this file here, from the content that it has now?"""
        index = self.latest.get(path)
        return (
            index is not None
            and self.fingerprints[index] == fingerprint
            and 0 < self.live_counts[index] == self.files["clips"][index]
        )

    def next_stamp(self) -> int:
        """Later than every record seen, even one from a machine whose clock runs ahead."""
        return max(time.time_ns(), int(self.files["stamp"].max(initial=0)) + 1)

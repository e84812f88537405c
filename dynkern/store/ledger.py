"""Every record in a store's segments, and which of them still count."""

import os
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.text import natural_key
from dynkern.store import cache, segment
from dynkern.store.records import CLIP, FILE, REMOVED, FileRecord
from dynkern.store.store import Store

_EMPTY = {"catalog": np.zeros(0, CLIP), "table": np.zeros(0, FILE), "removed": np.zeros(0, "i8")}


@dataclass(frozen=True)
class Ledger:
    segments: list[str]
    sizes: np.ndarray  # clips in each segment
    tables: Arrays  # those of `segment.read_tables`, joined

    @classmethod
    def read(cls, store: Store, refresh: bool = False) -> "Ledger":
        while True:
            segments = store.segments() if store.exists() else []
            try:
                tables, counts = cache.gather(store, "ledger", segments, _read, refresh)
            except FileNotFoundError:
                if store.segments() == segments:
                    raise
                continue  # `compact` replaced a segment
            return cls(segments, counts.get("catalog", np.zeros(0, int)), tables or _EMPTY)

    @property
    def clips(self) -> np.ndarray:
        return self.tables["catalog"]

    @property
    def files(self) -> np.ndarray:
        return self.tables["table"]

    def _texts(self, key: str) -> list[str]:
        return segment.unpack(self.tables[key]) if len(self.files) else []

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
        """For each path, its record that supersedes the others."""
        order = np.lexsort((self.files["fit"], self.files["stamp"])).tolist()
        paths = self.paths
        return {paths[index]: index for index in order}

    @cached_property
    def held(self) -> np.ndarray:
        """The latest records of the paths that hold clips."""
        latest = np.fromiter(self.latest.values(), np.intp, len(self.latest))
        return latest[self.files["fit"][latest] != REMOVED]

    @cached_property
    def live(self) -> tuple[np.ndarray, np.ndarray]:
        """The clips that count, each once, and the file record of each."""
        records = self.held[np.argsort(self.files["fit"][self.held])]
        fits = self.files["fit"][records]
        _, rows = np.unique(self.clips["id"], return_index=True)
        rows = rows[np.isin(self.clips["fit"][rows], fits)]
        rows = rows[~np.isin(self.clips["id"][rows], self.tables["removed"])]
        return rows, records[np.searchsorted(fits, self.clips["fit"][rows])]

    @cached_property
    def live_counts(self) -> np.ndarray:
        """How many clips each file record still has."""
        return np.bincount(self.live[1], minlength=len(self.files))

    def natural_ranks(self) -> np.ndarray:
        """Each record's place in the natural order of paths."""
        keys = self._texts("key")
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


def _read(path: Path) -> Arrays:
    tables = segment.read_tables(path)
    keys = (os.fsencode(natural_key(text)) for text in segment.unpack(tables["path"]))
    return tables | {"key": segment.pack(keys)}

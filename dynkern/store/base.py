"""What every store offers, and the store that is held in memory."""

import io
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path

import h5py
import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.store import segment
from dynkern.store.records import CLIP, Manifest, Transaction
from dynkern.store.segment import SegmentContents
from dynkern.store.shelves import shelved


class Store(ABC):
    """A manifest, segments that never change, and a cache of results that can be computed again."""

    path: Path  # what messages call the store
    in_memory = False

    @property
    def is_export(self) -> bool:
        return False

    @property
    def cache_folder(self) -> Path | None:
        """Where the caches lie, to list or delete them. It may be missing, or read-only."""
        return None

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def manifest(self) -> Manifest: ...

    @abstractmethod
    def establish(self, manifest: Manifest) -> Manifest:
        """Create the store unless it exists, and return the manifest that it has."""

    @abstractmethod
    def segments(self) -> list[str]:
        """The segments' names, the oldest first."""

    @abstractmethod
    def open(self, segment: str) -> AbstractContextManager[h5py.File]:
        """Open a segment. This raises FileNotFoundError if `compact` has replaced it."""

    @abstractmethod
    def add_segment(self, contents: SegmentContents) -> None: ...

    @abstractmethod
    def cached(self, name: str, *keys: str, mapped: bool = False) -> Arrays | None:
        """The given arrays of a cache, or all of them. None if it is missing or damaged.

        Every byte is checked. With `mapped`, the arrays are read-only views of the file.
        """

    @abstractmethod
    def cache(self, name: str, arrays: Arrays) -> None:
        """Keep arrays in the cache. This raises OSError if the store cannot be written to."""

    def absolute(self) -> "Store":
        """The same store, for a process with another working directory."""
        return self

    def commit(self, transaction: Transaction) -> None:
        """Write one new segment, so that readers see all of the transaction or none of it."""
        clips, shelves = np.array(transaction.clips, CLIP), shelved(transaction.entries)
        self.add_segment(SegmentContents(clips, shelves, transaction.files, transaction.removed))


class MemoryStore(Store):
    path = Path("this collection")
    in_memory = True

    def __init__(self) -> None:
        self._manifest: Manifest | None = None
        self._segments: dict[str, bytes] = {}
        self._caches: dict[str, Arrays] = {}

    def exists(self) -> bool:
        return self._manifest is not None

    def manifest(self) -> Manifest:
        assert self._manifest
        return self._manifest

    def establish(self, manifest: Manifest) -> Manifest:
        self._manifest = self._manifest or manifest
        return self._manifest

    def segments(self) -> list[str]:
        return list(self._segments)

    def open(self, segment: str) -> h5py.File:
        return h5py.File(io.BytesIO(self._segments[segment]), "r", rdcc_nbytes=0)

    def add_segment(self, contents: segment.SegmentContents) -> None:
        segment.write(stream := io.BytesIO(), self.manifest(), contents)
        self._segments[str(len(self._segments))] = stream.getvalue()

    def cached(self, name: str, *keys: str, mapped: bool = False) -> Arrays | None:
        arrays = self._caches.get(name)
        return arrays and {key: arrays[key].copy() for key in keys or arrays}

    def cache(self, name: str, arrays: Arrays) -> None:
        self._caches[name] = {key: array.copy() for key, array in arrays.items()}

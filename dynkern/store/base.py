"""What every store offers, on disk or in memory."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path

import h5py
import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.store.records import CLIP, Batch, Manifest
from dynkern.store.segment import Contents
from dynkern.store.shelves import shelved


class Store(ABC):
    """Segments that never change, under one manifest, and a cache of what can be made again."""

    path: Path  # for messages
    in_memory = False

    @property
    def is_export(self) -> bool:
        return False

    @property
    def cache_folder(self) -> Path | None:
        """For caches that must be files of their own. It may be missing, or read-only."""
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
        """Raises FileNotFoundError if `compact` has replaced the segment."""

    @abstractmethod
    def add_segment(self, contents: Contents) -> None: ...

    @abstractmethod
    def cached(self, name: str, *keys: str) -> Arrays | None:
        """The given arrays of a cache, or all of them. None if it is missing or damaged."""

    @abstractmethod
    def cache(self, name: str, arrays: Arrays) -> None:
        """Raises OSError where the store cannot be written to."""

    def absolute(self) -> "Store":
        """The same store, for a process with another working directory."""
        return self

    def commit(self, batch: Batch) -> None:
        clips = np.array(batch.clips, CLIP)
        self.add_segment(Contents(clips, shelved(batch.entries), batch.files, batch.removed))

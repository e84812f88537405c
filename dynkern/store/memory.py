"""A store that writes nothing to disk. Its segments are the same HDF5 files, held as bytes."""

import io
from pathlib import Path

import h5py

from dynkern.basics.arrays import Arrays
from dynkern.store import segment
from dynkern.store.base import Store
from dynkern.store.records import Manifest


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

    def add_segment(self, contents: segment.Contents) -> None:
        segment.write(stream := io.BytesIO(), self.manifest(), contents)
        self._segments[str(len(self._segments))] = stream.getvalue()

    def cached(self, name: str, *keys: str) -> Arrays | None:
        arrays = self._caches.get(name)
        return arrays and {key: arrays[key].copy() for key in keys or arrays}

    def cache(self, name: str, arrays: Arrays) -> None:
        self._caches[name] = {key: array.copy() for key, array in arrays.items()}

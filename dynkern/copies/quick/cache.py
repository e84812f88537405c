"""Samples kept in a store's cache, so that a later scan decodes only the files that are new."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.copies.quick.sample import Sample
from dynkern.store.base import Store

PREFIX = "quick-samples-1-"  # raise the number when samples would change
BATCH_BYTES = 2**26  # of steps in one file of the cache
MAPPED_BYTES = BATCH_BYTES // 4  # a smaller one is read, since each map keeps a file open


class SampleCache:
    """Samples by key. Their steps stay on the disk, unless the store cannot be written to."""

    def __init__(self, store: Store, wanted: Collection[str]) -> None:
        self.samples: dict[str, Sample] = {}
        self._store, self._wanted = store, set(wanted)
        self._unsaved: dict[str, Sample] = {}
        self._unsaved_bytes = 0
        for path in sorted(store.cache_folder.glob(f"{PREFIX}*.npz") if store.cache_folder else ()):
            listed = store.cached(path.stem, "keys")
            if listed and self._wanted.isdisjoint(listed["keys"].tolist()):
                continue
            with suppress(OSError):
                if not self._load(path.stem, path.stat().st_size):
                    path.unlink()

    def add(self, key: str, sample: Sample) -> None:
        self.samples[key] = self._unsaved[key] = sample
        self._unsaved_bytes += sample.steps.nbytes
        if self._unsaved_bytes >= BATCH_BYTES:
            self.save()

    def save(self) -> None:
        batch, size = self._unsaved, self._unsaved_bytes
        self._unsaved, self._unsaved_bytes = {}, 0
        if batch and self._store.cache_folder:
            with suppress(OSError):
                self._store.cache(name := PREFIX + secrets.token_hex(8), _as_arrays(batch))
                self._load(name, size)

    def _load(self, name: str, size: int) -> bool:
        """False if that file of the cache is damaged."""
        facts = self._store.cached(name, "keys", "seconds", "sizes", "starts", "times", "bursts")
        pixels = self._store.cached(name, "steps", mapped=size >= MAPPED_BYTES)
        if not (facts and pixels):
            return False
        steps = np.asarray(pixels["steps"])
        rows = (slice(*ends) for ends in pairwise(facts["starts"]))
        columns = (facts[column].tolist() for column in ("keys", "seconds", "sizes"))
        for own, key, seconds, (width, height) in zip(rows, *columns, strict=True):
            if key in self._wanted:
                times, bursts = facts["times"][own], facts["bursts"][own]
                self.samples[key] = Sample(seconds, (width, height), steps[own], times, bursts)
        return True


def _as_arrays(batch: dict[str, Sample]) -> Arrays:
    samples = batch.values()
    return {
        "keys": np.array(list(batch)),
        "seconds": np.array([sample.seconds for sample in samples]),
        "sizes": np.array([sample.size for sample in samples]),
        "starts": np.cumsum([0, *(len(sample.steps) for sample in samples)]),
        "times": np.concatenate([sample.times for sample in samples]),
        "bursts": np.concatenate([sample.bursts for sample in samples]),
        "steps": np.concatenate([sample.steps for sample in samples]),
    }

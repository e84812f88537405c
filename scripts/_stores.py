"""Stores of any size for timing, grown from models of the sample clips."""

import secrets
from pathlib import Path
from typing import Any

import numpy as np

import dynkern
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from dynkern.store.records import FileRecord
from dynkern.store.segment import Contents
from dynkern.store.shelves import Shelf, Versioned

SAMPLES = Path(__file__).parent.parent / "data" / "clips"
PER_SEGMENT = 200  # about what `fit` commits at a time


def seed_store(path: Path, **settings: Any) -> Clips:
    dynkern.fit(SAMPLES, store=path, **settings)
    return Clips.read(DiskStore.at(path))


def grow(seeds: Clips, path: Path, count: int) -> None:
    """Add clips, each its own file, until the store at `path` has `count`.

    A new clip's blend and sketch are a random mixture of three seeds', so all clips differ. Its
    pixel model is the first of those seeds', shifted in the frame.
    """
    store, random = DiskStore.at(path), np.random.default_rng(count)
    store.establish(seeds.manifest)
    arrays = seeds.models.load(seeds.models.array_names())
    for first in range(len(Clips.read(store)), count, PER_SEGMENT):
        size = min(PER_SEGMENT, count - first)
        picks, shares = random.integers(len(seeds), size=(size, 3)), random.dirichlet([1] * 3, size)
        block = {name: array[picks[:, 0]] for name, array in arrays.items()}
        for name in (name for name in arrays if name.startswith(("blend/", "bag/", "sketch"))):
            mixed = np.einsum("ik,ik...->i...", shares, arrays[name][picks].astype(float))
            block[name] = mixed.astype(arrays[name].dtype)
        for name in ("pixels/C", "pixels/mean"):
            for row, model in enumerate(block[name]):
                model[:] = np.roll(model, 7 * (first + row), axis=0)
        rows = seeds.table[picks[:, 0]]
        rows["id"] = rows["fit"] = rows["digest"] = [secrets.randbits(62) + 1 for _ in rows]
        names = [f"made/{number}.mp4" for number in range(first, first + size)]
        files = [
            FileRecord(f"/{n}", n, "", 1, int(f), 1)
            for n, f in zip(names, rows["fit"], strict=True)
        ]
        versioned = {Versioned(name, 1): array for name, array in block.items()}
        shelf = Shelf("clip", tuple(versioned), rows["id"])
        store.add_segment(Contents(rows, [(shelf, [versioned])], files))
    Clips.read(store)  # which brings the summaries up to date

"""Stores of any size for timing, grown from models of the sample clips."""

import secrets
from pathlib import Path
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter

import dynkern
from dynkern.basics.arrays import Arrays, slices
from dynkern.models.table import named
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from dynkern.store.records import FileRecord
from dynkern.store.segment import SegmentContents
from dynkern.store.shelves import Shelf, VersionedArray

SAMPLES = Path(__file__).parent.parent / "data" / "clips"
PER_SEGMENT = 200  # about what `fit` commits at a time


def seed_store(path: Path, **settings: Any) -> Clips:
    dynkern.fit(SAMPLES, store=path, **settings)
    return Clips.read(DiskStore.at(path))


def grow(seeds: Clips, path: Path, count: int) -> None:
    """Add clips, each its own file, until the store at `path` has `count`.

    A new clip's blend and bag are a random mixture of three seeds', so all clips differ. The rest
    is the first of those seeds', with its pixel model shifted in the frame and its footage moving
    at random. Of each PER_SEGMENT files, the first two share their footage.
    """
    store, random = DiskStore.at(path), np.random.default_rng(count)
    store.establish(seeds.manifest)
    models, have = named(seeds.manifest.models), len(Clips.read(store))
    holders = {"clip": seeds.models, "file": seeds.sources.models}
    arrays = {model: holders[model.scope].load(model.names()) for model in models}
    for part in slices(count - have, PER_SEGMENT):
        numbers = range(have + part.start, have + part.stop)
        picks = random.integers(len(seeds), size=(len(numbers), 3))
        picks[:2] = picks[0]
        rows = seeds.table[picks[:, 0]]
        rows["id"] = rows["fit"] = rows["digest"] = [secrets.randbits(62) + 1 for _ in rows]
        shelves = []
        for model in models:
            varied = _varied(arrays[model], picks, random)
            block = {VersionedArray(name, model.version): array for name, array in varied.items()}
            shelves.append((Shelf(model.scope, tuple(block), rows["id"]), [block]))
        files = [
            FileRecord(f"/made/{number}.mp4", f"made/{number}.mp4", "", 1, int(fit), 1)
            for number, fit in zip(numbers, rows["fit"], strict=True)
        ]
        store.add_segment(SegmentContents(rows, shelves, files))
    Clips.read(store)  # which brings the summaries up to date


def _varied(seeds: Arrays, picks: np.ndarray, random: np.random.Generator) -> Arrays:
    block = {name: array[picks[:, 0]] for name, array in seeds.items()}
    shares = random.dirichlet([1] * 3, len(picks))
    for name, entries in block.items():
        if name.startswith(("blend/", "bag/")):
            entries[:] = np.einsum("ik,ik...->i...", shares, seeds[name][picks].astype(float))
        elif name in ("pixels/C", "pixels/mean"):
            for row, entry in enumerate(entries):
                entry[:] = np.roll(entry, 7 * row, axis=0)
        elif name == "quality/digest":
            entries[:] = random.integers(256, size=entries.shape)
        elif name == "footage/frames":
            for row, entry in enumerate(entries):
                entries[row] = entries[0] if row == 1 else _moving(entry, random)
    return block


def _moving(frames: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The mean picture, under blobs that come and go."""
    count, height, width = frames.shape
    coarse = gaussian_filter(random.standard_normal((count, 6, 8), np.float32), (1.5, 0, 0))
    blobs = coarse.repeat(height // 6, axis=1).repeat(width // 8, axis=2)
    return (frames.mean(axis=0, dtype=np.float32) + 40 * blobs).clip(0, 255).astype(np.uint8)

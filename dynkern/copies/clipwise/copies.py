"""What `search` and `duplicates` need of models: tracks, stills and mirror images."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from dynkern.basics.arrays import Arrays, spans
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.compute.models import Models
from dynkern.copies.clipwise.tracks import Track
from dynkern.models.table import mirror
from dynkern.models.track import shrink
from dynkern.store.clips import Clips
from dynkern.video.settings import FitSettings

TRACK = ("track/frames", "track/scale", "track/mean", "pixels/times")
STILL = 9, 12


def tracks_of(models: Models, rates: np.ndarray) -> list[Track]:
    arrays = models.load(TRACK)
    parts = zip(*(arrays[name] for name in TRACK), rates, strict=True)
    return [Track(X * scale + mean, times, 1 / rate) for X, scale, mean, times, rate in parts]


def stored_tracks(clips: Clips, rows: Iterable[int]) -> dict[int, Track]:
    chosen = np.unique(np.fromiter(rows, np.intp))
    if not len(chosen):
        return {}
    tracks = tracks_of(clips.models[chosen], clips.table["rate"][chosen])
    return dict(zip(chosen.tolist(), tracks, strict=True))


def is_sampled(table: np.ndarray) -> np.ndarray:
    """Which of these catalog rows were too long to be fitted on all their frames?"""
    return table["sampled"] > 0


def mention_samples(clips: Clips, missed: str) -> None:
    if clips.manifest.settings.split == "file" and (count := is_sampled(clips.table).sum()):
        log.warning(
            f"The store has only samples of {counted(count, 'long file')}, so {missed} may be "
            "missed. To cover every frame, fit into another --store with --split windows."
        )


def stills(models: Models) -> np.ndarray:
    """A short vector of each clip's mean picture, whatever its brightness and contrast."""
    parts = []
    for part in spans(len(models), 4096):
        means = models[part].load(["track/mean"])["track/mean"]
        if means.ndim == 3:
            means = shrink(means, STILL).reshape(len(means), -1)
            means -= means.mean(axis=1, keepdims=True)
            means /= np.linalg.norm(means, axis=1, keepdims=True) + 1e-3
        parts.append(means)
    return np.concatenate(parts)


@dataclass(frozen=True)
class Mirrored:
    """Models as if their clips were flipped left to right."""

    models: Models
    settings: FitSettings

    @property
    def digests(self) -> np.ndarray:
        return ~self.models.digests  # negative, and so no stored clip's

    def __len__(self) -> int:
        return len(self.models)

    def __getitem__(self, rows: slice | np.ndarray) -> "Mirrored":
        return replace(self, models=self.models[rows])

    def load(self, names: Iterable[str]) -> Arrays:
        return mirror(self.models.load(names), self.settings)

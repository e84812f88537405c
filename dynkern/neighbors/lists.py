"""Lists of each clip's nearest clips, and the overlapping windows that they pass over."""

from dataclasses import dataclass

import numpy as np

from dynkern.store.clips import Clips

TOUCH_SECONDS = 1e-3  # Clips that overlap by less than this only touch.


@dataclass(frozen=True)
class Neighbors:
    index: np.ndarray  # (N, k), nearest first
    distance: np.ndarray  # (N, k)

    @classmethod
    def of(cls, D: np.ndarray, k: int, *, square: bool = True) -> "Neighbors":
        """The k least of each row of D. In a `square` matrix no clip is its own neighbour."""
        k = min(k, D.shape[1] - square)
        index = np.empty((len(D), k), dtype=np.intp)
        for row, distances in enumerate(D):
            ranked = _least(distances, k + 1)
            index[row] = (ranked[ranked != row] if square else ranked)[:k]
        return cls(index, np.take_along_axis(D, index, axis=1))


def _least(values: np.ndarray, count: int) -> np.ndarray:
    """Positions of the least values, earlier ones first in a tie, without sorting them all."""
    if count >= len(values):
        return np.argsort(values, kind="stable")
    within = np.flatnonzero(~(values > np.partition(values, count - 1)[count - 1]))
    return within[np.argsort(values[within], kind="stable")[:count]]


def overlapping(clips: Clips) -> np.ndarray:
    """For each clip, the range (N, 2) of the clips that share time with it, itself included."""
    ranges = np.arange(len(clips))[:, None] + [0, 1]
    for file in (file for file in _files(clips) if file.stop - file.start > 1):
        start = clips.table["start"][file] + TOUCH_SECONDS
        end = clips.table["end"][file] - TOUCH_SECONDS
        ranges[file, 0] = file.start + np.searchsorted(np.maximum.accumulate(end), start)
        ranges[file, 1] = file.start + np.searchsorted(start, end)
    return ranges


def overlaps_in(clips: Clips, other: Clips) -> np.ndarray:
    """For each clip, the range (N, 2) of another store's clips that share time with it."""
    files = {other.path(file.start): file for file in _files(other)}
    ranges = np.zeros((len(clips), 2), np.intp)
    for own in _files(clips):
        if file := files.get(clips.path(own.start)):
            ours, theirs = clips.table[own], other.table[file]
            latest_ends = np.maximum.accumulate(theirs["end"])
            first = np.searchsorted(latest_ends, ours["start"] + TOUCH_SECONDS)
            last = np.searchsorted(theirs["start"], ours["end"] - TOUCH_SECONDS)
            ranges[own] = file.start + np.column_stack([first, last])
    return ranges


def _files(clips: Clips) -> list[slice]:
    """The clips of each file."""
    return [clips.sources.clips_of(file) for file in range(len(clips.sources))]

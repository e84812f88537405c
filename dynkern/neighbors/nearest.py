"""The nearest clips: exactly in a small store, and through a shortlist in a large one."""

from itertools import pairwise

import numpy as np

from dynkern.basics.limits import MAX_DENSE_CLIPS
from dynkern.compute import reducers
from dynkern.compute.least import least
from dynkern.compute.models import Models
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel
from dynkern.kernels.blend import Blend
from dynkern.kernels.series import Series
from dynkern.neighbors.lists import Neighbors
from dynkern.neighbors.shortlist import rerank, shortlist
from dynkern.store.clips import Clips

LARGE = 2000  # clips, past which a shortlist is several times quicker than all pairs
SHORTLIST = 96  # candidates for each clip, at least; the blend takes them 16 at a time
GRAPH_NEIGHBORS = 15


def is_large(count: int, kernel: Kernel, exact: bool) -> bool:
    """Is a shortlist called for? Only the default kernels have sketches.

    A series' sketch lacks its levels, so it serves only where no matrix can.
    """
    sizes: dict[type, int] = {Blend: LARGE, Series: MAX_DENSE_CLIPS}
    return count > sizes.get(type(kernel), count) and not exact


def nearest(
    kernel: Kernel,
    queries: Models,
    models: Models | None,
    k: int,
    resources: Resources,
    sketches: tuple[np.ndarray, np.ndarray] | None = None,
    excluded: np.ndarray | None = None,
) -> Neighbors:
    """Each query's k nearest in `models`, or else among the queries themselves.

    With the `sketches` of both sides, only a shortlist is compared. `excluded` (Q, 2) gives each
    query a range to pass over. Where that leaves too few, the distance is infinite.
    """
    if sketches is None:
        return Neighbors(*reducers.nearest(kernel, queries, models, k, resources, excluded))
    candidates = shortlist(*sketches, max(SHORTLIST, 3 * k), resources, excluded)
    found = rerank(kernel, queries, models, candidates, resources)
    return Neighbors(*least(candidates, found, k))


def graph(
    clips: Clips, kernel: Kernel, k: int, resources: Resources, sketches: np.ndarray | None
) -> Neighbors:
    """Each clip's k nearest others."""
    itself = np.arange(len(clips))[:, None] + [0, 1]
    sides = None if sketches is None else (sketches, sketches)
    return nearest(kernel, clips.models, None, min(k, len(clips) - 1), resources, sides, itself)


def overlapping(clips: Clips, reach: float = -1e-3) -> np.ndarray:
    """For each clip, the range (N, 2) of the clips that share time with it, itself included.

    With a positive `reach` in seconds, those that merely touch it count too.
    """
    ranges = np.arange(len(clips))[:, None] + [0, 1]
    for file in (file for file in _files(clips) if file.stop - file.start > 1):
        start, end = clips.table["start"][file] - reach, clips.table["end"][file] + reach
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
            first = np.searchsorted(np.maximum.accumulate(theirs["end"]), ours["start"] + 1e-3)
            last = np.searchsorted(theirs["start"], ours["end"] - 1e-3)
            ranges[own] = file.start + np.column_stack([first, last])
    return ranges


def _files(clips: Clips) -> list[slice]:
    bounds = np.flatnonzero(np.diff(clips.files, prepend=-1, append=-1))
    return [slice(start, stop) for start, stop in pairwise(bounds.tolist())]


def nearest_known(D: np.ndarray, k: int, excluded: np.ndarray) -> Neighbors:
    """What `nearest` gives, when the distances are at hand."""
    columns = np.arange(D.shape[1])
    closed = (excluded[:, :1] <= columns) & (columns < excluded[:, 1:])
    return Neighbors.of(np.where(closed, np.inf, D), k, square=False)

"""How odd each clip is, from the distances to its nearest others."""

import math

import numpy as np

from dynkern.neighbors.lists import Neighbors, overlapping, overlaps_in
from dynkern.neighbors.space import ClipSpace
from dynkern.store.clips import Clips

MAX_NEIGHBORS = 30
NORMAL_NEIGHBORS = 5


def scores_among(space: ClipSpace) -> tuple[np.ndarray, Neighbors]:
    """The distance to the last of a few neighbours, so that a few like intruders cannot hide."""
    near = space.nearest(_neighbors_needed(len(space.clips)), excluded=overlapping(space.clips))
    return _farthest(near), near


def outlier_scores(clips: Clips, D: np.ndarray) -> np.ndarray:
    """The scores of `scores_among`, from distances that are at hand."""
    excluded, columns = overlapping(clips), np.arange(len(D))
    closed = (excluded[:, :1] <= columns) & (columns < excluded[:, 1:])
    k = _neighbors_needed(len(D))
    return _farthest(Neighbors.of(np.where(closed, np.inf, D), k, square=False))


def scores_against(clips: Clips, normal: ClipSpace) -> tuple[np.ndarray, Neighbors]:
    """The mean distance to the nearest normal clips. A few of them suffice to vouch for a clip."""
    near = normal.nearest(NORMAL_NEIGHBORS, clips, overlaps_in(clips, normal.clips))
    known = np.isfinite(near.distance)
    return near.distance.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1), near


def _neighbors_needed(count: int) -> int:
    """More than there may be intruders that resemble each other, and under half of all clips."""
    return max(1, min(round(1.5 * math.sqrt(count)), MAX_NEIGHBORS, (count - 1) // 2))


def _farthest(near: Neighbors) -> np.ndarray:
    """An infinite distance stands for a neighbour that is lacking. With none, the score is 0."""
    return near.distance.max(axis=1, where=np.isfinite(near.distance), initial=0.0)

"""How odd each clip is, from the distances to its nearest others."""

import math

import numpy as np

MOST_NEIGHBORS = 30
NORMAL_NEIGHBORS = 5


def neighbors_needed(count: int) -> int:
    """More than there may be intruders that resemble each other, and under half of all clips."""
    return max(1, min(round(1.5 * math.sqrt(count)), MOST_NEIGHBORS, (count - 1) // 2))


def score_among(distances: np.ndarray) -> np.ndarray:
    """The farthest of each row (N, k), so that a small band of intruders cannot hide itself.

    An infinite distance stands for a neighbour that is lacking. With none at all, the score is 0.
    """
    return distances.max(axis=1, where=np.isfinite(distances), initial=0.0)


def score_against(distances: np.ndarray) -> np.ndarray:
    """The mean of each row (N, k): among clips known to be normal, a few can vouch for one."""
    known = np.isfinite(distances)
    return distances.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)

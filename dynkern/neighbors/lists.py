"""Each clip's nearest clips: what large stores have in place of a full matrix."""

from dataclasses import dataclass

import numpy as np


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

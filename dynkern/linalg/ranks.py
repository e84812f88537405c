"""Statistics of order: ranks, medians, and the usual size of a jump between frames."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def ranks_within(groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each item's place, from 0, among the items of its group in the order of their keys."""
    order = np.lexsort((keys, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def median_picture(pictures: Iterable[np.ndarray]) -> np.ndarray:
    """The median at each pixel; of an even number, the upper of the middle two.

    For ten pictures or fewer, sorting by exchanges is about ten times as fast as `np.median`.
    """
    ordered = list(pictures)
    for turn in range(len(ordered)):
        for index in range(turn % 2, len(ordered) - 1, 2):
            pair = ordered[index : index + 2]
            ordered[index : index + 2] = np.minimum(*pair), np.maximum(*pair)
    return ordered[len(ordered) // 2]


def usual_jumps(jumps: np.ndarray, width: int) -> np.ndarray:
    """For each change from one frame to the next, the third largest of the `width` around it.

    A flash or a corrupt frame makes two great jumps, and a repeated frame makes none, so neither
    moves this measure. With fewer than three jumps, it is the smallest.
    """
    third = np.sort(sliding_window_view(jumps, min(len(jumps), width)))[:, -min(len(jumps), 3)]
    return third[np.clip(np.arange(len(jumps)) - width // 2, 0, len(third) - 1)]

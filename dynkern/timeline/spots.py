"""From the oddness of every cell to the oddest spot of each step."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.timeline.cells import pooled

TRAVEL = 3  # cells that an oddity may lie from its own trail of the step before
EXTENT = 0.75  # of a spot's score; the cells around it that are as odd as this belong to it


class Spot(NamedTuple):
    """A score, and a box in shares of the width and height of what is looked at."""

    score: float
    left: float
    top: float
    right: float
    bottom: float


def spots(grids: Iterable[np.ndarray]) -> Iterator[Spot]:
    """One for each grid of oddness (rows, columns), which are of consecutive steps.

    A place is only as odd as 2 × 2 cells together, and as it is again a step before or after.
    """
    reach = np.ones((2 * TRAVEL + 1,) * 2, np.uint8)
    smooth = map(pooled, grids)
    now = next(smooth)
    before = nothing = np.zeros_like(now)
    for after in chain(smooth, [nothing]):
        yield _oddest(np.minimum(now, cv2.dilate(np.maximum(before, after), reach)))
        before, now = now, after


def _oddest(grid: np.ndarray) -> Spot:
    peak = np.unravel_index(grid.argmax(), grid.shape)
    odd = (grid >= EXTENT * grid[peak]).astype(np.uint8)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(odd)
    left, top, width, height, _ = boxes[labels[peak]]
    rows, columns = grid.shape[0] + 2, grid.shape[1] + 2  # an entry spans 3 × 3 squares
    right, bottom = left + width + 2, top + height + 2
    return Spot(grid[peak], left / columns, top / rows, right / columns, bottom / rows)

"""How rarely anything goes a cell's way at its speed, at its place and in the whole scene.

The usual cells vote. The share of the votes that are for a like velocity says how common it is.
"""

from typing import NamedTuple

import cv2
import numpy as np

SLOWER = 0.7  # of a cell's speed; what goes its way at least this fast is like it
RARE, VERY_RARE, ALMOST_NEVER = 0.15, 0.03, 0.01  # shares of what moves

# A car covers hundreds of cells, yet does not show that its lane is one-way.
OCCASION_STEPS = 4  # all the cells at a place within so many steps are one occasion
PLACE_VOTES, SCENE_VOTES = 10, 30  # the most cells that one occasion counts as
PLACE_PRIOR, SCENE_PRIOR = 10, 2  # votes, half of them alike, that are there before any is seen
ALL_COLUMNS = 100  # a reach that spans any frame


class VoteCount(NamedTuple):
    """Each field has a number for every cell that is asked about."""

    alike: np.ndarray  # the votes of the usual cells that go its way, about as fast or faster
    total: np.ndarray

    def share(self, prior: float) -> np.ndarray:
        return (self.alike + prior / 2) / (self.total + prior)


def votes(cells: np.ndarray, most: int, reach: int) -> np.ndarray:
    """Each cell's certainty, lowered until one occasion has `most` within `reach` columns."""
    if not len(cells):
        return np.zeros(0, np.float32)
    moments = cells["recording"].astype(np.int64) << 32 | cells["step"] // OCCASION_STEPS
    place = np.unique(moments, return_inverse=True)[1], cells["column"]
    sums = np.zeros([axis.max() + 1 for axis in place], np.float32)
    np.add.at(sums, place, cells["certainty"])
    near = cv2.boxFilter(
        sums, -1, (2 * reach + 1, 1), normalize=False, borderType=cv2.BORDER_CONSTANT
    )
    return cells["certainty"] * most / np.maximum(near[place], most)


def count_votes(
    cells: np.ndarray, usual: np.ndarray, votes: np.ndarray, asked: np.ndarray
) -> VoteCount:
    """`asked` (cells, usual) is 1 for the usual cells that have a say on each cell."""
    velocity = cells["velocity"]
    speed = np.hypot(*velocity.T)
    enough = speed * (SLOWER * speed - 0.1).clip(0)  # the flow is good to a tenth of a pixel
    alike = velocity @ usual["velocity"].T.copy() > enough[:, None]
    return VoteCount((asked * alike) @ votes, asked @ votes)


def rare_at_place(count: VoteCount) -> np.ndarray:
    return _between(count.share(PLACE_PRIOR), RARE, VERY_RARE) ** 2


def rare_in_scene(count: VoteCount) -> np.ndarray:
    return _between(count.share(SCENE_PRIOR), VERY_RARE, ALMOST_NEVER)


def new_at_place(count: VoteCount) -> np.ndarray:
    """0 where the place has seen enough of a velocity, such as a fast lane, and 1 if none of it."""
    return (1 - count.alike / (RARE * (count.total + PLACE_PRIOR))).clip(0)


def _between(share: np.ndarray, high: float, low: float) -> np.ndarray:
    """It rises from 0 to 1 as the share falls from `high` to `low`."""
    return (np.log(high / share) / np.log(high / low)).clip(0, 1)

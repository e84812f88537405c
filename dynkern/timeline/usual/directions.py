"""How rarely anything goes a cell's way at its speed, at its place and in the whole scene."""

import cv2
import numpy as np

SLOWER = 0.7  # of a cell's speed; what goes its way at least this fast is like it
RARE, VERY_RARE, UNHEARD_OF = 0.15, 0.03, 0.01  # shares of what moves

# A car covers hundreds of cells, yet does not show that its lane is one-way.
OCCASION_STEPS = 4  # all the cells at a place within so many steps are one occasion
PLACE_VOTES, SCENE_VOTES = 10, 30  # the most cells that one occasion counts as
PLACE_PRIOR, SCENE_PRIOR = 10, 2  # votes, half of them alike, that are there before any is seen
ALL_COLUMNS = 100  # a reach that spans any frame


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


def poll(
    cells: np.ndarray, usual: np.ndarray, votes: np.ndarray, asked: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The votes of the usual cells that go each cell's way, and of all of them.

    `asked` (cells, usual) is 1 for those that have a say on that cell.
    """
    velocity = cells["velocity"]
    speed = np.hypot(*velocity.T)
    enough = speed * (SLOWER * speed - 0.1).clip(0)  # the flow is good to a tenth of a pixel
    alike = velocity @ usual["velocity"].T.copy() > enough[:, None]
    return (asked * alike) @ votes, asked @ votes


def rare_at_place(alike: np.ndarray, total: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    return _between((alike + PLACE_PRIOR / 2) / (total + PLACE_PRIOR), RARE, VERY_RARE) ** 2


def rare_in_scene(alike: np.ndarray, total: np.ndarray) -> np.ndarray:
    """From 0 to 1."""
    return _between((alike + SCENE_PRIOR / 2) / (total + SCENE_PRIOR), VERY_RARE, UNHEARD_OF)


def new_at_place(alike: np.ndarray, total: np.ndarray) -> np.ndarray:
    """0 where the place has seen enough of a velocity, such as a fast lane, and 1 if none of it."""
    return (1 - alike / (RARE * (total + PLACE_PRIOR))).clip(0)


def _between(share: np.ndarray, high: float, low: float) -> np.ndarray:
    return (np.log(high / share) / np.log(high / low)).clip(0, 1)

"""Making decoded pictures small: grey for the models, and in colour for the eye."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.video.bars import EVERYTHING, Box, bars_are_lit

COLOUR_SIDE = 128
FLASH = 5  # frames for which the bars may light up and still be bars


class Frame(NamedTuple):
    values: np.ndarray  # uint8 or float32 grey at the store's size, or a feature vector
    colour: np.ndarray | None  # uint8 BGR or grey, in the source's shape


Timed = tuple[float, Frame]


@dataclass
class Shrinker:
    size: tuple[int, int]
    box: Box
    pixel_aspect: float
    resolution: tuple[int, int] = (0, 0)  # of the pictures seen, without their bars
    outgrown: int = 0  # pictures in a row that filled the bars

    def __call__(self, picture: np.ndarray) -> Frame:
        if picture.ndim == 1:
            return Frame(picture, None)
        self.outgrown = self.outgrown + 1 if bars_are_lit(picture, self.box) else 0
        if self.outgrown > FLASH:
            self.box = EVERYTHING
        picture = picture[self.box]
        height, width = picture.shape[:2]
        self.resolution = width, height
        shape = fitted(width * self.pixel_aspect, height, COLOUR_SIDE)
        # Upright video is squeezed least from side to side, where a last halving would blur it.
        picture = _halved(picture, max(2 * self.size[0], shape[0]), max(self.size[1], shape[1]))
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if picture.ndim == 3 else picture
        grey = cv2.resize(grey, self.size, interpolation=cv2.INTER_AREA)
        colour = cv2.resize(_halved(picture, *shape), shape, interpolation=cv2.INTER_LINEAR)
        if colour.dtype != np.uint8:
            colour = cv2.convertScaleAbs(colour.clip(0, 1), alpha=255)
        return Frame(grey, colour)


def fitted(width: float, height: float, side: int) -> tuple[int, int]:
    """The same shape, with no side longer than `side`."""
    scale = min(1, side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def _halved(picture: np.ndarray, least_width: int, least_height: int) -> np.ndarray:
    """Halving has a fast path in OpenCV; averaging over any other area costs several times more."""
    while True:
        height, width = picture.shape[:2]
        room = min(width / least_width, height / least_height)
        if room < 2:
            return picture
        if room >= 8:  # this far from the goal, one row in four is sample enough
            picture = picture[2::4]
            size = round(width / 4), len(picture)
        else:
            size = round(width / 2), round(height / 2)
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)

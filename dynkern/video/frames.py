"""Making decoded pictures small: grey for the models, and in colour for the eye."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.video.bars import Box
from dynkern.video.picture import Picture, as_bytes, as_grey

COLOUR_SIDE = 128
TINT, TINTED = 12, 0.01  # a picture shows colour if channels differ so much in this part of it


class Frame(NamedTuple):
    values: np.ndarray  # uint8 or float32 grey at the store's size, or a feature vector
    colour: np.ndarray | None = None  # uint8 BGR or grey, in the source's shape
    resolution: tuple[int, int] = (0, 0)  # width and height of the part of the picture shown


Timed = tuple[float, Frame]


def shrink(
    picture: Picture, box: Box, size: tuple[int, int], pixel_aspect: float, colour: bool = True
) -> Frame:
    pixels = picture.pixels[box]
    height, width = pixels.shape[:2]
    shape = fitted(width * pixel_aspect, height, COLOUR_SIDE)
    # Upright video is squeezed least from side to side, where a last halving would blur it.
    pixels = _halved(pixels, max(2 * size[0], shape[0]), max(size[1], shape[1]))
    grey = picture.levelled(cv2.resize(as_grey(pixels), size, interpolation=cv2.INTER_AREA))
    if not colour:
        return Frame(grey, None, (width, height))
    shown = cv2.resize(_halved(pixels, *shape), shape, interpolation=cv2.INTER_LINEAR)
    return Frame(grey, as_bytes(shown), (width, height))


def resized(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Close to the mean over each area, and several times quicker."""
    return cv2.resize(_halved(pixels, *size), size, interpolation=cv2.INTER_AREA)


@lru_cache
def fitted(width: float, height: float, side: int) -> tuple[int, int]:
    """The same shape, with no side longer than `side`."""
    scale = min(1, side / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def shows_colour(frame: Frame) -> bool:
    """A grey copy is usually stored with colour planes too, only flat ones."""
    if frame.colour is None or frame.colour.ndim == 2:
        return False
    blue, green, red = cv2.split(frame.colour)
    tint = np.maximum(cv2.absdiff(blue, green), cv2.absdiff(red, green))
    return bool(np.count_nonzero(tint > TINT) > TINTED * tint.size)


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

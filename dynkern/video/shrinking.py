"""Making decoded pictures small: grey for the models, and in colour for the eye."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.video.frames import Frame as Picture
from dynkern.video.frames import as_bytes, as_grey
from dynkern.video.geometry import Box, fitted

COLOUR_SIDE = 128
WAITING_BYTES = 2**16  # the most that a frame keeps, to put off making its colour picture
TINT, TINTED = 12, 0.01  # a picture shows colour if channels differ so much in this part of it


class Frame(NamedTuple):
    values: np.ndarray  # uint8 or float32 grey at the store's size, or a feature vector
    colour: Callable[[], np.ndarray] | None = None  # gives uint8 BGR or grey, in the shape shown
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
    pixels = _halved(pixels, *shape)
    if pixels.base is None and pixels.nbytes <= WAITING_BYTES:  # not the reader's, and small
        return Frame(grey, partial(_shown, pixels, shape), (width, height))  # few are ever shown
    return Frame(grey, _shown(pixels, shape).view, (width, height))


def _shown(pixels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return as_bytes(cv2.resize(pixels, shape, interpolation=cv2.INTER_LINEAR))


def shows_colour(frame: Frame) -> bool:
    """A grey copy is usually stored with colour planes too, only flat ones."""
    if frame.colour is None or (colour := frame.colour()).ndim == 2:
        return False
    blue, green, red = cv2.split(colour)
    tint = np.maximum(cv2.absdiff(blue, green), cv2.absdiff(red, green))
    return bool(np.count_nonzero(tint > TINT) > TINTED * tint.size)


def _halved(pixels: np.ndarray, least_width: int, least_height: int) -> np.ndarray:
    """Halving has a fast path in OpenCV; averaging over any other area costs several times more."""
    height, width = pixels.shape[:2]
    while width >= 2 * least_width and height >= 2 * least_height:
        if width >= 8 * least_width and height >= 8 * least_height:
            pixels = pixels[2::4]  # this far from the goal, one row in four is sample enough
            width, height = round(width / 4), len(pixels)
        else:
            width, height = round(width / 2), round(height / 2)
        pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR)
    return pixels

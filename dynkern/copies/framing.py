"""How one picture was mirrored, turned and cropped to give another."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from dynkern.copies.stretch import WHOLE, Box

BLUR = 0.5  # of a pixel: the Gaussian with which miniatures were made


class Orientation(NamedTuple):
    mirrored: bool = False  # left to right,
    turn: int = 0  # and then clockwise, in degrees

    def apply(self, pictures: np.ndarray) -> np.ndarray:
        if self == UPRIGHT:
            return pictures
        return np.rot90(
            pictures[..., ::-1] if self.mirrored else pictures, self.turn // 90, (-1, -2)
        )

    def move(self, box: Box) -> Box:
        """Where part of a picture ends up."""
        if self.mirrored:
            box = Box(1 - box.right, box.top, 1 - box.left, box.bottom)
        for _ in range(self.turn // 90):
            box = Box(1 - box.bottom, box.left, 1 - box.top, box.right)
        return box

    @property
    def inverse(self) -> "Orientation":
        return self if self.mirrored else Orientation(False, -self.turn % 360)


UPRIGHT = Orientation()
ORIENTATIONS = [Orientation(side, turn) for turn in (0, 90, 180, 270) for side in (False, True)]


def inverse(box: Box) -> Box:
    """Where the whole picture lies, as seen from part of it."""
    width, height = box.right - box.left, box.bottom - box.top
    return Box(-box.left / width, -box.top / height, (1 - box.left) / width, (1 - box.top) / height)


def clipped(box: Box) -> Box:
    return Box(*(min(max(edge, 0.0), 1.0) for edge in box))


@dataclass(frozen=True)
class Axis:
    """One direction of two pictures. The first reaches from `low` to `high` of the other."""

    low: float
    high: float
    size: int  # in pixels
    other_size: int

    @cached_property
    def places(self) -> np.ndarray:
        """From 0 to 1 in the first: the pixels of the coarser picture that lie in both."""
        length = self.high - self.low
        if self.size <= 1.001 * self.other_size * length:
            places = (np.arange(self.size) + 0.5) / self.size
        else:
            places = ((np.arange(self.other_size) + 0.5) / self.other_size - self.low) / length
        own, other = places * self.size, (self.low + places * length) * self.other_size
        inside = np.minimum.reduce([own, self.size - own, other, self.other_size - other])
        return places[inside > 0.25]

    @property
    def pitch(self) -> float:
        """From one of the places to the next, as a share of the other picture."""
        return max((self.high - self.low) / self.size, 1 / self.other_size)

    @cached_property
    def resamplers(self) -> tuple[np.ndarray, np.ndarray]:
        """The matrices that take each picture to those places, equally blurred."""
        length = self.high - self.low
        return (
            _resampler(self.size, self.places, self.pitch / length * self.size),
            _resampler(
                self.other_size, self.low + self.places * length, self.pitch * self.other_size
            ),
        )


_axis = lru_cache(256)(Axis)  # seeds begin at the same few views, whose matrices are then at hand


@dataclass(frozen=True)
class Framing:
    """The first picture is `box` of the other, once that is oriented. A border reaches outside."""

    orientation: Orientation = UPRIGHT
    box: Box = WHOLE

    def axes(self, shape: tuple[int, ...], other_shape: tuple[int, ...]) -> tuple[Axis, Axis]:
        """Down and across, for pictures of these shapes."""
        height, width = other_shape[::-1] if self.orientation.turn % 180 else other_shape
        down = _axis(self.box.top, self.box.bottom, shape[0], height)
        across = _axis(self.box.left, self.box.right, shape[1], width)
        return down, across

    @property
    def crop(self) -> Box:
        return clipped(inverse(self.box))

    @property
    def other_crop(self) -> Box:
        return self.orientation.inverse.move(clipped(self.box))


UNCHANGED = Framing()


def cubic(distance: np.ndarray) -> np.ndarray:
    """The weights of Catmull-Rom interpolation."""
    d = np.abs(distance).astype(np.float32)
    return np.where(d < 1, 1 + d * d * (1.5 * d - 2.5), (d < 2) * (1 - d) * (2 - d) ** 2 / 2)


def _resampler(size: int, places: np.ndarray, coarser: float) -> np.ndarray:
    pixels = np.arange(size)
    weights = cubic(places[:, None] * size - 0.5 - pixels)
    if coarser > 1.1:
        away = (pixels[:, None] - pixels) ** 2 / (2 * BLUR**2 * (coarser**2 - 1))
        weights = weights @ (np.exp(-away) * (away < 8)).astype(np.float32)
    return weights / weights.sum(axis=1, keepdims=True)

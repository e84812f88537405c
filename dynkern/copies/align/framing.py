"""How one picture was mirrored, turned and cropped to give another, and a grid that both share."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from dynkern.copies.filters import cubic
from dynkern.copies.stretch import WHOLE, Rect
from dynkern.video.geometry import UPRIGHT, Orientation

BLUR_PIXELS = 0.5  # the standard deviation of the Gaussian with which tracks were made


@dataclass(frozen=True)
class Axis:
    """One direction of two pictures. The first reaches from `low` to `high` of the other."""

    low: float
    high: float
    size: int  # in pixels
    other_size: int

    @cached_property
    def places(self) -> np.ndarray:
        """The pixels of the coarser picture that lie in both, from 0 to 1 across the first."""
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
        """The distance from one place to the next, as a share of the other picture."""
        return max((self.high - self.low) / self.size, 1 / self.other_size)

    @cached_property
    def resamplers(self) -> tuple[np.ndarray, np.ndarray]:
        """The matrices that take each picture to those places, equally blurred."""
        length = self.high - self.low
        other_places = self.low + self.places * length
        return (
            _resampler(self.size, self.places, self.pitch / length * self.size),
            _resampler(self.other_size, other_places, self.pitch * self.other_size),
        )


_axis = lru_cache(256)(Axis)  # seeds begin at the same few crops, whose matrices are then at hand


@dataclass(frozen=True)
class Framing:
    """The first picture is `region` of the oriented other. With a border, it reaches outside."""

    orientation: Orientation = UPRIGHT
    region: Rect = WHOLE

    def axes(self, shape: tuple[int, ...], other_shape: tuple[int, ...]) -> tuple[Axis, Axis]:
        """Down and across, for pictures of these shapes."""
        height, width = other_shape[::-1] if self.orientation.turn % 180 else other_shape
        left, top, right, bottom = self.region
        return _axis(top, bottom, shape[0], height), _axis(left, right, shape[1], width)

    @property
    def crop(self) -> Rect:
        return self.region.inverse.clipped()

    @property
    def other_crop(self) -> Rect:
        return self.region.clipped().oriented(self.orientation.inverse)


UNCHANGED = Framing()


def _resampler(size: int, places: np.ndarray, coarser: float) -> np.ndarray:
    pixels = np.arange(size)
    weights = cubic(places[:, None] * size - 0.5 - pixels)
    if coarser > 1.1:
        away = (pixels[:, None] - pixels) ** 2 / (2 * BLUR_PIXELS**2 * (coarser**2 - 1))
        weights = weights @ (np.exp(-away) * (away < 8)).astype(np.float32)
    return weights / weights.sum(axis=1, keepdims=True)

"""A whole file as miniature pictures at even steps of time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

FLAT_GREY_LEVELS = 2.5  # a picture that stays within this of one shade shows nothing


@dataclass(frozen=True, eq=False)
class Track:
    """Step i is the mean of the frames around the time `start + (i + 0.5) * step`."""

    frames: np.ndarray  # (T, h, w) grey levels from 0 to 255, or (T, d) features on a like scale
    seen: np.ndarray  # (T,) bool: False in a gap, of which nothing is known
    start: float  # seconds
    end: float
    step: float
    aspect: float = 1.0  # width over height, as displayed
    rate: float = 25.0  # frames a second, that the steps were made from

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def has_pictures(self) -> bool:
        return self.frames.ndim == 3

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def times(self) -> np.ndarray:
        """The middle of each step."""
        return self.start + (np.arange(len(self)) + 0.5) * self.step

    @cached_property
    def blank(self) -> np.ndarray:
        """(T,) bool: the steps that are black, or of any other one shade."""
        if not self.has_pictures:
            return np.zeros(len(self), bool)
        pixels = self.frames.reshape(len(self), -1)
        return self.seen & (np.ptp(pixels, axis=1) < 2 * FLAT_GREY_LEVELS)

    @property
    def shown(self) -> np.ndarray:
        """(T,) bool: the steps that show footage, since they are neither blank nor in a gap."""
        return self.seen & ~self.blank

    def is_like(self, other: "Track") -> bool:
        """Can the two be compared at all?"""
        alike = self.frames.shape[1:] == other.frames.shape[1:]
        return self.step == other.step and (alike or (self.has_pictures and other.has_pictures))

    def during(self, start: float, end: float) -> "Track":
        """The steps between two times. They keep their times."""
        first, last = np.searchsorted(self.times, [start, end]).tolist()
        return replace(
            self,
            frames=self.frames[first:last],
            seen=self.seen[first:last],
            start=self.start + first * self.step,
            end=min(self.start + last * self.step, self.end),
        )

"""What the first two stages find: stretches of footage that two tracks share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from dynkern.video.geometry import Orientation
from dynkern.video.ranges import Span, uncovered

MAX_SPEED = 1.6  # times as fast or as slow: a little past the 1.5 that the manual promises
MIN_OWN_SECONDS = 0.4  # a shorter gap between two stretches may be only the blur at a cut


class Rect(NamedTuple):
    """Part of a picture without its bars, as displayed. The whole runs from 0 to 1 both ways."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    @property
    def inverse(self) -> "Rect":
        """Where the whole picture lies, as seen from this part of it."""
        width, height = self.right - self.left, self.bottom - self.top
        left, top = -self.left / width, -self.top / height
        return Rect(left, top, left + 1 / width, top + 1 / height)

    def clipped(self) -> "Rect":
        return Rect(*(min(max(edge, 0.0), 1.0) for edge in self))

    def oriented(self, orientation: Orientation) -> "Rect":
        """Where this part ends up when its picture is mirrored and turned."""
        left, top, right, bottom = self
        if orientation.mirrored:
            left, right = 1 - right, 1 - left
        for _ in range(orientation.turn // 90):
            left, top, right, bottom = 1 - bottom, left, 1 - top, right
        return Rect(left, top, right, bottom)


WHOLE = Rect()


@dataclass(frozen=True)
class Stretch:
    """The same footage, without a break, in one track and in another. Times are in seconds."""

    start: float
    end: float
    other_start: float
    other_end: float
    match: float  # 1 for the same frames, and near 0 for unrelated ones
    moving: float  # seconds in which both move alike; 0 if they only look the same
    mirrored: bool = False  # the first is the other, flipped left to right,
    turn: int = 0  # and then turned clockwise by 0, 90, 180 or 270 degrees
    crop: Rect = WHOLE  # the part of the first picture that the other shows too
    other_crop: Rect = WHOLE  # the part of the other picture that the first shows too

    @classmethod
    def from_list(cls, values: list[Any]) -> "Stretch":
        *plain, crop, other_crop = values
        return replace(cls(*plain), crop=Rect(*crop), other_crop=Rect(*other_crop))

    def as_list(self) -> list[Any]:
        """The fields in order, as JSON can hold them."""
        return list(vars(self).values())

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def other_seconds(self) -> float:
        return self.other_end - self.other_start

    @property
    def speed(self) -> float:
        """How many times as fast as the other the first plays."""
        return self.other_seconds / self.seconds

    def other_time(self, time: float) -> float:
        """The moment of the other track that the first shows at `time`."""
        return self.other_start + (time - self.start) * self.speed

    def during(self, start: float, end: float) -> "Stretch":
        """The same alignment, from `start` to `end` of the first track."""
        return replace(
            self,
            start=start,
            end=end,
            other_start=self.other_time(start),
            other_end=self.other_time(end),
            moving=min(self.moving, end - start),
        )

    def swapped(self) -> "Stretch":
        """The same stretch, as seen from the other track."""
        times = self.other_start, self.other_end, self.start, self.end
        inverse = Orientation(self.mirrored, self.turn).inverse
        moving = self.moving * self.speed
        return Stretch(*times, self.match, moving, *inverse, self.other_crop, self.crop)


def in_order(stretches: Iterable[Stretch]) -> list[Stretch]:
    return sorted(stretches, key=lambda stretch: (stretch.start, stretch.other_start))


def own_spans(start: float, end: float, stretches: Sequence[Stretch]) -> list[Span]:
    """The times from `start` to `end` that none of these stretches covers."""
    if not stretches:
        return [(start, end)]
    return uncovered((start, end), ((s.start, s.end) for s in stretches), MIN_OWN_SECONDS)


class Pair(NamedTuple):
    """Two tracks, by their numbers, and all that they share, in order of `start`."""

    first: int
    other: int
    stretches: list[Stretch]

    def swapped(self) -> "Pair":
        return Pair(self.other, self.first, in_order(s.swapped() for s in self.stretches))

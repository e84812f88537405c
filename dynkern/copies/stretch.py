"""What is found: stretches of footage that two tracks share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

SLACK = 0.4  # seconds that two stretches may lose between them at a cut


class Box(NamedTuple):
    """Part of a picture without its bars, as displayed. The whole runs from 0 to 1 both ways."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)


WHOLE = Box()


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
    crop: Box = WHOLE  # the part of the first picture that the other shows too
    other_crop: Box = WHOLE  # the part of the other picture that the first shows too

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

    def swapped(self) -> "Stretch":
        """The same stretch, as seen from the other track."""
        return Stretch(
            start=self.other_start,
            end=self.other_end,
            other_start=self.start,
            other_end=self.end,
            match=self.match,
            moving=self.moving * self.speed,
            mirrored=self.mirrored,
            turn=self.turn if self.mirrored else -self.turn % 360,
            crop=self.other_crop,
            other_crop=self.crop,
        )


def own_spans(start: float, end: float, stretches: Sequence[Stretch]) -> list[tuple[float, float]]:
    """The times from `start` to `end` that none of these stretches covers, blur at cuts aside."""
    if not stretches:
        return [(start, end)]
    spans = []
    for first, last in [*sorted((s.start, s.end) for s in stretches), (end, end)]:
        if min(first, end) - start > SLACK:
            spans.append((start, min(first, end)))
        start = max(start, last)
    return spans


class Pair(NamedTuple):
    """Two tracks, by their numbers, and all that they share, in order of `start`."""

    first: int
    other: int
    stretches: list[Stretch]

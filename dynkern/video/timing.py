"""From the timestamps that a file gives to increasing times at a usable rate."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Protocol, TypeVar

import numpy as np

if TYPE_CHECKING:
    from dynkern.video.frames import Frame


class Timed(Protocol):
    @property
    def time(self) -> float: ...


T = TypeVar("T", bound=Timed)

FASTEST_RATE = 32.0  # frames a second that count as "about 30"
GAP_STEPS = 1.7  # above any jitter, below one dropped frame
BLOCK_FRAMES = 32  # The rate is measured over this many frames.
RESTART_SECONDS = 0.5  # a smaller step back is disorder, a larger one a new stream


def clocked(frames: Iterable["Frame"], rate: float) -> Iterator["Frame"]:
    """Set each frame's time to seconds from the first frame.

    A frame whose timestamp is missing (NaN), or steps back, comes one step after the one before.
    """
    step, offset, time = 1 / rate, math.nan, -1 / rate
    for frame in frames:
        expected = time + step
        if math.isnan(offset) or frame.time + offset < time - RESTART_SECONDS:
            offset = expected - frame.time
        time = frame.time + offset if frame.time + offset > time + 1e-6 else expected
        frame.time = time
        yield frame


class DetailSchedule:
    """When to measure a frame at its full resolution.

    That is every half second at first, and half as often each time that the length grows fourfold.
    """

    def __init__(self) -> None:
        self.next = 0.24  # just short of a frame's time at common rates

    def due(self, time: float) -> bool:
        """Is this the first frame at or after such a time? Ask of each frame in turn."""
        due = time >= self.next
        while self.next <= time:
            self.next += 0.5 * 2 ** int(math.log(max(self.next / 2, 1), 4))
        return due


def usual_step(times: np.ndarray) -> float:
    """The mean time from one frame to the next, gaps aside."""
    steps = np.diff(times)
    middle = np.sort(steps)[(len(steps) - 1) // 2]
    # Jitter can put the median well under the mean, so the gaps are sought twice.
    rough = steps[steps < 2.5 * middle].mean()
    return float(steps[steps < GAP_STEPS * rough].mean())


def thinned(frames: Iterable[T], fps: float | None) -> Iterator[T]:
    """The frames nearest to a grid of `fps`; without it, every k-th, to about 30 a second."""
    frames = iter(frames)
    own, due, last = math.inf, -math.inf, -math.inf
    while block := list(islice(frames, BLOCK_FRAMES)):
        if len(block) == BLOCK_FRAMES or (math.isinf(own) and len(block) > 1):
            own = usual_step(np.array([frame.time for frame in block]))
        step = 1 / fps if fps else own * max(1, math.ceil(1 / (own * FASTEST_RATE) - 1e-6))
        for frame in block:
            time = frame.time
            early = step > own * 1.01 and time < due - own * 0.501
            if early or round(time, 3) <= last:  # names give times to the millisecond
                continue
            on_grid = fps is not None and time < due + step / 2
            due, last = (due if on_grid else time) + step, round(time, 3)
            yield frame

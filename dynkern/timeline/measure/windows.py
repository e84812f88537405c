"""Cutting a stream of small frames into windows, so that a long file is never held whole."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np

from dynkern.linalg.ranks import median_picture

Item = TypeVar("Item")

STEP_SECONDS = 0.5  # footage is scored a step at a time
TICKS_PER_SECOND = 10  # one frame of each tick is looked at
WINDOW_STEPS = 20
MARGIN_SECONDS = 2.5  # read on each side of a window, to tell a glitch or a cut from motion
JITTER_SECONDS = 0.01  # a timestamp may come this much early


@dataclass(frozen=True)
class Window:
    """Some steps of a file, with their frames and those of the margins."""

    steps: range  # step n begins n * STEP_SECONDS seconds into the file
    times: np.ndarray  # (T,) seconds
    frames: np.ndarray  # (T, height, width) uint8

    def frames_of(self, step: int) -> range:
        """The frames from the last one at the step's start to the first one at its end."""
        first = int(np.searchsorted(self.times, step * STEP_SECONDS + JITTER_SECONDS)) - 1
        last = int(np.searchsorted(self.times, (step + 1) * STEP_SECONDS - JITTER_SECONDS))
        return range(max(first, 0), min(last + 1, len(self.times)))

    def picture_of(self, step: int) -> np.ndarray:
        """The median of the step's frames, which leaves out insects, rain and corrupt frames."""
        own = self.frames_of(step)[:5]
        return median_picture(self.frames[own if len(own) > 2 else own[:1]])

    @cached_property
    def backdrop(self) -> np.ndarray:
        """The median of the whole window, which leaves out most of what moves."""
        return median_picture(self.frames[:: len(self.frames) // 15 + 1])


def tick(time: float) -> int:
    """Of the frames that share a tick, only the first is looked at."""
    return math.floor((time + JITTER_SECONDS) * TICKS_PER_SECOND)


def step_at(time: float) -> int:
    return math.floor((time + JITTER_SECONDS) / STEP_SECONDS)


def windows(frames: Iterable[tuple[float, np.ndarray]], start: int = 0) -> Iterator[Window]:
    """The windows from step `start` on. Those that fall in a gap of the recording are left out."""
    held: list[tuple[float, np.ndarray]] = []

    def next_window(end: int) -> Iterator[Window]:
        nonlocal start
        held[:] = [
            (time, frame) for time, frame in held if time >= start * STEP_SECONDS - MARGIN_SECONDS
        ]
        steps = range(start, min(start + WINDOW_STEPS, end))
        start = steps.stop
        if any(step_at(time) in steps for time, _ in held):
            times, pictures = zip(*held, strict=True)
            yield Window(steps, np.array(times), np.stack(pictures))

    end = start
    for time, frame in frames:
        end = step_at(time) + 1
        while time > (start + WINDOW_STEPS) * STEP_SECONDS + MARGIN_SECONDS:
            yield from next_window(end)
        held.append((time, frame))
    while start < end:
        yield from next_window(end)


def with_margins(
    items: Iterable[Item], length: int, margin: int
) -> Iterator[tuple[list[Item], range]]:
    """Runs of `length` items, with up to `margin` more on each side; and where the run lies."""
    stream, first = iter(items), 0
    held = list(islice(stream, length + margin))
    while first < len(held):
        yield held, range(first, min(first + length, len(held)))
        dropped = max(first + length - margin, 0)
        held, first = held[dropped:] + list(islice(stream, length)), first + length - dropped

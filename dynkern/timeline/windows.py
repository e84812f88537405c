"""Cutting a stream of small frames into windows, so that a long file is never held whole."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

STEP = 0.5  # seconds; footage is scored a step at a time
RATE = 10  # frames a second that are looked at
WINDOW_STEPS = 20
MARGIN = 2.5  # seconds on each side of a window, which tell a glitch or a cut from motion
JITTER = 0.01  # seconds by which a timestamp may come early


@dataclass(frozen=True)
class Window:
    """Some steps of a file, with their frames and those of the margins."""

    steps: range  # step n begins n * STEP seconds into the file
    times: np.ndarray  # (T,) seconds
    frames: np.ndarray  # (T, height, width) uint8

    def frames_of(self, step: int) -> range:
        """The frames from the last one at the step's start to the first one at its end."""
        first = int(np.searchsorted(self.times, step * STEP + JITTER)) - 1
        last = int(np.searchsorted(self.times, (step + 1) * STEP - JITTER))
        return range(max(first, 0), min(last + 1, len(self.times)))


def tick(time: float) -> int:
    """Of the frames that share a tick, only the first is looked at."""
    return math.floor((time + JITTER) * RATE)


def step_at(time: float) -> int:
    return math.floor((time + JITTER) / STEP)


def windows(frames: Iterable[tuple[float, np.ndarray]], start: int = 0) -> Iterator[Window]:
    """The windows from step `start` on. Those that fall in a gap of the recording are left out."""
    held: list[tuple[float, np.ndarray]] = []

    def next_window(end: int) -> Iterator[Window]:
        nonlocal start
        held[:] = [(time, frame) for time, frame in held if time >= start * STEP - MARGIN]
        steps = range(start, min(start + WINDOW_STEPS, end))
        start = steps.stop
        if any(step_at(time) in steps for time, _ in held):
            times, pictures = zip(*held, strict=True)
            yield Window(steps, np.array(times), np.stack(pictures))

    end = start
    for time, frame in frames:
        end = step_at(time) + 1
        while time > (start + WINDOW_STEPS) * STEP + MARGIN:
            yield from next_window(end)
        held.append((time, frame))
    while start < end:
        yield from next_window(end)

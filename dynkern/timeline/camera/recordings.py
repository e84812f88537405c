"""Joining the files that follow one another into recordings."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, starmap
from pathlib import Path

import cv2
import numpy as np

from dynkern.basics.text import natural_key
from dynkern.timeline.camera.files import CameraFile
from dynkern.timeline.measure.motion import relit
from dynkern.timeline.measure.windows import STEP_SECONDS
from dynkern.video.ranges import Span

MAX_GAP_SECONDS = 2.5  # by the clock; names are rounded, and recorders lose a moment between files

# With no clock, the picture must change no more between two files than it does within each.
CHANGED_GREY_LEVELS = 12
MAX_JUMP_RATIO, MAX_JUMP_SHARE = 1.5, 0.001


class CameraRecording:
    """Files that follow one another. Its steps and its seconds run on from file to file."""

    def __init__(self, files: list[CameraFile], number: int) -> None:
        self.files, self.number = files, number
        *self._first_steps, self.steps = accumulate((file.steps for file in files), initial=0)
        *self._starts, self.seconds = accumulate((file.seconds for file in files), initial=0.0)
        self._places = {file: place for place, file in enumerate(files)}

    def first_step(self, file: CameraFile) -> int:
        return self._first_steps[self._places[file]]

    def start(self, file: CameraFile) -> float:
        return self._starts[self._places[file]]

    def step_starts(self) -> np.ndarray:
        """The second at which each step begins. A file's last step may be a short one."""
        return np.concatenate(
            [self.start(file) + STEP_SECONDS * np.arange(file.steps) for file in self.files]
        )

    def by_file(self, steps: range) -> Iterator[tuple[CameraFile, range]]:
        """Each file that has some of these steps, with its own numbers for them."""
        first, last = (bisect_right(self._first_steps, step) - 1 for step in (steps[0], steps[-1]))
        for file in self.files[first : last + 1]:
            offset = self.first_step(file)
            yield file, range(max(steps.start - offset, 0), min(steps.stop - offset, file.steps))

    def span(self, steps: range) -> Span:
        parts = list(self.by_file(steps))
        (first, first_steps), (last, last_steps) = parts[0], parts[-1]
        start, end = first.span(first_steps)[0], last.span(last_steps)[1]
        return self.start(first) + start, self.start(last) + end

    def file_spans(self, span: Span) -> Iterator[tuple[CameraFile, Span]]:
        """Each file that has some of these seconds, with its own times for them."""
        first, last = (max(bisect_right(self._starts, time) - 1, 0) for time in span)
        for file in self.files[first : last + 1]:
            start, end = (round(time - self.start(file), 3) for time in span)
            if min(end, file.seconds) > max(start, 0) and start <= file.last_frame_time:
                yield file, (max(start, 0), min(end, file.seconds))


def find_recordings(files: Sequence[CameraFile], first_number: int = 0) -> list[CameraRecording]:
    """They come in the order in which their first files were given."""
    chains: list[list[CameraFile]] = []
    for file in sorted(files, key=_order):
        if chains and _follows(chains[-1][-1], file):
            chains[-1].append(file)
        else:
            chains.append([file])
    given = {file: place for place, file in enumerate(files)}
    chains.sort(key=lambda chain: given[chain[0]])
    return [CameraRecording(chain, number) for number, chain in enumerate(chains, first_number)]


def _order(file: CameraFile) -> tuple[object, ...]:
    clock = file.clock.timestamp() if file.clock else 0
    return file.scored, file.normal, clock, natural_key(file.source.path)


def _follows(one: CameraFile, other: CameraFile) -> bool:
    if (one.scored, one.normal) != (other.scored, other.normal):
        return False
    if any(file.source.array is not None or file.is_excerpt for file in (one, other)):
        return False
    if one.clock and other.clock:
        gap = other.clock.timestamp() - one.clock.timestamp() - one.seconds
        return abs(gap) <= MAX_GAP_SECONDS
    together = Path(one.source.path).parent == Path(other.source.path).parent
    return together and not (one.clock or other.clock) and _picture_goes_on(one, other)


def _picture_goes_on(one: CameraFile, other: CameraFile) -> bool:
    if not (one.blocks and other.blocks):
        return False
    ending, beginning = one.blocks[-1].last_frames(), other.blocks[0].first_frames()
    if not (len(ending) and len(beginning)):
        return False
    within = min(max(starmap(_jump, pairwise(side)), default=0) for side in (ending, beginning))
    return _jump(ending[-1], beginning[0]) <= MAX_JUMP_RATIO * within + MAX_JUMP_SHARE


def _jump(before: np.ndarray, after: np.ndarray) -> float:
    """The share of the pixels that change."""
    difference = cv2.blur(relit(after, like=before.astype(np.float32)) - before, (3, 3))
    return float(np.mean(np.abs(difference) > CHANGED_GREY_LEVELS))

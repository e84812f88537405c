"""Some hundred frames of a cut, which are traced together, and the probes that stand for them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dynkern.basics.arrays import slices
from dynkern.copies.conform.looks import looks, resampled
from dynkern.copies.stretch import WHOLE, Rect
from dynkern.models.footage import SHAPE, STEP

PROBE_SIZE = 72, 54  # width and height
BAR_GREY_LEVELS = 0.06  # of the picture's mean: a bar is darker than this, plus BLACK_GREY_LEVELS
BLACK_GREY_LEVELS = 3
NARROWEST = 0.25  # of a frame's side, that bars leave
BLANK_GREY_LEVELS = 1.5  # a picture whose standard deviation is less shows nothing
MIN_JUMP = 0.01  # the mean squared change of a look
JUMP_RATIO = 2.0  # by which a jump exceeds all other changes within JUMP_SECONDS
JUMP_SECONDS = 0.15


class CutProbe(NamedTuple):
    """The mean of a few frames, over about as long as a step of a track."""

    frames: range
    time: float
    picture: np.ndarray
    lit: Rect  # the part between black bars


@dataclass(frozen=True, eq=False)
class CutSection:
    edges: np.ndarray  # (N + 1,) seconds at which each frame starts, and the last one ends
    frames: np.ndarray  # (N, h, w) uint8
    aspect: float

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def times(self) -> np.ndarray:
        return self.edges[:-1]

    @cached_property
    def interval(self) -> float:
        """The usual seconds from one frame to the next."""
        return float(np.median(np.diff(self.edges)))

    def count(self, seconds: float) -> int:
        """The frames in so many seconds; at least one."""
        return max(round(seconds / self.interval), 1)

    @cached_property
    def change(self) -> np.ndarray:
        """(N,) how much each frame's look differs from the one before: about 1 if unrelated."""
        steps = np.diff(looks(self._miniatures, surround=1.5), axis=0)
        return np.append(0, (steps**2).mean(axis=(1, 2)))

    @cached_property
    def contrast(self) -> np.ndarray:
        """(N,) the standard deviation of each frame, in grey levels."""
        return self._miniatures.std(axis=(1, 2))

    @cached_property
    def _miniatures(self) -> np.ndarray:
        parts = (resampled(self.frames[part], WHOLE, SHAPE) for part in slices(len(self), 64))
        return np.concatenate(list(parts))

    @cached_property
    def jumps(self) -> np.ndarray:
        """(N,) bool: the frames at which the picture jumps, so that a new shot may well start."""
        reach = self.count(JUMP_SECONDS)
        around = sliding_window_view(np.pad(self.change, reach), 2 * reach + 1)
        others = np.delete(around, reach, axis=1).max(axis=1)
        return self.change > np.maximum(JUMP_RATIO * others, MIN_JUMP)

    @cached_property
    def probe_of(self) -> np.ndarray:
        """(N,) the probe that each frame is part of. No probe reaches across a jump."""
        last_jump = np.maximum.accumulate(np.arange(len(self)) * self.jumps)
        steps = (self.times - self.times[last_jump] + self.interval / 2) // STEP
        return np.cumsum(self.jumps | (np.diff(steps, prepend=steps[0]) > 0))

    @cached_property
    def probes(self) -> list[CutProbe]:
        starts = np.flatnonzero(np.diff(self.probe_of, prepend=-1)).tolist()
        return [self._probe(first, stop) for first, stop in pairwise([*starts, len(self)])]

    @cached_property
    def blank(self) -> np.ndarray:
        """For each probe, whether it is of one shade all over."""
        return np.array([probe.picture.std() < BLANK_GREY_LEVELS for probe in self.probes])

    @cached_property
    def averaged(self) -> "CutSection":
        """With each frame as blurred in time as a track's steps are."""
        means = [self.frames[probe.frames].mean(axis=0).astype(np.uint8) for probe in self.probes]
        blurred = CutSection(self.edges, np.array(means)[self.probe_of], self.aspect)
        vars(blurred).update(jumps=self.jumps, probes=self.probes)
        return blurred

    def lit(self, frames: range) -> Rect:
        """The part between the bars in most of these frames."""
        probes = self.probes[self.probe_of[frames[0]] : self.probe_of[frames[-1]] + 1]
        return sorted((probe.lit for probe in probes), key=lambda box: box.area)[len(probes) // 2]

    def _probe(self, first: int, stop: int) -> CutProbe:
        mean = self.frames[first:stop].mean(axis=0, dtype=np.float32)
        dark = BLACK_GREY_LEVELS + BAR_GREY_LEVELS * mean.mean()
        top, left = (_bar(mean.max(axis=axis) > dark) for axis in (1, 0))
        picture = cv2.resize(mean, PROBE_SIZE, interpolation=cv2.INTER_AREA)
        time = (self.edges[first] + self.edges[stop]) / 2
        return CutProbe(range(first, stop), time, picture, Rect(left, top, 1 - left, 1 - top))


def _bar(lit: np.ndarray) -> float:
    """The share of a side that each of two facing bars takes."""
    lines = min(lit.argmax(), lit[::-1].argmax())
    share = (lines + 0.5) / len(lit)  # the first lit line is, on average, half bar
    return share if lines and 1 - 2 * share >= NARROWEST else 0.0

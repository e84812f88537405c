"""Straight lines through the misfits of a cut's frames against a source's.

A line says which moment of the source each moment of the cut shows. Since all its frames vote
together, it also places those that could not be placed alone.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dynkern.copies.conform.reels import GreyReel
from dynkern.copies.conform.steps import FASTEST

# A frame costs 0 on its best source frame, and about 1 on a wrong one.
WORST_MISFIT = 0.5  # a frame that fits no better than this is not of this source
UNSOURCED_COST = 0.8
NEW_LINE_COST = 1.5
NOISE_LOG_MISFIT = 0.25  # differences of this size arise between equal frames
ROUND_SPEED_COST = 0.04  # for each frame at a speed such as 0, -1 or 0.5,
ODD_SPEED_COST = 0.05  # and at any other speed but 1
ANCHOR_SECONDS = 0.15  # between the frames through which lines are tried
MAX_LINES = 1200


class Retiming(NamedTuple):
    """At `time` in the cut, the source is at `offset + speed * time`."""

    offset: float
    speed: float

    def __call__(self, time: np.ndarray) -> np.ndarray:
        return self.offset + self.speed * time


def cheapest_labels(costs: np.ndarray, switches: np.ndarray) -> np.ndarray:
    """A label for each frame, given costs[frame, label] and what a change costs at each frame."""
    totals, stays = np.zeros(costs.shape[1]), np.empty(costs.shape, bool)
    best = np.empty(len(costs), np.intp)
    for frame, (own, switch) in enumerate(zip(costs, switches, strict=True)):
        best[frame] = totals.argmin()
        changed = totals[best[frame]] + switch
        stays[frame] = totals <= changed
        totals = np.minimum(totals, changed) + own
    labels, label = np.empty(len(costs), np.intp), totals.argmin()
    for frame in reversed(range(len(costs))):
        labels[frame] = label
        label = label if stays[frame, label] else best[frame]
    return labels


def runs(labels: np.ndarray) -> list[tuple[int, range]]:
    """Each run of equal labels."""
    starts = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist(), len(labels)]
    return [(int(labels[first]), range(first, stop)) for first, stop in pairwise(starts)]


@dataclass
class LineFit:
    """Fits lines to one proposal. An array of lines has rows of an offset and a speed."""

    misfits: np.ndarray  # (frame of the cut, frame of the reel); 1 where they were not compared
    times: np.ndarray  # of the cut's frames
    jumps: np.ndarray
    interval: float  # between the cut's frames
    reel: GreyReel

    def lines(self) -> list[tuple[range, Retiming]]:
        """The frames that each line holds, in order. Frames of another source are left out."""
        found = self._divided(self._candidates())
        if found:
            joined = [_joined(a, b, self.times) for a, b in pairwise(found)]
            found = self._divided(np.array([self._polished(*one) for one in found + joined]))
        return [
            (frames, Retiming(*self._polished(frames, line).tolist())) for frames, line in found
        ]

    @cached_property
    def _costs(self) -> np.ndarray:
        """The cost of each pair of frames, with a last column for times outside the reel."""
        best = self.misfits.min(axis=1, keepdims=True)
        excess = np.log(self.misfits / best)
        compared = self.misfits < 1
        spread = (excess * compared).sum(axis=1) / np.maximum(compared.sum(axis=1), 1)
        costs = np.minimum(excess / (spread[:, None] + NOISE_LOG_MISFIT), 1)
        costs[self.misfits > 1.5 * WORST_MISFIT] = 1
        costs[best[:, 0] > WORST_MISFIT] = 1
        return np.pad(costs, [(0, 0), (0, 1)], constant_values=2)

    @cached_property
    def _round_speeds(self) -> np.ndarray:
        """The second shows each frame of the source once, as when 25 frames a second play at 24."""
        return np.array([1, self.reel.interval / self.interval, 0, -1])

    def _along(self, lines: np.ndarray, frames: range) -> np.ndarray:
        """(frame, line): the costs."""
        rows, (offsets, speeds) = np.arange(frames.start, frames.stop)[:, None], lines.T
        is_round = np.abs(speeds * 20 - np.rint(speeds * 20)) < 1e-6
        is_round |= speeds == self._round_speeds[1]
        prior = np.where(is_round, ROUND_SPEED_COST, ODD_SPEED_COST) * (speeds != 1)
        return self._costs[rows, self.reel.at(offsets + speeds * self.times[rows])] + prior

    def _divided(self, lines: np.ndarray) -> list[tuple[range, np.ndarray]]:
        costs = self._along(lines, range(len(self.times)))
        unsourced = np.where(self.misfits.min(axis=1) > WORST_MISFIT, 0, UNSOURCED_COST)
        switches = NEW_LINE_COST * np.where(self.jumps, 0.5, 1)
        labels = cheapest_labels(np.column_stack([costs, unsourced]), switches)
        return [(frames, lines[label]) for label, frames in runs(labels) if label < len(lines)]

    def _candidates(self) -> np.ndarray:
        """Lines of round speeds through single best frames, and lines through pairs of them."""
        good = np.flatnonzero(self.misfits.min(axis=1) <= WORST_MISFIT)
        anchors = good[:: max(round(ANCHOR_SECONDS / self.interval / 2), 1)]
        here = self.times[anchors]
        there = self.reel.times[self.misfits[anchors].argmin(axis=1)] + self.reel.interval / 2
        parts = [
            np.column_stack([there - s * here, np.full(len(here), s)]) for s in self._round_speeds
        ]
        for lag in 2 ** np.arange(1, max(len(anchors) - 1, 1).bit_length()):
            speeds = (there[lag:] - there[:-lag]) / (here[lag:] - here[:-lag])
            parts.append(np.column_stack([there[lag:] - speeds * here[lag:], speeds]))
        lines = np.unique(np.concatenate(parts).round(6), axis=0)
        lines = lines[np.abs(lines[:, 1]) <= FASTEST]
        plain = lines[:, 1] == 1
        others = lines[~plain][:: len(lines) // MAX_LINES + 1]
        return np.concatenate([lines[plain], others])

    def _polished(self, frames: range, line: np.ndarray) -> np.ndarray:
        """The best line close to this one. Of equally good ones it takes the middle."""
        first, last = self.times[frames[0]], self.times[frames[-1]]
        middle, seconds = (first + last) / 2, max(last - first, self.interval)
        for frames_off in 2, 0.3:
            nudges = self.reel.interval * frames_off * np.linspace(-1, 1, 13)
            near = line[1] + 2 * nudges / seconds
            rounded = [np.rint(line[1] * steps) / steps for steps in (1, 4, 20)]
            speeds = np.array([*self._round_speeds, *rounded, *near]).repeat(len(nudges))
            centres = line[0] + line[1] * middle + np.resize(nudges, len(speeds))
            lines = np.column_stack([centres - speeds * middle, speeds])
            costs = self._along(lines, frames).sum(axis=0)
            best = (costs <= costs.min() + 1e-6) & (speeds == speeds[costs.argmin()])
            line = np.array([np.median(lines[best, 0]), speeds[costs.argmin()]])
        return line


def _joined(
    first: tuple[range, np.ndarray], second: tuple[range, np.ndarray], times: np.ndarray
) -> tuple[range, np.ndarray]:
    """One line in place of two."""
    here = [times[frames.start : frames.stop] for frames, _ in (first, second)]
    there = [line[0] + line[1] * own for own, (_, line) in zip(here, (first, second), strict=True)]
    speed, offset = np.polyfit(np.concatenate(here), np.concatenate(there), 1)
    return range(first[0].start, second[0].stop), np.array([offset, speed])

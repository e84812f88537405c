"""From a proposal to edits: the decoded frames decide."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from dynkern.copies.conform.comparison import Comparison, best_placement
from dynkern.copies.conform.edits import Edit
from dynkern.copies.conform.motion import measure_motion
from dynkern.copies.conform.placement import apart, usual_placements
from dynkern.copies.conform.proposals import Proposal
from dynkern.copies.conform.reels import Reel
from dynkern.copies.conform.retiming import WORST_MISFIT, LineFit, Retiming
from dynkern.copies.conform.section import Section
from dynkern.copies.stretch import Rect
from dynkern.video.ranges import Span

MARGIN_SECONDS = 0.25  # of the cut, that are tried beyond a proposal unless it ends at a jump
REACH_SECONDS = 0.45  # of the source, that are tried on both sides of the track's time
BLOCK_SECONDS = 1.0
KEY_PROBES = 4  # between the frames whose placement is measured
NEAR_PLACEMENT = 0.06  # of the picture's side: a usual placement that is further off is not tried
SAME_PLACEMENT = 0.004
BREAK_RATIO = 1.5  # a jump at which the misfit changes so much may lead to another take


@dataclass(frozen=True, eq=False)
class Tracing:
    section: Section
    proposal: Proposal

    @cached_property
    def frames(self) -> range:
        section, margin = self.section, self.section.count(MARGIN_SECONDS)
        probes = section.probes[self.proposal.probes]
        first, stop = probes[0].frames.start, probes[-1].frames.stop
        jumps = np.flatnonzero(section.jumps)
        first = jumps[jumps <= first].max(initial=max(first - margin, 0))
        return range(first, jumps[jumps >= stop].min(initial=min(stop + margin, len(section))))

    @cached_property
    def span(self) -> Span:
        """The seconds of the source that are needed."""
        return max(float(self._bands[:, 0].min()), 0.0), float(self._bands[:, 1].max())

    def edits(self, reel: Reel) -> Iterator[Edit]:
        section, first = self.section, self.frames.start
        if not len(reel.times):
            return
        placements = self._placements(reel)
        misfits = np.ones((len(self.frames), len(reel.times)), np.float32)
        for rows in blocks(range(len(self.frames)), section):
            own = slice(rows.start, rows.stop)
            band = self._band(reel, own)
            comparison = Comparison(section, self.frames[own], placements[own], reel)
            misfits[own, band] = comparison.misfits(band)
        times, jumps = (
            section.times[first : self.frames.stop],
            section.jumps[first : self.frames.stop],
        )
        for rows, line in LineFit(misfits, times, jumps, section.interval, reel).lines():
            along = misfits[rows, reel.at(line(times[rows]))]
            for part in _unbroken(along, jumps[rows], section.count(MARGIN_SECONDS)):
                own = slice(rows.start + part.start, rows.start + part.stop)
                yield self._judged(self.frames[own], line, placements[own], along[part], reel)

    @cached_property
    def _bands(self) -> np.ndarray:
        """(frame, 2): the times of the source between which each frame is sought."""
        times = self.section.times[self.frames]
        here = np.array([probe.time for probe in self.section.probes[self.proposal.probes]])
        there = np.array([match.time for match in self.proposal.matches])
        speed = np.ptp(there) / np.ptp(here) if len(here) > 2 else 2
        reach = REACH_SECONDS + max(speed, 1) * np.abs(times - times.clip(here[0], here[-1]))
        expected = np.interp(times, here, there)
        return np.column_stack([expected - reach, expected + reach])

    def _band(self, reel: Reel, rows: slice) -> slice:
        first, stop = np.searchsorted(
            reel.times, [self._bands[rows].min(), self._bands[rows].max()]
        )
        first = max(first - 1, 0)
        return slice(first, max(stop, first + 1))

    def _placements(self, reel: Reel) -> np.ndarray:
        """(frame, 4): measured at some frames, and linear between them and beyond."""
        section, matches = self.section, self.proposal.matches
        keys, found = list[int](), list[Rect]()
        chosen = np.linspace(0, len(matches) - 1, -(-(len(matches) - 1) // KEY_PROBES) + 1)
        for match in (matches[index] for index in np.rint(chosen).astype(int)):
            probe, guess = section.probes[match.probe], match.placement
            frame, mirrored = probe.frames[len(probe.frames) // 2], guess.left > guess.right
            usual = usual_placements(reel.aspect, section.aspect, probe.lit, mirrored) + found[-1:]
            near = [box for box in dict.fromkeys(usual) if apart(box, guess) < NEAR_PLACEMENT]
            band = self._band(reel, slice(frame - self.frames.start, frame - self.frames.start + 1))
            placement, misfit = best_placement(section, frame, guess, near, reel, band)
            if misfit <= WORST_MISFIT:
                keys.append(frame)
                found.append(placement)
        boxes = np.array(found or [matches[len(matches) // 2].placement])
        typical = np.median(boxes, axis=0)
        if len(boxes) < 2 or np.mean([apart(box, typical) < SAME_PLACEMENT for box in boxes]) > 0.7:
            return np.tile(typical, (len(self.frames), 1))
        after = np.searchsorted(keys, self.frames).clip(1, len(keys) - 1)
        share = (np.array(self.frames) - np.take(keys, after - 1)) / np.diff(keys)[after - 1]
        return boxes[after - 1] + share.clip(-1, 2)[:, None] * (boxes[after] - boxes[after - 1])

    def _judged(
        self, frames: range, line: Retiming, placements: np.ndarray, misfits: np.ndarray, reel: Reel
    ) -> Edit:
        numbers = reel.at(line(self.section.times[frames]))
        parts = (slice(rows.start, rows.stop) for rows in blocks(range(len(frames)), self.section))
        motion = measure_motion(
            (Comparison(self.section, frames[own], placements[own], reel), numbers[own])
            for own in parts
        )
        return Edit(self.proposal.file, frames, line, placements, misfits, motion)


def blocks(frames: range, section: Section) -> list[range]:
    """These frames in nearly equal parts of about BLOCK_SECONDS."""
    count = max(round(len(frames) / section.count(BLOCK_SECONDS)), 1)
    bounds = np.linspace(0, len(frames), count + 1).astype(int).tolist()
    return [frames[first:stop] for first, stop in pairwise(bounds)]


def _unbroken(misfits: np.ndarray, jumps: np.ndarray, reach: int) -> list[slice]:
    """The frames of one line, in parts that are each judged as a whole."""
    logs, breaks = np.log(misfits), [0]
    for frame in (np.flatnonzero(jumps[1:]) + 1).tolist():
        before, after = logs[max(frame - reach, 0) : frame], logs[frame : frame + reach]
        if abs(np.median(before) - np.median(after)) > np.log(BREAK_RATIO):
            breaks.append(frame)
    return [slice(first, stop) for first, stop in pairwise([*breaks, len(misfits)])]

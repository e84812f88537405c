"""From a proposal to edits: the decoded frames decide."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from dynkern.copies.conform.comparison import Comparison
from dynkern.copies.conform.edits import Edit
from dynkern.copies.conform.motion import MotionVerdict, measure_motion
from dynkern.copies.conform.placement import apart, usual_placements
from dynkern.copies.conform.proposals import Proposal
from dynkern.copies.conform.reels import GreyReel
from dynkern.copies.conform.retiming import WORST_MISFIT, LineFit
from dynkern.copies.conform.section import CutSection
from dynkern.copies.conform.steps import StepMatch
from dynkern.copies.stretch import Rect
from dynkern.video.ranges import Span

MARGIN_SECONDS = 0.25  # of the cut, that are tried beyond a proposal unless it ends at a jump
REACH_SECONDS = 0.4  # of the source, that are tried on both sides of the track's time
BLOCK_SECONDS = 1.25  # of the cut, that are compared on one grid
KEY_PROBES = 5  # between the frames whose placement is measured
NEAR_PLACEMENT = 0.06  # of the picture's side: a usual placement that is further off is not tried
SAME_PLACEMENT = 0.004
BREAK_RATIO = 1.5  # a jump at which the misfit changes so much may lead to another take
WORST_STILL_MISFIT = 0.12  # with no motion to confirm it, a match must be this close
SAME_SCENE_MISFIT = 0.08
SUPPORTED_AGREEMENT = 0.5  # is enough for part of a line that is confirmed elsewhere


@dataclass(frozen=True, eq=False)
class Tracing:
    section: CutSection
    proposal: Proposal

    @cached_property
    def frames(self) -> range:
        section, margin = self.section, self.section.count(MARGIN_SECONDS)
        probes = section.probes[self.proposal.probes]
        first, stop = probes[0].frames.start, probes[-1].frames.stop
        # The tracks cannot follow a source through its own cut if only a few frames come after it.
        bounds = np.flatnonzero([True, *section.jumps[1:], True])
        first = bounds[(bounds < first) & (bounds > first - margin)].min(initial=first)
        stop = bounds[(bounds > stop) & (bounds < stop + margin)].max(initial=stop)
        jumps = np.flatnonzero(section.jumps)
        first = jumps[jumps <= first].max(initial=max(first - margin, 0))
        return range(first, jumps[jumps >= stop].min(initial=min(stop + margin, len(section))))

    @cached_property
    def span(self) -> Span:
        """The seconds of the source that are needed."""
        return max(float(self._bands.min()), 0.0), float(self._bands.max())

    def edits(self, reel: GreyReel) -> list[Edit]:
        """The edits that motion confirms, or that are still and very alike."""
        if not len(reel.times):
            return []
        section, frames, placements = self.section, self.frames, self._placements(reel)
        count = max(round(len(frames) / section.count(BLOCK_SECONDS)), 1)
        misfits, blocks = np.ones((len(frames), len(reel.times)), np.float32), []
        for first, stop in pairwise(np.linspace(0, len(frames), count + 1).astype(int).tolist()):
            own, band = slice(first, stop), self._band(reel, frames[first:stop])
            blocks.append(Comparison(section, frames[own], placements[own], reel, band))
            misfits[own, band] = blocks[-1].misfits()
        times, jumps, edits = section.times[frames], section.jumps[frames], []
        for rows, line in LineFit(misfits, times, jumps, section.interval, reel).lines():
            numbers = reel.at(line(times))
            along = misfits[np.arange(len(frames)), numbers]
            for own in self._unbroken(rows, along):
                motion = measure_motion(blocks, frames[own], numbers[own])
                file = self.proposal.file
                edits.append(Edit(file, frames[own], line, placements[own], along[own], motion))
        return _credible(edits, section)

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

    def _band(self, reel: GreyReel, frames: range) -> slice:
        bands = self._bands[frames.start - self.frames.start :][: len(frames)]
        first, stop = np.searchsorted(reel.times, [bands.min(), bands.max()]).tolist()
        return slice(max(first - 1, 0), max(stop, 1))

    def _placements(self, reel: GreyReel) -> np.ndarray:
        """(frame, 4): measured at some frames, and linear between them and beyond."""
        matches = self.proposal.matches
        middle = matches[len(matches) // 2]
        if all(match.placement == middle.placement for match in matches):
            # The tracks miss a slight push-in, which would show at the end of a long shot.
            some = [middle] if len(matches) <= 4 * KEY_PROBES else [matches[2], matches[-3]]
            if len(found := self._measured(some, reel)) == len(some) and _are_same(found):
                return np.tile(next(iter(found.values())), (len(self.frames), 1))
        count = -(-(len(matches) - 1) // KEY_PROBES) + 1
        some = [matches[round(index)] for index in np.linspace(0, len(matches) - 1, count)]
        found = self._measured(some, reel) or {0: middle.placement}
        keys, boxes = np.array([*found]), np.array([*found.values()])
        if _are_same(found):
            return np.tile(np.median(boxes, axis=0), (len(self.frames), 1))
        after = np.searchsorted(keys, self.frames).clip(1, len(keys) - 1)
        share = (np.array(self.frames) - keys[after - 1]) / np.diff(keys)[after - 1]
        return boxes[after - 1] + share.clip(-1, 2)[:, None] * (boxes[after] - boxes[after - 1])

    def _measured(self, matches: list[StepMatch], reel: GreyReel) -> dict[int, Rect]:
        """The placement of the middle frame of each of these probes, if it fits at all."""
        section, found = self.section, dict[int, Rect]()
        for match in matches:
            probe, guess = section.probes[match.probe], match.placement
            frames = probe.frames[len(probe.frames) // 2 :][:1]
            usual = usual_placements(
                reel.aspect, section.aspect, probe.lit, guess.left > guess.right
            )
            near = [
                box for box in usual + [*found.values()][-1:] if apart(box, guess) < NEAR_PLACEMENT
            ]
            one = Comparison(section, frames, np.array([guess]), reel, self._band(reel, frames))
            placement, misfit = one.best_placement(near)
            if misfit <= WORST_MISFIT:
                found[frames[0]] = placement
        return found

    def _unbroken(self, rows: range, misfits: np.ndarray) -> list[slice]:
        """The rows of one line, in parts that are each judged as a whole."""
        logs, reach, breaks = np.log(misfits), self.section.count(MARGIN_SECONDS), [rows.start]
        for row in rows[1:]:
            if self.section.jumps[self.frames[row]]:
                before = np.median(logs[max(row - reach, rows.start) : row])
                after = np.median(logs[row : min(row + reach, rows.stop)])
                if abs(after - before) > np.log(BREAK_RATIO):
                    breaks.append(row)
        return [slice(first, stop) for first, stop in pairwise([*breaks, rows.stop])]


def _are_same(placements: dict[int, Rect]) -> bool:
    """Are they all alike, but for a few that were badly measured?"""
    typical = np.median([*placements.values()], axis=0)
    alike = sum(apart(one, typical) < SAME_PLACEMENT for one in placements.values())
    return alike > 0.7 * len(placements)


def _credible(edits: list[Edit], section: CutSection) -> list[Edit]:
    def is_still(edit: Edit) -> bool:
        """A quiet second within another take's shot is no find, however like the source it is."""
        return edit.evidence is MotionVerdict.STILL and not any(
            other.evidence is MotionVerdict.CONTRADICTED
            and other.misfit < SAME_SCENE_MISFIT
            and len(other.frames) >= section.count(MARGIN_SECONDS)
            and _are_one_shot(edit.frames, other.frames, section)
            for other in edits
        )

    confirmed = {e.retiming: e.motion for e in edits if e.evidence is MotionVerdict.CONFIRMED}
    kept = []
    for edit in edits:
        if edit.evidence is MotionVerdict.CONFIRMED:
            kept.append(edit)
        elif edit.retiming in confirmed and edit.motion.agreement > SUPPORTED_AGREEMENT:
            kept.append(replace(edit, motion=confirmed[edit.retiming]))
        elif is_still(edit) and edit.misfit < WORST_STILL_MISFIT:
            kept.append(edit)
    return kept


def _are_one_shot(first: range, second: range, section: CutSection) -> bool:
    between = slice(min(first.stop, second.stop), max(first.start, second.start) + 1)
    return not section.jumps[between].any()

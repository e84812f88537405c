"""From the index's guesses to proposals: runs of probes that one track explains."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import spans
from dynkern.copies.conform.archive import Archive, Guess
from dynkern.copies.conform.looks import looks, misfits, part_of, resampled
from dynkern.copies.conform.placement import apart, registered, shown_part, usual_placements
from dynkern.copies.conform.section import Section
from dynkern.copies.stretch import Rect
from dynkern.models.footage import SHAPE

SURROUND_PIXELS = 1.5
PATCH_PIXELS = 6
LEAST_PIXELS = 5  # of a track's picture, in each direction, that the cut must show
FASTEST = 4.5  # times the source's own speed
HOPELESS_MISFIT = 0.5  # of a guess before its placement is improved
SEED_MISFIT = 0.25  # the worst with which a proposal starts,
FOLLOW_MISFIT = 0.55  # and with which it goes on
BETTER = 0.85  # of a misfit: anything more is no real improvement
JUMP_WORSE = 2.0  # a misfit that grows by this factor at a jump ends a proposal
UNUSUAL = 1.5  # times its misfit: in a pan, a wrong time fits as well if it is also shifted
SCANNED_STEPS = 8000
STEP_PRIOR = 0.04  # the cost, in log misfit, of each step away from the expected one


class StepMatch(NamedTuple):
    """How well one probe agrees with one moment of a track."""

    probe: int
    time: float  # in the source
    placement: Rect
    misfit: float


@dataclass(eq=False)
class Proposal:
    file: int
    matches: list[StepMatch]  # of consecutive probes
    is_usual: bool  # the source is placed as editing programs do unasked

    @property
    def probes(self) -> slice:
        return slice(self.matches[0].probe, self.matches[-1].probe + 1)

    @property
    def misfits(self) -> np.ndarray:
        return np.array([match.misfit for match in self.matches]) * (
            1 if self.is_usual else UNUSUAL
        )

    def passes(self, file: int, probe: int, time: float, seconds: float) -> bool:
        """Does it put this probe within so many seconds of this time of this file?"""
        index = probe - self.matches[0].probe
        inside = file == self.file and 0 <= index < len(self.matches)
        return inside and abs(self.matches[index].time - time) <= seconds


@dataclass
class Proposer:
    section: Section
    archive: Archive
    made: list[Proposal] = field(default_factory=list)

    def time_of(self, guess: Guess) -> float:
        track = self.archive.timing(guess.file)
        return track.start + (guess.step + 0.5) * track.step

    def is_known(self, guess: Guess) -> bool:
        """Does a proposal already go where this guess points?"""
        return any(
            made.file == guess.file
            and made.passes(made.file, guess.probe, self.time_of(guess), 0.3)
            for made in self.made
        )

    def is_usual(self, file: int, probe: int, placement: Rect) -> bool:
        aspects = self.archive.timing(file).aspect, self.section.aspect
        usual = usual_placements(
            *aspects, self.section.probes[probe].lit, placement.left > placement.right
        )
        return any(apart(box, placement) < 0.015 for box in usual)

    def checked(self, guess: Guess, hopeless: float) -> StepMatch:
        """A guess at the best of the steps around it, and better placed unless it is `hopeless`."""
        time, worth = self.time_of(guess), (0, min(hopeless, HOPELESS_MISFIT))
        return self._matched(guess.file, guess.probe, guess.placement, time, 0.3, worth, rounds=4)

    def follow(self, file: int, seed: StepMatch, wanted: np.ndarray) -> Proposal:
        """Go on both ways from a match, while the track explains the cut and probes are `wanted`."""
        before, after = (list(self._onward(file, seed, way, wanted)) for way in (-1, 1))
        self.made.append(
            Proposal(
                file, [*before[::-1], seed, *after], self.is_usual(file, seed.probe, seed.placement)
            )
        )
        return self.made[-1]

    def scanned(self, like: StepMatch, near: Guess, probes: list[int]) -> Iterable[Guess]:
        """For each probe, the best of all steps around a guess, placed as in the match `like`.

        The index finds a fixed camera by its background, but often not the moment.
        """
        part, cells = _whole_pixels(
            shown_part([like.placement], self.section.probes[like.probe].lit)
        )
        first = max(near.step - SCANNED_STEPS // 2, 0)
        frames = self.archive.steps(near.file, first, first + SCANNED_STEPS).frames
        pictures = np.array([self.section.probes[probe].picture for probe in probes])
        shape = frames[0][cells].shape
        ours = looks(resampled(pictures, part_of(like.placement, part), shape), SURROUND_PIXELS)
        theirs = (frames[batch, *cells].astype(np.float32) for batch in spans(len(frames), 512))
        found = np.hstack([misfits(ours, looks(t, SURROUND_PIXELS), PATCH_PIXELS) for t in theirs])
        for probe, row in zip(probes, found, strict=True):
            # Its rank among the guesses is above that of any correlation.
            yield Guess(2 - row.min(), probe, near.file, first + int(row.argmin()), like.placement)

    def _onward(
        self, file: int, seed: StepMatch, direction: int, wanted: np.ndarray
    ) -> Iterable[StepMatch]:
        probes, path = self.section.probes, [seed]
        for number in range(
            seed.probe + direction, len(probes) if direction > 0 else -1, direction
        ):
            last, recent = path[-1], path[-4:]
            at_jump = self.section.jumps[probes[max(number, last.probe)].frames[0]]
            if not wanted[number] and (at_jump or not wanted[[m.probe for m in recent]].any()):
                return
            seconds = probes[number].time - probes[last.probe].time
            expected = last.time + seconds * self._speed(path[-8:])
            reach = (FASTEST + 1) * abs(seconds) + 0.1
            usual = median(match.misfit for match in recent)
            match = self._matched(
                file,
                number,
                last.placement,
                expected,
                reach,
                (1.4 * usual, FOLLOW_MISFIT + 0.1),
                rounds=2,
            )
            if match.misfit > FOLLOW_MISFIT or (at_jump and match.misfit > JUMP_WORSE * usual):
                return
            path.append(match)
            yield match

    def _speed(self, path: list[StepMatch]) -> float:
        """That of the latest matches, unless it is too close to 1 for a track to tell."""
        first, last = path[0], path[-1]
        seconds = self.section.probes[last.probe].time - self.section.probes[first.probe].time
        passed = last.time - first.time
        return passed / seconds if abs(passed - seconds) > 0.2 and seconds else 1.0

    def _matched(
        self,
        file: int,
        number: int,
        placement: Rect,
        time: float,
        reach: float,
        worth: tuple[float, float],
        rounds: int,
    ) -> StepMatch:
        """The best step within `reach` seconds. A misfit in the range `worth` gets a new placement."""
        probe = self.section.probes[number]
        part, cells = _whole_pixels(shown_part([placement], probe.lit))
        track = self.archive.during(file, time - reach, time + reach)
        pictures = track.frames[:, cells[0], cells[1]].astype(np.float32)
        if min(pictures.shape[1:]) < LEAST_PIXELS or not len(pictures):
            return StepMatch(number, time, placement, 1.0)
        theirs, times = looks(pictures, SURROUND_PIXELS), track.times
        prior = np.exp(STEP_PRIOR * np.minimum(np.abs(times - time) / track.step, 3))

        def best(placement: Rect) -> tuple[int, StepMatch]:
            ours = resampled(probe.picture[None], part_of(placement, part), theirs.shape[1:])
            [row] = misfits(looks(ours, SURROUND_PIXELS), theirs, PATCH_PIXELS)
            step = int(np.argmin(row * prior))
            # Within its step the expected time is kept, lest rounding add up along a still shot.
            moment = min(max(time, times[step] - track.step / 2), times[step] + track.step / 2)
            return step, StepMatch(number, float(moment), placement, float(row[step]))

        step, match = best(placement)
        if not worth[0] < match.misfit < worth[1]:
            return match
        target = theirs[step]
        _, moved = best(registered(probe.picture, placement, part, target, SURROUND_PIXELS, rounds))
        needed = UNUSUAL if self.is_usual(file, number, placement) else 1
        return moved if needed * moved.misfit < BETTER * match.misfit else match


def _whole_pixels(part: Rect) -> tuple[Rect, tuple[slice, slice]]:
    """The pixels of a track's picture that lie mostly within a part of it."""
    height, width = SHAPE
    left, top = int(part.left * width + 0.75), int(part.top * height + 0.75)
    right = max(int(part.right * width + 0.25), left)
    bottom = max(int(part.bottom * height + 0.25), top)
    box = Rect(left / width, top / height, right / width, bottom / height)
    return box, (slice(top, bottom), slice(left, right))

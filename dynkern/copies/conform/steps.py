"""Probes of a cut against the steps of a stored track: which moment fits best, and placed how."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.copies.conform.archive import Archive, Guess
from dynkern.copies.conform.looks import looks, misfits, part_of, resampled
from dynkern.copies.conform.placement import apart, registered, shown_part, usual_placements
from dynkern.copies.conform.section import CutSection
from dynkern.copies.stretch import Rect
from dynkern.models.footage import SHAPE

SURROUND_PIXELS = 1.5
PATCH_PIXELS = 6
MIN_PIXELS = 5  # of a track's picture, in each direction, that the cut must show
FASTEST = 4.5  # times the source's own speed
GUESS_SECONDS = 1.1  # by which a guess may be out, since the index skips steps that look the same
SCANNED_STEPS = 8000
STEP_PRIOR = 0.04  # the cost, in log misfit, of each step away from the expected one

WORST_MISFIT = 0.55  # with which a track still explains a probe
BETTER = 0.85  # of a misfit: anything more is no real improvement
UNUSUAL = 1.5  # times its misfit, since in a pan a wrong moment fits too if it is also shifted
USUAL_WITHIN = 0.015  # of the picture's side
DRIFTED = 1.4  # a misfit that grows by this factor calls for a new placement,
JUMPED = 2.0  # and one that grows by this factor at a jump ends a shot


class StepMatch(NamedTuple):
    """How well one probe agrees with one moment of a track."""

    probe: int
    file: int
    time: float  # in the source
    placement: Rect
    misfit: float


@dataclass(frozen=True)
class StepMatcher:
    section: CutSection
    archive: Archive

    def checked(self, guess: Guess, hopeless: float) -> StepMatch:
        """A guess at the best of the steps around it, and better placed unless it is `hopeless`."""
        worth = 0, min(hopeless, WORST_MISFIT)
        return self._best(_unchecked(guess), GUESS_SECONDS, worth, rounds=4)

    def as_guessed(self, guess: Guess) -> StepMatch:
        """A guess at its own time and placement."""
        return self._best(_unchecked(guess), 0, (0, 0), rounds=0)

    def onward(self, seed: StepMatch, direction: int, wanted: np.ndarray) -> Iterator[StepMatch]:
        """The next probes in one direction, while they are `wanted` and the track explains them."""
        probes, path = self.section.probes, [seed]
        while 0 <= (number := path[-1].probe + direction) < len(probes):
            last, recent = path[-1], path[-4:]
            at_jump = self.section.jumps[probes[max(number, last.probe)].frames[0]]
            if not wanted[number] and (at_jump or not any(wanted[m.probe] for m in recent)):
                return
            seconds = probes[number].time - probes[last.probe].time
            expected = last._replace(probe=number, time=last.time + seconds * self._speed(path))
            typical = median(match.misfit for match in recent)
            reach, worth = FASTEST * abs(seconds) + 0.1, (DRIFTED * typical, WORST_MISFIT / BETTER)
            path.append(match := self._best(expected, reach, worth, rounds=2))
            if match.misfit > WORST_MISFIT or (at_jump and match.misfit > JUMPED * typical):
                return
            yield match

    def scanned(self, near: Guess, probes: list[int]) -> Iterator[Guess]:
        """For each probe, the best of thousands of steps around a guess, placed as that is."""
        part, pixels = self._shown(near.probe, near.placement)
        first = max(self.archive.step_at(near.file, near.time) - SCANNED_STEPS // 2, 0)
        track = self.archive.steps(near.file, first, first + SCANNED_STEPS)
        steps = track.frames[:, *pixels]
        pictures = np.array([self.section.probes[probe].picture for probe in probes])
        ours = _looks(resampled(pictures, part_of(near.placement, part), steps.shape[1:]))
        batches = (_looks(steps[batch]) for batch in slices(len(steps), 512))
        found = np.hstack([misfits(ours, theirs, PATCH_PIXELS) for theirs in batches])
        for probe, row in zip(probes, found, strict=True):
            time = float(track.times[row.argmin()])
            yield Guess(1 - row.min(), probe, near.file, time, near.placement)

    def handicap(self, probe: int, file: int, placement: Rect) -> float:
        """The factor by which a misfit counts more, unless the placement is a usual one."""
        aspects = self.archive.timing(file).aspect, self.section.aspect
        lit = self.section.probes[probe].lit
        usual = usual_placements(*aspects, lit, mirrored=placement.left > placement.right)
        return 1.0 if any(apart(one, placement) < USUAL_WITHIN for one in usual) else UNUSUAL

    def _speed(self, path: list[StepMatch]) -> float:
        """The speed over a path's last second, or 1 if a track cannot tell it from that."""
        first, last = path[-8:][0], path[-1]
        seconds = self.section.probes[last.probe].time - self.section.probes[first.probe].time
        passed = last.time - first.time
        return passed / seconds if abs(passed - seconds) > 0.2 else 1.0

    def _best(
        self, expected: StepMatch, reach: float, worth: tuple[float, float], rounds: int
    ) -> StepMatch:
        """The best step within `reach` seconds. It is placed anew if its misfit is `worth` that."""
        picture, time = self.section.probes[expected.probe].picture, expected.time
        part, pixels = self._shown(expected.probe, expected.placement)
        track = self.archive.during(expected.file, time - reach, time + reach)
        steps, times = track.frames[:, *pixels], track.times
        if min(steps.shape[1:]) < MIN_PIXELS or not len(steps):
            return expected._replace(misfit=1.0)
        theirs = _looks(steps)
        prior = np.exp(STEP_PRIOR * np.minimum(np.abs(times - time) / track.step, 3))

        def placed(placement: Rect) -> tuple[int, StepMatch]:
            ours = _looks(resampled(picture[None], part_of(placement, part), steps.shape[1:]))
            [row] = misfits(ours, theirs, PATCH_PIXELS)
            step = int(np.argmin(row * prior))
            # Within its step the expected time is kept, lest rounding add up along a still shot.
            moment = min(max(time, times[step] - track.step / 2), times[step] + track.step / 2)
            found = float(moment), placement, float(row[step])
            return step, StepMatch(expected.probe, expected.file, *found)

        step, match = placed(expected.placement)
        if not worth[0] < match.misfit < worth[1]:
            return match
        placement = registered(
            picture, match.placement, part, theirs[step], SURROUND_PIXELS, rounds
        )
        _, moved = placed(placement)
        to_beat = BETTER * match.misfit * self.handicap(match.probe, match.file, match.placement)
        return moved if UNUSUAL * moved.misfit < to_beat else match

    def _shown(self, probe: int, placement: Rect) -> tuple[Rect, tuple[slice, slice]]:
        """The whole pixels of a track's picture that a probe shows, as a part and as slices."""
        part, (height, width) = shown_part([placement], self.section.probes[probe].lit), SHAPE
        left, top = int(part.left * width + 0.75), int(part.top * height + 0.75)
        right = max(int(part.right * width + 0.25), left)
        bottom = max(int(part.bottom * height + 0.25), top)
        whole = Rect(left / width, top / height, right / width, bottom / height)
        return whole, (slice(top, bottom), slice(left, right))


def _unchecked(guess: Guess) -> StepMatch:
    return StepMatch(guess.probe, guess.file, guess.time, guess.placement, 1.0)


def _looks(pictures: np.ndarray) -> np.ndarray:
    return looks(pictures.astype(np.float32, copy=False), SURROUND_PIXELS)

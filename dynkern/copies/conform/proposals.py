"""What the tracks propose for a section of a cut: runs of probes that one track explains."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynkern.copies.conform.archive import Archive, Guess
from dynkern.copies.conform.edits import Edit
from dynkern.copies.conform.placement import apart
from dynkern.copies.conform.retiming import runs
from dynkern.copies.conform.section import CutSection
from dynkern.copies.conform.steps import BETTER, StepMatch, StepMatcher
from dynkern.copies.stretch import Rect

SEED_MISFIT = 0.25  # the worst with which a proposal starts
LAST_SEED_MISFIT = 0.42  # in the last round: a step blurs fast motion that a frozen frame shows
GOOD_MISFIT = 0.05  # a probe that fits so well need not ask the index before it is decoded
PERFECT_MISFIT = 0.002
PLACING_GAIN = 8  # the most by which a better placement is expected to divide a misfit
MIN_GAIN = 0.6  # summed over its probes, in log misfit, for a proposal to be decoded
SAME_SECONDS = 0.3
SAME_PLACEMENT = 0.15  # of the picture's side
SCANNED_FILES = 16
HIDDEN_MISFIT = 0.8  # the worst with which a track may show a source that a title partly hides


@dataclass(frozen=True, eq=False)
class Proposal:
    matches: list[StepMatch]  # of consecutive probes
    handicap: float

    @property
    def file(self) -> int:
        return self.matches[0].file

    @property
    def probes(self) -> slice:
        return slice(self.matches[0].probe, self.matches[-1].probe + 1)

    @cached_property
    def misfits(self) -> np.ndarray:
        return self.handicap * np.array([match.misfit for match in self.matches])

    def passes(self, guess: Guess) -> bool:
        index = guess.probe - self.matches[0].probe
        if guess.file != self.file or not 0 <= index < len(self.matches):
            return False
        return abs(self.matches[index].time - guess.time) <= SAME_SECONDS


class Proposer:
    def __init__(self, section: CutSection, archive: Archive) -> None:
        self.section, self.archive, self.matcher = section, archive, StepMatcher(section, archive)
        # For each probe, the misfit that a proposal must beat to be decoded; 0 once it is settled.
        self.to_beat = np.where(section.blank, 0.0, 1.0)
        self.guesses: dict[int, list[Guess]] = defaultdict(list)
        self.made: list[Proposal] = []
        self._waiting: list[Proposal] = []  # to be decoded
        self._checked: set[Guess] = set()
        self._near_misses: set[Guess] = set()
        self._seed_misfit = SEED_MISFIT
        self._asked: set[int] = set()

    def open_runs(self, every: int, above: float = 0) -> list[list[int]]:
        """Of each run of probes between jumps whose misfit is still `above`, one in `every`."""
        is_open = (self._best_misfits() if above else self.to_beat) > above
        shot = np.cumsum(self.section.jumps[[probe.frames[0] for probe in self.section.probes]])
        return [
            list(probes[min(every, len(probes)) // 2 :: every])
            for label, probes in runs(is_open * (shot + 1))
            if label and len(probes) > 1
        ]

    def ask(self, every: int, above: float = 0, reframed: bool = False) -> None:
        """Ask the index about some open probes, and follow up what it guesses."""
        probes = [probe for run in self.open_runs(every, above) for probe in run]
        if not reframed:
            probes = [probe for probe in probes if probe not in self._asked]
            self._asked.update(probes)
        self.consider(self.archive.guesses(self.section, probes, reframed), 5 if reframed else 2)

    def ask_again(self, every: int) -> None:
        """Follow up more of the guesses that there are, and also those that fit less well."""
        self._seed_misfit = LAST_SEED_MISFIT
        self._checked -= self._near_misses
        probes = (probe for run in self.open_runs(every) for probe in run)
        guesses = {guess for probe in probes for guess in self.guesses[probe]}
        self._follow_up(self._near_misses, 2)
        self._follow_up(guesses, 4)

    def scan(self, every: int) -> None:
        """For each open run, look through the files that show the scene of its best proposal.

        The index finds a fixed camera by its background, but often not the moment.
        """
        for probes in self.open_runs(every):
            matches = (m for made in self.made for m in made.matches if m.probe in probes)
            like = min(matches, key=lambda match: match.misfit, default=None)
            if not like or like.misfit > SEED_MISFIT:
                continue
            times = {like.file: like.time}
            seed = Guess(0, like.probe, like.file, like.time, like.placement)
            guesses = sorted((g for probe in probes for g in self.guesses[probe]), reverse=True)
            for guess in guesses + self.archive.copies(seed):
                if apart(like.placement, guess.placement) < SAME_PLACEMENT:
                    times.setdefault(guess.file, guess.time)
            found = list[Guess]()
            for file, time in list(times.items())[:SCANNED_FILES]:
                near = seed._replace(file=file, time=time)
                if self.matcher.checked(near, 0).misfit < max(SEED_MISFIT, 2 * like.misfit):
                    found += self.matcher.scanned(near, probes)
            self.consider(found, 2)

    def carried_on(self, edit: Edit, direction: int) -> Proposal | None:
        """A proposal that an edit goes on along its line, over the open probes next to it.

        A large title hides so much of a track's picture that neither the index nor `follow` finds
        the source behind it, although the decoded frames still show it.
        """
        end = -1 if direction > 0 else 0
        number, placement = self.section.probe_of[edit.frames[end]], Rect(*edit.placements[end])
        matches = list[StepMatch]()
        while 0 <= (number := number + direction) < len(self.to_beat) and self.to_beat[number]:
            time = float(edit.retiming(np.array(self.section.probes[number].time)))
            match = self.matcher.as_guessed(Guess(0, number, edit.file, time, placement))
            if match.misfit > HIDDEN_MISFIT:
                break
            matches.append(match)
        return Proposal(matches[::direction], 1.0) if len(matches) > 1 else None

    def consider(self, guesses: list[Guess], most: int) -> None:
        for guess in guesses:
            self.guesses[guess.probe].append(guess)
        self._follow_up(guesses, most)

    def follow(self, seed: StepMatch, wanted: np.ndarray) -> Proposal:
        before, after = (list(self.matcher.onward(seed, way, wanted)) for way in (-1, 1))
        self.made.append(Proposal([*before[::-1], seed, *after], self._handicap(seed)))
        return self.made[-1]

    def most_promising(self) -> list[Proposal]:
        """Take, of those that wait, each that is clearly the best for enough probes."""

        def gain(proposal: Proposal) -> float:
            to_beat = BETTER * np.minimum(best[proposal.probes], 2 * self._seed_misfit)
            return float(np.log(np.maximum(to_beat / proposal.misfits, 1)).sum())

        best, taken = self.to_beat.copy(), []
        while self._waiting and gain(proposal := max(self._waiting, key=gain)) > MIN_GAIN:
            self._waiting.remove(proposal)
            taken.append(proposal)
            _lower(best, proposal, share=2 / 3)  # a near rival waits to see whether this one fails
            _lower(self.to_beat, proposal)
        return taken

    def _handicap(self, match: StepMatch) -> float:
        return self.matcher.handicap(match.probe, match.file, match.placement)

    def _best_misfits(self) -> np.ndarray:
        best = self.to_beat.copy()
        for proposal in self._waiting:
            _lower(best, proposal)
        return best

    def _follow_up(self, guesses: Iterable[Guess], most: int) -> None:
        """Check at most so many for each probe, and follow each that beats the proposals so far."""
        best, checks = self._best_misfits(), Counter[int]()
        for guess in sorted(guesses, reverse=True):
            if checks[guess.probe] >= most or best[guess.probe] < PERFECT_MISFIT:
                continue
            if guess in self._checked or any(made.passes(guess) for made in self.made):
                continue
            self._checked.add(guess)
            checks[guess.probe] += 1
            match = self.matcher.checked(guess, hopeless=PLACING_GAIN * best[guess.probe])
            counted = match.misfit * self._handicap(match)
            if self._seed_misfit <= match.misfit < LAST_SEED_MISFIT:
                self._near_misses.add(guess)
            if match.misfit < self._seed_misfit and counted < BETTER * best[guess.probe]:
                self._waiting.append(self.follow(match, wanted=self.to_beat > 0))
                _lower(best, self._waiting[-1])


def _lower(misfits: np.ndarray, proposal: Proposal, share: float = 1) -> None:
    misfits[proposal.probes] = np.minimum(misfits[proposal.probes], share * proposal.misfits)

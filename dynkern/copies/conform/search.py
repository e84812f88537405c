"""The edits of one section of a cut: proposing, tracing and choosing, in a few rounds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from dynkern.copies.conform.archive import Archive, Guess
from dynkern.copies.conform.edits import Edit, joined
from dynkern.copies.conform.motion import Evidence
from dynkern.copies.conform.placement import apart
from dynkern.copies.conform.proposals import BETTER, SEED_MISFIT, UNUSUAL, Proposal, Proposer
from dynkern.copies.conform.reels import SourceReels
from dynkern.copies.conform.retiming import cheapest_labels, runs
from dynkern.copies.conform.section import Section
from dynkern.copies.conform.tracing import Tracing

ROUNDS = 3
SCANNED_FILES = 8
REFRAMED_EVERY = 3  # of the probes that are still open, one asks with many windows
CHECKS = 2, 6, 6  # guesses that are checked for each probe, in each round
EXCELLENT_MISFIT = 0.002
PLACING_GAIN = 8
LEAST_GAIN = 0.6
SURE_MISFIT = 0.06
EXACT_MISFIT = 0.006
WORST_STILL = 0.12

# What a frame costs, in the choice between edits that overlap.
FRAME_COSTS = {Evidence.CONFIRMED: 0.0, Evidence.STILL: 0.5}
UNSOURCED_COST = 1.0
COARSE_COST = 0.25
MISFIT_COST = 0.002  # for each unit of log misfit
SWITCH_COST = 2.0  # of a change of edit, except at a jump

SHORTEST_SECONDS = 0.2  # of an edit that stands alone


class SectionSearch:
    def __init__(self, section: Section, archive: Archive, reels: SourceReels) -> None:
        self.section, self.archive, self.reels = section, archive, reels
        self.proposer = Proposer(section, archive)
        self.guesses: dict[int, list[Guess]] = defaultdict(list)  # those not yet checked
        self._asked: dict[int, list[Guess]] = defaultdict(list)
        self.found: list[Edit] = []
        # For each probe, the misfit on the tracks that a proposal must beat to be worth decoding.
        self._to_beat = np.where(section.blank, 0.0, 1.0)
        self._waiting: list[Proposal] = []

    def run(self, expected: Iterable[Guess]) -> None:
        """`expected` are guesses that do not come from the index."""
        self._note(expected)
        for number in range(ROUNDS):
            probes = self._sample() if number else np.flatnonzero(self._to_beat).tolist()
            if number < 2:
                self._note(self.archive.guesses(self.section, probes, reframed=number == 1))
            self._propose(probes, CHECKS[number])
            if number == 1:
                self._scan()
                self._propose(probes, 2)
            self.found += self.trace(self._most_promising())

    def trace(self, proposals: list[Proposal]) -> list[Edit]:
        """The edits that the decoded frames bear out."""
        tracings, edits = [Tracing(self.section, proposal) for proposal in proposals], []
        self.reels.decode((tracing.proposal.file, tracing.span) for tracing in tracings)
        for tracing in tracings:
            proposal = tracing.proposal
            reel = self.reels.during(proposal.file, tracing.span)
            coarse = self.archive.source(proposal.file) is None
            if coarse:
                tracing = replace(tracing, section=self.section.averaged)
            own = _credible(list(tracing.edits(reel)))
            own = [replace(edit, coarse=coarse) for edit in _long_enough(own, self.section)]
            self._settle(proposal, own)
            edits += own
        return edits

    def chosen(self) -> list[Edit]:
        """Of all that were found, one edit for each frame that has any."""
        costs = np.full((len(self.section), len(self.found) + 1), np.inf)
        costs[:, -1] = UNSOURCED_COST
        for label, edit in enumerate(self.found):
            cost = FRAME_COSTS[edit.evidence] + COARSE_COST * edit.coarse
            costs[edit.frames, label] = cost + MISFIT_COST * np.log(edit.misfits)
        switches = np.where(self.section.jumps, MISFIT_COST, SWITCH_COST)
        for edit in self.found:  # the lines of a ramp follow each other at no cost
            if any(
                other.frames.stop == edit.frames.start and other.file == edit.file
                for other in self.found
            ):
                switches[edit.frames.start] = MISFIT_COST
        labels = cheapest_labels(costs, switches)
        edits = [self.found[n].over(frames) for n, frames in runs(labels) if n < len(self.found)]
        return _long_enough(joined(edits, self.section.edges, self.archive), self.section)

    def _note(self, guesses: Iterable[Guess]) -> None:
        for guess in guesses:
            self.guesses[guess.probe].append(guess)
            self._asked[guess.probe].append(guess)

    def _scan(self) -> None:
        """For each open run, look through all files that show the scene of its best proposal."""
        for probes in self._samples():
            matches = [
                (m, p.file) for p in self.proposer.made for m in p.matches if m.probe in probes
            ]
            if not matches:
                continue
            like, file = min(matches, key=lambda pair: pair[0].misfit)
            if like.misfit > SEED_MISFIT:
                continue
            step = self.archive.step_at(file, like.time)
            places = {file: Guess(0, like.probe, file, step, like.placement)}
            for guess in sorted((g for probe in probes for g in self._asked[probe]), reverse=True):
                if guess.file not in places and apart(like.placement, guess.placement) < 0.15:
                    places[guess.file] = guess
            for near in list(places.values())[:SCANNED_FILES]:
                there = self.proposer.checked(
                    near._replace(probe=like.probe, placement=like.placement), hopeless=0
                )
                if there.misfit < max(SEED_MISFIT, 2 * like.misfit):
                    self._note(self.proposer.scanned(like, near, probes))

    def _sample(self) -> list[int]:
        return [probe for probes in self._samples() for probe in probes]

    def _samples(self) -> list[list[int]]:
        """Some of the probes that are still open, from the inner part of each run of them."""
        starts = self.section.jumps[[probe.frames.start for probe in self.section.probes]]
        sample = []
        for label, probes in runs((self._to_beat > 0) * (np.cumsum(starts) + 1)):
            if label and len(probes) > 1:
                sample.append(list(probes[min(REFRAMED_EVERY, len(probes)) // 2 :: REFRAMED_EVERY]))
        return sample

    def _propose(self, probes: list[int], checks: int) -> None:
        """Follow each guess that does clearly better than the proposals so far."""
        best, checked = self._to_beat.copy(), Counter[int]()
        for proposal in self._waiting:
            best[proposal.probes] = np.minimum(best[proposal.probes], proposal.misfits)
        for guess in sorted((g for probe in probes for g in self.guesses[probe]), reverse=True):
            probe = guess.probe
            if checked[probe] >= checks or best[probe] < EXCELLENT_MISFIT:
                continue
            self.guesses[probe].remove(guess)
            if self.proposer.is_known(guess):
                continue
            checked[probe] += 1
            match = self.proposer.checked(guess, hopeless=PLACING_GAIN * best[probe])
            unusual = 1 if self.proposer.is_usual(guess.file, probe, match.placement) else UNUSUAL
            if match.misfit < SEED_MISFIT and unusual * match.misfit < BETTER * best[probe]:
                proposal = self.proposer.follow(guess.file, match, self._to_beat > 0)
                best[proposal.probes] = np.minimum(best[proposal.probes], proposal.misfits)
                self._waiting.append(proposal)

    def _most_promising(self) -> list[Proposal]:
        """Take from those waiting each that is the best for enough probes."""

        def gain(proposal: Proposal) -> float:
            to_beat = np.minimum(best[proposal.probes], 2 * SEED_MISFIT)
            return float(np.log(np.maximum(BETTER * to_beat / proposal.misfits, 1)).sum())

        best, taken = self._to_beat.copy(), []
        while self._waiting and gain(proposal := max(self._waiting, key=gain)) > LEAST_GAIN:
            self._waiting.remove(proposal)
            taken.append(proposal)
            best[proposal.probes] = np.minimum(best[proposal.probes], proposal.misfits / 1.5)
        return taken

    def _settle(self, proposal: Proposal, edits: list[Edit]) -> None:
        """Close the probes whose source is now sure. For the rest, only a better proposal will do."""
        to_beat, probe_of = self._to_beat, self.section.probe_of
        to_beat[proposal.probes] = np.minimum(to_beat[proposal.probes], proposal.misfits)
        for edit in edits:
            sure = (
                edit.evidence is Evidence.CONFIRMED
                and edit.motion.agreement > 0.88
                and edit.misfit < SURE_MISFIT
            )
            if sure or edit.misfit < EXACT_MISFIT:
                held = np.bincount(probe_of[edit.frames], minlength=len(to_beat))
                to_beat[2 * held >= np.bincount(probe_of)] = 0


def _credible(edits: list[Edit]) -> list[Edit]:
    """Those that motion confirms, or that are still and very alike.

    Part of a line that is confirmed elsewhere needs less agreement.
    """
    confirmed = {e.retiming: e.motion for e in edits if e.evidence is Evidence.CONFIRMED}
    kept = []
    for edit in edits:
        if edit.retiming in confirmed and edit.motion.agreement > 0.5:
            kept.append(replace(edit, motion=max(edit.motion, confirmed[edit.retiming])))
        elif edit.evidence is Evidence.STILL and edit.misfit < WORST_STILL:
            kept.append(edit)
    return kept


def _long_enough(edits: list[Edit], section: Section) -> list[Edit]:
    """Without scraps of a few frames, unless they are part of a longer shot such as a ramp."""
    shortest = section.count(SHORTEST_SECONDS)
    return [
        e
        for shot in shots(edits, section)
        if sum(len(e.frames) for e in shot) >= shortest
        for e in shot
    ]


def shots(edits: list[Edit], section: Section) -> Iterator[list[Edit]]:
    """Edits that are in order, in groups within which each leads into the next."""
    group: list[Edit] = []
    for edit in edits:
        if group and not group[-1].leads_into(edit, section.edges[edit.frames.start], 0.3):
            yield group
            group = []
        group.append(edit)
    if group:
        yield group

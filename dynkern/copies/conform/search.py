"""The edits of one section of a cut: rounds of proposing and decoding, and then a choice."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dynkern.copies.conform.archive import Archive, Guess
from dynkern.copies.conform.comparison import EXACT_MISFIT
from dynkern.copies.conform.edits import Edit, joined, shots
from dynkern.copies.conform.motion import MotionVerdict
from dynkern.copies.conform.proposals import GOOD_MISFIT, SEED_MISFIT, Proposal, Proposer
from dynkern.copies.conform.reels import SourceReels
from dynkern.copies.conform.retiming import cheapest_labels, runs
from dynkern.copies.conform.section import CutSection
from dynkern.copies.conform.tracing import Tracing

SHORTEST_SECONDS = 0.2  # of a shot: anything shorter is taken for chance

# What a frame costs, in the choice between edits that overlap.
EVIDENCE_COSTS = {MotionVerdict.CONFIRMED: 0.0, MotionVerdict.STILL: 0.5}
UNSOURCED_COST = 1.0
WORSE_COPY_COST = 0.2  # for a copy that is out of reach, or not the best
MISFIT_COST = 0.002  # for each unit of log misfit
SWITCH_COST = 2.0  # of a change of edit in the middle of a shot


class SectionSearch:
    def __init__(self, section: CutSection, archive: Archive, reels: SourceReels) -> None:
        self.section, self.archive, self.reels = section, archive, reels
        self.proposer = Proposer(section, archive)
        self.found: list[Edit] = []  # they may overlap
        self.best_copy = np.full(len(section), -1)  # for each frame, a file that is to be preferred
        self.repeated = np.zeros(len(section), bool)

    def run(self, expected: list[Guess]) -> None:
        """Cheap questions come first, and each later one is asked only of what is still open.

        `expected` are guesses that do not come from the index.
        """
        proposer = self.proposer
        proposer.consider(expected, 1)
        proposer.ask(every=6)
        proposer.ask(every=2, above=GOOD_MISFIT)
        self._decode(is_thorough=False)
        proposer.ask(every=2)
        proposer.ask(every=4, reframed=True)
        proposer.scan(every=3)
        self._decode()
        proposer.ask(every=3, above=SEED_MISFIT, reframed=True)
        proposer.ask_again(every=4)
        proposer.scan(every=3)
        self._decode()
        self._carry_on()

    def traced(self, proposals: Iterable[Proposal]) -> list[Edit]:
        """The edits that the decoded frames bear out."""
        tracings, edits = [Tracing(self.section, proposal) for proposal in proposals], []
        wanted = [(tracing.proposal.file, tracing.span) for tracing in tracings]
        for number, reel in self.reels.as_decoded(wanted):
            tracing = tracings[number]
            if not self.archive.source(tracing.proposal.file):
                tracing = replace(tracing, section=self.section.averaged)
            edits += self._long_enough(tracing.edits(reel))
        return sorted(edits, key=lambda edit: (edit.frames.start, edit.file, edit.retiming))

    def chosen(self) -> list[Edit]:
        """Of all that were found, one edit for each frame that has any."""
        costs = np.full((len(self.section), len(self.found) + 1), np.inf)
        costs[:, -1] = UNSOURCED_COST
        may_switch = self.section.jumps.copy()
        ends = {(edit.file, edit.frames.stop) for edit in self.found}
        for label, edit in enumerate(self.found):
            cost = EVIDENCE_COSTS[edit.evidence] + MISFIT_COST * np.log(edit.misfits)
            is_worse = ~np.isin(self.best_copy[edit.frames], [-1, edit.file])
            is_coarse = not self.archive.source(edit.file)
            costs[edit.frames, label] = cost + WORSE_COPY_COST * (is_worse | is_coarse)
            may_switch[edit.frames.start] |= (edit.file, edit.frames.start) in ends  # as in a ramp
        labels = cheapest_labels(costs, np.where(may_switch, MISFIT_COST, SWITCH_COST))
        edits = [
            replace(
                self.found[label].over(frames), repeated=bool(self.repeated[frames].mean() > 0.5)
            )
            for label, frames in runs(labels)
            if label < len(self.found)
        ]
        return self._long_enough(joined(edits, self.section.edges, self.archive))

    def _decode(self, is_thorough: bool = True) -> None:
        """Trace the best proposals, and settle the probes whose source is then beyond doubt.

        A reframed shot may be another moment of a pan, until the search `is_thorough`.
        """
        probe_of, to_beat = self.section.probe_of, self.proposer.to_beat
        for edit in self.traced(self.proposer.most_promising()):
            self.found.append(edit)
            if edit.is_sure and (is_thorough or edit.misfit < EXACT_MISFIT or self._is_usual(edit)):
                held = np.bincount(probe_of[edit.frames], minlength=len(to_beat))
                to_beat[2 * held >= np.bincount(probe_of)] = 0

    def _carry_on(self) -> None:
        """Try each sure edit beyond its ends. Only motion can confirm so poor a fit."""
        sure = [edit for edit in self.chosen() if edit.is_sure]
        tried = (self.proposer.carried_on(edit, way) for edit in sure for way in (-1, 1))
        edits = self.traced(filter(None, tried))
        self.found += (edit for edit in edits if edit.evidence is MotionVerdict.CONFIRMED)

    def _is_usual(self, edit: Edit) -> bool:
        probe = self.section.probe_of[edit.frames[len(edit.frames) // 2]]
        return self.proposer.matcher.handicap(probe, edit.file, edit.placement) == 1

    def _long_enough(self, edits: list[Edit]) -> list[Edit]:
        """Without scraps of a few frames, unless they are part of a longer shot such as a ramp."""
        shortest = max(self.section.count(SHORTEST_SECONDS), 2)
        grouped = shots(edits, self.section.edges)
        long = (shot for shot in grouped if shot[-1].frames.stop - shot[0].frames.start >= shortest)
        return [edit for shot in long for edit in shot]

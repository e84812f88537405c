"""Other places that hold a shot that was found: a better copy, or a repeat in its own file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, cmp_to_key
from itertools import pairwise
from statistics import fmean

import numpy as np

from dynkern.copies.align.find import shared
from dynkern.copies.choose import best
from dynkern.copies.choose.items import StoredItems
from dynkern.copies.choose.relate import CopyPair
from dynkern.copies.conform.archive import Guess
from dynkern.copies.conform.edits import Edit, shots
from dynkern.copies.conform.motion import MotionVerdict
from dynkern.copies.conform.proposals import PLACING_GAIN, Proposal
from dynkern.copies.conform.search import SectionSearch
from dynkern.copies.stretch import Rect
from dynkern.store.clips import Clips

NEW_PICTURE_CHANGE = 0.5  # a jump this large parts two shots, which may have different best copies
RIVAL_CORRELATION = 0.85
SAME_MISFIT = 1.5  # times that of the source on the frames: a repeat, or a copy with no logo
COPY_MISFIT = 8  # the same, for a copy that is visibly better
SAME_LENGTH_SECONDS = 1.0
REPEAT_SECONDS = 1.0  # the least time between a picture and its repeat
MAX_CHECKED = 12  # places, for one shot
MAX_TRACED = 2
SPARE_FRAMES = 2  # of a shot, that a rival need not be found in


@dataclass
class CopyRanking:
    """Which of two stored files with the same footage is the better, as `duplicates` ranks them."""

    clips: Clips
    _leads: dict[tuple[int, int], int] = field(default_factory=dict)

    def lead(self, file: int, other: int) -> int:
        """2 if the first is visibly better, 1 if it only wins a tie, and the negatives if not."""
        if file > other:
            return -self.lead(other, file)
        if (file, other) not in self._leads:
            self._leads[file, other] = self._compare(file, other)
        return self._leads[file, other]

    @cached_property
    def _holdings(self) -> StoredItems:
        return StoredItems(self.clips, by_file=True)

    def _compare(self, file: int, other: int) -> int:
        """As `lead`, or 0 if their tracks share nothing."""
        self._holdings.check([file, other])
        first, second = self._holdings.copy(file), self._holdings.copy(other)
        if not (stretches := shared(first.track(), second.track(), idle=True)):
            return 0
        pair, sides = CopyPair(first, second, tuple(stretches)), (best.CopyTraits(),) * 2
        more = pair.extra_seconds - pair.swapped().extra_seconds
        # Between a clip and a long film, facts of the whole files, such as colour, would mislead.
        if abs(more) > SAME_LENGTH_SECONDS:
            return 2 * (best.has_better_picture(pair) or int(np.sign(more)))
        if merits := best.merits(pair, *sides):
            return 2 * merits[0].lead
        return next((merit.lead for merit in best.tie_breakers(pair, *sides)), 1)


def weigh_rivals(search: SectionSearch, ranking: CopyRanking) -> None:
    """Move each shot to the best copy that holds all of it, and mark those that are repeated."""
    for frames, edit in list(_pieces(search)):
        rivals = list(_proposals(search, frames, edit))
        if copies := [rival for rival in rivals if rival.file != edit.file]:
            _move_to_best(search, frames, edit, copies, ranking)
        repeats = [rival for rival in rivals if rival.file == edit.file]
        if repeats and edit.evidence is MotionVerdict.CONFIRMED:
            again = search.traced([min(repeats, key=lambda rival: np.median(rival.misfits))])
            if _holds(again, frames, edit, SAME_MISFIT):
                search.found += again
                if np.median([one.misfit for one in again]) * SAME_MISFIT > edit.misfit:
                    search.repeated[frames] = True


def _pieces(search: SectionSearch) -> Iterator[tuple[range, Edit]]:
    """The frames from one new picture or source to the next, and the longest edit among them."""
    section = search.section
    starts = np.flatnonzero(section.jumps & (section.change > NEW_PICTURE_CHANGE)).tolist()
    for shot in shots(search.chosen(), section.edges):
        first, stop = shot[0].frames.start, shot[-1].frames.stop
        inner = (start for start in starts if first + SPARE_FRAMES < start < stop - SPARE_FRAMES)
        for low, high in pairwise([first, *inner, stop]):
            edit = max(shot, key=lambda e: min(e.frames.stop, high) - max(e.frames.start, low))
            own = range(max(edit.frames.start, low), min(edit.frames.stop, high))
            yield range(low, high), edit.over(own)


def _proposals(search: SectionSearch, frames: range, edit: Edit) -> Iterator[Proposal]:
    """Proposals for other places whose tracks fit these frames about as well."""
    section, proposer = search.section, search.proposer
    probes = range(section.probe_of[edit.frames[0]], section.probe_of[edit.frames[-1]] + 1)

    def own(probe: int) -> Guess:
        frame = max(section.probes[probe].frames[0] - edit.frames.start, 0)
        time = float(edit.retiming(np.array(section.probes[probe].time)))
        return Guess(1, probe, edit.file, time, Rect(*edit.placements[frame].tolist()))

    # The cut's own guesses lead to copies that are cropped otherwise than the one that was found.
    guesses = search.archive.copies(own(probes[len(probes) // 2]))
    guesses += (guess for probe in probes for guess in proposer.guesses[probe])
    places: dict[int, Guess] = {}
    for guess in sorted(guesses, reverse=True):
        elsewhere = abs(guess.time - own(guess.probe).time) > REPEAT_SECONDS
        is_repeat = elsewhere and edit.evidence is MotionVerdict.CONFIRMED
        if guess.correlation >= RIVAL_CORRELATION and (guess.file != edit.file or is_repeat):
            places.setdefault(guess.file, guess)
    wanted = np.isin(np.arange(len(section.probes)), section.probe_of[frames])
    for guess in list(places.values())[:MAX_CHECKED]:
        worst = _allowed(proposer.matcher.checked(own(guess.probe), 0).misfit)
        match = proposer.matcher.checked(guess, hopeless=worst * PLACING_GAIN)
        moved = abs(match.time - own(guess.probe).time) > REPEAT_SECONDS
        if match.misfit <= worst and (guess.file != edit.file or moved):
            rival = proposer.follow(match, wanted)
            ours = [
                proposer.matcher.checked(own(n), 0).misfit for n in probes[:: len(probes) // 4 + 1]
            ]
            covers = wanted[rival.probes].sum() >= wanted.sum() - 2
            if covers and np.mean(rival.misfits) <= rival.handicap * _allowed(fmean(ours)):
                yield rival


def _allowed(misfit: float) -> float:
    """A copy's steps begin at other moments, so its track may fit much worse."""
    return 2.5 * misfit + 0.002


def _move_to_best(
    search: SectionSearch, frames: range, edit: Edit, copies: list[Proposal], ranking: CopyRanking
) -> None:
    def lead(file: int, other: int) -> int:
        """A file that is at hand beats one that is not."""
        at_hand = [search.archive.source(one) is not None for one in (file, other)]
        return 2 * (at_hand[0] - at_hand[1]) or ranking.lead(file, other)

    better = [copy for copy in copies if lead(copy.file, edit.file) > 0]
    better.sort(key=cmp_to_key(lambda a, b: lead(b.file, a.file)))
    for copy in better[:MAX_TRACED]:
        edits = search.traced([copy])
        is_visibly_better = lead(copy.file, edit.file) > 1
        if _holds(edits, frames, edit, COPY_MISFIT if is_visibly_better else SAME_MISFIT):
            search.found += edits
            search.best_copy[frames] = copy.file
            return


def _holds(edits: list[Edit], frames: range, found: Edit, times_misfit: float) -> bool:
    """Do these edits explain the frames as surely as the one that was `found`?"""
    good = [
        e for e in edits if e.evidence <= found.evidence and e.misfit <= times_misfit * found.misfit
    ]
    lacking = set(frames).difference(*(edit.frames for edit in good))
    return len(lacking) <= max(SPARE_FRAMES, len(frames) // 20)

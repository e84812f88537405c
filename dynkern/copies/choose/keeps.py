"""Finding, for a copy that its group's best does not replace, another kept file that does."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from dynkern.copies.choose.candidates import Candidates
from dynkern.copies.choose.judge import Judge, Verdict
from dynkern.copies.choose.relate import CopyPair
from dynkern.copies.verify.findings import GRID_CELLS

# Without these limits, many look-alikes, such as a day's invoices, would all be compared in pairs.
MAX_LOOKS = 3  # One copy gets at most this many second looks in search of a keep.
MAX_RIVALS = 6  # Its track is compared with so many from its own group, and so many from others.
SAME_PLACE_SECONDS = 0.3


class Placement(NamedTuple):
    """How a member of a group compares with its keep or, if it has none, with the group's best."""

    other: int
    pair: CopyPair
    verdict: Verdict


def find_other_keeps(candidates: Candidates, judge: Judge, placed: dict[int, Placement]) -> None:
    """Look for another keep for each member that its best cannot replace, and update `placed`.

    Files that are in no group, but are candidates of such a member, are tried too. A file that is
    the keep of another is never replaced itself.
    """
    keeps = {placement.other for placement in placed.values()}
    staying = {item for item, placement in placed.items() if not placement.verdict.is_spare}
    loose = {other for item in staying for other in candidates.of[item]} - keeps - placed.keys()
    rivals, gone = _Rivals(candidates, placed, staying), placed.keys() - staying
    offers = {
        item: _offers(candidates, judge, item, rivals.of(item, gone))
        for item in sorted(staying | loose)
        if candidates.ours.copy(item).whole and candidates.ours.copy(item).disk
    }
    for _ in range(MAX_LOOKS):
        tries = {item: offer for item in offers if (offer := next(offers[item], None))}
        spare = {item: one for item, one in judged(judge, tries).items() if one.verdict.is_spare}
        for item, placement in spare.items():
            if placement.other not in spare:
                placed[item] = placement
                keeps.add(placement.other)
                gone.add(item)
        offers = {item: offers[item] for item in tries if item not in gone and item not in keeps}


def find_keeps_among_parts(
    candidates: Candidates, judge: Judge, placed: dict[int, Placement]
) -> None:
    """If several parts show the same seconds of one file, make the best the keep of the rest."""
    alike: list[list[int]] = []
    places = {
        item: _place(placement)
        for item, placement in placed.items()
        if placement.verdict.is_spare and placement.verdict.relation == "part"
    }
    for item in sorted(places, key=places.__getitem__):
        if not (alike and np.allclose(places[alike[-1][0]], places[item], 0, SAME_PLACE_SECONDS)):
            alike.append([])
        alike[-1].append(item)
    tries: dict[int, tuple[int, CopyPair]] = {}
    for items in alike:
        keep = items[0]
        for item in items[1:]:
            pair = candidates.pair(item, keep)
            if pair.stretches and is_better(judge, pair, item, keep):
                keep = item
        for item in items:
            if item != keep and (pair := candidates.pair(item, keep)).stretches:
                tries[item] = keep, pair
    for item, placement in judged(judge, tries).items():
        if placement.verdict.is_spare and placement.verdict.relation == "same":
            placed[item] = placement


def judged(judge: Judge, tries: dict[int, tuple[int, CopyPair]]) -> dict[int, Placement]:
    """Judge each item against the other item that `tries` gives it, all in one batch."""
    verdicts = judge.verdicts([pair for _, pair in tries.values()])
    return {item: Placement(*tries[item], v) for item, v in zip(tries, verdicts, strict=True)}


def is_better(judge: Judge, pair: CopyPair, item: int, other: int) -> bool:
    """Whether to keep `item` rather than `other`. In a tie, the earlier one is kept."""
    lead = judge.lead(pair)
    return lead > 0 if lead else item < other


def _place(placement: Placement) -> tuple[int, float, float]:
    """Which item a part lies in, and where."""
    stretches = placement.pair.stretches
    start, end = min(s.other_start for s in stretches), max(s.other_end for s in stretches)
    return placement.other, start, end


class _Rivals:
    """Suggests keeps for an item.

    Two members that are copies of each other differ from their best in the same places, and by
    about as much. So those with the most similar differences are suggested first.
    """

    def __init__(
        self, candidates: Candidates, placed: dict[int, Placement], staying: set[int]
    ) -> None:
        self._candidates, self._best = candidates, {item: placed[item].other for item in staying}
        self._members = defaultdict(list)
        for item in sorted(staying):
            self._members[placed[item].other].append(item)
        self._differences = {item: _differences(placed[item].verdict) for item in staying}

    def of(self, item: int, gone: set[int]) -> Iterator[int]:
        """The most promising come first. The caller may add to `gone` meanwhile."""
        copy, best = self._candidates.ours.copy, self._best.get(item)
        members = [] if best is None else [other for other in self._members[best] if other != item]

        def remoteness(other: int) -> tuple[bool, float]:
            gap = np.abs(self._differences[other] - self._differences[item]).sum()
            return not copy(other).is_identical(copy(item)), float(gap)

        linked = self._candidates.of[item] - {*members, best}
        for others in (
            heapq.nsmallest(MAX_LOOKS * MAX_RIVALS, members, key=remoteness),
            sorted(linked, key=lambda other: (-copy(other).seconds, other)),
        ):
            yield from islice((other for other in others if other not in gone), MAX_RIVALS)


def _differences(verdict: Verdict) -> np.ndarray:
    grid = verdict.findings.grid or [0] * GRID_CELLS**2
    return np.array([verdict.own_seconds, len(verdict.own), *grid], np.float32)


def _offers(
    candidates: Candidates, judge: Judge, item: int, rivals: Iterator[int]
) -> Iterator[tuple[int, CopyPair]]:
    """The rivals that may hold all of the item. If each may hold the other, only better ones."""
    for rival in rivals:
        pair = candidates.pair(item, rival)
        if rival == item or not (pair.stretches and pair.other.whole and pair.may_lie_within):
            continue
        if not pair.swapped().may_lie_within or not is_better(judge, pair, item, rival):
            yield rival, pair

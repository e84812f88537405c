"""Gathering copies into groups, each around the best of them."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable

from dynkern.basics.progress import progress
from dynkern.copies.choose import best, notes
from dynkern.copies.choose.best import MIN_LENGTH_SHARE
from dynkern.copies.choose.candidates import Candidates
from dynkern.copies.choose.judge import Judge
from dynkern.copies.choose.keeps import (
    MAX_LOOKS,
    Placement,
    find_keeps_among_parts,
    find_other_keeps,
    judged,
)
from dynkern.copies.choose.members import Copy, Group
from dynkern.copies.choose.relate import CopyPair
from dynkern.copies.settings import MIN_SHARE

MIN_WINDOW_SHARE = 0.4  # since a copy's windows may straddle the original's evenly
TOUCHING_SECONDS = 0.02

Circle = dict[int, CopyPair]  # how each of some items stands to one other


def groups_within(candidates: Candidates, judge: Judge) -> list[Group]:
    """In the order of their first items."""
    placed = _under_their_bests(candidates, judge)
    if any(placement.verdict.findings.other_logo for placement in placed.values()):
        placed = _under_their_bests(candidates, judge)  # only a second look can see a logo
    find_other_keeps(candidates, judge, placed)
    if not judge.preferences.moves_parts:
        find_keeps_among_parts(candidates, judge, placed)
    members = defaultdict(list)
    for item in sorted(placed):
        head = item
        while head in placed:
            head = placed[head].other
        members[head].append(item)
    return [
        notes.group(judge, candidates.ours.copy(head), [placed[item] for item in members[head]])
        for head in sorted(members, key=lambda head: min(head, *members[head]))
    ]


def groups_against(candidates: Candidates, judge: Judge) -> list[Group]:
    """Each of our items under one of theirs that replaces it, or else that has the most of it."""
    offers, placed = {}, dict[int, Placement]()
    for item, heads in sorted(candidates.of.items()):
        pairs = ((head, candidates.pair(item, head)) for head in sorted(heads))
        fitting = (offer for offer in pairs if _belongs(candidates, offer[1]))
        offers[item] = sorted(fitting, key=lambda offer: _shortfall(offer[1]))
    for attempt in range(MAX_LOOKS):
        tries = {item: some[attempt] for item, some in offers.items() if attempt < len(some)}
        for item, placement in judged(judge, tries).items():
            if placement.verdict.is_spare or item not in placed:
                placed[item] = placement
            if placement.verdict.is_spare:
                del offers[item]
    members = defaultdict(list)
    for placement in placed.values():
        members[placement.pair.other].append(placement)
    return [notes.group(judge, head, some, archived=True) for head, some in members.items()]


def _shortfall(pair: CopyPair) -> tuple[object, ...]:
    own = sum(end - start for start, end in pair.own_spans)
    better, longer = best.has_better_picture(pair) > 0, pair.swapped().extra_seconds > 0
    return own, better, longer, -(pair.other.bytes or 0), -pair.match


def _under_their_bests(candidates: Candidates, judge: Judge) -> dict[int, Placement]:
    """The longest item that is left starts each group."""
    free, tries = set(candidates.of), dict[int, tuple[int, CopyPair]]()
    seeds = sorted(free, key=lambda item: (-round(candidates.ours.copy(item).seconds, 3), item))
    with progress("Grouping", len(seeds)) as advance:
        for seed in seeds:
            while seed in free:
                head, circle = _group(candidates, judge, seed, free)
                free -= {head, *circle}
                tries |= {item: (head, pair) for item, pair in circle.items()}
            advance(1)
    return judged(judge, tries)


def _group(candidates: Candidates, judge: Judge, seed: int, free: set[int]) -> tuple[int, Circle]:
    head, circle = seed, _circle(candidates, seed, [seed], free)
    shortest, tried = MIN_LENGTH_SHARE * candidates.ours.copy(seed).seconds, {seed}
    # A new best has copies that the last did not, and one of those may be better still.
    while rivals := [
        i for i in sorted(circle.keys() - tried) if circle[i].first.seconds >= shortest
    ]:
        tried.update(rivals)
        judge.prepare(circle[item] for item in rivals)
        winner = head
        for item in rivals:
            pair = circle[item] if winner == head else candidates.pair(item, winner)
            if _belongs(candidates, pair) and (judge.lead(pair) or winner - item) > 0:
                winner = item
        if winner != head:
            head, circle = winner, _circle(candidates, winner, [head, *circle], free)
    # Identical files that the best cannot replace are of more use in a group of their own.
    twins = {
        item for item, pair in circle.items() if pair.first.whole and _has_twin(candidates, item)
    }
    return head, {i: pair for i, pair in circle.items() if i not in twins or pair.may_lie_within}


def _circle(candidates: Candidates, head: int, known: Iterable[int], free: set[int]) -> Circle:
    """The free copies of `head`. A copy's own candidates are tried too: no index finds all."""
    tried, circle = {head}, Circle()
    due = {*known, *candidates.of[head]}
    while due := (due & free) - tried:
        tried |= due
        pairs = {item: candidates.pair(item, head) for item in due}
        found = {item: pair for item, pair in pairs.items() if _belongs(candidates, pair)}
        circle |= found
        due = {other for item in found for other in candidates.of[item]}
    return _apart(candidates.ours.copy(head), circle)


def _belongs(candidates: Candidates, pair: CopyPair) -> bool:
    first, other = pair.first, pair.other
    windows = candidates.ours.clips.manifest.settings.split == "windows"
    least = MIN_WINDOW_SHARE if windows and not (first.whole or other.whole) else MIN_SHARE
    return pair.share >= least and other.seconds >= MIN_LENGTH_SHARE * first.seconds


def _apart(head: Copy, circle: Circle) -> Circle:
    """Keep clips of one file that touch out of one group, unless their frames are the same."""
    kept, spans = Circle(), defaultdict(list, {head.source: [(head.start, head.end)]})
    for item in sorted(circle, key=lambda item: (-circle[item].share, item)):
        copy, reach = (
            circle[item].first,
            -TOUCHING_SECONDS if circle[item].same_frames else TOUCHING_SECONDS,
        )
        taken = spans[copy.source]
        place = bisect(taken, (copy.start, copy.end))
        beside = taken[max(place - 1, 0) : place + 1]
        if not any(copy.start < end + reach and start < copy.end + reach for start, end in beside):
            kept[item] = circle[item]
            taken.insert(place, (copy.start, copy.end))
    return kept


def _has_twin(candidates: Candidates, item: int) -> bool:
    return candidates.ours.file_of(item) in candidates.twinned

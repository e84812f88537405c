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
    is_better,
    judged,
)
from dynkern.copies.choose.members import Copy, Group
from dynkern.copies.choose.relate import CopyPair
from dynkern.copies.settings import MIN_SHARE

MIN_WINDOW_SHARE = 0.4  # Under a half, since a copy's window may lie across two of the original's.
TOUCHING_SECONDS = 0.02

Copies = dict[int, CopyPair]  # some items, each paired with the head of their group


def groups_within(candidates: Candidates, judge: Judge) -> list[Group]:
    """The groups among the items of one store, in the order of their first items."""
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
    """Put each of our items under an archived one that replaces it, or else holds most of it."""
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
    """A sort key that is least where the other copy is most likely to replace the first."""
    own = sum(end - start for start, end in pair.own_spans)
    better, longer = best.has_better_picture(pair) > 0, pair.swapped().extra_seconds > 0
    return own, better, longer, -(pair.other.bytes or 0), -pair.match


def _under_their_bests(candidates: Candidates, judge: Judge) -> dict[int, Placement]:
    """Start a group from the longest item that is in none, until every item has been tried."""
    free, tries = set(candidates.of), dict[int, tuple[int, CopyPair]]()
    seconds = {item: round(candidates.ours.copy(item).seconds, 3) for item in free}
    longest_first = sorted(free, key=lambda item: (-seconds[item], item))
    with progress("Grouping", len(longest_first)) as advance:
        for first in longest_first:
            while first in free:
                head, copies = _group(candidates, judge, first, free)
                free -= {head, *copies}
                tries |= {item: (head, pair) for item, pair in copies.items()}
            advance(1)
    return judged(judge, tries)


def _group(candidates: Candidates, judge: Judge, first: int, free: set[int]) -> tuple[int, Copies]:
    head, copies = first, _copies_of(candidates, first, [first], free)
    shortest, tried = MIN_LENGTH_SHARE * candidates.ours.copy(first).seconds, {first}
    # A new best has copies that the last did not, and one of those may be better still.
    while rivals := sorted(i for i in copies.keys() - tried if copies[i].first.seconds >= shortest):
        tried.update(rivals)
        judge.prepare(copies[item] for item in rivals)
        winner = head
        for item in rivals:
            pair = copies[item] if winner == head else candidates.pair(item, winner)
            if _belongs(candidates, pair) and is_better(judge, pair, item, winner):
                winner = item
        if winner != head:
            head, copies = winner, _copies_of(candidates, winner, [head, *copies], free)
    # Identical files that the best cannot replace are of more use in a group of their own.
    for item, pair in list(copies.items()):
        has_twin = pair.first.whole and candidates.ours.file_of(item) in candidates.twinned
        if has_twin and not pair.may_lie_within:
            del copies[item]
    return head, copies


def _copies_of(candidates: Candidates, head: int, known: Iterable[int], free: set[int]) -> Copies:
    """The copies of `head` among the `free` items, which are those in no group yet.

    The index may miss a pair, so the candidates of each copy that is found are tried too.
    """
    tried, copies = {head}, Copies()
    due = {*known, *candidates.of[head]}
    while due := (due & free) - tried:
        tried |= due
        pairs = {item: candidates.pair(item, head) for item in due}
        found = {item: pair for item, pair in pairs.items() if _belongs(candidates, pair)}
        copies |= found
        due = {other for item in found for other in candidates.of[item]}
    return _without_touching(candidates.ours.copy(head), copies)


def _belongs(candidates: Candidates, pair: CopyPair) -> bool:
    first, other = pair.first, pair.other
    windows = candidates.ours.clips.manifest.settings.split == "windows"
    least = MIN_WINDOW_SHARE if windows and not (first.whole or other.whole) else MIN_SHARE
    return pair.share >= least and other.seconds >= MIN_LENGTH_SHARE * first.seconds


def _without_touching(head: Copy, copies: Copies) -> Copies:
    """Drop each clip that touches another of its file, unless it has the head's very frames."""
    kept, spans = Copies(), defaultdict(list, {head.source: [(head.start, head.end)]})
    for item in sorted(copies, key=lambda item: (-copies[item].share, item)):
        copy = copies[item].first
        reach = -TOUCHING_SECONDS if copies[item].same_frames else TOUCHING_SECONDS
        taken = spans[copy.source]
        place = bisect(taken, (copy.start, copy.end))
        beside = taken[max(place - 1, 0) : place + 1]
        if not any(copy.start < end + reach and start < copy.end + reach for start, end in beside):
            kept[item] = copies[item]
            taken.insert(place, (copy.start, copy.end))
    return kept

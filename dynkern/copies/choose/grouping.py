"""Gathering copies around the one to keep. A member is verified against that one, and no other."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable

from dynkern.basics.progress import progress
from dynkern.copies.choose import best, notes
from dynkern.copies.choose.best import LEAST_LENGTH
from dynkern.copies.choose.candidates import Candidates
from dynkern.copies.choose.groups import Copy, Group
from dynkern.copies.choose.relate import Likeness
from dynkern.copies.settings import LEAST_SHARE

LEAST_WINDOW_SHARE = 0.4  # since a copy's windows may straddle the original's evenly
TOUCHING = 0.02  # seconds

Circle = dict[int, Likeness]  # how each of some items stands to one other


def groups_within(candidates: Candidates) -> list[Group]:
    """In the order of their first items. The longest item that is left starts each."""
    free, groups = set(candidates.of), {}
    seeds = sorted(free, key=lambda item: (-round(candidates.ours.copy(item).seconds, 3), item))
    with progress("Grouping", len(seeds)) as advance:
        for seed in seeds:
            while seed in free:
                head, circle = _group(candidates, seed, free)
                free -= {head, *circle}
                if circle:
                    groups[min(head, *circle)] = notes.group(circle[i] for i in sorted(circle))
            advance(1)
    return [groups[first] for first in sorted(groups)]


def groups_against(candidates: Candidates) -> list[Group]:
    """Each of our items under the one of theirs that has the most of it, at the best quality."""
    circles = defaultdict(list)
    for item, heads in sorted(candidates.of.items()):
        pairs = {head: candidates.likeness(item, head) for head in sorted(heads)}
        if pairs := {b: pair for b, pair in pairs.items() if _belongs(candidates, pair)}:
            head = min(pairs, key=lambda b: _shortfall(pairs[b]))
            circles[head].append(pairs[head])
    return [notes.group(circle, archived=True) for circle in circles.values()]


def _shortfall(pair: Likeness) -> tuple[object, ...]:
    needed = pair.relation == "overlap" or bool(best.advantages(pair, best.merits(pair)))
    return pair.own_seconds, needed, pair.relation != "same", -(pair.other.bytes or 0), -pair.match


def _group(candidates: Candidates, seed: int, free: set[int]) -> tuple[int, Circle]:
    head, circle = seed, _circle(candidates, seed, [seed], free)
    shortest, tried = LEAST_LENGTH * candidates.ours.copy(seed).seconds, {seed}
    # A new best has copies that the last did not, and one of those may be better still.
    while rivals := [
        i for i in sorted(circle.keys() - tried) if circle[i].first.seconds >= shortest
    ]:
        tried.update(rivals)
        winner = head
        for item in rivals:
            pair = circle[item] if winner == head else candidates.likeness(item, winner)
            if _belongs(candidates, pair) and _beats(candidates, pair, item, winner):
                winner = item
        if winner != head:
            head, circle = winner, _circle(candidates, winner, [head, *circle], free)
    # Identical files that the best cannot replace are of more use in a group of their own.
    twins = {
        item for item, pair in circle.items() if pair.first.whole and _has_twin(candidates, item)
    }
    return head, {
        i: pair for i, pair in circle.items() if i not in twins or pair.relation != "overlap"
    }


def _circle(candidates: Candidates, head: int, known: Iterable[int], free: set[int]) -> Circle:
    """The free copies of `head`. A copy's own candidates are tried too: no index finds all."""
    tried, circle = {head}, Circle()
    due = {*known, *candidates.of[head]}
    while due := (due & free) - tried:
        tried |= due
        pairs = {item: candidates.likeness(item, head) for item in due}
        found = {item: pair for item, pair in pairs.items() if _belongs(candidates, pair)}
        circle |= found
        due = {other for item in found for other in candidates.of[item]}
    return _apart(candidates.ours.copy(head), circle)


def _belongs(candidates: Candidates, pair: Likeness) -> bool:
    first, other = pair.first, pair.other
    windows = candidates.ours.clips.manifest.settings.split == "windows"
    least = LEAST_WINDOW_SHARE if windows and not (first.whole or other.whole) else LEAST_SHARE
    return pair.share >= least and other.seconds >= LEAST_LENGTH * first.seconds


def _apart(head: Copy, circle: Circle) -> Circle:
    """Keep clips of one file that touch out of one group, unless their frames are the same."""
    kept, spans = Circle(), defaultdict(list, {head.source: [(head.start, head.end)]})
    for item in sorted(circle, key=lambda item: (-circle[item].share, item)):
        copy, reach = circle[item].first, -TOUCHING if circle[item].same_frames else TOUCHING
        taken = spans[copy.source]
        place = bisect(taken, (copy.start, copy.end))
        beside = taken[max(place - 1, 0) : place + 1]
        if not any(copy.start < end + reach and start < copy.end + reach for start, end in beside):
            kept[item] = circle[item]
            taken.insert(place, (copy.start, copy.end))
    return kept


def _beats(candidates: Candidates, pair: Likeness, item: int, head: int) -> bool:
    if merits := best.merits(pair):
        return merits[0].lead > 0

    def standing(item: int) -> tuple[bool, bool]:
        """Keeping these lets the most room be freed."""
        look = candidates.ours.copy(item).disk
        return look is not None and look.names > 1, _has_twin(candidates, item)

    if standing(item) != standing(head):
        return standing(item) > standing(head)
    larger = (pair.first.bytes or 0) - (pair.other.bytes or 0)
    return (best.tie_break(pair) or larger or head - item) > 0


def _has_twin(candidates: Candidates, item: int) -> bool:
    return candidates.ours.file_of(item) in candidates.twinned

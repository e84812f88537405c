"""Which items may be copies of which, and what any two of them share."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

from dynkern.copies.align import find
from dynkern.copies.choose.items import StoredItems
from dynkern.copies.choose.relate import CopyPair, copy_pair, whole_stretch
from dynkern.copies.settings import MAX_LOOK_ALIKES, MIN_SHARE, SearchOptions
from dynkern.copies.stretch import Pair, Stretch


class Candidates:
    """The pairs of one of our items and one of theirs that may be copies.

    Both sides are one object, unless theirs is an archive. Twins are files with the same bytes.
    """

    def __init__(
        self, ours: StoredItems, theirs: StoredItems, search: SearchOptions, known: dict[str, Any]
    ) -> None:
        """`known` caches the stretches of pairs that are asked about but were not searched."""
        self._known = known
        self.ours, self.theirs, self.search = ours, theirs, search
        self.of: dict[int, set[int]] = defaultdict(set)  # for an item of ours, some of theirs
        self._found: dict[tuple[int, int], list[Stretch]] = {}  # by the numbers of both files
        self._check_twins()
        self._searched = _first_twins(ours), _first_twins(theirs)
        pairs = list(self._pairs()) if search.least_match < 1 else []
        twins = defaultdict(list)
        for file, first in self._searched[0].items():
            twins[first].append(file)
        self.twinned = {file for files in twins.values() if len(files) > 1 for file in files}
        if ours is not theirs:  # within a store, a twin is reached through its first
            pairs = [pair._replace(first=file) for pair in pairs for file in twins[pair.first]]
        links = {link for pair in pairs for link in self._links(pair)} | set(self._equals())
        ours.check(ours.file_of(a) for a, _ in links)
        theirs.check(theirs.file_of(b) for _, b in links)
        for a, b in links:
            if ours.counts(ours.file_of(a)) and theirs.counts(theirs.file_of(b)):
                self.of[a].add(b)
                if ours is theirs:
                    self.of[b].add(a)

    def pair(self, a: int, b: int) -> CopyPair:
        first, other = self.ours.copy(a), self.theirs.copy(b)
        stretches = partial(self._stretches, first.source, other.source)
        return copy_pair(first, other, stretches, self.search.least_match)

    def _check_twins(self) -> None:
        """Read in full the files that may be identical, which their fingerprints only suggest."""
        sides = dict.fromkeys([self.ours, self.theirs])
        seen = Counter(side.sources.fingerprint(f) for side in sides for f in side.files())
        for side in sides:
            side.check((f for f in side.files() if seen[side.sources.fingerprint(f)] > 1), True)

    def _pairs(self) -> Iterator[Pair]:
        """Search only one of each set of twins, since many twins would crowd out other partners."""
        ours, theirs = (sorted(set(files.values())) for files in self._searched)
        tracks = self.theirs.tracks.subset(theirs)
        is_split = any(
            len(side.clips) > len(side.sources) and not side.by_file
            for side in (self.ours, self.theirs)
        )
        options: dict[str, Any] = {
            "memory": self.search.memory,
            "jobs": self.search.jobs,
            "idle": True,
            "exact": self.search.exact,
            "min_share": 0 if is_split or self.search.exact else MIN_SHARE,
            "max_look_alikes": None if self.search.exact else MAX_LOOK_ALIKES,
        }
        if self.ours is self.theirs:
            found = find.among(tracks, repeats=is_split, **options)
        else:
            found = find.against(self.ours.tracks.subset(ours), tracks, **options)
        for first, other, stretches in found:
            pair = Pair(ours[first], theirs[other], stretches)
            self._found[pair.first, pair.other] = stretches
            yield pair

    def _links(self, pair: Pair) -> Iterator[tuple[int, int]]:
        """The pairs of items that the stretches of these two files pass through."""
        for stretch in pair.stretches:
            for a in self.ours.items_during(pair.first, stretch.start, stretch.end):
                start, end = stretch.start, stretch.end
                if not self.ours.by_file:
                    row = self.ours.clips.table[a]
                    start, end = max(start, row["start"]), min(end, row["end"])
                during = stretch.other_time(start), stretch.other_time(end)
                yield from ((a, b) for b in self.theirs.items_during(pair.other, *during))

    def _equals(self) -> Iterator[tuple[int, int]]:
        """Link each item to the first that may have the same frames, even if nothing moves."""
        firsts: dict[Hashable, int] = {}
        for item, key in _keyed(self.theirs):
            firsts.setdefault(key, item)
        for item, key in _keyed(self.ours):
            if key in firsts and (firsts[key] != item or self.ours is not self.theirs):
                yield item, firsts[key]

    def _stretches(self, first: int, other: int) -> list[Stretch]:
        a, b = self._searched[0][first], self._searched[1][other]
        if self.ours is self.theirs and a == b:
            repeats = self._found.get((a, a), [])
            itself = (
                [whole_stretch(self.ours.track(a), self.ours.track(a))] if first != other else []
            )
            return [*itself, *repeats, *(stretch.swapped() for stretch in repeats)]
        if self.ours is self.theirs and a > b:
            return [stretch.swapped() for stretch in self._stretches(other, first)]
        if (a, b) not in self._found:
            key = f"{self.ours.tracks.keys[a]} {self.theirs.tracks.keys[b]}"
            if key not in self._known:
                found = find.shared(self.ours.track(a), self.theirs.track(b), idle=True)
                self._known[key] = [stretch.as_list() for stretch in found]
            self._found[a, b] = [Stretch.from_list(values) for values in self._known[key]]
        return self._found[a, b]


def _first_twins(items: StoredItems) -> dict[int, int]:
    """For each file, the first that is identical to it."""
    firsts: dict[object, int] = {}
    return {f: firsts.setdefault(items.digests.get(f, f), f) for f in items.files()}


def _keyed(items: StoredItems) -> Iterator[tuple[int, Hashable]]:
    for file in items.files():
        for item in items.items_of(file):
            yield from ((item, key) for key in items.keys(item))

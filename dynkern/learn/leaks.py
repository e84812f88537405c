"""Clips that belong together, and so flatter an evaluation if one of them judges another.

Two such clips are *tied*. A *leak* is a tie that crosses a split, or a group.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from dynkern.basics.progress import log
from dynkern.basics.wording import Message, Option
from dynkern.compute.resources import Resources
from dynkern.copies.stored import OF_FORMAT_1, StoredTracks
from dynkern.learn import landmarks
from dynkern.learn.protocol import group_codes
from dynkern.models.footage import Footage
from dynkern.neighbors.lists import overlapping
from dynkern.store.clips import Clips

UNASKED_SECONDS = 3600  # By default, edited copies are sought in up to this much footage.
MIN_SECONDS = 0.4  # A clip must share this much, since the ends of a stretch are no surer.
MAX_PAIRED_COPIES = 30  # More exact copies than this are not listed pair by pair.

ClipPair = tuple[int, int]


@dataclass(frozen=True)
class Ties:
    reasons: dict[ClipPair, str]  # for the pairs that are tied directly, the earlier clip first
    sets: list[tuple[np.ndarray, str]]  # a code for each clip, and why equal codes are tied

    @property
    def units(self) -> np.ndarray:
        """A code for each clip, equal for those that are tied, directly or through others."""
        chains = (pair for codes, _ in self.sets for pair in _chained(codes.tolist()))
        return _components(len(self.sets[0][0]), [*self.reasons, *chains])

    def crossing(self, sides: np.ndarray) -> dict[ClipPair, str]:
        """The leaks, in order. Each clip of a set that crosses sides is named at least once."""
        found = {p: why for p, why in self.reasons.items() if sides[p[0]] != sides[p[1]]}
        for codes, reason in self.sets:
            named = {clip for pair in found for clip in pair}
            for first, *rest in _members(codes.tolist()):
                across = [clip for clip in rest if sides[clip] != sides[first]]
                for clip in (clip for clip in [*rest, first] if across and clip not in named):
                    other = across[0] if sides[clip] == sides[first] else first
                    found.setdefault((min(clip, other), max(clip, other)), reason)
        return dict(sorted(found.items()))


def find_ties(
    clips: Clips,
    classes: np.ndarray,
    groups: Sequence[str | None],
    resources: Resources,
    search: bool | None,
    sides: np.ndarray | None = None,
) -> Ties:
    """Exact copies and windows cost nothing to find. The rest take a `search` of the footage.

    By default, edited copies are sought only where that is quick. A file is searched for repeats
    of its own footage only if its clips are on several `sides`.
    """
    copies = _members(clips.models.digests.tolist())
    few = (combinations(own, 2) for own in copies if len(own) <= MAX_PAIRED_COPIES)
    found: dict[str, Iterable[ClipPair]] = {
        "exact copy": [pair for pairs in few for pair in pairs],
        "overlapping windows": _overlapping_windows(clips),
    }
    recording = list(_chained(clips.files.tolist()))
    if search is not False and (tracks := _tracks(clips)):
        from dynkern.learn.pieces import find_pieces

        bounds = clips.sources.bounds
        if search or _is_quick(clips):
            divided = sides is not None and (sides != sides[bounds[clips.sources.of_clips]]).any()
            found["shared footage"] = _shared_footage(clips, tracks, bool(divided), resources)
        pieces = find_pieces(tracks, classes[bounds[:-1]], resources)
        following = [(int(bounds[a + 1]) - 1, int(bounds[b])) for a, b in pieces.consecutive]
        alike = [(int(bounds[a]), int(bounds[b])) for a, b in pieces.same_view]
        found |= {"one recording: consecutive": following, "one recording: same view": alike}
        recording += following + alike
    reasons: dict[ClipPair, str] = {}
    for reason, pairs in found.items():
        for a, b in pairs:
            reasons.setdefault((min(a, b), max(a, b)), reason)
    sets = [
        (clips.models.digests, "exact copy"),
        (clips.files, "one recording: same file"),
        (_components(len(clips), recording), "one recording: through other pieces"),
        (group_codes(groups), "same group"),
    ]
    return Ties(reasons, sets)


def _tracks(clips: Clips) -> StoredTracks | None:
    sources = clips.sources
    if not clips.manifest.has_footage:
        return None
    if not clips.models.has(OF_FORMAT_1).all() and (lack := sources.models.lack(Footage.names())):
        log.info(Message(lack, " Until then, their edited copies cannot be found."))
        if not sources.models.has(Footage.names()).any():
            return None
    return StoredTracks(clips, quiet=True)


def _is_quick(clips: Clips) -> bool:
    seconds = clips.table["end"][clips.sources.bounds[1:] - 1].sum()
    if seconds > UNASKED_SECONDS:
        skipped = f"Edited copies were not sought in {seconds / 3600:.1f} hours of footage. Add "
        log.info(Message(skipped, Option("find_copies", True), " to seek them."))
    return seconds <= UNASKED_SECONDS


def _shared_footage(
    clips: Clips, tracks: StoredTracks, repeats: bool, resources: Resources
) -> Iterator[ClipPair]:
    from dynkern.copies.align.find import among

    for pair in among(tracks, memory=resources.budget, jobs=resources.workers, repeats=repeats):
        for stretch in pair.stretches:
            for clip, start, end in _within(clips, pair.first, stretch.start, stretch.end):
                span = stretch.other_time(start), stretch.other_time(end)
                yield from ((clip, other) for other, _, _ in _within(clips, pair.other, *span))


def _within(clips: Clips, file: int, start: float, end: float) -> list[tuple[int, float, float]]:
    """The clips of a file that show some of this time, each with the part that it shows."""
    rows = clips.sources.clips_of(file)
    own = clips.table[rows]
    starts, ends = np.maximum(own["start"], start), np.minimum(own["end"], end)
    enough = ends - starts >= np.minimum(MIN_SECONDS, (own["end"] - own["start"]) / 2)
    return [(rows.start + at, starts[at], ends[at]) for at in np.flatnonzero(enough).tolist()]


def _overlapping_windows(clips: Clips) -> Iterator[ClipPair]:
    for clip, (_, stop) in enumerate(overlapping(clips).tolist()):
        yield from ((clip, other) for other in range(clip + 1, stop))


def _members(codes: Iterable[int]) -> list[list[int]]:
    """The clips that have each code."""
    members = defaultdict(list)
    for clip, code in enumerate(codes):
        members[code].append(clip)
    return list(members.values())


def _chained(codes: Iterable[int]) -> Iterator[ClipPair]:
    return (pair for members in _members(codes) for pair in pairwise(members))


def _components(count: int, pairs: list[ClipPair]) -> np.ndarray:
    return landmarks.components(count, *np.array(pairs, np.int32).reshape(-1, 2).T)

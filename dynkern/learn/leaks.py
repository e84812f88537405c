"""Footage that lies on both sides of an evaluation, and so flatters its scores."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.basics.wording import Message, Option
from dynkern.compute.resources import Resources
from dynkern.learn.protocol import group_codes
from dynkern.learn.trial import Trial
from dynkern.neighbors.lists import overlapping
from dynkern.store.clips import Clips

MOST_NAMED = 50
UNASKED_SECONDS = 3600  # of footage, in which edited copies are sought by default
LEAST_SECONDS = 0.4  # that a clip shares; the ends of a stretch are no surer than this

Pair = tuple[int, int]  # positions among a trial's clips


def warn_of_leaks(clips: Clips, trial: Trial, search: bool | None, resources: Resources) -> None:
    """Exact copies and overlapping windows cost nothing to find. Edited ones take a `search`."""
    used, sides = clips.subset(trial.rows), group_codes(trial.splits or trial.groups)
    found = [*_exact_copies(used, sides), *_overlapping_windows(used)]
    if search is None:
        search = _is_quick(used)
    if search:
        found += _shared_footage(used, sides, resources)
    if pairs := sorted({(min(a, b), max(a, b)) for a, b in found if sides[a] != sides[b]}):
        _report(used, trial, pairs)


def _is_quick(clips: Clips) -> bool:
    seconds = clips.table["end"][clips.sources.bounds[1:] - 1].sum()
    if seconds > UNASKED_SECONDS:
        skipped = f"Edited copies were not sought in {seconds / 3600:.1f} hours of footage. Add "
        log.info(Message(skipped, Option("find_copies", True), " to seek them."))
    return seconds <= UNASKED_SECONDS


def _shared_footage(clips: Clips, sides: np.ndarray, resources: Resources) -> Iterator[Pair]:
    from dynkern.copies.align.find import among
    from dynkern.copies.stored import OF_FORMAT_1, StoredTracks
    from dynkern.models.footage import Footage

    sources = clips.sources
    if not clips.models.has(OF_FORMAT_1).all() and (lack := sources.models.lack(Footage.names())):
        log.info(Message(lack, " Until then, their edited copies cannot be found."))
        if not sources.models.has(Footage.names()).any():
            return
    divided = (sides != sides[sources.bounds[sources.of_clips]]).any()
    tracks = StoredTracks(clips, quiet=True)
    for pair in among(tracks, memory=resources.budget, jobs=resources.workers, repeats=divided):
        for stretch in pair.stretches:
            for clip, start, end in _within(clips, pair.first, stretch.start, stretch.end):
                span = stretch.other_time(start), stretch.other_time(end)
                yield from ((clip, other) for other, _, _ in _within(clips, pair.other, *span))


def _within(clips: Clips, file: int, start: float, end: float) -> list[tuple[int, float, float]]:
    """The clips of a file that show some of this time, each with the part that it shows."""
    rows = clips.sources.clips_of(file)
    own = clips.table[rows]
    starts, ends = np.maximum(own["start"], start), np.minimum(own["end"], end)
    enough = ends - starts >= np.minimum(LEAST_SECONDS, (own["end"] - own["start"]) / 2)
    return [(rows.start + at, starts[at], ends[at]) for at in np.flatnonzero(enough).tolist()]


def _exact_copies(clips: Clips, sides: np.ndarray) -> Iterator[Pair]:
    """Each clip with the first of its copies on another side: enough to name them all."""
    copies = defaultdict(list)
    for clip, digest in enumerate(clips.models.digests.tolist()):
        copies[digest].append(clip)
    for first, *rest in copies.values():
        if others := [clip for clip in rest if sides[clip] != sides[first]]:
            yield from (
                (first if sides[clip] != sides[first] else others[0], clip) for clip in rest
            )


def _overlapping_windows(clips: Clips) -> Iterator[Pair]:
    for clip, (_, stop) in enumerate(overlapping(clips).tolist()):
        yield from ((clip, other) for other in range(clip + 1, stop))


def _report(clips: Clips, trial: Trial, pairs: list[Pair]) -> None:
    def named(clip: int) -> str:
        side = trial.splits[clip] if trial.splits else trial.groups[clip]
        return clips.name(clip) + (f" ({side})" if side and side != clips.path(clip) else "")

    across, remedy = ("splits", "split") if trial.splits else ("groups", "group")
    log.warning(
        f"Copies or shared footage cross {across} in {counted(len(pairs), 'pair')} of clips, which "
        f"raises the scores. Give both clips one {remedy}, or take the label from one:"
    )
    for a, b in pairs[:MOST_NAMED]:
        log.warning(f"  {named(a)} and {named(b)}")
    if len(pairs) > MOST_NAMED:
        log.warning(f"  and {len(pairs) - MOST_NAMED:,} more")

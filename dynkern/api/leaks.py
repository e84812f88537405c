"""Footage that lies on both sides of an evaluation, and so flatters its scores."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from dynkern.api.trial import Trial
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.compute.resources import Resources
from dynkern.learn.protocol import group_codes
from dynkern.neighbors.nearest import overlapping
from dynkern.store.clips import Clips

MOST_NAMED = 20

Pair = tuple[int, int]  # positions among a trial's clips


def warn_of_leaks(clips: Clips, trial: Trial, resources: Resources) -> None:
    used = clips.subset(trial.rows)
    sides = group_codes(trial.splits or trial.groups)
    found = [*_exact_copies(used, sides), *_overlapping_windows(used)]
    pairs = sorted({(min(a, b), max(a, b)) for a, b in found if sides[a] != sides[b]})
    if pairs:
        _report(used, trial, pairs)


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

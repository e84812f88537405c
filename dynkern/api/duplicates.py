"""Groups of clips that show the same footage, and the best clip of each."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

import numpy as np

from dynkern.api.choices import (
    resources_in,
)
from dynkern.api.keywords import ResourceOptions, public
from dynkern.basics.limits import check_range
from dynkern.basics.progress import log
from dynkern.basics.wording import Option
from dynkern.compute.resources import Resources
from dynkern.copies.clipwise.copies import mention_samples, stored_tracks
from dynkern.copies.clipwise.grouping import find_groups, verify
from dynkern.copies.settings import COPY_DISTANCE
from dynkern.io.tables import Table
from dynkern.store.clips import Clips

if TYPE_CHECKING:
    from dynkern.api.collection import Collection

COLUMNS = "group", "clip", "distance", "best", "width", "height", "seconds", "note"
# What makes a copy the best, in turn: the words for having the most of it, and for having less.
MERITS = ("highest resolution", "smaller"), ("longest", "shorter"), ("highest rate", "lower rate")
TOLERANCE = 0.95  # a merit this near the greatest counts as equal to it


@public
def duplicates(
    self: "Collection",
    *,
    max_distance: float = COPY_DISTANCE,
    exact: bool = False,
    **options: Unpack[ResourceOptions],
) -> Table:
    """Groups of copies, each with its best clip first. Nothing is deleted.

    Args:
        max_distance: From 0, for the same frames only, to 0.9.
        exact: Compare all pairs even in a large store, with no shortlist.
    """
    check_range(Option("max_distance"), max_distance, 0, 0.9)
    resources, clips = resources_in(options), self._clips
    groups = find_groups(clips, resources, None, 1 - max_distance, exact)
    if len(clips) == 1:
        log.warning("The store holds one clip, so there is nothing for it to be a copy of.")
    elif not groups:
        log.warning(f"None of the {len(clips):,} clips is a copy of another.")
    elif np.ptp(clips.models.digests) == 0:
        log.warning(f"All {len(clips):,} clips are identical.")
    mention_samples(clips, "trimmed copies")
    numbered = enumerate(groups, 1)
    return Table(COLUMNS, [(n, *row) for n, group in numbered for row in _rows(clips, group)])


def duplicate_groups(clips: Clips, resources: Resources, D: np.ndarray | None) -> list[list[int]]:
    """Each group's clips, the best first. `D` is the blend's distances, if they are at hand."""
    groups = find_groups(clips, resources, D, 1 - COPY_DISTANCE, exact=False)
    return [_best_first(clips, group)[0] for group in groups]


def _merits(clips: Clips, group: list[int]) -> np.ndarray:
    rows = clips.table[group]
    pixels = rows["width"].astype(float) * rows["height"]
    return np.column_stack([pixels, rows["end"] - rows["start"], rows["rate"]])


def _best_first(clips: Clips, group: list[int]) -> tuple[list[int], str]:
    """The group with its best clip moved to the front, and why that is the best."""
    left, reasons = np.ones(len(group), bool), []
    for merit, (most, _) in zip(_merits(clips, group).T, MERITS, strict=True):
        beaten = left & (merit < TOLERANCE * merit[left].max())
        reasons += [most] if beaten.any() else []
        left &= ~beaten
    equals = np.array(group)[left]
    best = int(equals[0])
    if len(equals) > 1:  # edits lead away from the original, each in its own direction
        sketches = clips.models[equals].load(["sketch"])["sketch"].astype(float)
        best = int(equals[np.argmin(np.abs(sketches - np.median(sketches, axis=0)).sum(axis=1))])
        reasons.append("most typical of equals" if best != equals[0] else "first of equals")
    return [best, *(clip for clip in group if clip != best)], ", ".join(reasons)


def _rows(clips: Clips, group: list[int]) -> Iterator[tuple[object, ...]]:
    group, why = _best_first(clips, group)
    best, merits, digests = group[0], _merits(clips, group), clips.models.digests
    for clip, own in zip(group, merits, strict=True):
        lower = zip(MERITS, own < TOLERANCE * merits[0], strict=True)
        distance, notes = 0.0, [less for (_, less), is_lower in lower if is_lower]
        if clip == best:
            notes = [why]
        elif digests[clip] == digests[best]:
            notes.append("same frames")
        else:
            found = verify(clips, stored_tracks(clips, [best, clip]), best, clip)
            distance = round(1 - found.match, 4)
            notes += ["mirrored"] if found.mirrored else []
        size = *clips.table[["width", "height"]][clip].item(), round(own[1], 3)
        yield clips.name(clip), distance, clip == best, *size, ", ".join(notes)

"""Aligning the pairs of tracks that seeds propose, on all cores."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dynkern.basics.progress import progress
from dynkern.compute.parallel import starmap
from dynkern.copies.align.screen import may_share
from dynkern.copies.align.stretches import LOOK_ALIKE_STRENGTH, stretches_from
from dynkern.copies.index.codes import STILL
from dynkern.copies.stored import in_turn, step_counts
from dynkern.copies.stretch import Pair, Stretch
from dynkern.copies.track import Track
from dynkern.linalg.ranks import ranks_within

MEMORY_SHARE = 1 / 8  # of the budget, for tracks that are read ahead
# About what a pair takes: for each unit of its seeds' strength, and for each step that is sent.
SECONDS_A_STRENGTH, SECONDS_A_STEP = 1.5e-3, 1e-6


class AlignOptions(NamedTuple):
    """The options of `find.among` that say which pairs are aligned, and how."""

    idle: bool
    min_share: float
    max_look_alikes: int | None


def aligned_pairs(
    seeds: np.ndarray,
    firsts: Sequence[Track],
    others: Sequence[Track],
    options: AlignOptions,
    memory: int,
    jobs: int,
) -> Iterator[Pair]:
    """Each track's best partners are tried first, and the rest unless those were look-alikes."""
    if not len(seeds):
        return
    # Sorting by every field gives a pair's seeds an order that depends on that pair alone.
    seeds = seeds.take(np.lexsort([seeds[name] for name in reversed(seeds.dtype.names or ())]))
    starts = np.flatnonzero(np.append(True, np.diff(seeds["first"]) | np.diff(seeds["other"])))
    ours, theirs, own = seeds["first"][starts], seeds["other"][starts], np.split(seeds, starts[1:])
    seconds = SECONDS_A_STRENGTH * np.add.reduceat(seeds["strength"], starts)
    seconds += SECONDS_A_STEP * (step_counts(firsts)[ours] + step_counts(others)[theirs])
    # Both tracks of each pair, numbered so that the two sides do not collide.
    sides = np.stack([ours, theirs if firsts is others else theirs + len(firsts)])
    refusals = np.zeros(sides.max() + 1, int)

    def items(rows: np.ndarray) -> Iterator[tuple]:
        partners = in_turn(others, theirs[rows].tolist(), int(memory * MEMORY_SHARE))
        tracks = in_turn(firsts, ours[rows].tolist())
        for row, track, other in zip(rows, tracks, partners, strict=True):
            yield track, track if sides[0, row] == sides[1, row] else other, own[row], options

    def aligned(rows: np.ndarray) -> Iterator[Pair]:
        results = starmap(_aligned, items(rows), seconds[rows], jobs)
        with progress("Aligning", len(rows)) as advance:
            for row, stretches in zip(rows, results, strict=True):
                advance(1)
                if stretches:
                    yield Pair(int(ours[row]), int(theirs[row]), stretches)
                elif stretches is not None:
                    refusals[sides[:, row]] += 1

    # Any seed that moves is worth more than one that only looks alike.
    worth = np.maximum.reduceat(seeds["strength"] - 100 * (seeds["crop"] == STILL), starts)
    ranks = ranks_within(sides.ravel(), np.tile(-worth, 2)).reshape(2, -1)
    max_look_alikes = options.max_look_alikes or np.inf
    yield from aligned(np.flatnonzero(best := ranks.min(axis=0) < max_look_alikes))
    yield from aligned(np.flatnonzero(~best & (refusals[sides].min(axis=0) < max_look_alikes)))


def _aligned(
    track: Track, other: Track, seeds: np.ndarray, options: AlignOptions
) -> list[Stretch] | None:
    """The pair's stretches, or None if it was skipped because it cannot share enough footage."""
    if not track.is_like(other):
        return []
    # Weak seeds are mostly those of look-alikes, which the aligner refuses at less cost.
    is_strong = (seeds["strength"][seeds["crop"] != STILL] >= LOOK_ALIKE_STRENGTH).any()
    if is_strong and options.min_share and not may_share(track, other, seeds, options.min_share):
        return None
    return stretches_from(track, other, seeds, options.idle)

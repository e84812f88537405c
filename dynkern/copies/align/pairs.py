"""Verifying the pairs of tracks that seeds propose, the most promising first."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.basics.progress import progress
from dynkern.copies.align.stretches import verified
from dynkern.copies.index.codes import LOOK
from dynkern.copies.stored import in_turn
from dynkern.copies.stretch import Pair
from dynkern.copies.track import Track

SHARE = 8  # of the memory budget, for partners that are read ahead


class _Proposal(NamedTuple):
    first: int
    other: int
    start: int  # of its seeds
    stop: int
    sure: bool  # it is tried however the others fare


def verified_pairs(
    seeds: np.ndarray,
    firsts: Sequence[Track],
    others: Sequence[Track],
    memory: int,
    idle: bool,
    patience: int | None = None,
) -> Iterator[Pair]:
    """Once `patience` of a first's partners are refused, it tries no weaker one for its own sake.

    The takes of one camera all resemble each other a little, and would otherwise all be tried.
    """
    # A pair's seeds take an order that depends on that pair alone.
    seeds = seeds[
        np.lexsort([seeds[name] for name in ("view", "other_step", "step", "other", "first")])
    ]
    proposals = _proposals(seeds, patience) if len(seeds) else []
    ours = in_turn(firsts, np.unique(seeds["first"]).tolist())
    theirs = in_turn(others, [one.other for one in proposals if one.sure], memory // SHARE)
    with progress("Verifying", len(proposals)) as advance, threadpool_limits(1, "blas"):
        for track, (_, own) in zip(ours, groupby(proposals, lambda one: one.first), strict=True):
            refusals = 0
            for first, other, start, stop, sure in own:
                advance(1)
                if patience and refusals >= patience and not sure:
                    continue
                partner = next(theirs) if sure else others[other]
                partner = track if firsts is others and first == other else partner
                if stretches := verified(track, partner, seeds[start:stop], idle):
                    yield Pair(first, other, stretches)
                else:
                    refusals += 1


def _proposals(seeds: np.ndarray, patience: int | None) -> list[_Proposal]:
    """The pairs among sorted seeds. Those that are among the best of either track are sure."""
    starts = np.flatnonzero(np.append(True, np.diff(seeds["first"]) | np.diff(seeds["other"])))
    stops = np.append(starts[1:], len(seeds))
    first, other = seeds["first"][starts], seeds["other"][starts]
    order, sure = np.arange(len(starts)), np.ones(len(starts), bool)
    if patience:
        # Any seed that moves is worth more than one that only looks alike.
        worth = seeds["strength"] * np.where(seeds["view"] == LOOK, 0.01, 1)
        best = np.maximum.reduceat(worth, starts)
        order = np.lexsort((-best, first))
        sure = np.minimum(_ranks(first, best), _ranks(other, best)) < patience
    columns = (column[order].tolist() for column in (first, other, starts, stops, sure))
    return list(map(_Proposal, *columns))


def _ranks(tracks: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """Each pair's place among those of the same track, from 0 for the one that is worth most."""
    order = np.lexsort((-worth, tracks))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(tracks[order], tracks[order])
    return ranks

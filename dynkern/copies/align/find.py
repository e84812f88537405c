"""The stretches that many tracks share: the index proposes them, and the frames verify them."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np

from dynkern.basics.progress import progress
from dynkern.compute.resources import DEFAULT_MEMORY
from dynkern.copies.align.pairs import verified_pairs
from dynkern.copies.align.stretches import SHORTEST
from dynkern.copies.index.codes import BRIEF, LOOK, Terms, of_instants, of_looks, of_views, of_whole
from dynkern.copies.index.lookup import seeds_of
from dynkern.copies.index.seeds import swapped
from dynkern.copies.index.shards import shards
from dynkern.copies.index.table import Entries, keyed, unkeyed
from dynkern.copies.stretch import Pair
from dynkern.copies.track import Track

DOUBTFUL = 3  # bits of a key that are tried both ways
THOROUGH = 5  # the same for a query, of which there are few
SHORT = 64  # steps: and for a track so short that it has few codes to be found by
LOOKS = 4  # of a track, that are looked up


def among(
    tracks: Sequence[Track],
    *,
    memory: int | None = None,
    idle: bool = False,
    repeats: bool = False,
    exact: bool = False,
    patience: int | None = None,
) -> Iterator[Pair]:
    """Each pair of tracks that share footage, once, with the lower number first.

    With `idle`, footage in which nothing moves counts too. With `repeats`, a track is also paired
    with itself. With `exact`, every code is compared with every other, which is quadratic.
    Once `patience` of a track's partners are refused, its weaker ones are not tried for its sake.
    """

    def wanted(matches: np.ndarray) -> np.ndarray:
        apart = abs(matches["step"] - matches["other_step"]) >= SHORTEST
        moves = matches["view"] != LOOK
        return (matches["first"] != matches["other"]) | (apart & moves & repeats)

    memory = memory or DEFAULT_MEMORY
    queries = asked(tracks, idle, None if exact else DOUBTFUL)
    seeds = seeds_of(queries, shards(tracks, memory, exact), memory, wanted)
    same = seeds["first"] == seeds["other"]
    later = np.where(same, seeds["step"] > seeds["other_step"], seeds["first"] > seeds["other"])
    seeds[later] = swapped(seeds[later])
    return verified_pairs(seeds, tracks, tracks, memory, idle, patience)


def against(
    queries: Sequence[Track],
    tracks: Sequence[Track],
    *,
    memory: int | None = None,
    idle: bool = False,
    exact: bool = False,
) -> Iterator[Pair]:
    """Each query, as `first`, with each track that it shares footage with."""
    memory = memory or DEFAULT_MEMORY
    codes = asked(queries, idle, None if exact else THOROUGH, both_ways=True)
    seeds = seeds_of(codes, shards(tracks, memory, exact), memory)
    return verified_pairs(seeds, queries, tracks, memory, idle)


def asked(
    tracks: Sequence[Track], idle: bool, doubtful: int | None, both_ways: bool = False
) -> Iterator[tuple[int, Entries]]:
    """The codes to look up, keyed unless `doubtful` is None."""
    with progress("Coding", len(tracks)) as advance:
        for number, track in enumerate(tracks):
            for terms, bits in _codes(track, idle, doubtful or 0, both_ways):
                orientations = 8 if track.has_pictures else 1
                yield number, keyed(terms, bits) if doubtful else unkeyed(terms, orientations)
            advance(1)


def _codes(track: Track, idle: bool, doubtful: int, both_ways: bool) -> Iterator[tuple[Terms, int]]:
    """Codes with their doubtful bits. They find tracks that hold this one, whole or in a view.

    With `both_ways`, they also find the crops and the brief pieces of it, which do not ask.
    """
    doubtful = THOROUGH if len(track) < SHORT else doubtful
    yield from zip(of_whole(track), repeat(doubtful))
    if len(track) < BRIEF or both_ways:
        yield from zip(of_instants(track, 1), repeat(doubtful if len(track) < BRIEF else DOUBTFUL))
    if both_ways and track.has_pictures:
        yield from zip(of_views(track, 2), repeat(THOROUGH - 1 if len(track) < 16 * SHORT else 1))
    if idle:
        yield from zip(of_looks(track, LOOKS), repeat(THOROUGH))

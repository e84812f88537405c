"""The stretches that two tracks share, or many: the index proposes seeds, and these are grown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from dynkern.compute.resources import DEFAULT_MEMORY
from dynkern.copies.align.history import SearchRecord, search_record
from dynkern.copies.align.pairs import AlignOptions, aligned_pairs
from dynkern.copies.align.still import identical_stretches, still_stretches
from dynkern.copies.align.stretches import MIN_RUN_STEPS, stretches_from
from dynkern.copies.index import seeds as seeding
from dynkern.copies.index.codes import STILL
from dynkern.copies.index.lookup import find_seeds, query_kind
from dynkern.copies.index.seeds import is_crowded, moments, swapped, tracks_of
from dynkern.copies.index.shards import shards
from dynkern.copies.index.table import index_kind
from dynkern.copies.stored import StoredTracks, in_turn
from dynkern.copies.stretch import Pair, Stretch
from dynkern.copies.track import Track

MAX_EXACT_STEP_PAIRS = 2400**2  # up to here, `shared` compares every code with every other


def shared(track: Track, other: Track, *, idle: bool = False) -> list[Stretch]:
    """The stretches in order of `start`. With `idle`, footage in which nothing moves counts too."""
    if not track.is_like(other):
        return []
    other = replace(other)  # a track that is given twice is its own copy, and no repeat
    exact = len(track) * len(other) <= MAX_EXACT_STEP_PAIRS
    ours, theirs = (
        find_seeds(
            shards(query_kind(thorough=True), [a], DEFAULT_MEMORY),
            shards(index_kind(exact), [b], DEFAULT_MEMORY),
            DEFAULT_MEMORY,
            orientations=_orientations([a], exact),
        )[0]
        for a, b in ((track, other), (other, track))
    )
    found = stretches_from(track, other, np.concatenate([ours, swapped(theirs)]), idle)
    return found or (still_stretches(track, other) if idle else [])


def among(
    tracks: Sequence[Track],
    *,
    memory: int = DEFAULT_MEMORY,
    jobs: int = 1,
    idle: bool = False,
    repeats: bool = False,
    exact: bool = False,
    min_share: float = 0.0,
    max_look_alikes: int | None = None,
) -> list[Pair]:
    """Each pair of tracks that share footage, once, with the lower number first.

    Stored tracks that were searched together before are not searched again.

    Args:
        tracks: Any tracks of one kind.
        memory: The budget, in bytes.
        jobs: The most processes to use.
        idle: Footage in which nothing moves counts too.
        repeats: A track is also paired with itself.
        exact: Compare every code with every other, which takes quadratic time.
        min_share: Leave out pairs that plainly share less than this of the shorter track.
        max_look_alikes: Once this many of a track's best partners prove to be look-alikes, its
            other partners are not tried for its sake. All takes of one camera resemble each other.
    """

    def wanted(matches: np.ndarray) -> np.ndarray:
        apart = abs(matches["step"] - matches["other_step"]) >= MIN_RUN_STEPS
        moves = matches["crop"] != STILL
        return (matches["first"] != matches["other"]) | (apart & moves & repeats)

    def seeds_between(asking: np.ndarray, asked: np.ndarray) -> tuple[np.ndarray, set[int]]:
        return find_seeds(
            shards(query_kind(), tracks, memory, jobs, asking & asked.any()),
            shards(index_kind(exact), tracks, memory, jobs, asked),
            memory,
            idle=idle,
            orientations=_orientations(tracks, exact),
            wanted=wanted,
        )

    twins = tracks.twins() if isinstance(tracks, StoredTracks) else {}
    distinct = np.ones(len(tracks), bool)
    distinct[[twin for group in twins.values() for twin in group[1:]]] = False
    options = AlignOptions(idle, min_share, max_look_alikes)
    with search_record(
        tracks, tracks, f"among {repeats} {exact} {tuple(options)}", distinct
    ) as record:
        new = record.new_firsts
        seeds, crowded = seeds_between(new, distinct)
        back, _ = seeds_between(distinct & ~new, new)
        # A new track in a crowd has its few partners already.
        back = back[~is_crowded(moments(back["other"], back["other_step"], back["crop"]), crowded)]
        seeds = np.concatenate([seeds, back])
        first, other = seeds["first"], seeds["other"]
        later = np.where(first == other, seeds["step"] > seeds["other_step"], first > other)
        seeds[later] = swapped(seeds[later])
        found = aligned_pairs(seeds, tracks, tracks, options, memory, jobs)
        record.add(found, tracks_of(crowded))
    pairs = _with_twins(record, tracks, twins, idle)
    return sorted(pair.swapped() if pair.first > pair.other else pair for pair in pairs)


def against(
    queries: Sequence[Track],
    tracks: Sequence[Track],
    *,
    memory: int = DEFAULT_MEMORY,
    jobs: int = 1,
    idle: bool = False,
    exact: bool = False,
    min_share: float = 0.0,
    max_look_alikes: int | None = None,
) -> list[Pair]:
    """Each query, as `first`, with each track that it shares footage with. See `among`."""
    options = AlignOptions(idle, min_share, max_look_alikes)
    with search_record(queries, tracks, f"against {exact} {tuple(options)}") as record:
        new, every = record.new_firsts, np.ones(len(tracks), bool)
        for asking, asked in (new, every), (~new, record.new_others):
            seeds, crowded = find_seeds(
                shards(query_kind(True, True), queries, memory, jobs, asking & asked.any()),
                shards(index_kind(exact), tracks, memory, jobs, asked),
                memory,
                idle=idle,
                orientations=_orientations(queries, exact),
            )
            found = aligned_pairs(seeds, queries, tracks, options, memory, jobs)
            record.add(found, tracks_of(crowded))
    return sorted(record.pairs)


def _orientations(tracks: Sequence[Track], exact: bool) -> int | None:
    if not exact:
        return None
    return 8 if any(track.has_pictures for track in tracks) else 1


def _with_twins(
    record: SearchRecord, tracks: Sequence[Track], twins: dict[int, list[int]], idle: bool
) -> Iterator[Pair]:
    """The pairs of the searched tracks, for each of their twins, and the pairs among the twins."""
    for pair in record.pairs:
        ours, theirs = (twins.get(number, [number]) for number in (pair.first, pair.other))
        if pair.first == pair.other:
            yield from (Pair(twin, twin, pair.stretches) for twin in ours)
        else:
            yield from (Pair(*both, pair.stretches) for both in _partners(ours, theirs))
    for group, track in zip(twins.values(), in_turn(tracks, list(twins)), strict=True):
        if stretches := identical_stretches(track, idle):
            yield from (Pair(a, b, stretches) for a, b in _partners(group, group) if a < b)


def _partners(ours: list[int], theirs: list[int]) -> set[tuple[int, int]]:
    """Each of ours with each of theirs or, in a crowd, each with the first few of the others."""
    few = seeding.CROWD_PARTNERS if len({*ours, *theirs}) > seeding.CROWD_FILES else None
    return {*product(ours[:few], theirs), *product(ours, theirs[:few])}

"""Looking up the codes of many tracks in one shard after another, within a memory budget."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.copies.index import codes
from dynkern.copies.index.codes import BLOCK_STEPS, MAX_PROBED_BITS, STILL
from dynkern.copies.index.seeds import SEED, moments, supported, thinned
from dynkern.copies.index.shards import Shard, ShardKind
from dynkern.copies.index.table import Entries, Index, keyed, unkeyed
from dynkern.copies.track import Track

PROBED_BITS = 3  # of a key, unless there are few codes to look up
SHORT_STEPS = 64  # a shorter track has few codes to be found by, so more bits are probed
BRIEF_STEPS = 24  # a shorter track has hardly one whole window, so it also has short windows
STILL_CODES = 4  # So many of a track's still pictures are looked up.
BATCH_ENTRIES = 2**19  # So many are looked up at once. Larger batches are quicker.
BYTES_AN_ENTRY = 1000  # of the budget, for each entry of a batch and each match that it may have


class _Batch(NamedTuple):
    entries: Entries
    tracks: np.ndarray  # the number of each track that the labels name


def query_kind(thorough: bool = False, both_ways: bool = False) -> ShardKind:
    """The shards of the codes that a query looks up, to find tracks that contain its picture.

    With `both_ways`, they also find tracks that are crops or brief pieces of the query. That is
    needed when those tracks do not search for the query in their turn.
    """
    encode = partial(_queries, thorough=thorough, both_ways=both_ways)
    return ShardKind("queries", None if thorough or both_ways else 1, encode, _joined)


def _queries(track: Track, thorough: bool, both_ways: bool) -> np.ndarray:
    probed = MAX_PROBED_BITS if thorough or len(track) < SHORT_STEPS else PROBED_BITS
    parts = [codes.whole_codes(track, 1, probed)]
    if both_ways or len(track) < BRIEF_STEPS:
        bits = probed if len(track) < BRIEF_STEPS else PROBED_BITS
        parts.append(codes.whole_codes(track, 1, bits, codes.SHORT_WINDOW_STEPS))
    if both_ways and track.has_pictures:
        parts.append(codes.crop_codes(track, 2, 4 if len(track) < 2 * BLOCK_STEPS else 1))
    some = codes.joined(chain(*parts, codes.still_codes(track, STILL_CODES, MAX_PROBED_BITS)))
    return some.take(np.argsort(some["step"] // BLOCK_STEPS, kind="stable"))


def _joined(tracks: Iterable[np.ndarray]) -> Arrays:
    parts = list(tracks)
    return {"codes": codes.joined(parts), "counts": np.array([len(part) for part in parts])}


def find_seeds(
    queries: Iterable[Shard],
    indexed: Iterable[Shard],
    memory: int,
    *,
    idle: bool = False,
    orientations: int | None = None,
    wanted: Callable[[np.ndarray], np.ndarray] | None = None,
) -> tuple[np.ndarray, set[int]]:
    """The seeds between two sets of tracks, and the moments of the first that a crowd shares.

    Args:
        queries: Shards of `query_kind`.
        indexed: Shards of `index_kind`.
        memory: The budget, in bytes.
        idle: Also look up the codes of still pictures.
        orientations: For an exact index, the number in which each code is looked up.
        wanted: Gives the mask of the matches to keep.
    """
    room = memory // BYTES_AN_ENTRY
    found: list[np.ndarray] = []
    crowded: list[set[int]] = []
    with SpooledTemporaryFile(memory // 8) as spool:
        for shard in queries:
            for batch in _batches(shard, min(room, BATCH_ENTRIES), idle, orientations):
                pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
                found.append(np.zeros(0, SEED))
                crowded.append(set())
        for shard in indexed if found else ():
            index = Index(shard.arrays)
            spool.seek(0)
            for number, crowd in enumerate(crowded):
                parts = [found[number]]
                for matches in _matches(pickle.load(spool), index, shard.tracks, crowd, room):
                    kept = matches.compress(wanted(matches)) if wanted else matches
                    parts.append(thinned(supported(kept), crowd))
                found[number] = thinned(np.concatenate(parts), crowd)
            del index, shard
    return np.concatenate([np.zeros(0, SEED), *found]), set().union(*crowded)


def _batches(shard: Shard, size: int, idle: bool, orientations: int | None) -> Iterator[_Batch]:
    some, counts = shard.arrays["codes"], shard.arrays["counts"]
    tracks = np.repeat(np.arange(len(counts)), counts)
    rows = np.flatnonzero((shard.tracks[tracks] >= 0) & (idle | (some["crop"] != STILL)))
    costs = np.full(len(rows), orientations) if orientations else 1 << some["probed"][rows]
    for part in _split(tracks[rows], some["step"][rows], costs, size):
        given = some.take(rows[part]), tracks[rows[part]]
        yield _Batch(unkeyed(*given, orientations) if orientations else keyed(*given), shard.tracks)


def _matches(
    batch: _Batch, index: Index, tracks: np.ndarray, crowded: set[int], most: int
) -> Iterator[np.ndarray]:
    """In several parts, if the lists are so long that there might be more than `most` matches."""
    entries, labels = batch.entries, batch.entries.labels
    if crowded:  # these moments have their few partners already
        here = moments(batch.tracks[labels["track"]], labels["step"], labels["crop"])
        entries = entries.take(np.flatnonzero(~np.isin(here, list(crowded))))
    # Of a long list, a good part may match. Of a list as long as the others, hardly any will.
    costs = (index.sizes - 2 * index.sizes.mean()).clip(0)[entries.lists] / 8
    for part in _split(entries.labels["track"], entries.labels["step"], costs, most):
        matches = index.matches(entries.take(part))
        matches["first"] = batch.tracks[matches["first"]]
        matches["other"] = tracks[matches["other"]]
        yield matches.compress(matches["other"] >= 0)


def _split(tracks: np.ndarray, steps: np.ndarray, costs: np.ndarray, most: int) -> list[np.ndarray]:
    """Split the rows into parts that each cost about `most`.

    The matches in one block of a track support each other, so a block is never divided.
    """
    if costs.sum() <= most:
        return [np.arange(len(costs))] if len(costs) else []
    blocks = np.unique(tracks.astype(np.int64) << 32 | steps // BLOCK_STEPS, return_inverse=True)[1]
    parts = (np.bincount(blocks, costs).cumsum() // most)[blocks]
    order = np.argsort(parts, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(parts[order])) + 1)

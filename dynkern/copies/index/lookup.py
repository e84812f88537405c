"""Looking up the codes of many tracks in one shard after another, within a memory budget."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.copies.index.codes import BLOCK
from dynkern.copies.index.seeds import SEED, moments, supported, thinned
from dynkern.copies.index.shards import Shard
from dynkern.copies.index.table import MOST_TRACKS, Entries

BATCH = 2**19  # codes that are looked up at once, which is quicker the more they are
BYTES = 1000  # of the budget, for each code of a batch and for each match that it may have


class Batch(NamedTuple):
    first: int  # the track that the labels count from
    entries: Entries  # in the order of the tracks


def seeds_of(
    queries: Iterable[tuple[int, Entries]],
    shards: Iterable[Shard],
    memory: int,
    wanted: Callable[[np.ndarray], np.ndarray] | None = None,
) -> np.ndarray:
    """The seeds between numbered queries and indexed tracks, from the matches that are `wanted`."""
    size = min(memory // BYTES, BATCH)
    found: dict[int, np.ndarray] = {}
    crowded: dict[int, set[int]] = {}
    # Here and in verifying, the products are so small that threads only slow them.
    with SpooledTemporaryFile(memory // 8) as spool, threadpool_limits(1, "blas"):
        for number, batch in enumerate(_batches(queries, size)):
            pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
            found[number], crowded[number] = np.zeros(0, SEED), set()
        for shard in shards:
            spool.seek(0)
            for number, crowd in crowded.items():
                parts = [found[number]]
                for matches in _matches(pickle.load(spool), shard, crowd, memory // BYTES):
                    parts.append(
                        thinned(supported(matches[wanted(matches)] if wanted else matches), crowd)
                    )
                found[number] = thinned(np.concatenate(parts), crowd)
            del shard
    return np.concatenate([np.zeros(0, SEED), *found.values()])


def _batches(queries: Iterable[tuple[int, Entries]], size: int) -> Iterator[Batch]:
    first, count, parts = 0, 0, list[Entries]()
    for track, entries in queries:
        if parts and (count >= size or track - first >= MOST_TRACKS):
            yield Batch(first, Entries.joined(parts))
            count, parts = 0, []
        first = first if parts else track
        entries.labels["track"] = track - first
        parts.append(entries)
        count += len(entries.lists)
    if parts:
        yield Batch(first, Entries.joined(parts))


def _matches(batch: Batch, shard: Shard, crowded: set[int], most: int) -> Iterator[np.ndarray]:
    """In several goes, if the codes lie in lists so long that they might match more than `most`."""
    entries, sizes = batch.entries, shard.index.sizes
    if crowded:  # these moments have their few already
        labels = entries.labels
        here = moments(labels["track"].astype(int) + batch.first, labels["step"], labels["view"])
        entries = entries.take(np.flatnonzero(~np.isin(here, list(crowded))))
    blocks = entries.labels["track"].astype(np.int64) << 32 | entries.labels["step"] // BLOCK
    # Of a long list, a good part may match. Of a list as long as the others, hardly any will.
    excess = (sizes - 2 * sizes.mean()).clip(0)[entries.lists] / 8
    _, block_of = np.unique(blocks, return_inverse=True)
    goes = (np.bincount(block_of, excess).cumsum() // most)[block_of]
    for go in np.unique(goes):
        matches = shard.index.matches(entries.take(np.flatnonzero(goes == go)))
        matches["first"] += batch.first
        matches["other"] = shard.tracks.take(matches["other"], mode="clip")
        yield matches[matches["other"] >= 0]

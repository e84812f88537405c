"""Nearest clips without all pairs: shortlist by short vectors, then compare only those."""

from collections.abc import Iterator

import numpy as np

from dynkern.basics.arrays import namespace, nbytes, slices, take, to_host
from dynkern.basics.progress import progress
from dynkern.compute.models import Map, Models, Prepared, prepare, sample, threads
from dynkern.compute.reducers import NearestLists
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel
from dynkern.neighbors.cells import distance_scores, make_cells

MAX_BATCH_QUERIES = 4096  # One thread takes at most this many at a time.
QUERY_BYTES = 32_000  # of working memory for each
BATCH_ROWS = 256  # A GPU is waited for only once in so many rows.


def shortlist(
    queries: np.ndarray,
    vectors: np.ndarray,
    count: int,
    resources: Resources,
    excluded: np.ndarray | None = None,
) -> np.ndarray:
    """For each query, the `count` nearest of `vectors`; -1 where there are too few.

    `excluded` (Q, 2) gives each query a range of vectors that it must not have. Many queries of
    many vectors scan the nearest cells only, and may miss some.
    """
    # Centring keeps the digits of small distances when all vectors lie far from the origin.
    origin = vectors[:: max(1, len(vectors) // 1000)].mean(axis=0, dtype=np.float32)
    found = NearestLists(len(queries), min(count, len(vectors)), excluded)

    def fill(rows: slice) -> int:
        X = (queries[rows] - origin).astype(np.float32)
        for members, scanning in zip(cells.members, cells.scanned(X).T, strict=True):
            if len(chosen := np.flatnonzero(scanning)):
                Y = (vectors[members] - origin).astype(np.float32, copy=False)
                found.offer(rows.start + chosen, members, distance_scores(X[chosen], Y))
        return len(X)

    with progress("Shortlisting", len(queries)) as advance:
        cells = make_cells(vectors, origin, len(queries))
        size = min(MAX_BATCH_QUERIES, resources.budget // (2 * QUERY_BYTES * resources.workers))
        with threads(resources.workers) as each:
            for amount in each(fill, slices(len(queries), size)):
                advance(amount)
    return found.index


def rerank(
    kernel: Kernel, left: Models, right: Models | None, candidates: np.ndarray, resources: Resources
) -> np.ndarray:
    """Exact distances from each of `left` to its `candidates` in `right`, or else in `left`.

    Only candidates are loaded. A candidate of -1 is infinitely far.
    """
    other = left if right is None else right
    distances = np.full(candidates.shape, np.inf)
    room = max(2, int(0.75 * resources.budget / nbytes(sample(kernel, other))))
    total = int((candidates >= 0).sum())
    with (
        threads(resources.workers) as each,
        progress(f"Comparing ({kernel.name})", total) as advance,
    ):
        prepared = _prepared_blocks(kernel, left, right, candidates, room, resources, each)
        for rows, needed, first, second in prepared:
            place = np.full(len(other) + 1, -1)  # the last entry serves candidates of -1
            place[needed] = np.arange(len(needed))
            sides = first, left.digests[rows], second, other.digests[needed]
            for amount in _fill(kernel, *sides, place[candidates[rows]], distances[rows], each):
                advance(amount)
    return distances


def _prepared_blocks(
    kernel: Kernel,
    left: Models,
    right: Models | None,
    candidates: np.ndarray,
    room: int,
    resources: Resources,
    each: Map,
) -> Iterator[tuple[slice, np.ndarray, Prepared, Prepared]]:
    """Rows of `left` with some of their candidates, both prepared, `room` models at a time."""
    if right is None and len(left) <= room:
        everything = prepare(kernel, left, resources, each)
        yield slice(0, len(left)), np.arange(len(left)), everything, everything
        return
    other = left if right is None else right
    for rows in slices(len(left), room // 3 + 1):  # the last part is still held as the next loads
        first = prepare(kernel, left[rows], resources, each)
        needed = np.unique(candidates[rows][candidates[rows] >= 0])
        for part in slices(len(needed), room // 3 + 1):
            yield rows, needed[part], first, prepare(kernel, other[needed[part]], resources, each)


def _fill(
    kernel: Kernel,
    left: Prepared,
    left_digests: np.ndarray,
    right: Prepared,
    right_digests: np.ndarray,
    places: np.ndarray,
    distances: np.ndarray,
    each: Map,
) -> Iterator[int]:
    def fill(rows: slice) -> int:
        listed = places[rows] >= 0
        raws = [
            kernel.compare(take(left.arrays, slice(row, row + 1)), take(right.arrays, chosen))[0]
            for row in range(rows.start, rows.stop)
            if len(chosen := places[row, places[row] >= 0])
        ]
        if raws:
            raw = to_host(namespace(raws[0]).concatenate(raws))
            i, j = rows.start + np.nonzero(listed)[0], places[rows][listed]
            apart = kernel.distances(raw, left.own[i], right.own[j])
            distances[rows][listed] = np.where(left_digests[i] == right_digests[j], 0, apart)
        return int(listed.sum())

    return each(fill, slices(len(left), BATCH_ROWS))

"""Nearest clips without all pairs: shortlist by short vectors, then compare only those."""

from collections.abc import Iterator

import numpy as np

from dynkern.basics.arrays import nbytes, spans, take, to_host
from dynkern.basics.progress import progress
from dynkern.compute.blocks import Block
from dynkern.compute.models import Map, Models, Prepared, prepare, sample, threads
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel

SCORES = 2**24  # held by one thread at a time


def shortlist(
    queries: np.ndarray,
    vectors: np.ndarray,
    count: int,
    resources: Resources,
    barred: np.ndarray | None = None,
) -> np.ndarray:
    """For each query, the `count` nearest of `vectors`, in no order; -1 where there are too few.

    `barred` (Q, 2) gives each query a range of vectors that it must not have.
    """
    # Centring keeps the digits of small distances when all vectors lie far from the origin.
    centre = vectors[:: max(1, len(vectors) // 1000)].mean(axis=0, dtype=np.float32)
    Y = vectors.astype(np.float32)
    Y -= centre
    half_norms = np.einsum("id,id->i", Y, Y) / 2
    count = min(count, len(Y))
    found = np.empty((len(queries), count), np.intp)

    def fill(rows: slice) -> int:
        scores = (centre - queries[rows]).astype(np.float32) @ Y.T
        for row, line in enumerate(scores, rows.start):
            line += half_norms
            if barred is not None:
                line[slice(*barred[row])] = np.inf
            best = np.argpartition(line, count - 1)[:count]
            found[row] = np.where(np.isfinite(line[best]), best, -1)
        return len(scores)

    with threads(resources.workers) as each, progress("Shortlisting", len(queries)) as advance:
        room = min(SCORES, resources.budget // (16 * resources.workers))
        for amount in each(fill, spans(len(queries), max(1, room // len(Y)))):
            advance(amount)
    return found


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
        for rows, needed, first, second in _meetings(
            kernel, left, right, candidates, room, resources, each
        ):
            place = np.full(len(other) + 1, -1)  # the last entry serves candidates of -1
            place[needed] = np.arange(len(needed))
            sides = first, left.digests[rows], second, other.digests[needed]
            for amount in _fill(kernel, *sides, place[candidates[rows]], distances[rows], each):
                advance(amount)
    return distances


def _meetings(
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
    for rows in spans(len(left), room // 3 + 1):  # the last part is still held as the next loads
        first = prepare(kernel, left[rows], resources, each)
        needed = np.unique(candidates[rows][candidates[rows] >= 0])
        for part in spans(len(needed), room // 3 + 1):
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
        for row in range(rows.start, rows.stop):
            here, one = places[row] >= 0, slice(row, row + 1)
            if len(chosen := places[row, here]):
                raw = to_host(kernel.compare(take(left.arrays, one), take(right.arrays, chosen)))
                block = Block(raw, left.own[one], right.own[chosen])
                digests = left_digests[one], right_digests[chosen]
                distances[row, here] = block.finish(kernel, *digests, distance=True)[0]
        return int((places[rows] >= 0).sum())

    return each(fill, spans(len(left), 32))

"""Cells of like vectors, so that a query scans a fixed number of them however many there are.

Faiss finds the cells, but its inverted index does not scan them. That index reads a cell once for
each query, where one matrix product serves all of a cell's queries. It takes several times as long
(scripts/bench_libraries.py), which is minutes more for 100,000 clips.
"""

import math
from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import slices

MIN_SCANNED_VECTORS = 8000  # for each query
MAX_CELL_VECTORS = 1024  # A larger cell is cut up.
MANY_QUERIES = 2000  # fewer do not repay the making of cells
TRAINING_VECTORS, ROUNDS = 30, 5  # of k-means; the vectors are for each cell


@dataclass(frozen=True)
class Cells:
    members: list[np.ndarray]  # of each cell, as positions among the vectors
    centres: np.ndarray | None  # None if every query scans every cell

    def scanned(self, queries: np.ndarray) -> np.ndarray:
        """Whether each query scans each cell (Q, cells): the nearest that hold enough vectors."""
        wanted = np.ones((len(queries), len(self.members)), bool)
        if self.centres is not None:
            order = distance_scores(queries, self.centres).argsort(axis=1, kind="stable")
            sizes = np.array([len(cell) for cell in self.members])[order]
            np.put_along_axis(
                wanted, order, sizes.cumsum(axis=1) - sizes < MIN_SCANNED_VECTORS, axis=1
            )
        return wanted


def make_cells(vectors: np.ndarray, origin: np.ndarray, queries: int) -> Cells:
    """Cells to suit this many queries. Their centres are measured from `origin`."""
    everything = np.arange(len(vectors))
    if queries < MANY_QUERIES or len(vectors) <= 2 * MIN_SCANNED_VECTORS:
        return Cells([everything[part] for part in slices(len(vectors), MAX_CELL_VECTORS)], None)
    import faiss

    count = math.isqrt(len(vectors))
    shuffled = np.random.default_rng(0).permutation(len(vectors))
    sample = vectors[shuffled[: TRAINING_VECTORS * count]] - origin
    means = faiss.Kmeans(vectors.shape[1], count, niter=ROUNDS, min_points_per_centroid=1)
    means.train(sample, init_centroids=sample[:count])
    parts = (vectors[part] - origin for part in slices(len(vectors), MAX_CELL_VECTORS))
    homes = np.concatenate([means.assign(part)[1] for part in parts])
    crowds = np.split(homes.argsort(kind="stable"), np.bincount(homes).cumsum()[:-1])
    members = [crowd[part] for crowd in crowds for part in slices(len(crowd), MAX_CELL_VECTORS)]
    return Cells(members, np.asarray(means.centroids)[[homes[cell[0]] for cell in members]])


def distance_scores(queries: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Half the squared distances (Q, N), each less a constant of its query."""
    scores = queries @ vectors.T
    return np.subtract(np.einsum("id,id->i", vectors, vectors) / 2, scores, out=scores)

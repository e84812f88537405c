"""Large collections: solve for a sample of clips, and let every clip follow its nearest ones."""

from collections.abc import Callable

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.basics.errors import UsageError
from dynkern.neighbors.lists import Neighbors

# The distances (I, J) between two lists of clips.
Between = Callable[[np.ndarray, np.ndarray], np.ndarray]

BLOCK_DISTANCES = 2**22  # distances held at once


def in_matrix(D: np.ndarray) -> Between:
    return lambda rows, columns: D[np.ix_(rows, columns)].astype(np.float64, copy=False)


def in_vectors(vectors: np.ndarray) -> Between:
    def between(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        X, Y = vectors[rows].astype(np.float64), vectors[columns].astype(np.float64)
        lengths = (X**2).sum(axis=1)[:, None] + (Y**2).sum(axis=1)
        squared = lengths - 2 * X @ Y.T
        squared[squared <= 1e-14 * lengths] = 0  # rounding must not part equal vectors
        return np.sqrt(squared, out=squared)

    return between


def sample(total: int, most: int) -> np.ndarray:
    """At most `most` clips, in order. Random, since an even stride can beat with the clips."""
    return np.sort(np.random.default_rng(0).permutation(total)[:most])


def nearest(between: Between, total: int, landmarks: np.ndarray, k: int) -> Neighbors:
    """Each clip's k nearest landmarks, as positions in `landmarks`."""
    clips = np.arange(total)
    parts = [
        Neighbors.of(between(clips[rows], landmarks), k, square=False)
        for rows in slices(total, BLOCK_DISTANCES // len(landmarks))
    ]
    return Neighbors(
        np.concatenate([part.index for part in parts]),
        np.concatenate([part.distance for part in parts]),
    )


def choose(between: Between, total: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """About `most` clips or fewer, none a copy of another, and their distances."""
    chosen = sample(total, most)
    D = between(chosen, chosen)
    if not D.any():  # the sample missed the few clips that differ
        chosen = np.array([chosen[0], between(chosen[:1], np.arange(total)).argmax()])
        D = between(chosen, chosen)
    np.fill_diagonal(D, 0)
    distinct = ~np.tril(1e-12 * D.max() >= D, -1).any(axis=1)
    return chosen[distinct], D if distinct.all() else D[np.ix_(distinct, distinct)]


def require_variety(distances: np.ndarray, job: str) -> None:
    """Explain why `job` cannot be done when the clips, one to a row, do not differ."""
    if len(distances) < 2:
        held = "is only one clip" if len(distances) else "are no clips"
        raise UsageError(f"There {held}, and {job} needs at least two. Fit more clips.")
    largest = distances.max()
    if not np.isfinite(largest):
        raise UsageError("Some distances are not finite. Try another kernel.")
    if largest <= 0:
        raise UsageError(
            f"All {len(distances):,} clips are identical under this kernel, and {job} needs "
            "clips that differ. Fit other clips, or try another kernel."
        )


def spread(vectors: np.ndarray) -> np.ndarray:
    """How far each vector strays from the first: all zeros when they are equal."""
    blocks = slices(len(vectors), BLOCK_DISTANCES // vectors.shape[1])
    parts = [np.abs(vectors[rows] - vectors[:1]).max(axis=1) for rows in blocks]
    return np.concatenate(parts) if parts else np.empty(0)


def first_copies(graph: Neighbors) -> np.ndarray:
    """For each clip, the first of its exact copies, which may be itself."""
    rows, ranks = np.nonzero(graph.distance == 0)
    component = components(len(graph.index), rows, graph.index[rows, ranks])
    return np.unique(component, return_index=True)[1][component]


def components(total: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code from 0 for each clip, equal for those that these pairs of clips connect."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(first)), (first, second)), (total, total))
    return csgraph.connected_components(links, directed=False)[1]

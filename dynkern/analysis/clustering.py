"""Clusters of like clips, and an order of clips that shows them."""

import numpy as np
from scipy.cluster import hierarchy

from dynkern.analysis import landmarks
from dynkern.analysis.neighbors import Neighbors
from dynkern.errors import UsageError
from dynkern.limits import check_range

MAX_CLUSTERS = 1000
_LANDMARKS = 3000


def cluster(D: np.ndarray, count: int | None = None) -> np.ndarray:
    """Each clip's cluster, numbered from 0 by falling size. Exact copies share a cluster."""
    landmarks.require_variety(D, "clustering")
    return _by_size(_cluster(landmarks.in_matrix(D), len(D), count))


def cluster_large(graph: Neighbors, vectors: np.ndarray, count: int | None = None) -> np.ndarray:
    """As `cluster`, from each clip's exact neighbours and `vectors` that approximate the rest."""
    landmarks.require_variety(landmarks.spread(vectors), "clustering")
    return _by_size(_cluster(landmarks.in_vectors(vectors), len(vectors), count))


def leaf_order(D: np.ndarray, clusters: np.ndarray | None = None) -> np.ndarray:
    """The clips in an order that keeps each cluster together and like clips adjacent."""
    between = landmarks.in_matrix(D)
    if clusters is None:
        return _chain(between, np.arange(len(D)))
    members = [np.flatnonzero(clusters == one) for one in np.unique(clusters)]
    return np.concatenate([_chain(between, clips) for clips in members])


def _chain(between: landmarks.Between, clips: np.ndarray) -> np.ndarray:
    if len(clips) < 3:
        return clips
    chosen = clips[landmarks.sample(len(clips), _LANDMARKS)]
    D = between(chosen, chosen)
    tree = hierarchy.linkage(D[np.triu_indices(len(D), 1)], "ward", optimal_ordering=len(D) < 500)
    chosen = chosen[hierarchy.leaves_list(tree)]
    if len(chosen) == len(clips):
        return chosen
    near = landmarks.nearest_landmarks(lambda i, j: between(clips[i], j), len(clips), chosen, 1)
    return clips[np.argsort(near.index[:, 0], kind="stable")]


def _cluster(between: landmarks.Between, total: int, count: int | None) -> np.ndarray:
    from sklearn.metrics import silhouette_score

    chosen = landmarks.sample(total, _LANDMARKS)
    chosen = chosen[landmarks.originals(between(chosen, chosen))[0]]
    D = between(chosen, chosen)
    np.fill_diagonal(D, 0)
    if count is not None:
        check_range("The number of clusters", count, 1, MAX_CLUSTERS)
        if count > len(D):
            raise UsageError(f"Only {len(D):,} clips differ. Ask for at most that many clusters.")
    tree = hierarchy.linkage(D[np.triu_indices(len(D), 1)], "ward")
    counts = [count] if count else range(2, max(3, min(40, len(D) // 2 + 1)))
    cuts = [hierarchy.fcluster(tree, one, "maxclust") for one in counts]
    best = cuts[0]
    if len(cuts) > 1:
        best = max(cuts, key=lambda cut: silhouette_score(D, cut, metric="precomputed"))
    return best[landmarks.nearest_landmarks(between, total, chosen, 1).index[:, 0]]


def _by_size(clusters: np.ndarray) -> np.ndarray:
    _, first, inverse, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[inverse]

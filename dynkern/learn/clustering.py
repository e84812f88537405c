"""Clusters of like clips by Ward's linkage, and an order of clips that shows them."""

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_range
from dynkern.learn import landmarks
from dynkern.neighbors.lists import Neighbors

MAX_CLUSTERS = 1000
_MAX_CHOSEN = 100  # clusters, when no count is given
_LANDMARKS = 4000
_WEAK_SILHOUETTE = 0.15  # what cutting up a shapeless cloud achieves, roughly


def cluster(D: np.ndarray, count: int | None = None) -> np.ndarray:
    """Each clip's cluster, numbered from 0 by falling size. Exact copies share a cluster.

    Without a `count`, the one with the best silhouette is used.
    """
    landmarks.require_variety(D, "clustering")
    return _by_size(_cluster(landmarks.in_matrix(D), len(D), count))


def cluster_large(graph: Neighbors, vectors: np.ndarray, count: int | None = None) -> np.ndarray:
    """As `cluster`, from each clip's exact neighbours and `vectors` that approximate the rest."""
    landmarks.require_variety(landmarks.spread(vectors), "clustering")
    rough = _cluster(landmarks.in_vectors(vectors), len(vectors), count)
    # A clip moves if most of its exact neighbours are in one other cluster.
    around = rough[graph.index[:, :5]]
    middle = np.sort(around, axis=1)[:, around.shape[1] // 2]  # any majority holds the middle
    clusters = np.where((around == middle[:, None]).mean(axis=1) > 0.5, middle, rough)
    emptied = ~np.isin(rough, clusters)
    clusters[emptied] = rough[emptied]
    return _by_size(clusters[landmarks.first_copies(graph)])


def leaf_order(D: np.ndarray, clusters: np.ndarray | None = None) -> np.ndarray:
    """The clips in an order that keeps each cluster together and like clips adjacent."""
    if clusters is None or len(D) == 0:
        return _chain(D, np.arange(len(D)))
    chains = [_chain(D, np.flatnonzero(clusters == one)) for one in np.unique(clusters)]
    few = [chain[landmarks.sample(len(chain), 50)] for chain in chains]
    means = np.stack([D[clips].mean(axis=0) for clips in few], axis=1)
    apart = np.stack([means[clips].mean(axis=0) for clips in few])
    first, *rest = (chains[one] for one in _chain(apart, np.arange(len(chains))))
    order = [first]
    for chain in rest:  # each cluster starts with the end that is nearer to the last one
        last = order[-1][-1]
        order.append(chain if D[last, chain[0]] <= D[last, chain[-1]] else chain[::-1])
    return np.concatenate(order)


def _chain(D: np.ndarray, clips: np.ndarray) -> np.ndarray:
    from scipy.cluster.hierarchy import leaves_list

    if len(clips) < 3:
        return clips
    chosen = clips[landmarks.sample(len(clips), _LANDMARKS)]
    # The best order of the leaves takes cubic time.
    tree = _ward(D[np.ix_(chosen, chosen)], optimal_ordering=len(chosen) <= 600)
    chosen = chosen[leaves_list(tree)]
    if len(chosen) == len(clips):
        return chosen
    return clips[np.argsort([D[clip, chosen].argmin() for clip in clips], kind="stable")]


def _ward(D: np.ndarray, optimal_ordering: bool = False) -> np.ndarray:
    from scipy.cluster.hierarchy import linkage

    return linkage(D[~np.tri(len(D), dtype=bool)], "ward", "euclidean", optimal_ordering)


def _cluster(between: landmarks.Between, total: int, count: int | None) -> np.ndarray:
    if count is not None:
        check_range("The number of clusters", count, 1, MAX_CLUSTERS)
    chosen, D = landmarks.choose(between, total, _LANDMARKS)
    if count is not None and count > len(D):
        raise UsageError(
            f"{count:,} clusters cannot be made of {len(D):,} different clips. "
            f"Ask for {len(D):,} or fewer."
        )
    if len(D) == 1:  # the clips differ by no more than rounding
        return np.zeros(total, dtype=int)
    tree = _ward(D)
    tree[:, 2] = np.arange(len(tree))  # without ties, every count has its cut
    clusters = _cut(tree, count) if count else _best_cut(tree, D)
    return clusters[landmarks.nearest(between, total, chosen, 1).index[:, 0]]


def _cut(tree: np.ndarray, count: int) -> np.ndarray:
    from scipy.cluster.hierarchy import fcluster

    return fcluster(tree, len(tree) - count + 0.5, "distance") - 1


def _best_cut(tree: np.ndarray, D: np.ndarray) -> np.ndarray:
    most = int(np.clip(len(D) // 2, 2, _MAX_CHOSEN))
    finest = _cut(tree, most)
    fine_sums = D @ np.eye(most)[finest]
    one_of_each = np.unique(finest, return_index=True)[1]

    def score(clusters: np.ndarray) -> float:
        merges = np.eye(clusters.max() + 1)[clusters[one_of_each]]
        return _silhouette(fine_sums @ merges, clusters)

    return max((_cut(tree, count) for count in range(2, most + 1)), key=score)


def _silhouette(sums: np.ndarray, clusters: np.ndarray) -> float:
    """The mean silhouette, from each clip's summed distances to each cluster.

    A few stray clips are no rival to a cluster. If they were, one distant clip would make
    all the others look like a single perfect cluster.
    """
    sizes, clips = np.bincount(clusters), np.arange(len(clusters))
    rivals = sizes > max(1, sizes.max() / 20)
    if rivals.sum() < 2:
        return _WEAK_SILHOUETTE
    inside = sums[clips, clusters] / np.maximum(sizes[clusters] - 1, 1)
    means = sums / sizes
    means[clips, clusters] = np.inf
    outside = means[:, rivals].min(axis=1)
    widths = (outside - inside) / np.maximum(outside, inside)
    return float(np.where(sizes[clusters] > 1, widths, 0).mean())


def _by_size(clusters: np.ndarray) -> np.ndarray:
    _, first, inverse, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[inverse]

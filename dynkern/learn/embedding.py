"""Maps of clips, in which like clips lie together."""

from collections.abc import Callable

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.wording import Message, Option
from dynkern.compute.machine import at_most
from dynkern.learn import landmarks
from dynkern.learn.layout import classical_scaling
from dynkern.neighbors.lists import Neighbors

MAX_DIM = 100
MAX_NEIGHBORS = 200
_ONE_CORE_CLIPS = 1000  # Up to this many, threads cost more than they save
_TEAR_SHARE = 0.1  # of a map's width: neighbours further apart than this have been torn apart


def embed(D: np.ndarray, method: str, dim: int = 2, neighbors: int | None = None) -> np.ndarray:
    """Points (N, dim) for the distances D (N, N). Exact copies share a point.

    `neighbors` sizes the neighbourhoods of lle, isomap and tsne (its perplexity), and is lowered
    to what the clips allow. Axes that the clips are too few to fill hold zeros.
    """
    check_request(method, dim, neighbors)
    landmarks.require_variety(D, "a map")
    return _embed(landmarks.in_matrix(D), len(D), method, dim, neighbors)


def embed_large(
    graph: Neighbors, vectors: np.ndarray, method: str, dim: int = 2, neighbors: int | None = None
) -> np.ndarray:
    """As `embed`, from each clip's exact neighbours and `vectors` that approximate the rest."""
    check_request(method, dim, neighbors)
    landmarks.require_variety(landmarks.spread(vectors), "a map")
    points = _embed(landmarks.in_vectors(vectors), len(vectors), method, dim, neighbors)
    return _drawn_together(points, graph)


def check_request(method: str, dim: int, neighbors: int | None) -> None:
    """Refuse settings that suit no collection of clips."""
    check_choice(Option("method"), method, METHODS)
    most = 3 if method == "tsne" else MAX_DIM
    check_range(Message(Option("dim"), f" for {method}"), dim, 1, most)
    if neighbors is not None:
        if method in ("kpca", "mds"):
            raise UsageError(
                f"{method} has no ", Option("neighbors"), ". Drop it, or use lle, isomap or tsne."
            )
        check_range(Option("neighbors"), neighbors, 1, np.inf)


def _embed(
    between: landmarks.Between, total: int, method: str, dim: int, neighbors: int | None
) -> np.ndarray:
    solve, most = METHODS[method]
    chosen, D = landmarks.choose(between, total, most)
    if neighbors is not None:
        neighbors = min(neighbors, len(D) - 1, MAX_NEIGHBORS)
    with at_most(1 if len(D) <= _ONE_CORE_CLIPS else None):
        points = solve(D, dim, neighbors) if len(D) > dim + 1 else classical_scaling(D, dim)
    # An axis has no sign of its own: fix one, so that every machine draws the same map.
    points = points * np.where(points.max(axis=0) >= -points.min(axis=0), 1.0, -1.0)
    if total <= most:
        return points[landmarks.nearest(between, total, chosen, 1).index[:, 0]]
    return _interpolated(points, D, landmarks.nearest(between, total, chosen, 8))


def _interpolated(points: np.ndarray, D: np.ndarray, near: Neighbors) -> np.ndarray:
    """Place each clip among its `near` landmarks, which are D apart and lie at `points`."""
    from dynkern.learn.lle import mixing_weights

    weights = np.maximum(mixing_weights(near, D, ridge=1e-2), 0)
    # A map has tears. Landmarks across one would strand the clip in the gap.
    stretch = np.linalg.norm(points[near.index] - points[near.index[:, :1]], axis=2)
    weights[stretch > 3 * np.median(stretch, axis=1, keepdims=True)] = 0
    weights[stretch > _TEAR_SHARE * np.ptp(points, axis=0).max()] = 0
    weights[near.distance[:, 0] == 0] = 0
    weights[weights.sum(axis=1) == 0, 0] = 1
    return np.einsum("nk,nkd->nd", weights / weights.sum(axis=1, keepdims=True), points[near.index])


def _drawn_together(points: np.ndarray, graph: Neighbors) -> np.ndarray:
    """Move each clip half way to the middle of its exact neighbours, and copies to one place."""
    step = np.median(points[graph.index[:, :5]], axis=1) - points
    across = (
        np.linalg.norm(step, axis=1, keepdims=True) > _TEAR_SHARE * np.ptp(points, axis=0).max()
    )
    points = points + np.where(across, step, step / 2)
    return points[landmarks.first_copies(graph)]


def _lle(D: np.ndarray, dim: int, neighbors: int | None) -> np.ndarray:
    from dynkern.learn.lle import clearest_lle, lle

    return lle(D, dim, neighbors) if neighbors else clearest_lle(D, dim)


def _kpca(D: np.ndarray, dim: int, neighbors: int | None) -> np.ndarray:
    from sklearn.decomposition import KernelPCA

    from dynkern.learn.classification import gaussian, kernel_width

    K = gaussian(D, kernel_width(D))
    # Without a metric K may be indefinite. A shift cures that and leaves the axes as they are.
    K[np.diag_indices_from(K)] -= min(np.linalg.eigvalsh(K)[0], 0)
    return KernelPCA(dim, kernel="precomputed", random_state=0).fit_transform(K)


def _mds(D: np.ndarray, dim: int, neighbors: int | None) -> np.ndarray:
    from sklearn.manifold import smacof

    D = (D + D.T) / 2
    return smacof(D, init=classical_scaling(D, dim), n_components=dim, n_init=1, eps=1e-6)[0]


def _isomap(D: np.ndarray, dim: int, neighbors: int | None) -> np.ndarray:
    from scipy.sparse import csgraph, csr_array

    near = Neighbors.of(D, neighbors or int(np.clip(len(D) ** 0.5, 3, 15)))
    # The spanning tree joins a disconnected graph by its shortest bridges.
    edges = csgraph.minimum_spanning_tree(csr_array(D)).toarray()
    np.put_along_axis(edges, near.index, near.distance, axis=1)
    return classical_scaling(csgraph.shortest_path(csr_array(edges), directed=False), dim)


def _tsne(D: np.ndarray, dim: int, neighbors: int | None) -> np.ndarray:
    from dynkern.learn.tsne import tsne

    return tsne(D, dim, neighbors or min(30, max((len(D) - 1) / 4, 1.5)))


# Each method, and the most clips that it solves for. Any others are placed among those.
METHODS: dict[str, tuple[Callable[[np.ndarray, int, int | None], np.ndarray], int]] = {
    "lle": (_lle, 3000),
    "kpca": (_kpca, 2000),
    "mds": (_mds, 1500),
    "isomap": (_isomap, 2000),
    "tsne": (_tsne, 3000),
}

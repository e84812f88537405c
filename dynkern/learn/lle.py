"""Locally linear embedding (Roweis and Saul, 2000), from distances between distinct clips."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import eigsh

from dynkern.basics.arrays import slices
from dynkern.learn import landmarks
from dynkern.learn.layout import arrange, classical_scaling
from dynkern.neighbors.lists import Neighbors

_RIDGE = 1e-3  # of the local Gram matrix's trace, as in scikit-learn
_DENSE_CLIPS = 300  # below this a full eigendecomposition is the quicker
_TRIALS = (6, 10, 16, 25, 40)  # numbers of neighbours
_BLUR_SHARE = 0.02  # of a map's width: detail finer than this is lost on a reader


def clearest_lle(D: np.ndarray, dim: int) -> np.ndarray:
    """LLE with the number of neighbours that gives the most faithful picture.

    No one number suits all footage: with the wrong one, the map shrinks to a few spikes.
    """
    trials = _TRIALS if len(D) <= 1000 else _TRIALS[1::2]
    counts = sorted({min(count + max(dim - 2, 0), len(D) - 1) for count in trials})
    maps = {count: lle(D, dim, count) for count in counts}
    best = min(maps, key=lambda count: _confusion(D, maps[count]))
    return _unfolded(D, maps[best], best, depth=3)


def _unfolded(D: np.ndarray, points: np.ndarray, neighbors: int, depth: int) -> np.ndarray:
    """Give a map of its own to a crowd drawn as one spot, as happens to a nearly closed set."""
    dim = points.shape[1]
    close = _on_map(points, landmarks.sample(len(D), 300)) < _BLUR_SHARE
    crowd = close[close.sum(axis=1).argmax()]
    if not depth or crowd.sum() < max(2 * neighbors, len(D) / 10) or (~crowd).sum() < 2:
        return points
    parts, maps = [np.flatnonzero(crowd), np.flatnonzero(~crowd)], []
    for part in parts:
        within = D[np.ix_(part, part)]
        maps.append(_unfolded(within, lle(within, dim, neighbors), neighbors, depth - 1))
    return min(points, arrange(D, parts, maps), key=lambda one: _confusion(D, one))


def _on_map(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Distances from some points to all, in widths of the map."""
    return landmarks.in_vectors(points / np.ptp(points, axis=0).max())(rows, np.arange(len(points)))


def _confusion(D: np.ndarray, points: np.ndarray) -> float:
    """The mean log rank, by true distance, of the clips that look near each other on the map."""
    rows = landmarks.sample(len(D), 300)
    ranks = D[rows].argsort(axis=1).argsort(axis=1)
    apart = _on_map(points, rows)
    apart[np.arange(len(rows)), rows] = np.inf
    seen = np.exp(-(apart - apart.min(axis=1, keepdims=True)) / _BLUR_SHARE)
    return float(np.mean((seen * np.log1p(ranks)).sum(axis=1) / seen.sum(axis=1)))


def lle(D: np.ndarray, dim: int, neighbors: int) -> np.ndarray:
    """Points (N, dim) that are the same mixtures of their neighbours as the clips are.

    A closed set of clips, whose neighbours all lie within it, can move freely. With several of
    them LLE draws each as one point, so they are mapped one by one and then set side by side.
    """
    if len(D) <= dim + 1:
        return classical_scaling(D, dim)  # so few points fit exactly
    near = Neighbors.of(D, neighbors)
    parts = _closed_parts(near)
    if len(parts) > 1:
        maps = [lle(D[np.ix_(part, part)], dim, neighbors) for part in parts]
        return arrange(D, parts, maps)
    W = _graph(near, mixing_weights(near, D))
    return _least_eigenvectors(sparse.eye_array(len(D)) - W, dim)


def mixing_weights(near: Neighbors, D: np.ndarray, ridge: float = _RIDGE) -> np.ndarray:
    """Weights (N, k), summing to 1, that best rebuild each clip from neighbours D apart."""
    weights = np.empty(near.index.shape)
    for rows in slices(len(weights), 2**21 // near.index.shape[1] ** 2):
        index, squared = near.index[rows], near.distance[rows] ** 2
        among = D[index[:, :, None], index[:, None, :]] ** 2
        values, V = np.linalg.eigh((squared[:, :, None] + squared[:, None, :] - among) / 2)
        values = np.abs(values)  # negative only where the distances are not Euclidean
        trace = values.sum(axis=1, keepdims=True)
        values = values / np.where(trace > 0, trace, 1) + ridge
        weights[rows] = np.einsum("nij,nj->ni", V, V.sum(axis=1) / values)
    return weights / weights.sum(axis=1, keepdims=True)


def _graph(near: Neighbors, values: np.ndarray) -> sparse.csr_array:
    total, k = near.index.shape
    starts = np.arange(0, total * k + 1, k, dtype=np.int32)
    columns = near.index.astype(np.int32).ravel()
    return sparse.csr_array((values.flatten(), columns, starts), shape=(total, total))


def _closed_parts(near: Neighbors) -> list[np.ndarray]:
    """The closed sets of clips, each with the other clips whose neighbours lead to it soonest."""
    graph = _graph(near, near.distance)
    _, component = csgraph.connected_components(graph, connection="strong")
    leaks = (component[near.index] != component[:, None]).any(axis=1)
    closed = np.flatnonzero(~np.isin(component, component[leaks]))
    *_, source = csgraph.dijkstra(graph.T, indices=closed, min_only=True, return_predecessors=True)
    return [np.flatnonzero(component[source] == part) for part in np.unique(component[closed])]


def _least_eigenvectors(residual: sparse.csr_array, dim: int) -> np.ndarray:
    """Those of RᵀR, after the constant one."""
    M = (residual.T @ residual).tocsc()
    total = M.shape[0]
    if total <= max(_DENSE_CLIPS, 2 * dim + 2):
        return np.linalg.eigh(M.toarray())[1][:, 1 : dim + 1]
    start = np.random.default_rng(0).uniform(-1, 1, total)
    # M is singular, so the shift lies just under zero.
    values, V = eigsh(M, dim + 1, sigma=-1e-12, v0=start, tol=1e-8)
    return V[:, np.argsort(values)[1:]]

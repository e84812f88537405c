"""A caller's graph, and diffusion on it."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from dynkern.basics.errors import UsageError
from dynkern.linalg.sylvester import MAX_DENSE_SIDE, AnyMatrix, dense, is_symmetric
from dynkern.theory import _checks as check
from dynkern.theory.graphs._edges import EdgeLabels, labelled_edges


class Graph:
    """adjacency[i, j] ≥ 0 is the weight of the edge from i to j; it may be dense or sparse.

    labels: one for each vertex.
    edge_labels: one for each edge, as a matrix or as a mapping from (i, j). In an undirected
        graph, a mapping needs each edge only once.
    start: for each vertex, the relative chance that a walk starts there. By default all are equal.
    stop: for each vertex, the probability that a walk stops there, in the marginalized kernel.
    """

    def __init__(
        self,
        adjacency: AnyMatrix,
        *,
        labels: Iterable[Hashable] | None = None,
        edge_labels: EdgeLabels | None = None,
        start: ArrayLike | None = None,
        stop: ArrayLike | None = None,
    ) -> None:
        P = check.square("adjacency", adjacency)
        n = P.shape[0]
        check.side("The number of vertices", n)
        if P.min() < 0:
            raise UsageError("The graph has a negative weight. Give weights of 0 or more.")
        # Sparse products pay only on large graphs with few edges.
        self.adjacency = (
            sparse.csr_array(P) if n > MAX_DENSE_SIDE and (P != 0).sum() < n * n / 10 else dense(P)
        )
        self.degrees = P.sum(axis=1)
        self.undirected = is_symmetric(P)
        self.labels = None if labels is None else vertex_labels(labels, n)
        self.edges = (
            None if edge_labels is None else labelled_edges(P, edge_labels, self.undirected)
        )
        weights = np.ones(n) if start is None else check.array("start", start, n)
        if weights.min() < 0 or not weights.any():
            raise UsageError("start is no distribution. Give weights of 0 or more, not all 0.")
        self.start = weights / weights.sum()
        self.stop = None if stop is None else stop_probabilities(check.array("stop", stop, n))

    def __repr__(self) -> str:
        kind = "undirected" if self.undirected else "directed"
        return f"<Graph: {len(self.degrees)} vertices, {kind}>"


def vertex_labels(labels: Iterable[Hashable], count: int) -> list[Hashable]:
    listed = list(labels) if isinstance(labels, Iterable) else []
    if isinstance(labels, Mapping) or len(listed) != count:
        raise UsageError(
            f"labels does not list {count} labels. Give one for each vertex, in order."
        )
    if not all(isinstance(label, Hashable) for label in listed):
        raise UsageError("A label is not hashable. Give numbers, strings or tuples.")
    return listed


def stop_probabilities(stop: np.ndarray) -> np.ndarray:
    if stop.min() <= 0 or stop.max() > 1:
        raise UsageError("Walks must end. Give stop probabilities above 0 and at most 1.")
    return stop


def diffusion_kernel(graph: Graph, *, tau: float, normalized: bool = False) -> np.ndarray:
    """A kernel between the vertices of one graph, as a matrix.

    Heat spreads from each vertex for the time `tau`, and an entry is the inner product of two
    vertices' heat. For an undirected graph the matrix is exp(-2τL), where L is the Laplacian
    D - P, or D^-½ (D - P) D^-½ if `normalized`.
    """
    check.instances(Graph, graph)
    tau = check.nonnegative("tau", tau)
    L = np.diag(graph.degrees) - dense(graph.adjacency)
    if normalized:
        scale = np.where(graph.degrees > 0, graph.degrees, 1) ** -0.5
        L *= np.outer(scale, scale)
    if graph.undirected:
        values, vectors = np.linalg.eigh(L)
        # An eigenvalue of 0 must not decay, however long the time.
        values[values < len(L) * np.finfo(float).eps * values[-1]] = 0
        spread = vectors * np.exp(-tau * values)
    else:
        spread = linalg.expm(-tau * L)
    return spread @ spread.T

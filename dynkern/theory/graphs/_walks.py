"""Kernels that compare the walks on two graphs, without forming their product graph."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from dynkern.basics.errors import UsageError
from dynkern.linalg.sylvester import Matrix, solve, solve_linear_map
from dynkern.theory import _checks as check
from dynkern.theory.graphs._graph import Graph, stop_probabilities

LabelKernel = Callable[[Any, Any], float]


def random_walk_kernel(
    a: Graph,
    b: Graph,
    *,
    lambda_: float = 0.9,
    label_kernel: LabelKernel | None = None,
    method: str = "auto",
) -> float:
    """Σₜ exp(-λt) E κ(lₜ, l'ₜ), for the labels under two random walkers after t steps.

    This is the trace kernel with A = P D⁻¹. A walker with no edge to follow stays put. By default
    κ is 1 for equal labels and otherwise 0.
    """
    K = label_matrix(a, b, label_kernel)
    lambda_ = check.nonnegative("lambda_", lambda_)
    check.converges(lambda_, 0.0)
    if np.ptp(K) == 0 and K.any():
        warnings.warn(
            "Probability is conserved, so without distinct labels the random walk kernel does "
            "not depend on the edges. Label the vertices, by degree say, or use geometric_kernel.",
            stacklevel=2,
        )
    (S, left), (T, right) = walk_matrix(a), walk_matrix(b)
    M = solve(np.exp(-lambda_) * S, T.T, K * np.outer(left, right), method)
    return float(a.start / left @ M @ (b.start / right))


def geometric_kernel(a: Graph, b: Graph, *, lambda_: float, method: str = "auto") -> float:
    """Σₜ exp(-λt) wₜ w'ₜ, where wₜ counts a graph's walks of t steps, by weight.

    Labels play no part. It converges for λ above ln ρ(P) ρ(P'), and ρ is at most the top degree.
    """
    check.instances(Graph, a, b)
    gamma = check.discount(lambda_, a.adjacency, b.adjacency)
    ones = np.ones((len(a.degrees), len(b.degrees)))
    return float(solve(gamma * a.adjacency, b.adjacency.T, ones, method).sum())


def marginalized_kernel(
    a: Graph, b: Graph, *, stop: float = 0.1, label_kernel: LabelKernel | None = None
) -> float:
    """E ∏ₜ κ(lₜ, l'ₜ) over two random walks that stop, counting 0 when their lengths differ.

    A walk stops with the graph's own probabilities if it has them, otherwise with `stop`, and
    always where no edge leads on. κ lies in 0..1.
    """
    K = label_matrix(a, b, label_kernel)
    if K.min() < 0 or K.max() > 1:
        raise UsageError("The product over a long walk may diverge. Scale label_kernel to 0..1.")
    (ends, onward), (ends2, onward2) = endings(a, stop), endings(b, stop)
    U = K * np.outer(ends, ends2)
    # R = U + E² ∘ (P R P'ᵀ). Written for Z in R = U + E ∘ Z, the map is as symmetric as the graphs.
    E = np.sqrt(K * np.outer(onward, onward2))

    def step(R: np.ndarray) -> np.ndarray:
        return E * (a.adjacency @ R @ b.adjacency.T)

    Z = solve_linear_map(lambda Z: step(E * Z), step(U), a.undirected and b.undirected)
    return float(a.start @ (U + E * Z) @ b.start)


def walk_matrix(graph: Graph) -> tuple[Matrix, np.ndarray]:
    """D^-½ P D^-½ and D^½. Unlike P D⁻¹ this is symmetric for an undirected graph."""
    stuck = (graph.degrees == 0).astype(float)
    scale = np.sqrt(graph.degrees + stuck)
    if sparse.issparse(graph.adjacency):
        D = sparse.diags_array(1 / scale)
        return (D @ (graph.adjacency + sparse.diags_array(stuck)) @ D).tocsr(), scale
    return (graph.adjacency + np.diag(stuck)) / np.outer(scale, scale), scale


def endings(graph: Graph, stop: float) -> tuple[np.ndarray, np.ndarray]:
    """For each vertex, the chance of stopping, and that of going on along a unit of weight."""
    default = stop_probabilities(check.array("stop", stop))
    moving = graph.degrees > 0
    ends = np.where(moving, default if graph.stop is None else graph.stop, 1.0)
    return ends, (1 - ends) / np.where(moving, graph.degrees, 1)


def label_matrix(a: Graph, b: Graph, label_kernel: LabelKernel | None) -> np.ndarray:
    """κ between every vertex of a and every vertex of b."""
    check.instances(Graph, a, b)
    if a.labels is None and b.labels is None and label_kernel is None:
        return np.ones((len(a.degrees), len(b.degrees)))
    if a.labels is None or b.labels is None:
        raise UsageError("A graph has no labels to compare. Give both graphs labels.")
    if label_kernel is None:
        codes, _ = encode(a.labels + b.labels)
        return np.equal.outer(codes[: len(a.labels)], codes[len(a.labels) :]).astype(float)
    (rows, left), (columns, right) = encode(a.labels), encode(b.labels)
    W = [[label_kernel(one, other) for other in right] for one in left]
    return check.array("The result of label_kernel", W, None, None)[np.ix_(rows, columns)]


def encode(labels: list[Any]) -> tuple[np.ndarray, list[Any]]:
    """Each label's place among the distinct ones, and those."""
    places: dict[Any, int] = {}
    return np.array([places.setdefault(label, len(places)) for label in labels]), list(places)

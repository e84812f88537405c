"""Kernels that compare the walks on two graphs, without forming their product graph."""

import warnings
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dynkern.basics.errors import UsageError
from dynkern.linalg.sylvester import AnyMatrix, solve, solve_linear_map
from dynkern.theory import _checks as check
from dynkern.theory.graphs._edges import LabelKernel, Step, encode, label_scores, matched_step
from dynkern.theory.graphs._graph import Graph, stop_probabilities

CONSERVED = (
    "Probability is conserved, so without distinct labels the random walk kernel does not depend "
    "on the edges. Label the vertices, by degree say, or use geometric_kernel."
)


def random_walk_kernel(
    a: Graph,
    b: Graph,
    *,
    lambda_: float = 0.9,
    label_kernel: LabelKernel | None = None,
    edge_kernel: LabelKernel | None = None,
    method: str = "auto",
) -> float:
    """Σₜ exp(-λt) E κ(lₜ, l'ₜ), for the labels under two random walkers after t steps.

    This is the trace kernel with A = P D⁻¹. A walker with no edge to follow stays put. Where edges
    have labels, each step multiplies by their score, and staying put matches only itself.

    lambda_: the rate λ of the discount.
    label_kernel: κ, the score of two vertex labels. By default 1 if they are equal, and else 0.
    edge_kernel: the same for two edge labels, in 0..1.
    method: the solver, as in `solve_sylvester`. Labelled edges need "auto" or "krylov".
    """
    K = label_matrix(a, b, label_kernel)
    lambda_ = check.nonnegative("lambda_", lambda_)
    check.converges(lambda_, 0.0)
    (S, left), (T, right) = walk_matrix(a), walk_matrix(b)
    gamma, scale = np.exp(-lambda_), np.outer(left, right)
    if both := labelled_product(a, b, edge_kernel, method):
        stuck = np.outer(a.degrees == 0, b.degrees == 0)
        M = solve_linear_map(
            lambda M: gamma * (both.step(M / scale) / scale + stuck * M), K * scale, both.symmetric
        )
    else:
        if np.ptp(K) == 0 and K.any():
            warnings.warn(CONSERVED, stacklevel=2)
        M = solve(gamma * S, T.T, K * scale, method)
    return float(a.start / left @ M @ (b.start / right))


def geometric_kernel(
    a: Graph,
    b: Graph,
    *,
    lambda_: float,
    edge_kernel: LabelKernel | None = None,
    method: str = "auto",
) -> float:
    """Σₜ exp(-λt) × the number of pairs of walks of t steps, one in each graph, by weight.

    Labels on vertices play no part. Where edges have labels, each step multiplies by their score.

    lambda_: the rate λ. Any above ln ρ(P) ρ(P') converges, and ρ is at most the top degree.
    edge_kernel, method: as in `random_walk_kernel`.
    """
    check.instances(Graph, a, b)
    ones = np.ones((len(a.degrees), len(b.degrees)))
    if not (both := labelled_product(a, b, edge_kernel, method)):
        gamma = check.discount(lambda_, a.adjacency, b.adjacency)
        return float(solve(gamma * a.adjacency, b.adjacency.T, ones, method).sum())
    # Labels leave fewer walks, so a lower λ may do. The series converges just if M is positive.
    gamma = np.exp(-check.nonnegative("lambda_", lambda_))
    with suppress(UsageError), np.errstate(all="ignore"):
        M = solve_linear_map(lambda M: gamma * both.step(M), ones, both.symmetric)
        if M.min() > 0 and np.abs(M - gamma * both.step(M) - 1).max() < 1e-6 and M.max() < 1e9:
            return float(M.sum())
    check.discount(lambda_, a.adjacency, b.adjacency)
    raise UsageError(f"The kernel is close to diverging at lambda_={lambda_:g}. Raise lambda_.")


def marginalized_kernel(
    a: Graph,
    b: Graph,
    *,
    stop: float = 0.1,
    label_kernel: LabelKernel | None = None,
    edge_kernel: LabelKernel | None = None,
) -> float:
    """The expected product of the scores of all labels, of vertices and of edges, along two
    random walks that stop. It is 0 for walks of different lengths.

    stop: the probability of stopping at a vertex, for a graph that has none of its own. A walk
        always stops where no edge leads on.
    label_kernel, edge_kernel: as in `random_walk_kernel`, but both in 0..1.
    """
    K = label_matrix(a, b, label_kernel)
    if K.min() < 0 or K.max() > 1:
        raise UsageError("The product over a long walk may diverge. Scale label_kernel to 0..1.")
    both = labelled_product(a, b, edge_kernel, "auto") or ProductGraph(
        lambda R: a.adjacency @ R @ b.adjacency.T, a.undirected and b.undirected
    )
    (ends, onward), (ends2, onward2) = endings(a, stop), endings(b, stop)
    U = K * np.outer(ends, ends2)
    # R = U + E² ∘ (P R P'ᵀ). Written for Z in R = U + E ∘ Z, the map is as symmetric as the graphs.
    E = np.sqrt(K * np.outer(onward, onward2))
    Z = solve_linear_map(lambda Z: E * both.step(E * Z), E * both.step(U), both.symmetric)
    return float(a.start @ (U + E * Z) @ b.start)


class ProductGraph(NamedTuple):
    """The adjacency of the product graph, as a map of matrices over pairs of vertices."""

    step: Step
    symmetric: bool


def labelled_product(
    a: Graph, b: Graph, edge_kernel: LabelKernel | None, method: str
) -> ProductGraph | None:
    """The product of two graphs with edge labels, or None if a Kronecker product will do."""
    if a.edges is None and b.edges is None and edge_kernel is None:
        return None
    if a.edges is None or b.edges is None:
        raise UsageError("A graph has no edge labels to compare. Give both graphs edge_labels.")
    check.choice("With edge labels, method", method, ("auto", "krylov"))
    symmetric = a.edges.symmetric and b.edges.symmetric
    return ProductGraph(matched_step(a.edges, b.edges, edge_kernel), symmetric)


def walk_matrix(graph: Graph) -> tuple[AnyMatrix, np.ndarray]:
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
    (rows, left), (columns, right) = encode(a.labels), encode(b.labels)
    return label_scores(left, right, label_kernel, "label_kernel")[np.ix_(rows, columns)]

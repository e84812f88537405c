"""Labels on edges, and the step that two walkers take together along edges that match."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_range
from dynkern.linalg.sylvester import AnyMatrix
from dynkern.theory import _checks as check

MAX_LABELS = 1000  # Each distinct label of a graph's edges costs one matrix product in every step.

Edge = tuple[int, int]
EdgeLabels = Mapping[Edge, Hashable] | ArrayLike
LabelKernel = Callable[[Any, Any], float]
Step = Callable[[np.ndarray], np.ndarray]


class LabelledEdges(NamedTuple):
    weights: sparse.coo_array
    codes: np.ndarray  # for each stored weight, the index of its label in `labels`
    labels: list[Any]
    symmetric: bool  # whether each edge has the same label as its reverse

    def scaled(self, factors: np.ndarray) -> sparse.csr_array:
        """The adjacency matrix, with each edge's weight times its label's factor."""
        data = self.weights.data * factors[self.codes]
        kept = data != 0
        places = self.weights.row[kept], self.weights.col[kept]
        return sparse.csr_array((data[kept], places), shape=self.weights.shape)


def labelled_edges(adjacency: AnyMatrix, given: EdgeLabels, undirected: bool) -> LabelledEdges:
    weights = sparse.coo_array(adjacency)
    weights.eliminate_zeros()
    edges = list(zip(weights.row.tolist(), weights.col.tolist(), strict=True))
    named = dict(given) if isinstance(given, Mapping) else from_table(given, edges, weights.shape)
    if strays := named.keys() - edges:
        raise UsageError(f"edge_labels names {strays.pop()!r}, which is no edge. Remove it.")
    if undirected:
        named = {(j, i): label for (i, j), label in named.items()} | named
    if bare := [edge for edge in edges if edge not in named]:
        raise UsageError(f"The edge {bare[0]} has no label. Give one for each edge.")
    if not all(isinstance(label, Hashable) for label in named.values()):
        raise UsageError("An edge's label is not hashable. Give numbers, strings or tuples.")
    codes, labels = encode([named[edge] for edge in edges])
    check_range("The number of distinct edge labels", len(labels), 0, MAX_LABELS)
    symmetric = undirected and all(named[i, j] == named[j, i] for i, j in edges)
    return LabelledEdges(weights, codes, labels, symmetric)


def from_table(given: Any, edges: list[Edge], shape: tuple[int, ...]) -> dict[Edge, Hashable]:
    table = given.tocsr() if sparse.issparse(given) else np.asarray(given, dtype=object)
    if table.shape != shape:
        raise UsageError(
            f"edge_labels has shape {table.shape}. Give one of shape {shape}, "
            "or a mapping from (i, j) to a label."
        )
    return {edge: table[edge] for edge in edges}


def matched_step(a: LabelledEdges, b: LabelledEdges, edge_kernel: LabelKernel | None) -> Step:
    """R ↦ Σ κ(l, l') Pₗ R P'ₗ'ᵀ, where Pₗ holds the edges of label l."""
    K = label_scores(a.labels, b.labels, edge_kernel, "edge_kernel")
    if K.size and (K.min() < 0 or K.max() > 1):
        raise UsageError("The product over a long walk may diverge. Scale edge_kernel to 0..1.")
    parts = [
        (a.scaled(alone), b.scaled(scores))
        for alone, scores in zip(np.eye(len(K)), K, strict=True)
        if scores.any()
    ]
    return lambda R: sum((P @ R @ P2.T for P, P2 in parts), np.zeros_like(R))


def label_scores(
    left: list[Any], right: list[Any], kernel: LabelKernel | None, name: str
) -> np.ndarray:
    """κ between two lists of distinct labels. Without a kernel it is 1 for equal ones, else 0."""
    if kernel is None:
        codes, _ = encode(left + right)
        return np.equal.outer(codes[: len(left)], codes[len(left) :]).astype(float)
    scores = [kernel(one, other) for one in left for other in right]
    return check.array(f"The result of {name}", scores, None).reshape(len(left), len(right))


def encode(labels: list[Any]) -> tuple[np.ndarray, list[Any]]:
    """The index of each label among the distinct labels, and the list of those."""
    places: dict[Any, int] = {}
    codes = [places.setdefault(label, len(places)) for label in labels]
    return np.array(codes, int), list(places)

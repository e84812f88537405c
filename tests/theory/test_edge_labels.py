"""Graphs with labels on their edges, against every pair of walks."""

from itertools import pairwise, product
from math import prod

import numpy as np
import pytest
from scipy import sparse

from dynkern.basics.errors import UsageError
from dynkern.theory import graphs
from dynkern.theory.graphs import Graph
from tests.theory.test_graphs import soft, transitions, walks


def labelled(adjacency, bonds, **keywords):
    graph = Graph(adjacency, edge_labels=bonds, **keywords)
    graph.bonds = {(j, i): label for (i, j), label in bonds.items()} | bonds
    return graph


PATH = labelled([[0, 2, 0], [2, 0, 1], [0, 1, 0]], {(0, 1): "x", (2, 1): "y"}, labels="aba")
TRIANGLE = labelled(1 - np.eye(3), {(0, 1): "x", (1, 2): "z", (0, 2): "x"}, labels="bca")
ONE_WAY = labelled([[0, 1], [1, 0]], {(0, 1): "x", (1, 0): "y"}, labels="ab", start=[1, 3])
DEAD_END = labelled(
    [[0, 1, 3], [1, 0, 0], [0, 0, 0]], {(0, 1): "y", (1, 0): "x", (0, 2): "x"}, labels="abc"
)
pairs = pytest.mark.parametrize(
    ("a", "b"), [(PATH, TRIANGLE), (ONE_WAY, PATH), (DEAD_END, TRIANGLE), (DEAD_END, DEAD_END)]
)


def matched_walks(a, b, matrix, score=soft):
    """Pairs of walks of up to five steps, with their weights times the scores of their edges."""
    for steps in range(6):
        for (v, p), (w, q) in product(walks(matrix(a), steps), walks(matrix(b), steps)):
            met = zip(map(a.bonds.get, pairwise(v)), map(b.bonds.get, pairwise(w)), strict=True)
            yield v, w, p * q * prod(score(e, f) if e and f else e == f for e, f in met)


@pairs
def test_geometric(a, b):
    found = matched_walks(a, b, lambda graph: graph.adjacency, str.__eq__)
    expected = sum(weight * np.exp(-5 * (len(v) - 1)) for v, _, weight in found)
    assert graphs.geometric_kernel(a, b, lambda_=5) == pytest.approx(expected)


@pairs
def test_random_walk(a, b):
    expected = sum(
        weight * a.start[v[0]] * b.start[w[0]] * np.exp(-3 * (len(v) - 1))
        for v, w, weight in matched_walks(a, b, transitions)
        if a.labels[v[-1]] == b.labels[w[-1]]
    )
    assert graphs.random_walk_kernel(a, b, lambda_=3, edge_kernel=soft) == pytest.approx(expected)


@pairs
def test_marginalized(a, b):
    def onward(graph):
        return 0.2 * transitions(graph) * (graph.degrees > 0)[:, None]

    def ends(graph, walk):
        return graph.start[walk[0]] * (0.8 if graph.degrees[walk[-1]] else 1)

    expected = sum(
        weight * ends(a, v) * ends(b, w) * prod(soft(a.labels[i], b.labels[j]) for i, j in met)
        for v, w, weight in matched_walks(a, b, onward)
        for met in [zip(v, w, strict=True)]
    )
    value = graphs.marginalized_kernel(a, b, stop=0.8, label_kernel=soft, edge_kernel=soft)
    assert value == pytest.approx(expected)


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, sparse.csr_array])
def test_one_label_in_any_form_changes_nothing(form):
    P = TRIANGLE.adjacency
    alike, plain = Graph(P, edge_labels=form(7 * P)), Graph(P)
    value = graphs.geometric_kernel(alike, alike, lambda_=1.5)
    assert value == pytest.approx(graphs.geometric_kernel(plain, plain, lambda_=1.5))


def test_labels_admit_a_lower_rate_but_never_a_diverging_sum():
    parts = [[TRIANGLE.bonds.get((i, j)) == "x" for j in range(3)] for i in range(3)]
    X = np.array(parts, float)
    Z = TRIANGLE.adjacency - X
    whole = np.kron(X, X) + np.kron(Z, Z)
    least = np.log(np.linalg.eigvalsh(whole)[-1])
    assert least + 0.05 < np.log(4)  # where the sum without labels diverges
    expected = np.linalg.inv(np.eye(9) - np.exp(-least - 0.05) * whole).sum()
    value = graphs.geometric_kernel(TRIANGLE, TRIANGLE, lambda_=least + 0.05)
    assert value == pytest.approx(expected)
    for rate in (least, least - 0.05, 0):
        with pytest.raises(UsageError, match="diverges"):
            graphs.geometric_kernel(TRIANGLE, TRIANGLE, lambda_=rate)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Graph(PATH.adjacency, edge_labels={(0, 1): 1}), r"\(1, 2\) has no label"),
        (lambda: Graph(PATH.adjacency, edge_labels={(0, 2): 1}), "which is no edge"),
        (lambda: Graph(PATH.adjacency, edge_labels=[1, 2]), r"shape \(3, 3\)"),
        (lambda: graphs.geometric_kernel(PATH, Graph([[1]]), lambda_=3), "both graphs edge_labels"),
        (lambda: graphs.marginalized_kernel(PATH, PATH, edge_kernel=lambda e, f: 2), "0..1"),
        (lambda: graphs.random_walk_kernel(PATH, PATH, method="direct"), "auto, krylov"),
    ],
)
def test_refusals_name_the_remedy(call, message):
    with pytest.raises(UsageError, match=message):
        call()

import tracemalloc
from itertools import product
from math import prod

import numpy as np
import pytest
from scipy import sparse
from scipy.integrate import solve_ivp

from dynkern.basics.errors import UsageError
from dynkern.theory import graphs, systems
from dynkern.theory.graphs import Graph
from tests.theory.examples import named_rate

PATH = Graph([[0, 2, 0], [2, 0, 1], [0, 1, 0]], labels="aba", start=[1, 2, 3])
TRIANGLE = Graph(1 - np.eye(3), labels="bca", stop=[0.9, 0.95, 0.85])
DIRECTED = Graph([[0, 1, 3], [1, 0, 0], [0, 0, 0]], labels="abc")  # with a dead end
LONELY = Graph([[0, 1, 0], [1, 0, 0], [0, 0, 0]], labels="abb")
pairs = pytest.mark.parametrize(
    ("a", "b"), [(PATH, TRIANGLE), (DIRECTED, PATH), (LONELY, DIRECTED)]
)


def soft(one, other):
    return 0.5 ** abs(ord(one) - ord(other))


def walks(P, steps):
    """Every walk of so many steps, with the product of its weights."""
    found = [((vertex,), 1.0) for vertex in range(len(P))]
    for _ in range(steps):
        found = [
            ((*walk, vertex), weight * P[walk[-1], vertex])
            for walk, weight in found
            for vertex in np.flatnonzero(P[walk[-1]])
        ]
    return found


def transitions(graph):
    P = graph.adjacency + np.diag(graph.degrees == 0)
    return P / P.sum(axis=1, keepdims=True)


@pairs
@pytest.mark.parametrize("method", ["direct", "krylov"])
def test_random_walks_against_enumeration(a, b, method):
    expected = sum(
        np.exp(-3 * t)
        * a.start[v[0]]
        * p
        * b.start[w[0]]
        * q
        * soft(a.labels[v[-1]], b.labels[w[-1]])
        for t in range(6)
        for (v, p), (w, q) in product(walks(transitions(a), t), walks(transitions(b), t))
    )
    value = graphs.random_walk_kernel(a, b, lambda_=3, label_kernel=soft, method=method)
    assert value == pytest.approx(expected)


def test_a_random_walk_is_a_noise_free_system():
    def system(graph):
        C = np.equal.outer(list("abc"), graph.labels)
        return systems.System(transitions(graph).T, x0=graph.start, C=C)

    expected = systems.trace_kernel(system(PATH), system(TRIANGLE))
    assert graphs.random_walk_kernel(PATH, TRIANGLE) == pytest.approx(expected)


def test_without_labels_the_caller_is_told_of_the_constant():
    with pytest.warns(UserWarning, match="does not depend on the edges"):
        value = graphs.random_walk_kernel(Graph(PATH.adjacency), Graph(DIRECTED.adjacency))
    assert value == pytest.approx(1 / (1 - np.exp(-0.9)))


@pairs
def test_geometric_against_enumeration(a, b):
    expected = sum(
        np.exp(-4 * t) * prod(sum(weight for _, weight in walks(g.adjacency, t)) for g in (a, b))
        for t in range(8)
    )
    assert graphs.geometric_kernel(a, b, lambda_=4) == pytest.approx(expected)


def test_geometric_names_the_least_rate():
    least = named_rate(lambda: graphs.geometric_kernel(PATH, TRIANGLE, lambda_=1))
    assert least == pytest.approx(np.log(np.sqrt(5) * 2))


@pairs
def test_marginalized_against_enumeration(a, b):
    def stopped(graph, steps):
        stop = np.where(graph.degrees == 0, 1, 0.9 if graph.stop is None else graph.stop)
        return [
            ([graph.labels[v] for v in walk], graph.start[walk[0]] * p * stop[walk[-1]])
            for walk, p in walks((1 - stop)[:, None] * transitions(graph), steps)
        ]

    expected = sum(
        p * q * prod(map(soft, left, right))
        for t in range(6)
        for (left, p), (right, q) in product(stopped(a, t), stopped(b, t))
    )
    value = graphs.marginalized_kernel(a, b, stop=0.9, label_kernel=soft)
    assert value == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("graph", [PATH, DIRECTED, LONELY])
def test_diffusion_against_the_heat_equation(graph):
    def flow(_, x):
        return graph.adjacency.T @ x - graph.degrees * x

    spread = np.array(
        [solve_ivp(flow, (0, 0.4), x, rtol=1e-9, atol=1e-11).y[:, -1] for x in np.eye(3)]
    )
    assert graphs.diffusion_kernel(graph, tau=0.4) == pytest.approx(spread @ spread.T)


def test_diffusion_settles_where_the_printed_sign_would_explode():
    assert graphs.diffusion_kernel(PATH, tau=1e18) == pytest.approx(np.full((3, 3), 1 / 3))
    settled = np.sqrt(np.outer(PATH.degrees, PATH.degrees)) / PATH.degrees.sum()
    assert graphs.diffusion_kernel(PATH, tau=99, normalized=True) == pytest.approx(settled)


def large_graph(seed, n, directed=False):
    P = sparse.random_array((n, n), density=2 / n, random_state=seed)
    return Graph(P if directed else P + P.T, labels=np.arange(n) % 3)


def test_two_graphs_of_2000_vertices_in_the_memory_of_a_few_solutions():
    def counts(graph):
        x = np.ones(2000)
        return np.array([x.sum()] + [(x := graph.adjacency @ x).sum() for _ in range(12)])

    a, b = large_graph(0, 2000), large_graph(1, 2000)
    tracemalloc.start()
    value = graphs.geometric_kernel(a, b, lambda_=7)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert value == pytest.approx(np.exp(-7.0 * np.arange(13)) @ (counts(a) * counts(b)), rel=1e-10)
    assert peak < 15 * 8 * 2000**2


@pytest.mark.parametrize("directed", [False, True])
def test_sparse_random_walks_against_moving_distributions(directed):
    def histograms(graph):
        P = graph.adjacency.toarray() + np.diag(graph.degrees == 0)
        P, x = P / P.sum(axis=1, keepdims=True), graph.start
        history = [x] + [x := x @ P for _ in range(39)]
        return np.array([np.bincount(graph.labels, x) for x in history])

    a, b = large_graph(0, 210, directed), large_graph(1, 240, directed)
    expected = np.exp(-0.9 * np.arange(40)) @ (histograms(a) * histograms(b)).sum(axis=1)
    assert graphs.random_walk_kernel(a, b) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Graph([[-1]]), "negative"),
        (lambda: Graph(np.zeros((0, 0))), "number of vertices"),
        (lambda: Graph([[0]], labels="ab"), "one for each"),
        (lambda: Graph([[0]], labels={0: "a"}), "in order"),
        (lambda: Graph([[0]], labels=[[1, 2]]), "tuples"),
        (lambda: Graph([[0]], start=[0]), "not all 0"),
        (lambda: graphs.random_walk_kernel(PATH, Graph([[0]])), "both graphs labels"),
        (lambda: graphs.random_walk_kernel(PATH, PATH, lambda_=0), "above 0"),
        (lambda: graphs.geometric_kernel(PATH, np.eye(2), lambda_=3), "Build a Graph"),
        (lambda: graphs.marginalized_kernel(PATH, PATH, stop=0), "must end"),
        (lambda: graphs.marginalized_kernel(PATH, PATH, label_kernel=lambda *_: 2), "0..1"),
    ],
)
def test_refusals_name_the_remedy(call, message):
    with pytest.raises(UsageError, match=message):
        call()

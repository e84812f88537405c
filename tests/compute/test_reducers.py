import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dynkern.basics.errors import UsageError
from dynkern.compute import reducers
from dynkern.compute.blocks import blocks
from dynkern.compute.reducers import NearestLists, least
from dynkern.compute.resources import Resources, parse_size
from dynkern.neighbors import cells
from dynkern.neighbors.shortlist import rerank, shortlist
from tests.compute.points import Dot, points

SMALL = Resources(jobs=2, memory="1M")
MODELS, OTHERS = points(150, 1000), points(70, 1000, seed=1)
X, Y = MODELS.arrays["x"], OTHERS.arrays["x"]


def test_blocks_and_tiles_add_up_to_the_whole():
    assert len(list(blocks(Dot(), MODELS, None, SMALL))) > 3
    np.testing.assert_allclose(reducers.finished(Dot(), MODELS, None, SMALL), cdist(X, X))
    np.testing.assert_allclose(reducers.finished(Dot(), MODELS, OTHERS, SMALL), cdist(X, Y))


def test_working_memory_stays_under_the_budget():
    many = points(1500, 4000)  # 48 MB
    tracemalloc.start()
    for _ in blocks(Dot(), many, None, Resources(jobs=2, memory="16M")):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * 2**20


def test_extending_a_matrix_computes_only_the_new_rows():
    known = np.arange(0, 150, 2)
    marked = X[known] @ X[known].T + 1
    expected = X @ X.T
    expected[np.ix_(known, known)] = marked
    np.testing.assert_allclose(reducers.extended(Dot(), MODELS, known, marked, SMALL).raw, expected)


def test_nearest_passes_over_what_is_excluded():
    excluded = np.arange(150)[:, None] + [-2, 3]
    D = np.where(abs(np.subtract.outer(np.arange(150), np.arange(150))) <= 2, np.inf, cdist(X, X))
    index, distance = reducers.nearest(Dot(), MODELS, None, 5, SMALL, excluded)
    assert (index == D.argsort(axis=1)[:, :5]).all()
    np.testing.assert_allclose(distance, np.sort(D)[:, :5])


def test_a_shortlist_holds_the_nearest_vectors_even_far_from_the_origin():
    found = shortlist(Y[:, :8] + 1000, X[:, :8] + 1000, 7, SMALL)
    assert (np.sort(found) == np.sort(cdist(Y[:, :8], X[:, :8]).argsort()[:, :7])).all()


def test_cells_find_the_neighbours_while_scanning_a_small_share(monkeypatch):
    small = {"MIN_SCANNED_VECTORS": 400, "MAX_CELL_VECTORS": 64, "MANY_QUERIES": 1}
    for name, value in small.items():
        monkeypatch.setattr(cells, name, value)
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(3000, 4)) @ random.normal(size=(4, 30))).astype(np.float16)
    vectors[2000:] = vectors[2000]  # a crowd of copies must not be scanned whole
    made = cells.make_cells(vectors, np.float32(0), 3000)
    assert sorted(np.concatenate(made.members)) == list(range(3000))
    assert (made.scanned(np.float32(vectors)) @ list(map(len, made.members))).max() < 400 + 64

    found, D = (
        shortlist(vectors, vectors, 5, Resources(jobs=2, memory="8M")),
        cdist(vectors, vectors),
    )
    assert (np.take_along_axis(D, found, 1) <= np.sort(D)[:, 4:5] + 1e-4).mean() > 0.995


def test_the_least_are_those_of_a_plain_sort_in_whatever_order_they_come():
    random = np.random.default_rng(0)
    D, found = random.integers(0, 5, (9, 40)).astype(float), NearestLists(9, 6)
    for columns in random.permutation(40).reshape(4, 10):
        found.offer(np.arange(9), columns, D[:, columns])
    expected = least(np.indices(D.shape)[1], D, 6)
    np.testing.assert_array_equal([found.index, found.distance], expected)


def test_a_shortlist_marks_what_it_cannot_fill():
    found = shortlist(X[:1], X[:4], 9, SMALL, excluded=np.array([[0, 2]]))
    assert sorted(found[0]) == [-1, -1, 2, 3]


@pytest.mark.parametrize("resources", [SMALL, Resources()])
@pytest.mark.parametrize("right", [None, OTHERS])
def test_reranking_gives_exact_distances(right, resources):
    candidates = np.random.default_rng(0).integers(-1, 70, (150, 6))
    exact = np.take_along_axis(cdist(X, X if right is None else Y), candidates, 1)
    found = rerank(Dot(), MODELS, right, candidates, resources)
    np.testing.assert_allclose(found, np.where(candidates < 0, np.inf, exact))


@pytest.mark.parametrize(
    ("text", "size"), [("2G", 2**31), ("1.5 gb", 3 * 2**29), ("64MiB", 2**26), (10**7, 10**7)]
)
def test_sizes_as_people_write_them(text, size):
    assert parse_size(text) == size


@pytest.mark.parametrize("memory", ["lots", "-1G", "500"])
def test_a_wrong_size_gets_an_example(memory):
    with pytest.raises(UsageError, match="500M or 2G"):
        Resources(memory=memory)

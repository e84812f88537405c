import numpy as np
import pytest
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_s_curve
from sklearn.decomposition import KernelPCA
from sklearn.manifold import ClassicalMDS, Isomap, LocallyLinearEmbedding, trustworthiness

from dynkern.basics.errors import UsageError
from dynkern.learn import embedding
from dynkern.learn.embedding import METHODS, embed, embed_large
from dynkern.learn.layout import classical_scaling
from dynkern.neighbors.lists import Neighbors


def islands(size, centres=(0, 40, 200)):
    """Flat clouds along a line, and each point's cloud."""
    kind = np.repeat(np.arange(len(centres)), size)
    X = np.random.default_rng(0).normal(size=(len(kind), 4)) * [1, 1, 0.1, 0.1]
    X[:, 2] += np.array(centres)[kind]
    return X, kind


def nearest(points):
    return Neighbors.of(cdist(points, points), 1).index[:, 0]


def width(points):
    return np.ptp(points, axis=0).max()


@pytest.mark.parametrize("total", [150, 400], ids=["dense solver", "sparse solver"])
def test_lle_is_scikit_learns_on_euclidean_data(total):
    X, _ = make_s_curve(total, random_state=0)
    theirs = LocallyLinearEmbedding(n_neighbors=12, eigen_solver="dense").fit_transform(X)
    ours = embed(cdist(X, X), "lle", neighbors=12)
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-5)


def test_isomap_and_kpca_are_scikit_learns_on_euclidean_data():
    X, _ = make_s_curve(150, random_state=0)
    D = cdist(X, X)
    isomap = Isomap(n_neighbors=10).fit_transform(X)
    kpca = KernelPCA(2, kernel="rbf", gamma=np.median(pdist(X)) ** -2).fit_transform(X)
    assert procrustes(embed(D, "isomap", neighbors=10), isomap)[2] < 1e-10
    assert procrustes(embed(D, "kpca"), kpca)[2] < 1e-10


def test_mds_recovers_flat_distances():
    X = np.random.default_rng(0).normal(size=(30, 2))
    np.testing.assert_allclose(pdist(embed(cdist(X, X), "mds")), pdist(X), atol=1e-6)


@pytest.mark.parametrize("bridge", [False, True])
def test_lle_keeps_the_shape_and_order_of_islands(bridge):
    X, kind = islands(40)
    if bridge:  # one clip with neighbours on two islands joins the graph, but not the problem
        X = np.vstack([X, [0, 0, 20, 0]])
    points = embed(cdist(X, X), "lle", neighbors=8)[: len(kind)]
    assert (kind[nearest(points)] == kind).all()
    for one in range(3):
        assert width(points[kind == one]) > 0.1 * width(points)
        assert trustworthiness(X[: len(kind)][kind == one], points[kind == one]) > 0.85
    first, second, third = (points[kind == one].mean(axis=0) for one in range(3))
    assert np.linalg.norm(first - second) < np.linalg.norm(first - third)


def test_lle_unfolds_a_crowd_of_near_copies():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(100, 2)) * 1e-3, rng.normal(size=(100, 2))])
    points = embed(cdist(X, X), "lle")
    assert width(points[:100]) > 0.1 * width(points)


@pytest.mark.parametrize("method", METHODS)
def test_copies_share_a_point_and_move_nothing(method):
    X, kind = islands(8)
    copied = np.r_[np.arange(len(X)), [3] * 30]
    points = embed(cdist(X[copied], X[copied]), method)
    np.testing.assert_array_equal(points, embed(cdist(X, X), method)[copied])
    assert (kind[nearest(points[: len(X)])] == kind).all()


@pytest.mark.parametrize("method", METHODS)
def test_distances_need_not_be_a_metric(method):
    X, kind = islands(8, centres=(0, 8, 16))
    points = embed(cdist(X, X) ** 3, method, dim=3)
    assert (kind[nearest(points)] == kind).mean() > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_two_or_three_clips_are_drawn_exactly(method):
    D = np.array([[0, 3, 4], [3, 0, 5], [4, 5, 0]], dtype=float)
    np.testing.assert_allclose(pdist(embed(D, method)), [3, 4, 5])
    np.testing.assert_allclose(np.abs(embed(D[:2, :2], method, dim=3)), [[1.5, 0, 0]] * 2)


def test_too_many_neighbors_are_lowered():
    X, _ = islands(3)
    D = cdist(X, X)
    np.testing.assert_array_equal(embed(D, "lle", neighbors=500), embed(D, "lle", neighbors=8))


@pytest.mark.parametrize("method", ["lle", "mds"])
def test_landmarks_place_the_other_clips(method, monkeypatch):
    monkeypatch.setitem(embedding.METHODS, method, (METHODS[method][0], 150))
    X, kind = islands(200)
    X[1] = X[0]
    D = cdist(X, X)
    rough = (X + np.random.default_rng(1).normal(0, 0.05, X.shape)).astype(np.float32)
    for points in embed(D, method), embed_large(Neighbors.of(D, 15), rough, method):
        assert (kind[nearest(points)] == kind).all()
        assert trustworthiness(X, points) > 0.9
        np.testing.assert_allclose(points[0], points[1])


@pytest.mark.parametrize(
    ("D", "request_", "cause"),
    [
        (np.zeros((1, 1)), ("lle",), "only one clip"),
        (np.zeros((4, 4)), ("mds",), "All 4 clips are identical"),
        (1 - np.eye(4), ("umap",), "Choose from lle"),
        (1 - np.eye(4), ("tsne", 4), "from 1 to 3"),
        (1 - np.eye(4), ("mds", 2, 5), "mds has no neighbors"),
        (1 - np.eye(4), ("lle", 2, 0), "neighbors is 0"),
    ],
)
def test_what_cannot_be_mapped_is_explained(D, request_, cause):
    with pytest.raises(UsageError, match=cause):
        embed(D, *request_)


def test_neighbors_are_those_of_a_stable_sort():
    D = np.random.default_rng(0).integers(0, 4, (20, 20)).astype(float)
    expected = np.argsort(D + np.diag(np.full(20, np.inf)), axis=1, kind="stable")[:, :6]
    np.testing.assert_array_equal(Neighbors.of(D, 6).index, expected)


@pytest.mark.parametrize("total", [2, 50])
def test_classical_scaling_is_scikit_learns_and_copes_with_equal_distances(total):
    X = np.random.default_rng(0).normal(size=(total, 5))
    D = cdist(X, X, "cityblock")
    theirs = ClassicalMDS(1, metric="precomputed").fit_transform(D)
    np.testing.assert_allclose(abs(classical_scaling(D, 1)), abs(theirs), atol=1e-9)
    assert np.square(classical_scaling(1 - np.eye(total), 1)).sum() == pytest.approx(0.5)

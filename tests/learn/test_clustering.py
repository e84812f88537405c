import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_score

from dynkern.basics.errors import UsageError
from dynkern.learn import clustering
from dynkern.learn.clustering import cluster, cluster_large, leaf_order
from dynkern.neighbors.lists import Neighbors


def clouds(*sizes):
    rng = np.random.default_rng(0)
    kind = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return rng.normal(size=(len(kind), 12)) + 15 * np.eye(12)[kind], kind


@pytest.mark.parametrize("sizes", [(3, 2), (30, 20, 10), (100, 3), range(14, 2, -1)])
def test_clouds_are_counted_and_numbered_by_size(sizes):
    X, kind = clouds(*sizes)
    np.testing.assert_array_equal(cluster(cdist(X, X)), kind)


def test_one_distant_clip_does_not_hide_the_clusters():
    X, kind = clouds(30, 20, 10, 1)
    X[kind == 3] *= 1000
    np.testing.assert_array_equal(cluster(cdist(X, X)), kind)


def test_clusters_and_their_count_are_scikit_learns():
    X = np.random.default_rng(0).uniform(size=(40, 2))
    cuts = {count: AgglomerativeClustering(count).fit_predict(X) for count in range(2, 21)}
    best = max(cuts.values(), key=lambda cut: silhouette_score(X, cut))
    assert adjusted_rand_score(cluster(cdist(X, X), 7), cuts[7]) == 1
    assert adjusted_rand_score(cluster(cdist(X, X)), best) == 1


@pytest.mark.parametrize("count", range(1, 7))
def test_the_count_is_met_even_when_all_distances_tie(count):
    assert set(cluster(1 - np.eye(6), count)) == set(range(count))


def test_copies_are_never_parted():
    X = np.array([[0.0], [5], [0], [5], [5]])
    assert cluster(cdist(X, X)).tolist() == [1, 0, 1, 0, 0]
    with pytest.raises(UsageError, match="3 clusters cannot be made of 2 different clips"):
        cluster(cdist(X, X), 3)


@pytest.mark.parametrize(("total", "cause"), [(1, "only one clip"), (3, "are identical")])
def test_what_cannot_be_clustered_is_explained(total, cause):
    with pytest.raises(UsageError, match=cause):
        cluster(np.zeros((total, total)))


def test_exact_neighbors_correct_a_misleading_vector(monkeypatch):
    monkeypatch.setattr(clustering, "_LANDMARKS", 60)
    X, kind = clouds(150, 100, 50)
    vectors = X.astype(np.float32)
    vectors[np.argmax(kind == 0)] = vectors[np.argmax(kind == 2)]
    np.testing.assert_array_equal(cluster_large(Neighbors.of(cdist(X, X), 15), vectors), kind)


def test_a_sample_of_copies_does_not_hide_the_one_other_clip(monkeypatch):
    monkeypatch.setattr(clustering, "_LANDMARKS", 5)
    X = np.eye(200)[:, [7]]
    np.testing.assert_array_equal(cluster(cdist(X, X)), X[:, 0])


@pytest.mark.parametrize("split", [False, True])
def test_points_on_a_line_are_put_in_order(split):
    x = np.random.default_rng(0).permutation(40).astype(float)
    D = np.abs(x[:, None] - x)
    steps = np.diff(x[leaf_order(D, cluster(D, 4) if split else None)])
    assert np.sum(np.abs(steps) != 1) <= split  # the first cluster may face either way


def test_a_large_order_keeps_clouds_together(monkeypatch):
    monkeypatch.setattr(clustering, "_LANDMARKS", 30)
    X, kind = clouds(60, 50, 40)
    order = leaf_order(cdist(X, X))
    assert sorted(order) == list(range(150))
    assert np.count_nonzero(np.diff(kind[order])) == 2


@pytest.mark.parametrize("total", [1, 2, 5])
def test_identical_clips_have_an_order(total):
    assert sorted(leaf_order(np.zeros((total, total)))) == list(range(total))

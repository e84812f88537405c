import numpy as np
import pytest
from scipy.optimize import approx_fprime, brentq
from scipy.spatial.distance import cdist
from scipy.special import rel_entr, softmax
from scipy.stats import entropy
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness

from dynkern.learn import tsne


def cloud(count):
    X = np.random.default_rng(0).normal(size=(count, 3))
    return X.T.astype(np.float32, order="C"), cdist(X, X)


def test_each_clips_neighbours_have_the_perplexity():
    _, D = cloud(16)  # so few that all are neighbours
    rows = []
    for squares in D**2 + np.diag([np.inf] * 16):
        width = brentq(lambda w, s=squares: entropy(softmax(-s / w)) - np.log(5), 1e-3, 1e3)
        rows.append(softmax(-squares / width))
    np.testing.assert_allclose(tsne.affinities(D, 5), (rows + np.transpose(rows)) / 32, atol=1e-7)


def test_the_gradient_is_that_of_the_divergence():
    Y, D = cloud(12)
    P = tsne.affinities(D[::-1, ::-1], 3)

    def divergence(flat):
        points = flat.reshape(Y.shape).T
        Q = 1 / (1 + cdist(points, points) ** 2) - np.eye(12)
        return rel_entr(P, Q / Q.sum()).sum()

    expected = approx_fprime(Y.ravel().astype(float), divergence, 1e-7)
    np.testing.assert_allclose(tsne.gradient(P, Y).ravel(), expected, atol=1e-6)


def test_the_loop_is_its_plain_twin():
    Y, D = cloud(101)
    P, (found, expected) = tsne.affinities(D, 10), np.empty((2, 2, *Y.shape), np.float32)
    assert tsne.forces(P, Y, *found) == pytest.approx(plain_forces(P, Y, *expected), 1e-5)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-6)


def test_a_map_keeps_neighbours_as_well_as_scikit_learns():
    X = load_digits().data[:200]
    theirs = TSNE(perplexity=30, random_state=0).fit_transform(X)
    assert trustworthiness(X, tsne.tsne(cdist(X, X), 2, 30)) > trustworthiness(X, theirs) - 0.01


@pytest.mark.parametrize("count", [12, 20, 30, 45])
def test_a_few_clips_do_not_collapse_to_a_point(count):
    X = load_digits().data[:count]
    points = tsne.tsne(cdist(X, X), 2, (count - 1) / 4)
    assert points.std(axis=0).min() > 0.5
    assert trustworthiness(X, points, n_neighbors=3) > 0.85


def plain_forces(P, Y, pulls, pushes):
    """Fill in the two forces on each point, and return the sum of Q before it is scaled."""
    offsets = Y[:, :, None] - Y[:, None]
    Q = 1 / (1 + np.square(offsets).sum(axis=0))
    np.fill_diagonal(Q, 0)
    pulls[:], pushes[:] = (P * Q * offsets).sum(axis=2), (Q * Q * offsets).sum(axis=2)
    return float(Q.sum())

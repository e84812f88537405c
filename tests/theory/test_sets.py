import numpy as np
import pytest
from scipy.stats import multivariate_normal

from dynkern.basics.errors import UsageError
from dynkern.theory import sets
from dynkern.theory.features import Rbf, linear
from dynkern.theory.sets import FeatureGaussian, Gaussian

rng = np.random.default_rng(0)
X, Y, PROBES = rng.normal(size=(30, 2)), rng.normal(0.4, 0.7, (20, 2)), rng.normal(size=(300, 2))


def quadratic(X, Y):
    return (1 + X @ Y.T) ** 2


def lift(X):
    ones = np.column_stack([np.ones(len(X)), X])
    return (ones[:, :, None] * ones[:, None, :]).reshape(len(X), -1)


def explicit(X, r, eta):
    """The same fit on the features of `quadratic`, written out."""
    values, vectors = np.linalg.eigh(np.cov(lift(X).T, bias=True))
    values, vectors = values[::-1][:r], vectors[:, ::-1][:, :r]
    return Gaussian(lift(X).mean(axis=0), vectors * values @ vectors.T + eta * np.eye(9)), vectors


def test_kernel_and_hellinger_distance_against_quadrature():
    a, b = Gaussian.fit(X), Gaussian.fit(Y)
    axis = np.arange(-8, 8, 0.1)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1)
    p, q = (
        np.sqrt(multivariate_normal(Z.mean(0), np.cov(Z.T, bias=True)).pdf(grid)) for Z in (X, Y)
    )
    assert sets.bhattacharyya_kernel(a, b) == pytest.approx((p * q).sum() / 100)
    assert sets.hellinger_distance(a, b) ** 2 == pytest.approx(((p - q) ** 2).sum() / 100)


def test_the_slides_formula_holds_once_its_exponent_is_positive():
    def slides(exponent):
        inverses = np.linalg.inv([a.covariance, b.covariance])
        joint = np.linalg.inv(inverses.mean(axis=0))
        mu = (inverses[0] @ a.mean + inverses[1] @ b.mean) / 2
        power = (
            mu @ joint @ mu / 2
            - (a.mean @ inverses[0] @ a.mean + b.mean @ inverses[1] @ b.mean) / 4
        )
        top, left, right = np.linalg.det([joint, a.covariance, b.covariance])
        return np.sqrt(top / (left**0.5 * right**exponent)) * np.exp(power)

    a, b = Gaussian.fit(X), Gaussian.fit(Y)
    assert sets.bhattacharyya_kernel(a, b) == pytest.approx(slides(0.5))
    assert abs(slides(-0.5) - slides(0.5)) > 0.1


@pytest.mark.parametrize(("r", "other"), [(0, 0), (2, 4), (9, 9)])
def test_feature_space_against_explicit_features(r, other):
    a = FeatureGaussian.fit(X, kappa=quadratic, r=r, eta=0.2)
    b = FeatureGaussian.fit(Y, kappa=quadratic, r=other, eta=0.2)
    expected = sets.bhattacharyya_kernel(explicit(X, r, 0.2)[0], explicit(Y, other, 0.2)[0])
    assert sets.bhattacharyya_kernel(a, b) == pytest.approx(expected)


def test_pictures_and_the_process_against_explicit_features():
    model = FeatureGaussian.fit(X, kappa=quadratic, r=3, eta=2)
    (gaussian, vectors), features = explicit(X, 3, 2), lift(PROBES)
    centred = features - gaussian.mean
    exponents = (centred @ np.linalg.inv(gaussian.covariance) * centred).sum(axis=1)
    assert np.allclose(np.abs(model.components(PROBES)), np.abs(features @ vectors))
    assert np.allclose(np.log(model.reconstruction(PROBES)), -exponents)
    assert np.allclose(model.process_mean(PROBES), quadratic(PROBES, X).mean(axis=1))
    assert np.allclose(
        model.process_covariance(PROBES), features @ gaussian.covariance @ features.T
    )


def test_the_order_of_the_vectors_does_not_matter():
    a, b = (FeatureGaussian.fit(Z, kappa=Rbf(1), r=4) for Z in (X, X[::-1]))
    assert sets.bhattacharyya_kernel(a, b) == pytest.approx(1)


def test_single_and_repeated_points_have_no_components():
    a, b = (FeatureGaussian.fit(Z, kappa=linear, eta=0.5) for Z in ([[0.1, 0]], [[2.1, 0]] * 7))
    assert len(a.variances) == len(b.variances) == 0
    assert sets.bhattacharyya_divergence(a, b) == pytest.approx(2**2 / 0.5 / 8)


def test_the_divergence_outlasts_the_kernel():
    a, b = Gaussian([0], 1), Gaussian([1000], 1)
    assert (sets.bhattacharyya_kernel(a, b), sets.bhattacharyya_divergence(a, b)) == (0, 125_000)


def test_an_image_as_a_bag():
    image = [[0, 0.2, 0.9], [0.6, 0, 0]]
    assert sets.image_bag(image).tolist() == [[1, 0], [2, 0], [0, 1]]
    assert sets.image_bag(image, threshold=0.5, intensity=True).tolist() == [
        [2, 0, 0.9],
        [0, 1, 0.6],
    ]
    assert len(np.unique(sets.image_bag(np.ones((6, 6)), count=30), axis=0)) == 30


def fitted(**fields):
    return FeatureGaussian.fit(X, **{"kappa": Rbf(1)} | fields)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian.fit(X[:2]), "singular.*eta"),
        (lambda: Gaussian.fit([]), "empty"),
        (lambda: fitted(eta=0), "above 0"),
        (lambda: fitted(kappa="rbf"), "such as Rbf"),
        (lambda: fitted().components([[1, 2, 3]]), "one length"),
        (lambda: sets.bhattacharyya_kernel(fitted(), fitted(eta=1)), "one eta"),
        (lambda: sets.bhattacharyya_kernel(fitted(), fitted(kappa=Rbf(2))), "one kappa"),
        (lambda: sets.bhattacharyya_kernel(X, Y), "Gaussian.fit"),
        (lambda: sets.image_bag(np.zeros((3, 3))), "Lower threshold"),
    ],
)
def test_refusals_name_the_remedy(call, message):
    with pytest.raises(UsageError, match=message):
        call()

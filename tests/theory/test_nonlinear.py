import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.theory import systems
from dynkern.theory.features import Rbf, linear
from dynkern.theory.systems import FeatureSystem, System, nonlinear_kernel

GAMMA = np.exp(-0.9)


def wander(seed, count=40, width=5):
    return np.random.default_rng(seed).normal(size=(count, width)).cumsum(axis=0)


def orbit(rate, count):
    """A map that is linear in (x, y, x²), though not in (x, y)."""
    points = [(0.9, rate)]
    for _ in range(count - 1):
        x, y = points[-1]
        points.append((rate * x, 0.3 * y + x * x))
    return np.array(points)


def lifted(X, Y):
    return X @ Y.T + np.outer(X[:, 0], Y[:, 0]) ** 2


@pytest.mark.parametrize("basis", [None, np.eye(5)])
@pytest.mark.parametrize(("order", "center"), [(5, False), (2, True)])
@pytest.mark.parametrize("start", ["first", "stationary"])
def test_a_linear_kappa_gives_the_linear_kernels(basis, order, center, start):
    plain = [System.fit(wander(seed), order=order, center=center) for seed in (0, 1)]
    fitted = [
        FeatureSystem.fit(wander(seed), kappa=linear, basis=basis, order=order, center=center)
        for seed in (0, 1)
    ]
    expected = systems.trace_kernel(*plain, start=start)
    assert nonlinear_kernel(*fitted, start=start) == pytest.approx(expected)
    angles = systems.subspace_angles(*systems.linearize(*fitted))
    assert angles == pytest.approx(systems.subspace_angles(*plain), abs=1e-6)


@pytest.mark.parametrize("basis", [None, wander(0, 4, 2)])
def test_a_linearizable_map_against_its_true_orbits(basis):
    a, b = (FeatureSystem.fit(orbit(rate, 8), kappa=lifted, basis=basis) for rate in (0.9, -0.7))
    terms = lifted(orbit(0.9, 60), orbit(-0.7, 60)).diagonal()
    assert nonlinear_kernel(a, b) == pytest.approx(GAMMA ** np.arange(60) @ terms)


def test_the_equation_on_a_shared_basis_misses_the_first_term():
    def coefficients(Y):
        k = kappa(basis, Y)
        return np.linalg.solve(K, k[:, 1:]) @ np.linalg.pinv(k[:, :-1])

    rng, kappa = np.random.default_rng(0), Rbf(1.0)
    basis, X, Y = rng.normal(size=(4, 2)), *rng.normal(size=(2, 30, 2))
    K = kappa(basis, basis)
    alpha, other = coefficients(X), coefficients(Y)
    eta = np.zeros((4, 4))
    for _ in range(100):
        eta = GAMMA * alpha.T @ (K + K @ eta @ K) @ other
    printed = (kappa(X[:1], basis) @ eta @ kappa(basis, Y[:1])).item()
    a, b = (FeatureSystem.fit(Z, kappa=kappa, basis=basis) for Z in (X, Y))
    first = kappa(X[:1], Y[:1]).item()
    assert first > 0.01
    assert nonlinear_kernel(a, b, noise="independent") == pytest.approx(printed + first)


def test_models_on_their_own_bases_give_a_definite_matrix():
    models = [FeatureSystem.fit(wander(seed, 20), kappa=Rbf(5), order=3) for seed in range(6)]
    K = np.array([[nonlinear_kernel(a, b) for b in models] for a in models])
    assert pytest.approx(K.T) == K
    assert np.linalg.eigvalsh(K)[0] > 0


def test_different_feature_spaces_are_refused():
    a, b = (FeatureSystem.fit(wander(0), kappa=Rbf(sigma), order=2) for sigma in (1, 2))
    with pytest.raises(UsageError, match="one kappa"):
        nonlinear_kernel(a, b)

import numpy as np
import pytest
from scipy.linalg import subspace_angles

from dynkern.kernels.martin import UNMATCHED_STATE_COST
from dynkern.kernels.table import make_kernel
from tests.support import compute, models_of, system, wave


def damped(models):
    """Poles within 0.95, so that 500 terms are as good as all."""
    models.arrays["pixels/A"] *= 0.95
    return models


MODELS = damped(models_of([wave("across", 1), wave("across", 2), wave("across", 3, frames=3)]))


def observability(model, weight):
    C = np.sqrt(weight)[:, None] * model.C
    return np.vstack([C @ np.linalg.matrix_power(model.A, t) for t in range(500)])


@pytest.mark.parametrize("weight", [None, np.linspace(0, 2, 192)])
@pytest.mark.parametrize(("other", "unmatched"), [(1, 0), (2, 2)])
def test_agrees_with_scipys_subspace_angles(weight, other, unmatched):
    diagonal = np.ones(192) if weight is None else weight
    angles = subspace_angles(*(observability(system(MODELS, i), diagonal) for i in (0, other)))
    expected = -2 * np.log(np.cos(angles)).sum() + UNMATCHED_STATE_COST * unmatched
    D = compute(make_kernel("martin", weight=weight), MODELS, distance=True)
    assert D[0, other] ** 2 == pytest.approx(expected, rel=1e-5)


def test_poles_at_the_limit_converge():
    """For one state, cos² = (1-a²)(1-b²) / (1-ab)²."""
    models = models_of([wave(), wave()], order=1)
    models.arrays["pixels/A"][:, 0, 0] = a, b = 0.999, 0.998
    expected = (1 - a * a) * (1 - b * b) / (1 - a * b) ** 2
    assert compute(make_kernel("martin"), models)[0, 1] == pytest.approx(expected, rel=1e-6)


def test_motions_in_disjoint_places_are_a_finite_distance_apart():
    left, right = wave(seed=1), wave(seed=2)
    left[:, :, 8:], right[:, :, :8] = 0, 0
    D = compute(make_kernel("martin"), models_of([left, right]), distance=True)
    assert D[0, 1] ** 2 == pytest.approx(4 * UNMATCHED_STATE_COST)


@pytest.mark.parametrize("lambda_", [0, 0.3])
def test_the_cepstral_kernel_is_the_weighted_sum_over_cepstra(lambda_):
    def cepstrum(model):
        spectrum = np.fft.fft(np.poly(model.A), 4096)
        return np.fft.ifft(-np.log(abs(spectrum) ** 2)).real[1:1000]

    n, c = np.arange(1, 1000), np.array([cepstrum(system(MODELS, i)) for i in range(3)])
    expected = (c * n * np.exp(-lambda_ * n)) @ c.T
    np.testing.assert_allclose(compute(make_kernel("cepstral", lambda_=lambda_), MODELS), expected)

import numpy as np
import pytest
from scipy import linalg, signal

from dynkern.basics.errors import UsageError
from dynkern.theory import systems
from dynkern.theory.systems import PoleZero, System
from tests.theory.examples import named_rate, random_system


def observability(system, discount=1.0):
    return np.vstack(
        [system.C @ np.linalg.matrix_power(discount * system.A, t) for t in range(150)]
    )


def fourier_cepstrum(numerator, denominator):
    _, response = signal.freqz(numerator, denominator, worN=2048, whole=True)
    return np.fft.ifft(np.log(np.abs(response) ** 2)).real[1:300]


@pytest.mark.parametrize(("radius", "lambda_"), [(0.8, 0), (1.2, 1)])
def test_angles_against_long_observability_matrices(radius, lambda_):
    a, b = random_system(0, radius=radius), random_system(1)
    ranges = (observability(system, np.exp(-lambda_ / 2)) for system in (a, b))
    angles = linalg.subspace_angles(*ranges)[::-1]
    assert systems.subspace_angles(a, b, lambda_=lambda_) == pytest.approx(angles)
    assert systems.subspace_kernel(a, b, lambda_=lambda_) == pytest.approx(
        np.prod(np.cos(angles) ** 2)
    )


def test_angles_in_continuous_time():
    a, b = (random_system(seed, noise=False, continuous=True) for seed in (0, 1))
    times, weights = np.polynomial.laguerre.laggauss(40)
    ranges = (
        np.vstack(
            [w**0.5 * s.C @ linalg.expm(s.A * t / 4) for t, w in zip(times, weights, strict=True)]
        )
        for s in (a, b)
    )
    expected = linalg.subspace_angles(*ranges)[::-1]
    assert systems.subspace_angles(a, b, lambda_=4) == pytest.approx(expected)


def test_an_unmatched_dimension_is_charged_and_an_unobservable_one_is_not():
    small = System([[0.5]], C=[[1]])
    large, hidden = (System(np.diag([0.5, -0.3]), C=[[1, seen]]) for seen in (1, 0))
    assert systems.martin_distance(small, large, penalty=9) == pytest.approx(3)
    assert systems.martin_distance(small, hidden) == pytest.approx(0, abs=1e-7)


def test_a_hidden_state_is_found_in_any_basis():
    small = System(np.diag([0.5, 0.2]), C=[[1, 1]])
    for Z in np.random.default_rng(0).normal(size=(20, 3, 3)):
        mixed = System(np.linalg.solve(Z, np.diag([0.5, 0.2, 0.99]) @ Z), C=[[1, 1, 0]] @ Z)
        assert systems.martin_distance(mixed, small) < 1e-6


def test_orthogonal_outputs_are_infinitely_far():
    a, b = (System([[0.5]], C=C) for C in ([[1], [0]], [[0], [1]]))
    assert (systems.martin_distance(a, b), systems.subspace_kernel(a, b)) == (np.inf, 0)


@pytest.mark.parametrize("lambda_", [0, 0.3])
def test_cepstra_with_zeros_against_the_fourier_transform(lambda_):
    filters = ([1, -0.4, 0.3], [1, -1.2, 0.72]), ([2, 5], [1, 0.3, -0.4])  # a zero at -2.5
    a, b = (PoleZero.from_filter(*one) for one in filters)
    c, d = (fourier_cepstrum(*one) for one in filters)
    n = np.arange(1, 300)
    weights = n * np.exp(-lambda_ * n)
    assert b.cepstrum(299) == pytest.approx(d, abs=1e-12)
    assert systems.cepstral_kernel(a, b, lambda_=lambda_) == pytest.approx(weights @ (c * d))
    assert systems.cepstral_distance(a, b, lambda_=lambda_) ** 2 == pytest.approx(
        weights @ (c - d) ** 2
    )


@pytest.mark.parametrize("order", [3, 20])
def test_for_one_output_the_two_distances_agree_but_not_the_two_kernels(order):
    a, b = random_system(0, order, m=1), random_system(1, order, m=1)
    assert systems.martin_distance(a, b) == pytest.approx(systems.cepstral_distance(a, b))
    assert abs(systems.subspace_kernel(a, b) - systems.cepstral_kernel(a, b)) > 0.05


@pytest.mark.parametrize("distance", [systems.martin_distance, systems.cepstral_distance])
def test_the_named_rate_suits_both_systems(distance):
    a, b = random_system(0, radius=1.5), random_system(1, radius=2)
    least = named_rate(lambda: distance(a, b))
    assert least == pytest.approx(np.log(4))
    assert 0 < distance(a, b, lambda_=least + 0.01) < np.inf


def test_a_lone_complex_pole_is_refused():
    with pytest.raises(UsageError, match="Add its conjugate"):
        PoleZero([0.5j])

"""Equation 15 with noise, against simulation and against quadrature."""

from itertools import product

import numpy as np
import pytest
from scipy.linalg import sqrtm

from dynkern.basics.errors import UsageError
from dynkern.theory.systems import System, determinant_kernel, trace_kernel
from dynkern.theory.systems import expected_determinant_kernel as expected
from tests.theory.examples import random_system


def simulated(a, b, lambda_, shared, start="first", runs=40_000):
    """Σ γᵗ y y'ᵀ for each run, with the noise drawn in the state space."""
    rng, m = np.random.default_rng(0), a.outputs

    def draw(S, S2, together=shared):
        e = rng.normal(size=(2, runs, len(S)))
        return e[0] @ sqrtm(S).real, e[0 if together else 1] @ sqrtm(S2).real

    x, x2 = (a.x0, b.x0) if start == "first" else draw(a.P, b.P, together=True)
    total = np.zeros((runs, m, m))
    for t in range(14):
        (w, w2), (v, v2) = draw(a.R, b.R), draw(a.Q, b.Q)
        y, y2 = a.b + x @ a.C.T + w, b.b + x2 @ b.C.T + w2
        total += np.exp(-lambda_ * t) * y[:, :, None] * y2[:, None]
        x, x2 = x @ a.A.T + v, x2 @ b.A.T + v2
    return total


def similar_pair(m):
    a = random_system(3, m=m, b=np.arange(m), P=np.diag([1.0, 2, 3]))
    return a, System(0.9 * a.A, x0=a.x0 + 0.3, C=a.C + 0.2, Q=a.Q / 2, R=a.R / 3, b=a.b, P=1)


@pytest.mark.parametrize(
    ("m", "noise", "start"),
    [(2, "shared", "first"), (2, "independent", "stationary"), (4, "shared", "stationary")],
)
def test_against_simulation(m, noise, start):
    a, b = similar_pair(m)
    draws = np.linalg.det(simulated(a, b, 0.8, noise == "shared", start))
    error = draws.std() / len(draws) ** 0.5
    value = expected(a, b, lambda_=0.8, noise=noise, start=start, coupling="state")
    assert value == pytest.approx(draws.mean(), abs=4 * error)
    assert error < 0.04 * abs(value)


def test_the_determinant_of_the_expectation_is_another_number():
    a, b = similar_pair(2)
    options = {"lambda_": 0.8, "coupling": "state"}
    value = float(determinant_kernel(a, b, output_noise=True, **options))
    assert value == pytest.approx(np.linalg.det(simulated(a, b, 0.8, True).mean(axis=0)), rel=0.02)
    assert value > 1.2 * expected(a, b, **options)


def test_a_random_start_against_exact_quadrature():
    a, b = (random_system(seed, m=3, noise=False, P=1) for seed in (0, 1))
    nodes, weights = np.polynomial.hermite_e.hermegauss(4)  # exact up to degree 7
    total = 0.0
    for places in map(list, product(range(4), repeat=3)):
        runs = (System(s.A, x0=nodes[places], C=s.C) for s in (a, b))
        total += weights[places].prod() / weights.sum() ** 3 * float(determinant_kernel(*runs))
    assert expected(a, b, start="stationary", coupling="state") == pytest.approx(total)


def test_white_noise_gives_its_series():
    # By Binet-Cauchy it is m! det R Σ γ^(t₁+...+tₘ) over t₁ < ... < tₘ, which Euler summed.
    white, gamma = System(np.zeros((5, 5)), x0=np.zeros(5), R=[1, 2, 3, 4, 5]), np.exp(-0.3)
    series = gamma**10 / np.prod(1 - gamma ** np.arange(1, 6))
    assert expected(white, white, lambda_=0.3) == pytest.approx(120 * 120 * series)


def test_it_is_theorem_16_without_noise_and_the_trace_kernel_for_one_output():
    a, b = (random_system(seed, n=4, m=3, noise=False) for seed in (0, 1))
    assert expected(a, b) == pytest.approx(float(determinant_kernel(a, b)))
    a, b = random_system(0, m=1), random_system(1, n=2, m=1)
    assert expected(a, b) == pytest.approx(trace_kernel(a, b))


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (random_system(0, m=7), "outputs is 7"),
        (random_system(0, radius=2), "lambda_ above 1.386"),
        (System([[-1]], x0=[1], continuous=True), "Use determinant_kernel"),
    ],
)
def test_refusals_name_the_remedy(system, message):
    with pytest.raises(UsageError, match=message):
        expected(system, system)

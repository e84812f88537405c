from math import factorial

import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.theory import systems
from dynkern.theory.matrices import compound
from tests.theory.examples import covariance, free_outputs, named_rate, random_system


def output_sum(a, b, count=80):
    return free_outputs(a, count).T * np.exp(-0.9 * np.arange(count)) @ free_outputs(b, count)


@pytest.mark.parametrize(("n", "other", "m"), [(3, 3, 5), (2, 3, 5), (3, 2, 5), (3, 3, 2)])
def test_order_q_and_fredholm_against_explicit_minors(n, other, m):
    a, b = random_system(0, n, m, noise=False), random_system(1, other, m, noise=False)
    W = covariance(np.random.default_rng(0), m)
    Y = output_sum(a, b) @ W
    traces = {q: np.trace(compound(Y, q)) for q in range(1, m + 1)}
    for q, trace in traces.items():
        assert float(systems.compound_kernel(a, b, q=q, W=W)) == pytest.approx(trace, abs=1e-10)
    scale = np.sqrt(np.trace(output_sum(a, a) @ W) * np.trace(output_sum(b, b) @ W))
    series = sum((2 / scale) ** q / factorial(q) * trace for q, trace in traces.items())
    assert float(systems.fredholm_kernel(a, b, s=2, W=W)) == pytest.approx(series)


@pytest.mark.parametrize("m", [1, 2, 3])
@pytest.mark.parametrize("horizon", [4, None])
def test_the_printed_determinant_holds_for_few_outputs(m, horizon):
    a, b = (random_system(seed, 3, m, noise=False) for seed in (0, 1))
    expected = np.linalg.det(output_sum(a, b, horizon or 80))
    assert float(systems.determinant_kernel(a, b, horizon=horizon)) == pytest.approx(expected)


def test_with_many_outputs_the_printed_determinant_vanishes_and_ours_does_not():
    a, b = (random_system(seed, 3, 5, noise=False) for seed in (0, 1))
    Y = output_sum(a, b)
    assert np.linalg.matrix_rank(Y) == 3
    assert float(systems.determinant_kernel(a, b)) == pytest.approx(np.trace(compound(Y, 3)))


def test_shared_noise_against_the_summed_covariances():
    a = random_system(0, R=0)
    b = random_system(1, R=0, Q=a.Q)
    X, Y = np.outer(a.x0, b.x0), 0
    for t in range(60):
        Y += np.exp(-0.9 * t) * a.C @ X @ b.C.T
        X = a.A @ X @ b.A.T + a.Q
    value = systems.compound_kernel(a, b, q=2, coupling="state")
    assert float(value) == pytest.approx(np.trace(compound(Y, 2)))
    assert float(systems.compound_kernel(a, b, q=1)) == pytest.approx(systems.trace_kernel(a, b))


def test_a_numerically_singular_krylov_matrix_is_refused():
    a = random_system(0, n=25, m=30, radius=0.5)
    assert systems.determinant_kernel(a, a).sign == 1
    with pytest.raises(UsageError, match=r"directions.*noise='shared'"):
        systems.determinant_kernel(a, a, noise="independent")


def test_fredholm_names_a_rate_at_which_each_system_can_be_scaled():
    a, b = random_system(0, radius=2), random_system(1, radius=3)
    assert named_rate(lambda: systems.fredholm_kernel(a, b)) == pytest.approx(np.log(9))

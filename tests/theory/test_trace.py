from functools import partial

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.linalg import expm, solve_discrete_lyapunov, sqrtm

from dynkern.basics.errors import UsageError
from dynkern.theory.systems import System, dirac_kernel, initial_kernel, trace_kernel
from tests.theory.examples import covariance, free_outputs, named_rate, random_system

W = covariance(np.random.default_rng(9), 4)
GAMMA = np.exp(-0.9)


def simulate(system, gain, steps=14, runs=40_000):
    """Outputs (steps, runs, m). Every system gets the same white noise."""
    rng = np.random.default_rng(0)
    x, outputs = np.tile(system.x0, (runs, 1)), []
    for _ in range(steps):
        w = rng.normal(size=(runs, system.outputs)) @ sqrtm(system.R)
        outputs.append(system.b + x @ system.C.T + w)
        x = x @ system.A.T + rng.normal(size=(runs, gain.shape[1])) @ gain.T
    return np.array(outputs)


def output_gain(system):
    values, vectors = np.linalg.eigh(system.C @ system.Q @ system.C.T)
    return np.linalg.pinv(system.C) @ (vectors * np.sqrt(values.clip(0))) @ vectors.T


def agrees(value, samples):
    return abs(value - samples.mean()) < 4 * samples.std() / np.sqrt(len(samples))


def sylvester(a, b):
    flat = np.linalg.solve(
        np.eye(a.order * b.order) - GAMMA * np.kron(a.A.T, b.A.T), (a.C.T @ W @ b.C).ravel()
    )
    return flat.reshape(a.order, b.order)


def test_shared_noise_against_simulation_under_every_measure():
    a, b = random_system(0, b=[1, 0, 2, -1]), random_system(1, n=2, b=[0, 1, 1, 1])
    products = ((simulate(a, output_gain(a)) @ W) * simulate(b, output_gain(b))).sum(axis=2)
    assert agrees(trace_kernel(a, b, W=W), GAMMA ** np.arange(14) @ products)
    assert agrees(trace_kernel(a, b, W=W, lambda_=0, horizon=5), products[:5].sum(axis=0))
    assert agrees(dirac_kernel(a, b, W=W, tau=3), products[3])


def test_state_noise_enters_one_step_later_than_the_paper_prints():
    a = random_system(0)
    b = random_system(1, Q=a.Q, R=a.R)
    products = ((simulate(a, sqrtm(a.Q)) @ W) * simulate(b, sqrtm(a.Q))).sum(axis=2)
    samples, M = GAMMA ** np.arange(14) @ products, sylvester(a, b)
    printed = a.x0 @ M @ b.x0 + (np.trace(a.Q @ M) + np.trace(W @ a.R)) / (1 - GAMMA)
    value = trace_kernel(a, b, W=W, coupling="state")
    assert value == pytest.approx(printed - np.trace(a.Q @ M))
    assert agrees(value, samples)
    assert not agrees(printed, samples)


@pytest.mark.parametrize("method", ["direct", "doubling", "fixed-point", "krylov"])
def test_independent_noise_against_the_summed_series(method):
    a, b = random_system(0, b=[1, 0, 2, -1]), random_system(1, n=2, radius=1.3)
    terms = ((free_outputs(a, 80) @ W) * free_outputs(b, 80)).sum(axis=1)
    value = trace_kernel(a, b, W=W, noise="independent", method=method)
    assert value == pytest.approx(GAMMA ** np.arange(80) @ terms)


def test_a_long_horizon_approaches_the_endless_sum():
    a, b = random_system(0), random_system(1)
    assert trace_kernel(a, b, horizon=60) == pytest.approx(trace_kernel(a, b))


def test_a_fully_observable_system_in_closed_form():
    a = System([[0.5]], x0=[2], Q=3)
    assert trace_kernel(a, a) == pytest.approx((4 + 3 * GAMMA / (1 - GAMMA)) / (1 - GAMMA / 4))


def test_short_forms_of_the_weight_and_the_noise():
    diagonal = np.arange(1.0, 5)
    forms = diagonal, np.diag(diagonal)
    values = [
        trace_kernel(random_system(0, R=R), random_system(1, R=other), W=weight)
        for R in forms
        for other in (2, 2 * np.eye(4))
        for weight in forms
    ]
    assert values == pytest.approx([values[-1]] * 8)


@pytest.mark.parametrize("start", ["first", "stationary"])
def test_the_kernel_is_definite_and_free_of_the_state_basis(start):
    systems = [random_system(seed, n=1 + seed % 3) for seed in range(7)]
    K = np.array([[trace_kernel(a, b, start=start) for b in systems] for a in systems])
    assert pytest.approx(K.T) == K
    assert np.linalg.eigvalsh(K)[0] > 0
    a, Z = systems[2], np.random.default_rng(0).normal(size=(3, 3))
    back = np.linalg.inv(Z)
    moved = System(Z @ a.A @ back, x0=Z @ a.x0, C=a.C @ back, Q=Z @ a.Q @ Z.T, R=a.R)
    assert [trace_kernel(moved, b, start=start) for b in systems] == pytest.approx(K[2])


def test_the_kernel_on_parameters_is_the_mean_over_starts():
    starts = np.random.default_rng(0).normal(size=(6, 3))
    starts, offset = np.vstack([starts, -starts]), np.ones(4)
    a, b = (partial(random_system, seed, b=offset) for seed in (0, 1))
    mean = np.mean([trace_kernel(a(x0=x), b(x0=x)) for x in starts])
    assert trace_kernel(a(), b(), start=starts.T @ starts / 12) == pytest.approx(mean)


def test_a_stationary_start_keeps_the_output_power_constant():
    a = random_system(0)
    power = np.trace(a.C @ solve_discrete_lyapunov(a.A, a.Q) @ a.C.T + a.R)
    assert trace_kernel(a, a, start="stationary") == pytest.approx(power / (1 - GAMMA))


def test_the_kernel_on_initial_conditions():
    x, y = np.random.default_rng(0).normal(size=(2, 3))
    systems = [random_system(seed) for seed in range(3)]
    table = np.array([[x @ sylvester(a, b) @ y for b in systems] for a in systems])
    kernel = partial(initial_kernel, x, y, W=W)
    assert kernel(systems=systems[0]) == pytest.approx(table[0, 0])
    assert kernel(systems=systems) == pytest.approx(table.diagonal().mean())
    assert kernel(systems=systems, draw="independent") == pytest.approx(table.mean())


def test_continuous_time_against_quadrature():
    a, b = (random_system(n, n=n, noise=False, continuous=True, b=np.arange(4) / n) for n in (2, 3))

    def integrand(t, rate):
        left, right = (s.b + s.C @ expm(s.A * t) @ s.x0 for s in (a, b))
        return np.exp(-rate * t) * left @ W @ right

    assert trace_kernel(a, b, W=W, lambda_=3) == pytest.approx(quad(integrand, 0, 30, 3)[0])
    assert trace_kernel(a, b, W=W, lambda_=0, horizon=2.5) == pytest.approx(
        quad(integrand, 0, 2.5, 0)[0]
    )
    assert dirac_kernel(a, b, W=W, tau=1.5) == pytest.approx(integrand(1.5, 0))


def test_stiff_continuous_systems_keep_their_accuracy():
    a = System(np.diag([-1e4, -0.01]), x0=[1, 1], continuous=True)
    expected = 1 / 2e4 + (1 - np.exp(-2)) / 0.02
    assert trace_kernel(a, a, lambda_=0, horizon=100) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("system", "least"),
    [
        (System([[3]], x0=[1]), np.log(9)),
        (System([[0.5]], x0=[1], Q=1), 0),
        (System([[0.5]], x0=[1], R=1), 0),
        (System([[0.5]], x0=[1], b=[1]), 0),
        (System([[0.7, 5], [-5, 0.7]], x0=[1, 0], continuous=True), 1.4),
    ],
)
def test_divergence_names_the_least_rate(system, least):
    named = named_rate(lambda: trace_kernel(system, system, lambda_=0))
    assert named == pytest.approx(least, abs=1e-6)
    assert trace_kernel(system, system, lambda_=named + 1e-6) > 1e4


def test_convergence_depends_on_the_radius_and_not_the_norm():
    a = System([[0, 100], [0, 0]], x0=[0, 1])
    assert trace_kernel(a, a, lambda_=0) == pytest.approx(1 + 100**2)


def test_a_fit_recovers_the_kernel_of_its_source():
    source = System([[0.8, 0.5], [-0.5, 0.8]], x0=[3, 1], C=np.arange(10).reshape(5, 2))
    fitted = System.fit(free_outputs(source, 30), center=False)
    assert fitted.order == 2
    assert trace_kernel(fitted, source) == pytest.approx(trace_kernel(source, source))


@pytest.mark.parametrize("start", ["first", "stationary"])
def test_a_still_sequence_is_background_alone(start):
    still = System.fit(np.ones((5, 3)))
    assert trace_kernel(still, still, start=start) == pytest.approx(3 / (1 - GAMMA))
    assert trace_kernel(still, still, start=start, background=False) == 0


@pytest.mark.parametrize("outputs", [1, 2])
def test_states_that_the_outputs_hide_are_coupled_whatever_their_basis(outputs):
    a, b = random_system(0, m=outputs), random_system(1, n=4, m=outputs)
    T = np.random.default_rng(2).normal(size=(3, 3))
    back = np.linalg.inv(T)
    turned = System(T @ a.A @ back, C=a.C @ back, Q=T @ a.Q @ T.T, R=a.R)
    value = trace_kernel(a, b, start="stationary")
    assert trace_kernel(turned, b, start="stationary") == pytest.approx(value)
    own = trace_kernel(a, a, start="stationary", coupling="state")
    assert trace_kernel(turned, a, start="stationary") == pytest.approx(own)


ONE = System([[0.5]], x0=[1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: trace_kernel(ONE, random_system(0)), "1 and 4 outputs"),
        (lambda: trace_kernel(ONE, np.eye(1)), "Build a System"),
        (lambda: trace_kernel(ONE, System([[0.5]])), "no x0"),
        (lambda: trace_kernel(ONE, System([[0.5]], continuous=True)), "Sample"),
        (lambda: trace_kernel(ONE, ONE, lambda_=np.nan), "finite number"),
        (lambda: trace_kernel(ONE, ONE, noise="none"), "shared, independent"),
        (lambda: System.fit([1, 2, 4], stabilize="yes"), "all, unstable, none"),
        (lambda: trace_kernel(ONE, ONE, horizon=2.5), "integer"),
        (lambda: trace_kernel(ONE, ONE, start="stationary"), "Give it P"),
        (lambda: dirac_kernel(*[System([[1e9]], x0=[1])] * 2, tau=99), "smaller tau"),
        (lambda: System([[1]], Q=1, continuous=True), "no noise"),
        (lambda: System([[1]], x0=[1, 2]), r"shape \(1\)"),
        (lambda: System.fit([[1, 2]]), "at least two"),
    ],
)
def test_refusals_name_the_remedy(call, message):
    with pytest.raises(UsageError, match=message):
        call()

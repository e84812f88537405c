from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm

from dynkern.kernels.table import make_kernel
from dynkern.linalg import tiles
from tests.kernels import reference
from tests.support import compute, models_of, system, wave

MODELS = models_of([wave("across", 1), wave("across", 2), wave("down", 3, frames=4)])
WEIGHT = np.random.default_rng(0).uniform(0, 2, 192) * (np.arange(192) % 5 > 0)


@pytest.mark.parametrize(
    ("lambda_", "noise", "start", "background", "weight"),
    list(
        product(
            [0.9, 0.1],
            ["shared", "independent"],
            ["first", "stationary"],
            [True, False],
            [None, WEIGHT],
        )
    ),
)
def test_agrees_with_the_summed_series(lambda_, noise, start, background, weight):
    kernel = make_kernel(
        "trace", lambda_=lambda_, noise=noise, start=start, background=background, weight=weight
    )
    systems = [system(MODELS, i) for i in range(3)]
    expected = np.array([[reference.trace(a, b, kernel) for b in systems] for a in systems])
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    np.testing.assert_allclose(compute(kernel, MODELS) / scale, expected / scale, atol=1e-6)


def test_agrees_with_simulation():
    """One white noise image drives both systems, and another is their pixel noise."""
    random, runs, gamma = np.random.default_rng(0), 3000, np.exp(-0.5)
    pair = [system(MODELS, 0), system(MODELS, 1)]
    states, totals = [np.tile(s.x0, (runs, 1)) for s in pair], np.zeros(runs)
    for t in range(25):
        grain, drive = random.normal(size=(2, runs, 192))
        y = [x @ s.C.T + np.sqrt(s.r) * grain for s, x in zip(pair, states, strict=True)]
        totals += gamma**t * (y[0] * y[1]).sum(axis=1)
        states = [x @ s.A.T + drive @ s.C @ sqrtm(s.Q) for s, x in zip(pair, states, strict=True)]
    error = 4 * totals.std() / np.sqrt(runs)
    shared = compute(make_kernel("trace", lambda_=0.5, background=False), MODELS)[0, 1]
    alone = make_kernel("trace", lambda_=0.5, background=False, noise="independent")
    assert shared == pytest.approx(totals.mean(), abs=error)
    assert abs(compute(alone, MODELS)[0, 1] - totals.mean()) > 5 * error  # the test has teeth


def test_the_distance_is_that_of_the_kernel():
    K = compute(make_kernel("trace"), MODELS)
    squared = K.diagonal() + K.diagonal()[:, None] - 2 * K
    np.testing.assert_allclose(compute(make_kernel("trace"), MODELS, distance=True) ** 2, squared)


@given(st.integers(1, 6), st.integers(1, 6), st.floats(0.1, 0.999), st.booleans())
def test_doubling_solves_every_equation_of_a_tile(n, k, radius, defective):
    random = np.random.default_rng(n * k)

    def stack(count, size):
        if defective:
            return np.tile(radius * np.eye(size) + (1 - radius) * np.eye(size, k=1), (count, 1, 1))
        S = random.normal(size=(count, size, size))
        return radius * S / abs(np.linalg.eigvals(S)).max(axis=1)[:, None, None]

    S, T, U = stack(2, n), stack(3, k), random.normal(size=(2, n, 3, k))
    X = tiles.solve(tiles.doubling_powers(S, radius), U.copy(), tiles.doubling_powers(T, radius))
    for i, j in product(range(2), range(3)):
        direct = np.linalg.solve(np.eye(n * k) - np.kron(S[i], T[j]), U[i, :, j].ravel())
        np.testing.assert_allclose(X[i, :, j].ravel(), direct, atol=1e-7 * abs(direct).max())

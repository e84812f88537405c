"""On a few features, so that the m × m moment's minors can be listed."""

from itertools import combinations
from math import factorial

import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.kernels.table import make_kernel
from tests.kernels.reference import cross_moment
from tests.support import compute, models_of, system, wave

FEATURES = [wave(kind, 3)[:, 3:5, 2:6].reshape(40, 8) for kind in ("across", "down", "quick")]
MODELS = models_of(FEATURES, order=3)
SYSTEMS = [system(MODELS, i) for i in range(3)]
OPTIONS = [{}, {"background": False}, {"start": "stationary"}, {"weight": np.linspace(0, 2, 8)}]


def minors(a, b, kernel, q):
    """The trace of the compound matrix: the sum of the principal minors."""
    Z = cross_moment(a, b, kernel) * (1 if kernel.weight is None else np.array(kernel.weight))
    return sum(np.linalg.det(Z[np.ix_(rows, rows)]) for rows in combinations(range(len(Z)), q))


def all_minors(kernel, q):
    return np.array([[minors(a, b, kernel, q) for b in SYSTEMS] for a in SYSTEMS])


def assert_close(K, expected):
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    np.testing.assert_allclose(K / scale, expected / scale, atol=1e-5)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("q", [1, 2, 3])
def test_compound_is_the_sum_of_explicit_minors(q, options):
    kernel = make_kernel("compound", q=q, **options)
    assert_close(compute(kernel, MODELS), all_minors(kernel, q))


@pytest.mark.parametrize("options", OPTIONS)
def test_determinant_is_the_compound_of_full_order(options):
    kernel = make_kernel("determinant", **options)
    expected = all_minors(kernel, 3 + kernel.background)
    assert_close(compute(kernel, MODELS), expected)
    cosine = expected[0, 1] / np.sqrt(expected[0, 0] * expected[1, 1])
    D = compute(kernel, MODELS, distance=True)
    assert D[0, 1] ** 2 == pytest.approx(-np.log(abs(cosine)), rel=1e-3)


def test_determinant_is_the_printed_one_when_every_state_is_seen():
    models = models_of([clip[:, :3] for clip in FEATURES], order=3)
    kernel = make_kernel("determinant")
    printed = np.linalg.det(cross_moment(system(models, 0), system(models, 1), kernel))
    assert compute(kernel, models)[0, 1] == pytest.approx(printed, rel=1e-4)


@pytest.mark.parametrize("s", [0.5, 300])
def test_fredholm_weighs_the_orders_of_scaled_models(s):
    kernel = make_kernel("fredholm", s=s, background=True)
    own = all_minors(kernel, 1).diagonal()
    unit = np.sqrt(np.outer(own, own))
    expected = sum((s / unit) ** q / factorial(q) * all_minors(kernel, q) for q in range(1, 5))
    assert_close(compute(kernel, MODELS), expected)


def test_order_one_is_the_trace_kernel_without_pixel_noise():
    grain = np.sqrt(MODELS.arrays["pixels/r"] * 8 / (1 - np.exp(-0.9)))
    expected = compute(make_kernel("trace"), MODELS) - np.outer(grain, grain)
    assert_close(compute(make_kernel("compound", q=1, lambda_=0.9), MODELS), expected)


@pytest.mark.parametrize("name", ["determinant", "compound", "fredholm"])
def test_high_orders_do_not_underflow(name):
    clips = [wave(seed=seed, frames=150) for seed in range(2)]
    near = clips[0] + np.random.default_rng(0).normal(0, 1e-4, clips[0].shape).astype(np.float32)
    kernel = make_kernel(name, **{"q": 90} if name == "compound" else {})
    D = compute(kernel, models_of([clips[0], near, clips[1]], order=100), distance=True)
    assert 0 < D[0, 1] < D[0, 2] / 5


def test_a_singular_trajectory_is_refused():
    with pytest.raises(UsageError, match="noise='shared'"):
        compute(
            make_kernel("determinant", noise="independent", lambda_=0.9),
            models_of([wave()], order=15),
        )


def test_an_order_that_no_model_has_is_refused():
    with pytest.raises(UsageError, match="have 4 states"):
        compute(make_kernel("compound", q=5), MODELS)

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from dynkern.linalg import gaussians
from dynkern.linalg.gaussians import border, divergences, log_determinants, pack, unpack


def some(count, size, seed):
    random = np.random.default_rng(seed)
    factor = random.normal(size=(count, size, size + 3)) / size**0.5
    return random.normal(size=(count, size)), factor @ factor.mT


def between(left, right):
    return divergences(
        border(*left), log_determinants(left[1]), border(*right), log_determinants(right[1])
    )


def test_the_kernel_is_the_integral_of_the_root_of_the_densities():
    left, right = some(1, 2, 0), some(1, 2, 1)
    axis, step = np.linspace(-15, 15, 401, retstep=True)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1)
    p, q = (multivariate_normal(mean[0], cov[0]).pdf(grid) for mean, cov in (left, right))
    assert np.exp(-between(left, right)[0, 0]) == pytest.approx(np.sqrt(p * q).sum() * step**2)


@pytest.mark.parametrize("cache", [1, 5000, 10**9])
def test_a_tile_agrees_with_the_formula_pair_by_pair(cache, monkeypatch):
    monkeypatch.setattr(gaussians, "CACHE_BYTES", cache)
    left, right = some(5, 7, 2), some(4, 7, 3)
    for (i, j), value in np.ndenumerate(between(left, right)):
        gap, S = left[0][i] - right[0][j], (left[1][i] + right[1][j]) / 2
        ratio = np.linalg.det(S) / np.sqrt(np.linalg.det(left[1][i] @ right[1][j]))
        assert value == pytest.approx(gap @ np.linalg.solve(S, gap) / 8 + np.log(ratio) / 2)


@pytest.mark.parametrize("size", [1, 2, 7, 50])
def test_packing_loses_nothing(size):
    covariance = some(3, size, 4)[1]
    assert pack(covariance).shape == (3, size * (size + 1) // 2)
    np.testing.assert_allclose(unpack(pack(covariance)), covariance)

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from dynkern.linalg.gaussians import (
    border,
    divergences,
    log_determinants,
    pack,
    plain_pair_terms,
    unpack,
)


def some(count, size, seed):
    random = np.random.default_rng(seed)
    factor = random.normal(size=(count, size, size + 3)) / size**0.5
    return random.normal(size=(count, size)), factor @ factor.mT


def between(left, right):
    return divergences(
        pack(border(*left)),
        log_determinants(left[1]),
        pack(border(*right)),
        log_determinants(right[1]),
    )


def test_the_kernel_is_the_integral_of_the_root_of_the_densities():
    left, right = some(1, 2, 0), some(1, 2, 1)
    axis, step = np.linspace(-15, 15, 401, retstep=True)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1)
    p, q = (multivariate_normal(mean[0], cov[0]).pdf(grid) for mean, cov in (left, right))
    assert np.exp(-between(left, right)[0, 0]) == pytest.approx(np.sqrt(p * q).sum() * step**2)


@pytest.mark.parametrize("size", [1, 2, 7, 40])
def test_a_tile_agrees_with_the_formula_pair_by_pair(size):
    left, right = some(5, size, 2), some(11, size, 3)
    for (i, j), value in np.ndenumerate(between(left, right)):
        gap, S = left[0][i] - right[0][j], (left[1][i] + right[1][j]) / 2
        ratio = np.linalg.det(S) / np.sqrt(np.linalg.det(left[1][i] @ right[1][j]))
        assert value == pytest.approx(gap @ np.linalg.solve(S, gap) / 8 + np.log(ratio) / 2)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
@pytest.mark.parametrize("size", [21, 48])
def test_the_compiled_loop_agrees_with_its_twin(size, unit):
    mean, covariance = some(19, size, 5)
    packed, none = pack(border(unit * mean, unit**2 * covariance)), np.zeros(19)
    expected = plain_pair_terms(packed, packed)
    np.testing.assert_allclose(divergences(packed, none, packed, none), expected, rtol=1e-11)


def test_float32_keeps_within_the_stated_error():
    mean, covariance = (part.astype(np.float32) for part in some(19, 40, 5))
    covariance += 0.01 * np.eye(40, dtype=np.float32)
    exact = mean.astype(float), covariance.astype(float)
    found = between((mean, covariance), (mean, covariance))
    np.testing.assert_allclose(found, between(exact, exact), rtol=1e-5, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_pair_has_the_same_bits_in_any_tile_and_either_way_round(dtype):
    mean, covariance = (part.astype(dtype) for part in some(21, 40, 6))
    whole = between((mean, covariance), (mean, covariance))
    assert (whole == whole.T).all()
    assert (
        between((mean[3:5], covariance[3:5]), (mean[9:], covariance[9:])) == whole[3:5, 9:]
    ).all()


def test_a_copy_that_differs_by_rounding_stays_near_zero_in_float32():
    mean, covariance = (part.astype(np.float32) for part in some(9, 40, 7))
    copy = np.nextafter(mean, np.inf), np.nextafter(covariance, np.inf)
    assert abs(between((mean, covariance), copy).diagonal()).max() ** 0.5 < 1e-4


@pytest.mark.parametrize("size", [1, 2, 7, 50])
def test_packing_loses_nothing(size):
    covariance = some(3, size, 4)[1]
    assert pack(covariance).shape == (3, size * (size + 1) // 2)
    np.testing.assert_allclose(unpack(pack(covariance)), covariance)

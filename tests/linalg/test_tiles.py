import numpy as np
import pytest

from dynkern.linalg import tiles


def systems(random, count, n, roots, radius):
    S = random.normal(size=(count, n, n))
    S *= radius / abs(np.linalg.eigvals(S)).max(axis=1)[:, None, None]
    start, factors = random.normal(size=(count, n)), random.normal(size=(count, roots, n, n))
    return tiles.Systems(start, factors, tiles.doubling_powers(S, radius))


@pytest.mark.parametrize("radius", [0.3, 0.999])
@pytest.mark.parametrize(("n", "k", "roots"), [(1, 1, 1), (10, 10, 1), (5, 8, 2), (4, 3, 0)])
def test_the_compiled_loop_agrees_with_its_twin(n, k, roots, radius):
    random = np.random.default_rng(n)
    left, right = systems(random, 3, n, roots, radius), systems(random, 11, k, roots, radius)
    G = random.normal(size=(3, n, 11, k))
    expected = tiles.plain_cross_moments(left, G, right)
    found = tiles.cross_moments(left, G, right)
    np.testing.assert_allclose(found, expected, atol=1e-9 * abs(expected).max())
    traces = tiles.inner(expected, G)
    np.testing.assert_allclose(tiles.traces(left, G, right), traces, atol=1e-9 * abs(traces).max())


@pytest.mark.parametrize("unit", [0, 1e-30, 1, 1e30])
def test_traces_in_float32_keep_six_digits_in_any_unit(unit):
    random = np.random.default_rng(0)
    start, roots, powers = systems(random, 19, 10, 1, 0.64)
    side = tiles.Systems(unit * start, unit * roots, powers)
    G = random.normal(size=(19, 10, 19, 10)).astype(np.float32)
    expected = tiles.inner(tiles.plain_cross_moments(side, G, side), G)
    np.testing.assert_allclose(tiles.traces(side, G, side), expected, atol=1e-6 * expected.max())

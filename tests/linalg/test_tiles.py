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

"""Each compiled loop of the models, against its plain twin."""

import numpy as np
import pytest

from dynkern.linalg.moments import add_products
from dynkern.models import bag, fields, patches
from dynkern.models.derivatives import along_t, gradient

SHAPES = pytest.mark.parametrize("shape", [(3, 2, 2), (4, 8, 12), (3, 48, 64)])


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def plain_nine_derivatives(frame, dt, dtt):
    """The first and second derivatives (9, H, W) of a frame, in the order of DERIVATIVES."""
    y, x = np.gradient(frame)
    (xy, xx), (yt, xt) = np.gradient(x), np.gradient(dt)
    return np.stack([x, y, dt, xx, xy, xt, np.gradient(y, axis=0), yt, dtt])


def plain_weighted_tuples(nine):
    """√w (tuple, 1) for each voxel, as columns, from its derivatives (9, voxels)."""
    x, y, t = nine[:3]
    products, roots = np.stack([x * t, y * t, x * y]), np.sqrt(abs(nine))
    tuples = [*np.sign(nine) * roots, *roots, *np.sign(products) * abs(products) ** 0.25]
    return np.stack([*tuples, np.ones_like(t)]) * np.sqrt(abs(t) + bag.STILL_WEIGHT)


@pytest.mark.parametrize("shape", [(1, 1), (22, 3072), (41, 2500)])
def test_sums_of_products(shape):
    Z, (found, expected) = noise(*shape), np.ones((2, shape[0], shape[0]))
    add_products(Z, found)
    expected += Z.astype(float) @ Z.astype(float).T
    np.testing.assert_allclose(found, expected, atol=1e-6 * shape[1])


@SHAPES
def test_derivatives_are_numpys(shape):
    frames = noise(*shape)
    t, y, x = np.gradient(frames)
    np.testing.assert_array_equal(gradient(frames), [x, y])
    np.testing.assert_array_equal(along_t(frames, np.arange(len(frames)) > 0), t)


@SHAPES
def test_sizes_of_the_nine_derivatives(shape):
    given, (count, height, width) = noise(3, *shape), shape
    nine = np.stack([plain_nine_derivatives(*given[:, t]) for t in range(count)], axis=1)
    expected = abs(nine).reshape(9, count, height // 2, 2, width // 2, 2).mean(axis=(3, 5))
    np.testing.assert_allclose(fields.derivative_sizes(*given), expected, rtol=1e-5)


def test_signed_roots():
    values = np.float32([[-4, 0, 0.25, 1e-30]])
    np.testing.assert_allclose(fields.signed_root(values), [[-2, 0, 0.5, 1e-15]], rtol=1e-6)


def test_the_bags_tuples():
    Z = noise(bag.LENGTH + 1, 101)
    Z[:, 0] = 0
    expected = plain_weighted_tuples(Z[:9])
    bag.weigh_tuples(Z)
    np.testing.assert_allclose(Z, expected, rtol=1e-5)


@pytest.mark.parametrize("shape", [(2, 8, 8), (3, 20, 28)])
def test_patches(shape):
    expected = patches.plain_patches(noise(*shape))
    found = np.empty(expected.shape, np.float32)
    patches.cut_patches(noise(*shape), found)
    np.testing.assert_array_equal(found, expected)

"""Filters for the small pictures of tracks, on which a matrix product is the quickest way."""

from functools import cache

import numpy as np

from dynkern.basics.arrays import evenly_sampled


def blurred(values: np.ndarray, axes: tuple[int, ...] = (-2, -1)) -> np.ndarray:
    """The mean of each value and its neighbours, along these axes in turn."""
    for axis in axes:
        values = _filtered(values, axis, (1 / 3, 1 / 3, 1 / 3))
    return values


def slope(values: np.ndarray, axis: int) -> np.ndarray:
    """Half the difference of each value's neighbours."""
    return _filtered(values, axis, (-0.5, 0.0, 0.5))


def edges(pictures: np.ndarray) -> np.ndarray:
    """The fine detail of each picture, with a root mean square of about 1 unless it is flat."""
    detail = pictures - blurred(blurred(pictures))
    detail /= np.sqrt(np.abs(detail) + 1)  # or a white logo would outweigh the scene
    return detail / (np.sqrt(np.square(detail).mean(axis=(-2, -1), keepdims=True)) + 0.1)


def cubic(distance: np.ndarray) -> np.ndarray:
    """The weights of Catmull-Rom interpolation."""
    d = np.abs(distance).astype(np.float32)
    return np.where(d < 1, 1 + d * d * (1.5 * d - 2.5), (d < 2) * (1 - d) * (2 - d) ** 2 / 2)


def toned(pictures: np.ndarray, model: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """`pictures` through the tone curve that takes those of `sample` to those of `model`.

    The curve is a cubic, fitted robustly so that logos and captions do not bend it.
    """
    model, sample = evenly_sampled(model, 4), evenly_sampled(sample, 4)
    x, shift = (sample.ravel() - 128) / 64, (model - sample).ravel()
    powers, left = np.stack([x**0, x, x * x, x * x * x]).astype(float), shift - np.median(shift)
    for _ in range(3):
        weighted = powers / (1 + (left / (1.5 * np.abs(left).mean() + 0.5)) ** 2) ** 2
        curve = np.linalg.solve(weighted @ powers.T + np.diag([1e-6, 0.1, 1, 1]), weighted @ shift)
        left = shift - curve @ powers
    levels = ((pictures - 128) / 64).clip(x.min(), x.max())
    return pictures + np.polyval(curve[::-1].astype(np.float32), levels)


def _filtered(values: np.ndarray, axis: int, taps: tuple[float, float, float]) -> np.ndarray:
    """Past its ends, an axis repeats its outermost values."""
    axis, size = axis % values.ndim, values.shape[axis]
    if axis == values.ndim - 1:
        return (values.reshape(-1, size) @ _matrix(size, taps).T).reshape(values.shape)
    if axis or size <= 48:
        lines = values.reshape(*values.shape[:axis], size, -1)
        return (_matrix(size, taps) @ lines).reshape(values.shape)
    padded = np.concatenate([values[:1], values, values[-1:]])
    return taps[0] * padded[:-2] + taps[1] * values + taps[2] * padded[2:]


@cache
def _matrix(size: int, taps: tuple[float, float, float]) -> np.ndarray:
    rows = np.eye(size, dtype=np.float32)[np.arange(-1, size + 1).clip(0, size - 1)]
    return taps[0] * rows[:-2] + taps[1] * rows[1:-1] + taps[2] * rows[2:]

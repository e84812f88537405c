"""Filters of three taps. On such small pictures, a matrix product is the quickest way."""

from functools import cache

import numpy as np


def blurred(values: np.ndarray, axes: tuple[int, ...] = (-2, -1)) -> np.ndarray:
    """The mean of each value and its neighbours, along these axes in turn."""
    for axis in axes:
        values = _filtered(values, axis, (1 / 3, 1 / 3, 1 / 3))
    return values


def slope(values: np.ndarray, axis: int) -> np.ndarray:
    """Half the difference of each value's neighbours."""
    return _filtered(values, axis, (-0.5, 0.0, 0.5))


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

"""The Bhattacharyya kernel between Gaussians, for whole tiles of pairs.

S = (Σ + Σ')/2,    -ln K = ⅛ (μ-μ')ᵀ S⁻¹ (μ-μ') + ½ ln det S - ¼ ln det Σ - ¼ ln det Σ'

The Cholesky factor of the bordered matrix [[S, μ-μ'], [(μ-μ')ᵀ, c]] holds both terms: ln det S on
its diagonal, and S^-½ (μ-μ') in its last row. So a pair costs one factorisation and no solve.
"""

from math import isqrt

import numpy as np

from dynkern.basics.arrays import Array, namespace

# The corner c only has to keep the bordered matrix definite. No result depends on it.
CORNER = 1e300
# A CPU is twice as fast when the matrices that it factorises at once fit its cache.
CACHE_BYTES = 2**19


def border(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """[[Σ, μ], [μᵀ, 0]] for means (..., d) and covariances (..., d, d), in their precision."""
    size = mean.shape[-1] + 1
    bordered = np.zeros((*mean.shape[:-1], size, size), covariance.dtype)
    bordered[..., :-1, :-1] = covariance
    bordered[..., -1, :-1] = bordered[..., :-1, -1] = mean
    return bordered


def pack(symmetric: np.ndarray) -> np.ndarray:
    """The lower triangle, row by row: half the space."""
    rows, columns = np.tril_indices(symmetric.shape[-1])
    return symmetric[..., rows, columns]


def unpack(packed: Array) -> Array:
    xp = namespace(packed)
    steps = xp.arange(isqrt(2 * packed.shape[-1]))
    row, column = xp.maximum(steps[:, None], steps), xp.minimum(steps[:, None], steps)
    return packed.take(row * (row + 1) // 2 + column, axis=-1)


def log_determinants(covariance: np.ndarray) -> np.ndarray:
    factor = np.linalg.cholesky(covariance.astype(np.float64))
    return 2 * np.log(factor.diagonal(axis1=-2, axis2=-1)).sum(axis=-1)


def divergences(left: Array, left_log_det: Array, right: Array, right_log_det: Array) -> Array:
    """-ln K (I, J, ...) between bordered Gaussians (I, ..., d+1, d+1) and (J, ..., d+1, d+1)."""
    xp = namespace(left)
    left, right = (xp.multiply(side, 0.5, dtype=xp.float64) for side in (left, right))
    right[..., -1, :] *= -1
    right[..., :, -1] *= -1
    right[..., -1, -1] = CORNER
    rows = max(CACHE_BYTES // max(right.nbytes, 1) if xp is np else len(left), 1)
    terms = xp.empty((len(left), *right.shape[:-2]))
    for start in range(0, len(left), rows):
        factor = xp.linalg.cholesky(left[start : start + rows, None] + right)
        half_gap = factor[..., -1, :-1]
        half_log_det = xp.log(factor.diagonal(axis1=-2, axis2=-1)[..., :-1]).sum(axis=-1)
        terms[start : start + rows] = (half_gap * half_gap).sum(axis=-1) / 2 + half_log_det
    return terms - (left_log_det[:, None] + right_log_det[None]) / 4

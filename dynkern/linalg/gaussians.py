"""The Bhattacharyya kernel between Gaussians, for whole tiles of pairs.

S = (Σ + Σ')/2,    -ln K = ⅛ (μ-μ')ᵀ S⁻¹ (μ-μ') + ½ ln det S - ¼ ln det Σ - ¼ ln det Σ'

The Cholesky factor of the bordered matrix [[S, μ-μ'], [(μ-μ')ᵀ, c]] holds both terms: ln det S on
its diagonal, and S^-½ (μ-μ') in its last row. So a pair costs one factorisation and no solve.
"""

import numpy as np

from dynkern.arrays import Array, namespace

# The corner c only has to keep the bordered matrix definite. No result depends on it.
CORNER = 1e300


def border(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """[[Σ, μ], [μᵀ, 0]] for means (..., d) and covariances (..., d, d), in their precision."""
    size = mean.shape[-1] + 1
    bordered = np.zeros((*mean.shape[:-1], size, size), covariance.dtype)
    bordered[..., :-1, :-1] = covariance
    bordered[..., -1, :-1] = bordered[..., :-1, -1] = mean
    return bordered


def log_determinants(covariance: np.ndarray) -> np.ndarray:
    factor = np.linalg.cholesky(covariance.astype(np.float64))
    return 2 * np.log(factor.diagonal(axis1=-2, axis2=-1)).sum(axis=-1)


def divergences(left: Array, left_log_det: Array, right: Array, right_log_det: Array) -> Array:
    """-ln K (I, J, ...) between bordered Gaussians (I, ..., d+1, d+1) and (J, ..., d+1, d+1)."""
    xp = namespace(left)
    left, right = left.astype(xp.float64) / 2, right.astype(xp.float64) / 2
    right[..., -1, :] *= -1
    right[..., :, -1] *= -1
    right[..., -1, -1] = CORNER
    factor = xp.linalg.cholesky(left[:, None] + right[None])
    half_gap = factor[..., -1, :-1]
    half_log_det = xp.log(factor.diagonal(axis1=-2, axis2=-1)[..., :-1]).sum(axis=-1)
    own = (left_log_det[:, None] + right_log_det[None]) / 4
    return (half_gap * half_gap).sum(axis=-1) / 2 + half_log_det - own

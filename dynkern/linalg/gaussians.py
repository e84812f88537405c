"""The Bhattacharyya kernel between Gaussians, for whole tiles of pairs.

S = (Σ + Σ')/2,    -ln K = ⅛ (μ-μ')ᵀ S⁻¹ (μ-μ') + ½ ln det S - ¼ ln det Σ - ¼ ln det Σ'

The Cholesky factor of the bordered matrix [[S, μ-μ'], [(μ-μ')ᵀ, c]] holds both terms: ln det S on
its diagonal, and S^-½ (μ-μ') in its last row. So a pair costs one factorisation and no solve.
A CPU works in the models' own precision, and repeats in float64 the pairs that come out close.
"""

from math import isqrt

import numpy as np

from dynkern.basics.arrays import Array, namespace

# The corner c only has to keep the bordered matrix definite. No result depends on it.
CORNER = 1e300
# Float32 errs by about 1e-5 in -ln K. Below this, that would show in its root, the distance.
FLOAT64_BELOW_DIVERGENCE = 0.05


def border(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """[[Σ, μ], [μᵀ, 0]] for means (..., d) and covariances (..., d, d), in their precision."""
    size = mean.shape[-1] + 1
    bordered = np.zeros((*mean.shape[:-1], size, size), covariance.dtype)
    bordered[..., :-1, :-1] = covariance
    bordered[..., -1, :-1] = bordered[..., :-1, -1] = mean
    return bordered


def pack(symmetric: np.ndarray) -> np.ndarray:
    """The lower triangle, row by row, which takes half the space."""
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
    """-ln K (I, J) between packed, bordered Gaussians (I, entries) and (J, entries)."""
    own = (left_log_det[:, None] + right_log_det) / 4
    if namespace(left) is not np:
        return plain_pair_terms(left, right) - own
    dtype = np.result_type(left, right)
    found = _pair_terms(left, right, dtype) - own
    if dtype != np.float64:
        near = ~(found >= FLOAT64_BELOW_DIVERGENCE)
        for row in np.flatnonzero(near.any(axis=1)):
            exact = _pair_terms(left[row : row + 1], right[near[row]], np.dtype(np.float64))
            found[row, near[row]] = exact[0] - own[row, near[row]]
    return found


def _pair_terms(left: np.ndarray, right: np.ndarray, dtype: np.dtype) -> np.ndarray:
    from dynkern.linalg import gaussian_loops

    if left.shape[1] != right.shape[1]:  # the loop would read past the end
        raise ValueError("Gaussians of different dimensions cannot be compared")
    terms = np.empty((len(left), len(right)))
    left, right = np.ascontiguousarray(left, dtype), np.ascontiguousarray(right, dtype)
    gaussian_loops.pair_terms(left, right, terms)
    return terms


def plain_pair_terms(left: Array, right: Array) -> Array:
    """⅛ (μ-μ')ᵀ S⁻¹ (μ-μ') + ½ ln det S for all pairs, in NumPy or CuPy."""
    xp = namespace(left)
    left, right = (xp.multiply(unpack(side), 0.5, dtype=xp.float64) for side in (left, right))
    right[:, -1, :] *= -1
    right[:, :, -1] *= -1
    right[:, -1, -1] = CORNER
    factor = xp.linalg.cholesky(left[:, None] + right)
    half_gap = factor[..., -1, :-1]
    half_log_det = xp.log(factor.diagonal(axis1=-2, axis2=-1)[..., :-1]).sum(axis=-1)
    return (half_gap * half_gap).sum(axis=-1) / 2 + half_log_det


def pair_bytes(packed: Array) -> int:
    """Working memory of `divergences` for each pair. The compiled loop keeps only the result."""
    return 4 * 8 if namespace(packed) is np else 3 * 8 * 2 * packed.shape[-1]

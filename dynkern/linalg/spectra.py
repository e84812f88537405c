"""Functions of stacked matrices that are computed from their eigenvalues and eigenvectors."""

import numpy as np

from dynkern.basics.arrays import Array, namespace


def root(S: np.ndarray) -> np.ndarray:
    """The symmetric square root."""
    values, vectors = np.linalg.eigh(S)
    return (vectors * np.sqrt(np.maximum(values, 0))[..., None, :]) @ vectors.mT


def spectrum(S: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues, largest first, and eigenvectors as rows.

    Both are zero for eigenvalues up to `tolerance` times the largest.
    """
    values, vectors = np.linalg.eigh(S)
    values, rows = values[..., ::-1], vectors.mT[..., ::-1, :]
    keep = values > tolerance * np.maximum(values[..., :1], 0)
    return values * keep, rows * keep[..., None]


def whitener(S: np.ndarray, tolerance: float) -> np.ndarray:
    """T such that `T S Tᵀ = diag(1, ..., 1, 0, ..., 0)`, with zero rows past the rank of S."""
    values, rows = spectrum(S, tolerance)
    return rows / np.sqrt(np.where(values > 0, values, 1))[..., None]


def elementary_symmetric(mu: Array, q: int) -> Array:
    """e₀..e_q (..., q + 1) of the real or complex numbers `mu` (..., n), in NumPy or CuPy.

    For the eigenvalues of a matrix, e_k is the trace of its k-th compound; it is 0 for k > n.
    The factors (1 + μz) are multiplied in one at a time, because Newton's identities cancel
    catastrophically when the eigenvalues differ much in size.
    """
    xp = namespace(mu)
    # With the degree as the first axis, each update runs over contiguous memory.
    e = xp.zeros((q + 1, *mu.shape[:-1]), dtype=xp.result_type(mu.dtype, xp.float32))
    e[0] = 1
    for index in range(mu.shape[-1]):
        top = min(index + 1, q)
        e[1 : top + 1] += mu[..., index] * e[:top]
    return xp.moveaxis(e, 0, -1)

"""Factors of stacked positive semi-definite matrices, which may be singular."""

import numpy as np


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

"""The blend's Gaussian as a vector, in the tangent space at one fixed reference R.

    M = [[Σ + μμᵀ, μ], [μᵀ, 1]]        v = the upper triangle of log(R^-½ M R^-½), row by row

Entries off the diagonal are multiplied by √2, so that ‖v - v'‖ is a Frobenius distance. Feature
vectors have no typical Gaussian, and their R is the identity.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.linalg.gaussians import unpack

REFERENCE_VERSION = 1  # vectors compare only within one version
_BATCH = 256  # Gaussians unpacked at a time
_MIN_EIGENVALUE = 1e-8  # as a share of the greatest; below it, rounding shows in the logarithm


@cache
def reference() -> np.ndarray:
    """R (41, 41) for frames, which scripts/make_tangent_reference.py made."""
    with files("dynkern.models").joinpath("tangent_reference.npy").open("rb") as file:
        return np.load(file)


def tangents(gaussians: np.ndarray) -> np.ndarray:
    """Vectors (N, n), float64, of the stored blend's packed Gaussians (N, n)."""
    vectors = np.empty(gaussians.shape)
    for batch in slices(len(gaussians), _BATCH):
        F = factors(gaussians[batch])
        if is_of_frames(gaussians):
            F = _whitener() @ F
        rows, columns = np.triu_indices(F.shape[-1])
        vectors[batch] = logarithms(F)[:, rows, columns] * np.where(rows == columns, 1, 2**0.5)
    return vectors


def is_of_frames(gaussians: np.ndarray) -> bool:
    return gaussians.dtype == np.float32  # those of feature vectors are stored as float64


def factors(gaussians: np.ndarray) -> np.ndarray:
    """F = [[L, μ], [0, 1]] with LLᵀ = Σ, so that M = FFᵀ."""
    F = unpack(gaussians).astype(np.float64)
    F[:, :-1, :-1] = np.linalg.cholesky(F[:, :-1, :-1])
    F[:, -1, :-1], F[:, -1, -1] = 0, 1
    return F


def logarithms(F: np.ndarray) -> np.ndarray:
    """log(FFᵀ) for a stack of square F."""
    values, vectors = np.linalg.eigh(F @ F.mT)
    # Beside a huge mean, the product loses the small eigenvalues. F itself still has them.
    if (lost := values[:, 0] < _MIN_EIGENVALUE * values[:, -1]).any():
        vectors[lost], singular, _ = np.linalg.svd(F[lost])
        values[lost] = np.maximum(singular**2, np.finfo(float).tiny)
    return (vectors * np.log(values)[:, None]) @ vectors.mT


def matrix_function(function: Callable[[np.ndarray], np.ndarray], S: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(S)
    return (vectors * function(values)) @ vectors.T


@cache
def _whitener() -> np.ndarray:
    return matrix_function(lambda values: values**-0.5, reference())

"""Short vectors whose Euclidean distances stand in for the blend's, to shortlist with.

Between nearby Gaussians, -ln K ≈ ‖ln Σ - ln Σ'‖²/16 + (μ-μ')ᵀ Σ⁻¹ (μ-μ')/8. With a fixed spread in
place of that last Σ it is a squared Euclidean distance, which a fixed projection nearly keeps.
"""

from collections.abc import Callable

import numpy as np

from dynkern.models.tuples import MIRROR_SIGNS
from dynkern.models.vectors import projection

SPREAD = 0.1
LENGTH = 384
VECTORS_LENGTH = 256
# What a mirror keeps and what it negates are projected apart, so a sketch mirrors by signs too.
NEGATED = 128
SKETCH_SIGNS = np.repeat(np.array([1, -1], np.float16), [LENGTH - NEGATED, NEGATED])


def sketch_video(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    long = flatten(mean / (SPREAD * 8**0.5), apply(np.log, covariance) / 4)
    kept = flatten(MIRROR_SIGNS, np.outer(MIRROR_SIGNS, MIRROR_SIGNS)) > 0
    halves = shorten(long[kept], LENGTH - NEGATED), shorten(long[~kept], NEGATED)
    return np.concatenate(halves).astype(np.float16)


def sketch_vectors(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Feature vectors have no known spread. The mean and Σ^½ share their unit, whatever it is."""
    short = shorten(flatten(mean, apply(np.sqrt, covariance)), VECTORS_LENGTH)
    largest = np.finfo(np.float16).max
    return short.clip(-largest, largest).astype(np.float16)


def apply(function: Callable[[np.ndarray], np.ndarray], covariance: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance.astype(np.float64))
    return (vectors * function(values)) @ vectors.T


def flatten(vector: np.ndarray, symmetric: np.ndarray) -> np.ndarray:
    """Both as one vector of the same norm."""
    below = symmetric[np.tril_indices(len(symmetric), -1)]
    return np.concatenate([vector, symmetric.diagonal(), 2**0.5 * below])


def shorten(vector: np.ndarray, size: int) -> np.ndarray:
    if len(vector) <= size:
        return vector
    return vector @ projection(len(vector), size) * (len(vector) / size) ** 0.5

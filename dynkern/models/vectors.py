"""The bag of a clip of feature vectors: one Gaussian over its rows."""

from functools import cache

import numpy as np

RIDGE = 1e-4  # η, which every Gaussian's variances are raised by
# Beside a huge variance η is lost in rounding, so the ridge is never a smaller share than this.
RESOLUTION = 1e-12


def fit_vectors(rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Mean (d,) and covariance (d, d). Longer rows are first projected to `most` numbers."""
    rows = shortened(rows.astype(np.float64), most)
    mean = rows.mean(axis=0)
    rows -= mean
    covariance = rows.T @ rows / len(rows)
    covariance += max(RIDGE, RESOLUTION * covariance.trace()) * np.eye(len(mean))
    return mean, covariance


def shortened(rows: np.ndarray, most: int) -> np.ndarray:
    return rows @ projection(rows.shape[1], most) if rows.shape[1] > most else rows


@cache
def projection(length: int, size: int) -> np.ndarray:
    """A fixed (length, size) matrix with orthonormal columns in general position."""
    # Stored models depend on these numbers, and only RandomState promises never to change them.
    Q, R = np.linalg.qr(np.random.RandomState(0).standard_normal((length, size)))
    return Q * np.sign(R.diagonal())

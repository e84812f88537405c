"""Base kernels κ between vectors. Any function from X (k, d) and Y (l, d) to (k, l) will do."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from dynkern.basics.limits import check_range
from dynkern.theory import _checks as check

__all__ = ["Rbf", "linear"]

BaseKernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Rbf:
    """exp(-‖x - y‖² / 2σ²)."""

    sigma: float = 1.0

    def __post_init__(self) -> None:
        check_range("sigma", check.positive("sigma", self.sigma), 1e-50, 1e50)

    def __call__(self, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
        return np.exp(cdist(X, Y, "sqeuclidean") * (-0.5 / self.sigma**2))


def linear(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """xᵀy."""
    return X @ Y.T

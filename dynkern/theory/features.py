"""Base kernels κ between vectors. Any function from X (k, d) and Y (l, d) to (k, l) will do."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from dynkern.basics.errors import UsageError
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


def evaluate(kappa: BaseKernel, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Call a caller's base kernel, and check what it returns."""
    if not callable(kappa):
        raise UsageError(f"kappa is {kappa!r}. Give a function of two arrays, such as Rbf(1.0).")
    if X.shape[1] != Y.shape[1]:
        raise UsageError(
            f"The vectors have lengths {X.shape[1]} and {Y.shape[1]}. Give vectors of one length."
        )
    return check.array("The result of kappa", kappa(X, Y), len(X), len(Y))


def same_kappa(kappa: BaseKernel, other: BaseKernel) -> None:
    if kappa != other:
        raise UsageError("The two models lie in different feature spaces. Fit both with one kappa.")

"""Work with a caller's base kernel, and with positive semi-definite matrices."""

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory.features import BaseKernel


def evaluate(kappa: BaseKernel, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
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


def spectrum(K: np.ndarray, floor: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues above `floor` and rounding, largest first, and their vectors."""
    values, vectors = np.linalg.eigh(K)
    rounding = len(K) * np.finfo(float).eps * values.max(initial=0.0)
    keep = np.flatnonzero(values > max(floor, rounding))[::-1]
    return values[keep], vectors[:, keep]


def root(K: np.ndarray) -> np.ndarray:
    """The symmetric square root of a matrix, or of a diagonal."""
    if K.ndim == 1:
        return np.sqrt(K)
    values, vectors = spectrum(K)
    return (vectors * np.sqrt(values)) @ vectors.T

"""Angles between observability subspaces, which depend on A and C alone."""

import math

import numpy as np

from dynkern.theory import _checks as check
from dynkern.theory._spans import spectrum
from dynkern.theory.systems._measures import Flow
from dynkern.theory.systems._system import System, least_stable_first

PENALTY = 16.0  # as in `dynkern gram --kernel martin`


def subspace_angles(a: System, b: System, *, lambda_: float = 0.0) -> np.ndarray:
    """The principal angles, ascending, between the ranges of [C; CA; CA²; ...] and its twin.

    Block t is weighted by exp(-λt/2), so a positive λ admits unstable systems.
    """
    return np.arccos(cosines(a, b, lambda_)[0])


def martin_distance(
    a: System, b: System, *, lambda_: float = 0.0, penalty: float = PENALTY
) -> float:
    """√(-ln ∏ cos²θ). With several outputs it is no metric, and at a right angle it is infinite.

    Each dimension that only one subspace has adds `penalty` under the root. Otherwise a system
    of order 1 would be near everything.
    """
    penalty = check.nonnegative("penalty", penalty)
    values, unmatched = cosines(a, b, lambda_)
    if not values.all():
        return math.inf
    return math.sqrt(penalty * unmatched - 2 * np.log(values).sum())


def subspace_kernel(
    a: System, b: System, *, lambda_: float = 0.0, penalty: float = PENALTY
) -> float:
    """∏ cos²θ = exp(-martin_distance²). It is positive semi-definite among systems of one order."""
    return math.exp(-(martin_distance(a, b, lambda_=lambda_, penalty=penalty) ** 2))


def cosines(a: System, b: System, lambda_: float) -> tuple[np.ndarray, int]:
    """The cosines, and the difference between the dimensions of the subspaces."""
    a, b = least_stable_first(a, b)
    left, right = (whitener(gramian(system, system, lambda_)) for system in (a, b))
    values = np.linalg.svd(left.T @ gramian(a, b, lambda_) @ right, compute_uv=False)
    return np.minimum(values, 1), abs(left.shape[1] - right.shape[1])


def gramian(a: System, b: System, lambda_: float) -> np.ndarray:
    G = a.C.T @ b.C
    return Flow(a.A.T, b.A.T, G, np.zeros_like(G), a.continuous).total(lambda_, None)


def whitener(M: np.ndarray) -> np.ndarray:
    """Z with ZᵀMZ = I. Unobservable states drop out."""
    values, vectors = spectrum(M)
    return vectors / np.sqrt(values)

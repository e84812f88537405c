"""Angles between observability subspaces, which depend on A and C alone."""

import math

import numpy as np
from scipy.linalg import block_diag, orth

from dynkern.theory import _checks as check
from dynkern.theory.systems._system import System, least_stable_first

PENALTY = 16.0  # as in `dynkern gram --kernel martin`
RESOLUTION = 1e-11  # A direction with a smaller relative singular value counts as unobservable.


def subspace_angles(a: System, b: System, *, lambda_: float = 0.0) -> np.ndarray:
    """The principal angles, ascending, between the two systems' ranges of [C; CA; CA²; ...].

    lambda_: block t is weighted by exp(-λt/2), so a positive λ admits unstable systems.
    """
    return np.arccos(cosines(a, b, lambda_)[0])


def martin_distance(
    a: System, b: System, *, lambda_: float = 0.0, penalty: float = PENALTY
) -> float:
    """√(-ln ∏ cos²θ). With several outputs it is no metric, and at a right angle it is infinite.

    lambda_: as in `subspace_angles`.
    penalty: this is added under the root for each dimension that only one of the subspaces has.
        Without it, a system of order 1 would be near everything.
    """
    penalty = check.nonnegative("penalty", penalty)
    values, unmatched = cosines(a, b, lambda_)
    if not values.all():
        return math.inf
    return math.sqrt(penalty * unmatched - 2 * np.log(values).sum())


def subspace_kernel(
    a: System, b: System, *, lambda_: float = 0.0, penalty: float = PENALTY
) -> float:
    """∏ cos²θ = exp(-martin_distance²). It is positive semi-definite among systems of one order.

    lambda_, penalty: as in `martin_distance`.
    """
    return math.exp(-(martin_distance(a, b, lambda_=lambda_, penalty=penalty) ** 2))


def cosines(a: System, b: System, lambda_: float) -> tuple[np.ndarray, int]:
    """The cosines, and the difference between the dimensions of the subspaces."""
    lambda_ = check.nonnegative("lambda_", lambda_)
    a, b = least_stable_first(a, b)
    (A, C), (B, D) = discounted(a, lambda_), discounted(b, lambda_)
    ranges = np.hsplit(observability(block_diag(A, B), np.hstack([C, D])), [a.order])
    left, right = (orth(columns, rcond=RESOLUTION) for columns in ranges)
    values = np.minimum(np.linalg.svd(left.T @ right, compute_uv=False), 1)
    return values * (values > 1e-15), abs(left.shape[1] - right.shape[1])


def discounted(system: System, lambda_: float) -> tuple[np.ndarray, np.ndarray]:
    """A and C of a stable discrete system whose responses have the same inner products."""
    if not system.continuous:
        return math.sqrt(check.discount(lambda_, system.A, system.A)) * system.A, system.C
    check.converges(lambda_, 2 * np.linalg.eigvals(system.A).real.max(initial=-np.inf))
    # The Cayley transform, which keeps every Gramian up to a common factor.
    identity = np.eye(system.order)
    resolvent = np.linalg.inv((1 + lambda_ / 2) * identity - system.A)
    return 2 * resolvent - identity, system.C @ resolvent


def observability(A: np.ndarray, C: np.ndarray) -> np.ndarray:
    """R in the QR decomposition of [C; CA; CA²; ...], found by doubling the number of blocks.

    The Gramian RᵀR would square the condition number, which is huge for few outputs.
    """
    R = np.asarray(np.linalg.qr(C, mode="r"))
    for _ in range(64):
        if np.linalg.norm(A) < 1e-17:
            break
        R, A = np.asarray(np.linalg.qr(np.vstack([R, R @ A]), mode="r")), A @ A
    return check.finite(R)

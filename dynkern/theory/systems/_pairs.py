"""Two systems run side by side: how their starts and their noises are tied together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.linalg.arma import noise_gain
from dynkern.linalg.sylvester import solve, spectral_radius
from dynkern.theory import _checks as check
from dynkern.theory.systems._measures import CrossMoment
from dynkern.theory.systems._system import System, check_comparable


@dataclass(frozen=True)
class CouplingOptions:
    """The keywords that the kernels on trajectories share. `trace_kernel` describes them."""

    noise: str
    coupling: str
    start: str | ArrayLike
    background: bool

    def __post_init__(self) -> None:
        check.choice("noise", self.noise, ("shared", "independent"))
        check.choice("coupling", self.coupling, ("output", "state"))

    def start_moments(self, a: System, b: System) -> tuple[np.ndarray, ...]:
        """The means of the two initial states, and their cross covariance."""
        centres = np.zeros(a.order), np.zeros(b.order)
        if not isinstance(self.start, str):
            return *centres, check.array("start", self.start, a.order, b.order)
        check.choice("start", self.start, ("first", "stationary"))
        if self.start == "stationary":
            return *centres, cross_moment(a, stationary(a), b, stationary(b), self.coupling)
        if a.x0 is None or b.x0 is None:
            raise UsageError("A system has no x0. Give it one, or average over starts with start=.")
        return a.x0, b.x0, np.zeros((a.order, b.order))


@dataclass(frozen=True)
class CoupledSystems:
    moment: CrossMoment
    C: np.ndarray  # the first system's output matrix
    WC: np.ndarray  # W C', where C' is the second system's
    output_noise: float  # E[wᵀ W w']

    @property
    def G(self) -> np.ndarray:
        return self.C.T @ self.WC


def couple(
    a: System, b: System, weight: ArrayLike | None, options: CouplingOptions
) -> CoupledSystems:
    check_comparable(a, b)
    W = check.weight("W", weight, a.outputs)
    x, y, spread = options.start_moments(a, b)
    H, output_noise = np.zeros_like(spread), 0.0
    if options.noise == "shared":
        H, output_noise = (
            cross_moment(a, a.Q, b, b.Q, options.coupling),
            weighted_noise(a.R, W, b.R),
        )
    A, C, x = with_background(a, x, options.background)
    B, D, y = with_background(b, y, options.background)
    extra = ((0, len(A) - a.order), (0, len(B) - b.order))
    moment = CrossMoment(
        A, B, np.outer(x, y) + np.pad(spread, extra), np.pad(H, extra), a.continuous
    )
    return CoupledSystems(moment, C, check.weigh(W, D), output_noise)


def with_background(system: System, x: np.ndarray, wanted: bool) -> tuple[np.ndarray, ...]:
    """A, C and the mean start x, with b as one more state that stays at 1."""
    if not (wanted and system.b.any()):
        return system.A, system.C, x
    A = np.pad(system.A, (0, 1))
    A[-1, -1] = 0 if system.continuous else 1
    return A, np.column_stack([system.C, system.b]), np.append(x, 1)


def stationary(system: System) -> np.ndarray:
    if system.P is not None:
        return system.P
    if not system.Q.any() or spectral_radius(system.A) >= 1 - check.MARGIN:
        raise UsageError(
            "A system that is unstable or has no state noise has no stationary spread. "
            "Give it P, or give a covariance as start."
        )
    return solve(system.A, system.A.T, system.Q)


def cross_moment(a: System, Q: np.ndarray, b: System, Q2: np.ndarray, coupling: str) -> np.ndarray:
    """E[v v'ᵀ] for vectors of covariances Q and Q2 that come from one white noise."""
    if not (Q.any() and Q2.any()):
        return np.zeros((a.order, b.order))
    if coupling == "output":
        F, F2 = noise_gain(a.A, a.C, Q), noise_gain(b.A, b.C, Q2)
        shared = min(F.shape[1], F2.shape[1])
        return F[:, :shared] @ F2[:, :shared].T
    if a.order != b.order:
        raise UsageError(
            f"Systems of orders {a.order} and {b.order} share no state space. "
            "Use coupling='output'."
        )
    return check.root(Q) @ check.root(Q2)


def weighted_noise(R: np.ndarray, W: np.ndarray, R2: np.ndarray) -> float:
    """tr(R^½ W R2^½), without forming a matrix from a diagonal."""
    left, right = sorted((check.root(R), check.root(R2)), key=np.ndim)
    if right.ndim == 1:
        return float(left * right @ (W if W.ndim == 1 else W.diagonal()))
    return float(np.vdot(check.weigh(left, right), check.whole(W)))

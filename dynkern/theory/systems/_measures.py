"""Sums and integrals over time of X(t), the cross moment of two systems' states.

In discrete time X[t+1] = A X[t] Bᵀ + H. In continuous time dX/dt = A X + X Bᵀ, and H is 0.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import linalg

from dynkern.linalg.sylvester import solve
from dynkern.theory import _checks as check

MAX_STEPS = 1_000_000


@dataclass(frozen=True)
class CrossMoment:
    """X(t) = E[x(t) x'(t)ᵀ], given by its start X0 and the equation above."""

    A: np.ndarray
    B: np.ndarray
    X0: np.ndarray
    H: np.ndarray
    continuous: bool

    @np.errstate(over="ignore", invalid="ignore")
    def at(self, tau: float) -> np.ndarray:
        """X(τ): the Dirac measure."""
        if self.continuous:
            tau = check.nonnegative("tau", tau)
            X = linalg.expm(self.A * tau) @ self.X0 @ linalg.expm(self.B * tau).T
        else:
            X = next(islice(self._steps(1.0), check.integer("tau", tau, 0, MAX_STEPS), None))
        return check.finite(X, "Choose a smaller tau.")

    @np.errstate(over="ignore", invalid="ignore")
    def total(self, lambda_: float, horizon: float | None, method: str = "auto") -> np.ndarray:
        """The sum or integral of exp(-λt) X(t), over 0 ≤ t < horizon or for ever."""
        lambda_ = check.nonnegative("lambda_", lambda_)
        if horizon is None:
            X = self._integral(lambda_) if self.continuous else self._series(lambda_, method)
            return check.finite(X)
        if self.continuous:
            X = self._finite_integral(lambda_, check.positive("horizon", horizon))
        else:
            count = check.integer("horizon", horizon, 1, MAX_STEPS)
            X = sum(islice(self._steps(math.exp(-lambda_)), count), np.zeros_like(self.X0))
        return check.finite(X, "Choose a shorter horizon or a larger lambda_.")

    def _steps(self, gamma: float) -> Iterator[np.ndarray]:
        X, H = self.X0, self.H
        while True:
            yield X
            H = gamma * H
            X = gamma * self.A @ X @ self.B.T + H

    def _series(self, lambda_: float, method: str) -> np.ndarray:
        gamma = check.discount(lambda_, self.A, self.B)
        # State noise first shows at t = 1, whence the factor γ.
        U = self.X0 + gamma * mass(lambda_, None) * self.H if self.H.any() else self.X0
        return solve(gamma * self.A, self.B.T, U, method)

    def _integral(self, lambda_: float) -> np.ndarray:
        if not self.X0.size:
            return self.X0
        check.converges(lambda_, sum(np.linalg.eigvals(A).real.max() for A in (self.A, self.B)))
        return linalg.solve_sylvester(self.A - lambda_ * np.eye(len(self.A)), self.B.T, -self.X0)

    def _finite_integral(self, lambda_: float, horizon: float) -> np.ndarray:
        """Van Loan's block exponential over a short time, then doubled up to the horizon."""
        n = len(self.A)
        A, B = self.A - lambda_ / 2 * np.eye(n), self.B - lambda_ / 2 * np.eye(len(self.B))
        reach = horizon * (np.linalg.norm(A) + np.linalg.norm(B))
        doublings = math.ceil(math.log2(max(reach, 1)))
        step = horizon / 2**doublings
        E = linalg.expm(step * np.block([[-A, self.X0], [np.zeros_like(self.X0.T), B.T]]))
        S, T = linalg.expm(step * A), E[n:, n:]
        X = S @ E[:n, n:]
        for _ in range(doublings):
            X = X + S @ X @ T
            S, T = S @ S, T @ T
        return X


def mass(lambda_: float, horizon: float | None) -> float:
    """Σ exp(-λt) over the discrete times below the horizon."""
    if horizon is None:
        check.converges(lambda_, 0.0)
        return -1 / math.expm1(-lambda_)
    return math.expm1(-lambda_ * horizon) / math.expm1(-lambda_) if lambda_ else horizon

"""The equation M = S M T + U for one pair of dense or sparse matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg, eigsh, gmres

from dynkern.basics.errors import UsageError

AnyMatrix = Any  # a NumPy array or a SciPy sparse array

TOLERANCE = 1e-12  # An iteration ends when the residual is this small, relative to U.
MAX_STEPS = 10_000
MAX_DENSE_SIDE = 200  # Up to this side, dense factorisations are faster than sparse iterations.
RESTART = 10  # GMRES keeps this many matrices of M's size.


def solve(S: AnyMatrix, T: AnyMatrix, U: np.ndarray, method: str = "auto") -> np.ndarray:
    """M = Σₜ Sᵗ U Tᵗ. The caller has checked that `convergence_rate(S, T)` is below 1."""
    if method == "auto":
        large = any(sparse.issparse(A) and A.shape[0] > MAX_DENSE_SIDE for A in (S, T))
        method = "krylov" if large else "direct"
    if method not in SOLVERS:
        raise UsageError(f"method is {method!r}. Choose from auto, {', '.join(SOLVERS)}.")
    return SOLVERS[method](S, T, U) if U.any() else np.zeros(U.shape)


def convergence_rate(S: AnyMatrix, T: AnyMatrix, enough: float = 0.0) -> float:
    """ρ(S) ρ(T), or a cheap upper bound on it when that bound is below `enough`."""
    bound = radius_bound(S) * radius_bound(T)
    return bound if bound < enough or bound == 0 else spectral_radius(S) * spectral_radius(T)


def radius_bound(A: AnyMatrix) -> float:
    return float(min(np.max(abs(A).sum(axis=axis), initial=0.0) for axis in (0, 1)))


def spectral_radius(A: AnyMatrix) -> float:
    if sparse.issparse(A) and A.shape[0] > MAX_DENSE_SIDE and is_symmetric(A):
        start = np.random.default_rng(0).random(A.shape[0])
        return float(abs(eigsh(A, k=1, v0=start, tol=1e-10, return_eigenvectors=False)[0]))
    # Arnoldi's method is no use here: it stalls on directed cycles and errs on acyclic graphs.
    return float(np.abs(np.linalg.eigvals(dense(A))).max(initial=0.0))


def is_symmetric(A: AnyMatrix) -> bool:
    return bool(abs(A - A.T).max() <= 1e-14 * abs(A).max())


def dense(A: AnyMatrix) -> np.ndarray:
    return A.toarray() if sparse.issparse(A) else A


def direct(S: AnyMatrix, T: AnyMatrix, U: np.ndarray) -> np.ndarray:
    """In the Schur bases of S and T, each column of M follows from those before it."""
    S, T = dense(S), dense(T)
    if is_symmetric(S) and is_symmetric(T):
        (s, V), (t, Z) = np.linalg.eigh(S), np.linalg.eigh(T)
        return V @ (V.T @ U @ Z / (1 - np.outer(s, t))) @ Z.T
    (S, V), (T, Z) = linalg.schur(S, output="complex"), linalg.schur(T, output="complex")
    M = V.conj().T @ U @ Z
    identity = np.eye(len(S))
    for j in range(len(T)):
        known = M[:, j] + S @ (M[:, :j] @ T[:j, j])
        M[:, j] = linalg.solve_triangular(identity - T[j, j] * S, known, check_finite=False)
    return (V @ M @ Z.conj().T).real


def doubling(S: AnyMatrix, T: AnyMatrix, U: np.ndarray) -> np.ndarray:
    """Smith's method: each step doubles the number of terms summed."""
    S, T, M = dense(S), dense(T), U
    for _ in range(64):
        left, right = np.linalg.norm(S), np.linalg.norm(T)
        if left * right < np.finfo(float).eps:
            return M
        # Only the product of the powers must shrink: one of them alone could overflow.
        balance = np.sqrt(right / left)
        S, T = S * balance, T / balance
        M = M + S @ M @ T
        S, T = S @ S, T @ T
    raise stalled("Doubling")


def fixed_point(S: AnyMatrix, T: AnyMatrix, U: np.ndarray) -> np.ndarray:
    """Add one term of the series in each step, until the terms are negligible."""
    M, term, goal = U.copy(), U, TOLERANCE * np.abs(U).max()
    for _ in range(MAX_STEPS):
        term = S @ term @ T
        M += term
        if np.abs(term).max() <= goal:
            return M
    raise stalled("The fixed-point iteration")


def krylov(S: AnyMatrix, T: AnyMatrix, U: np.ndarray) -> np.ndarray:
    return solve_linear_map(lambda M: S @ M @ T, U, is_symmetric(S) and is_symmetric(T))


def solve_linear_map(
    step: Callable[[np.ndarray], np.ndarray], U: np.ndarray, symmetric: bool
) -> np.ndarray:
    """M = step(M) + U, by conjugate gradients if the map is symmetric and by GMRES if not."""
    operator = LinearOperator(
        (U.size, U.size), matvec=lambda m: m - step(m.reshape(U.shape)).ravel(), dtype=float
    )
    if symmetric:
        m, failed = cg(operator, U.ravel(), rtol=TOLERANCE, maxiter=MAX_STEPS)
    else:
        # GMRES tests the true residual, which rounding keeps above CG's recursive one.
        cycles = MAX_STEPS // RESTART
        m, failed = gmres(
            operator, U.ravel(), rtol=100 * TOLERANCE, restart=RESTART, maxiter=cycles
        )
    if failed:
        raise stalled("The Krylov iteration")
    return m.reshape(U.shape)


def stalled(what: str) -> UsageError:
    return UsageError(
        f"{what} did not converge: the series is close to diverging. "
        "Discount it more strongly, or use method='direct' where that is offered."
    )


SOLVERS = {"direct": direct, "doubling": doubling, "fixed-point": fixed_point, "krylov": krylov}

"""Binet-Cauchy kernels between matrices A and B of one shape (m, n).

The weights S (n, n) and T (m, m) are positive semi-definite. Each may be given whole, as its
diagonal or as a multiple of the identity.
"""

import math
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory import _logs as logs
from dynkern.theory._logs import SignedLog

__all__ = [
    "SignedLog",
    "compound",
    "compound_kernel",
    "determinant_kernel",
    "fredholm_kernel",
    "trace_kernel",
]

MAX_MINOR_ENTRIES = 2**26  # The number of minors, times the q² entries of each.


def compound(A: ArrayLike, q: int) -> np.ndarray:
    """C_q(A): every q × q minor, with rows and columns in lexicographic order."""
    A = check.array("A", A, None, None)
    q = check.integer("q", q, 1, min(A.shape))
    m, n = A.shape
    if math.comb(m, q) * math.comb(n, q) * q**2 > MAX_MINOR_ENTRIES:
        raise UsageError(
            f"A {m} × {n} matrix has too many minors of order {q} to list. "
            "Use compound_kernel, which needs none of them."
        )
    rows, columns = (np.array(list(combinations(range(size), q))) for size in (m, n))
    return np.linalg.det(A[rows[:, None, :, None], columns[None, :, None, :]])


def trace_kernel(
    A: ArrayLike, B: ArrayLike, *, S: ArrayLike | None = None, T: ArrayLike | None = None
) -> float:
    """tr(S Aᵀ T B): Theorem 8.

    S (n × n), T (m × m): positive semi-definite weights, for A and B of shape (m, n).
    """
    left, right = _weighted(A, B, S, T)
    return float(check.finite(np.vdot(left, right)))


def compound_kernel(
    A: ArrayLike, B: ArrayLike, *, q: int, S: ArrayLike | None = None, T: ArrayLike | None = None
) -> SignedLog:
    """tr C_q(S Aᵀ T B), from eigenvalues. It is 0 for q above min(m, n). Theorem 9.

    S (n × n), T (m × m): positive semi-definite weights, for A and B of shape (m, n).
    """
    return logs.compound_trace(_product(*_weighted(A, B, S, T)), check.integer("q", q, 1))


def determinant_kernel(
    A: ArrayLike,
    B: ArrayLike,
    *,
    q: int = 1,
    S: ArrayLike | None = None,
    T: ArrayLike | None = None,
) -> SignedLog:
    """det C_q(S Aᵀ T B), which by Franke's identity is det(S Aᵀ T B) ^ binom(n - 1, q - 1).

    S (n × n), T (m × m): positive semi-definite weights, for A and B of shape (m, n).
    """
    left, right = _weighted(A, B, S, T)
    m, n = left.shape
    power = math.comb(n - 1, check.integer("q", q, 1, n) - 1)
    if m < n:
        raise UsageError(
            f"The determinant kernel is 0 for all {m} × {n} matrices. "
            "Transpose them, so that they have no more columns than rows."
        )
    if power > 10**300:
        raise UsageError(f"Even the logarithm overflows at q={q}. Choose q nearer to 1 or {n}.")
    sign, log = logs.determinant(_product(left, right))
    return SignedLog(sign if power % 2 else abs(sign), power * log)


def fredholm_kernel(
    A: ArrayLike,
    B: ArrayLike,
    *,
    s: float = 1.0,
    S: ArrayLike | None = None,
    T: ArrayLike | None = None,
) -> SignedLog:
    """Σ_{q≥1} s^q / q! · tr C_q(S Aᵀ T B): Corollary 10.

    S (n × n), T (m × m): positive semi-definite weights, for A and B of shape (m, n).
    """
    return logs.fredholm(_product(*_weighted(A, B, S, T)), check.positive("s", s))


def _weighted(
    A: ArrayLike, B: ArrayLike, S: ArrayLike | None, T: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray]:
    """The products A S and T B."""
    A = check.rows("A", A)
    B = check.array("B", check.rows("B", B), *A.shape)
    m, n = A.shape
    return check.weigh(check.weight("S", S, n), A.T).T, check.weigh(check.weight("T", T, m), B)


@np.errstate(over="ignore", invalid="ignore")
def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The smaller of leftᵀ right and right leftᵀ, which share their non-zero eigenvalues."""
    m, n = left.shape
    check.side("The shorter side of A", min(m, n))
    return check.finite(left.T @ right if n <= m else right @ left.T)

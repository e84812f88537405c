"""The Sylvester equation behind every kernel on systems and graphs."""

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.linalg.sylvester import AnyMatrix, convergence_rate, solve
from dynkern.theory import _checks as check

__all__ = ["solve_sylvester"]


def solve_sylvester(
    S: AnyMatrix, T: AnyMatrix, U: ArrayLike, *, method: str = "auto"
) -> np.ndarray:
    """M = S M T + U, for dense or sparse S (n, n) and T (n', n') with ρ(S) ρ(T) < 1.

    `method` is "direct" (Schur), "doubling", "fixed-point" or "krylov". The last two keep S and T
    sparse. "auto" is Krylov when either is large and sparse, and direct otherwise.
    """
    S, T = check.square("S", S), check.square("T", T)
    U = check.array("U", U, S.shape[0], T.shape[0])
    rate = convergence_rate(S, T, enough=1 - check.MARGIN)
    if rate >= 1 - check.MARGIN:
        raise UsageError(
            f"The spectral radii of S and T multiply to {rate:.6g}, so the series diverges. "
            f"Scale S by less than {1 / rate:.6g}."
        )
    return solve(S, T, U, method)

"""Determinant, order-q and Fredholm kernels on systems.

All are functions of Y = W Σₜ exp(-λt) E[y'[t] y[t]ᵀ] without its output noise. That m × m matrix
shares its non-zero eigenvalues with the n × n matrix P Gᵀ, where P is the same sum over the
states and G = CᵀWC'. The options are those of `trace_kernel`.
"""

import math
from typing import Unpack

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory import _logs as logs
from dynkern.theory._logs import SignedLog
from dynkern.theory.systems._pairs import Options, Pair, pair
from dynkern.theory.systems._system import System, least_stable_first


def compound_kernel(
    a: System,
    b: System,
    *,
    q: int,
    lambda_: float = 0.9,
    horizon: float | None = None,
    **options: Unpack[Options],
) -> SignedLog:
    """tr C_q(P Gᵀ). It is 0 for q above an order or the number of outputs."""
    return order_q(pair(a, b, options), check.integer("q", q, 1), lambda_, horizon)


def determinant_kernel(
    a: System,
    b: System,
    *,
    lambda_: float = 0.9,
    horizon: float | None = None,
    **options: Unpack[Options],
) -> SignedLog:
    """The compound kernel of the highest order: det(C P C'ᵀ W), or det P · det G when m > n."""
    both = pair(a, b, options)
    q = min(a.outputs, max(both.flow.X0.shape))
    return order_q(both, max(q, 1), lambda_, horizon)


def fredholm_kernel(
    a: System,
    b: System,
    *,
    s: float = 1.0,
    lambda_: float = 0.9,
    horizon: float | None = None,
    **options: Unpack[Options],
) -> SignedLog:
    """Σ_{q≥1} s^q / q! · tr C_q(P Gᵀ), with each system scaled to tr P Gᵀ = 1 against itself.

    Unscaled, the terms would have different units.
    """
    s = check.positive("s", s)
    a, b = least_stable_first(a, b)
    pairs = pair(a, a, options), pair(b, b, options), pair(a, b, options)
    *own, X = (product(both, both.flow.total(lambda_, horizon)) for both in pairs)
    scale = math.prod(math.sqrt(max(np.trace(Y), 0)) for Y in own)
    return logs.fredholm(X / scale, s) if scale else logs.ZERO


def order_q(both: Pair, q: int, lambda_: float, horizon: float | None) -> SignedLog:
    P = both.flow.total(lambda_, horizon)
    if q > min(*P.shape, len(both.C)):
        return logs.ZERO
    if q > 1 and not both.flow.H.any() and (rank := np.linalg.matrix_rank(P)) < q:
        raise UsageError(
            f"Without shared state noise the trajectories span {rank} directions to working "
            f"precision, not {q}. Use noise='shared' with a Q, or a compound kernel of lower q."
        )
    if P.shape == (q, q):
        return logs.determinant(P, both.G)
    return logs.compound_trace(product(both, P), q)


def product(both: Pair, P: np.ndarray) -> np.ndarray:
    """The smallest of the matrices that share their non-zero eigenvalues with P Gᵀ."""
    if len(both.C) < min(P.shape):
        return both.C @ P @ both.WC.T
    return P @ both.G.T if P.shape[0] <= P.shape[1] else both.G.T @ P

"""Determinant, order-q and Fredholm kernels on systems.

All are functions of Y = W Σₜ exp(-λt) E[y'[t] y[t]ᵀ] without its output noise. That m × m matrix
shares its non-zero eigenvalues with the n × n matrix P Gᵀ, where P is the same sum over the
states and G = CᵀWC'.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory import _logs as logs
from dynkern.theory._logs import SignedLog
from dynkern.theory.systems._measures import mass
from dynkern.theory.systems._pairs import CoupledSystems, CouplingOptions, couple
from dynkern.theory.systems._system import System, least_stable_first


def compound_kernel(
    a: System,
    b: System,
    *,
    q: int,
    lambda_: float = 0.9,
    horizon: float | None = None,
    W: ArrayLike | None = None,
    noise: str = "shared",
    coupling: str = "output",
    start: str | ArrayLike = "first",
    background: bool = True,
) -> SignedLog:
    """tr C_q(P Gᵀ). It is 0 for q above an order or the number of outputs.

    q: the order of the compound matrix.
    lambda_, horizon, W, noise, coupling, start, background: as in `trace_kernel`.
    """
    both = couple(a, b, W, CouplingOptions(noise, coupling, start, background))
    return order_q(both, check.integer("q", q, 1), lambda_, horizon)


def determinant_kernel(
    a: System,
    b: System,
    *,
    lambda_: float = 0.9,
    horizon: float | None = None,
    W: ArrayLike | None = None,
    noise: str = "shared",
    coupling: str = "output",
    start: str | ArrayLike = "first",
    background: bool = True,
    output_noise: bool = False,
) -> SignedLog:
    """The compound kernel of the highest order: det(C P C'ᵀ W), or det P · det G when m > n.

    With noise, this is the determinant of the expected sum. See `expected_determinant_kernel`.

    lambda_, horizon, W, noise, coupling, start, background: as in `trace_kernel`.
    output_noise: count R as well, and take the determinant over all m outputs.
    """
    both = couple(a, b, W, CouplingOptions(noise, coupling, start, background))
    if output_noise:
        check.side("The number of outputs", a.outputs)
        Y = both.WC @ both.moment.total(lambda_, horizon).T @ both.C.T
        if noise == "shared" and a.R.any() and b.R.any():
            output_noise_root = check.whole(check.root(b.R)) @ check.whole(check.root(a.R))
            Y += mass(lambda_, horizon) * check.weigh(
                check.weight("W", W, a.outputs), output_noise_root
            )
        elif a.outputs > min(both.moment.X0.shape):
            return logs.ZERO
        return logs.determinant(Y)
    q = min(a.outputs, max(both.moment.X0.shape))
    return order_q(both, max(q, 1), lambda_, horizon)


def fredholm_kernel(
    a: System,
    b: System,
    *,
    s: float = 1.0,
    lambda_: float = 0.9,
    horizon: float | None = None,
    W: ArrayLike | None = None,
    noise: str = "shared",
    coupling: str = "output",
    start: str | ArrayLike = "first",
    background: bool = True,
) -> SignedLog:
    """Σ_{q≥1} s^q / q! · tr C_q(P Gᵀ), with each system scaled to tr P Gᵀ = 1 against itself.

    Unscaled, the terms would have different units.

    s: the weight that each further order gains.
    lambda_, horizon, W, noise, coupling, start, background: as in `trace_kernel`.
    """
    s = check.positive("s", s)
    a, b = least_stable_first(a, b)
    options = CouplingOptions(noise, coupling, start, background)
    pairs = couple(a, a, W, options), couple(b, b, W, options), couple(a, b, W, options)
    *own, X = (product(both, both.moment.total(lambda_, horizon)) for both in pairs)
    scale = math.prod(math.sqrt(max(np.trace(Y), 0)) for Y in own)
    return logs.fredholm(X / scale, s) if scale else logs.ZERO


def order_q(both: CoupledSystems, q: int, lambda_: float, horizon: float | None) -> SignedLog:
    P = both.moment.total(lambda_, horizon)
    if q > min(*P.shape, len(both.C)):
        return logs.ZERO
    if q > 1 and not both.moment.H.any() and (rank := np.linalg.matrix_rank(P)) < q:
        raise UsageError(
            f"Without shared state noise the trajectories span {rank} directions to working "
            f"precision, not {q}. Use noise='shared' with a Q, or a compound kernel of lower q."
        )
    if P.shape == (q, q):
        return logs.determinant(P, both.G)
    return logs.compound_trace(product(both, P), q)


def product(both: CoupledSystems, P: np.ndarray) -> np.ndarray:
    """The smallest of the matrices that share their non-zero eigenvalues with P Gᵀ."""
    if len(both.C) < min(P.shape):
        return both.C @ P @ both.WC.T
    return P @ both.G.T if P.shape[0] <= P.shape[1] else both.G.T @ P

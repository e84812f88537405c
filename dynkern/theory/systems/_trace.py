"""Trace kernels: inner products of two systems' outputs, added up over time."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory.systems._measures import CrossMoment, mass
from dynkern.theory.systems._pairs import CouplingOptions, couple
from dynkern.theory.systems._system import System, check_comparable


def trace_kernel(
    a: System,
    b: System,
    *,
    lambda_: float = 0.9,
    horizon: float | None = None,
    method: str = "auto",
    W: ArrayLike | None = None,
    noise: str = "shared",
    coupling: str = "output",
    start: str | ArrayLike = "first",
    background: bool = True,
) -> float:
    """E Σₜ exp(-λt) y[t]ᵀ W y'[t] over 0 ≤ t < horizon; in continuous time, the integral.

    Without a horizon it converges for λ above ln ρ(A) ρ(A'), or in continuous time above the sum
    of the largest real parts of the poles. Noise and background also need λ > 0.

    lambda_: the rate λ of the discount.
    horizon: where the sum ends, so that any systems converge. By default it never does.
    method: the solver of the discrete Sylvester equation, as in `solve_sylvester`.
    W: a weight on the outputs, whole or diagonal. The default is the identity.
    noise: "shared" (default), one white noise drives both systems, or "independent".
    coupling: where shared randomness lives. "output" (default) does not depend on the state
        bases. "state" is for systems on one state space, and gives tr(QM) when they share Q.
    start: "first" (default) starts at x0. "stationary", or the covariance E[x₀x₀'ᵀ], averages
        over starts of mean 0, which gives a kernel on the parameters alone.
    background: whether the offsets b count (default True).
    """
    both = couple(a, b, W, CouplingOptions(noise, coupling, start, background))
    value = np.vdot(both.moment.total(lambda_, horizon, method), both.G)
    if both.output_noise:
        value += both.output_noise * mass(lambda_, horizon)
    return float(check.finite(value))


def dirac_kernel(
    a: System,
    b: System,
    *,
    tau: float,
    W: ArrayLike | None = None,
    noise: str = "shared",
    coupling: str = "output",
    start: str | ArrayLike = "first",
    background: bool = True,
) -> float:
    """E y[τ]ᵀ W y'[τ]: the trace kernel at one instant.

    tau: that instant, a whole number in discrete time.
    W, noise, coupling, start, background: as in `trace_kernel`.
    """
    both = couple(a, b, W, CouplingOptions(noise, coupling, start, background))
    return float(check.finite(np.vdot(both.moment.at(tau), both.G) + both.output_noise))


def initial_kernel(
    x: ArrayLike,
    y: ArrayLike,
    *,
    systems: System | Sequence[System],
    lambda_: float = 0.9,
    horizon: float | None = None,
    W: ArrayLike | None = None,
    draw: str = "shared",
) -> float:
    """xᵀ M y: the trace kernel between the free responses from two initial states.

    systems: one system, or several to take the mean over.
    lambda_, horizon, W: as in `trace_kernel`.
    draw: "shared" evolves both states under the same system, and "independent" each under its own.
    """
    systems = [systems] if isinstance(systems, System) else list(systems)
    if not systems:
        raise UsageError("systems is empty. Give at least one System.")
    check.choice("draw", draw, ("shared", "independent"))
    pairs = [(a, a) for a in systems] if draw == "shared" else product(systems, repeat=2)
    values = []
    for a, b in pairs:
        check_comparable(a, b)
        X0 = np.outer(check.array("x", x, a.order), check.array("y", y, b.order))
        X = CrossMoment(a.A, b.A, X0, np.zeros_like(X0), a.continuous).total(lambda_, horizon)
        values.append(np.vdot(X, a.C.T @ check.weigh(check.weight("W", W, a.outputs), b.C)))
    return float(np.mean(values))

"""Nonlinear systems that are linear in other coordinates: the first construction of §7.1."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory.systems._system import System

StateMap = Callable[[np.ndarray], ArrayLike]

# The default points differ from x0 by up to this share of each coordinate.
CLOUD_RADIUS_SHARE = 0.1
TOLERANCE = 1e-7  # The largest residual allowed, as a share of each new coordinate's size.


def change_coordinates(
    f: StateMap, *, phi: StateMap, x0: ArrayLike, points: ArrayLike | None = None
) -> System:
    """The linear system z[t+1] = A z[t] that x[t+1] = f(x[t]) becomes for z = Φ(x).

    Every kernel on linear systems then applies. A is found from Φ(f(x)) = A Φ(x), and a Φ that
    does not satisfy this is refused. For a feedback-linearisable plant, f is the closed loop.

    phi: the new coordinates of a state. It should be one-to-one, and may lengthen the state.
    x0: the initial state, in the old coordinates.
    points: states (k, d) at which A is found and checked. The default is a fixed cloud near x0.
    """
    for name, function in (("f", f), ("phi", phi)):
        if not callable(function):
            raise UsageError(f"{name} is {function!r}. Give a function of a state.")

    def lifted(x: ArrayLike, length: int | None = None) -> np.ndarray:
        z = phi(np.array(x, float))
        return check.array("The result of phi", np.atleast_1d(z), length)

    start = check.array("x0", np.atleast_1d(x0), None)
    z0 = lifted(start)
    check.side("The length of the new coordinates", len(z0))
    states = cloud(start, 4 * len(z0) + 8) if points is None else points
    states = np.vstack([start, check.rows("points", states, len(start))])
    images = (check.array("The result of f", np.atleast_1d(f(x.copy())), len(x)) for x in states)
    before, after = (np.array([lifted(x, len(z0)) for x in X]) for X in (states, images))
    return System(linear_step(before, after), x0=z0)


def cloud(x0: np.ndarray, count: int) -> np.ndarray:
    offsets = np.random.default_rng(0).uniform(
        -CLOUD_RADIUS_SHARE, CLOUD_RADIUS_SHARE, (count, len(x0))
    )
    return x0 + offsets * np.where(x0 == 0, 1, x0)


def linear_step(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The A with `after = before Aᵀ`, whatever the units of the coordinates."""
    sizes = np.abs(np.vstack([before, after])).max(axis=0)
    sizes[sizes == 0] = 1
    before, after = before / sizes, after / sizes
    step, _, rank, _ = np.linalg.lstsq(before, after, rcond=1e-10)
    if rank < len(sizes) or len(np.unique(before, axis=0)) <= rank:
        raise UsageError(
            f"The points do not settle A: under phi they span {rank} of {len(sizes)} directions, "
            "with none to spare. Give more points, farther apart, or drop a coordinate that "
            "repeats others."
        )
    errors = np.abs(before @ step - after).max(axis=0)
    if errors.max() > TOLERANCE:
        raise UsageError(
            f"phi does not make f linear: coordinate {errors.argmax()} is off by "
            f"{errors.max():.1e} of its size. Correct phi, or approximate with FeatureSystem.fit."
        )
    return sizes[:, None] * step.T / sizes

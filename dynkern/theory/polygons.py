"""A kernel between polygons, whichever vertex each starts from."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory.features import BaseKernel, Rbf, evaluate

__all__ = ["corners", "polygon_kernel"]


def corners(polygon: ArrayLike) -> np.ndarray:
    """Four numbers for each vertex of a plane polygon (n, 2).

    They are the lengths of its two sides, divided by the mean side, and the cosine and sine of the
    angle by which the outline turns there. The polygon's position, rotation, size, direction of
    travel and repeated vertices make no difference.
    """
    points = check.rows("The polygon", polygon, 2) @ np.array([1, 1j])
    sides = np.roll(points, -1) - points
    sides = sides[sides != 0]
    if len(sides) < 3:
        raise UsageError("The polygon has no corners. Give at least three distinct vertices.")
    sides /= np.abs(sides).mean()
    if np.vdot(np.cumsum(sides), sides).imag < 0:  # twice the signed area
        sides = -sides[::-1]
    arriving = np.roll(sides, 1)
    turn = np.angle(sides / arriving)
    return np.column_stack([np.abs(arriving), np.abs(sides), np.cos(turn), np.sin(turn)])


def polygon_kernel(
    a: ArrayLike,
    b: ArrayLike,
    *,
    kappa: BaseKernel = Rbf(0.5),  # noqa: B008 (immutable)
    features: Callable[[ArrayLike], ArrayLike] = corners,
) -> float:
    """The mean of `kappa` over all pairs of vertices. `features` gives one row for each vertex."""
    X, Y = (check.rows("The result of features", features(polygon)) for polygon in (a, b))
    check.side("The number of vertices", max(len(X), len(Y)))
    return float(evaluate(kappa, X, Y).mean())

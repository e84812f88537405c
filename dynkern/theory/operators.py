"""Integral operators on a quadrature grid.

An operator is given by its integral kernel k(x, y), which works elementwise on arrays.
`discretize` turns it into a matrix, to which every kernel in `matrices` applies.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import roots_legendre

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check

__all__ = ["Grid", "compose", "compound", "discretize"]

IntegralKernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Grid:
    """A quadrature rule on the line: ∫ f ≈ Σ weights · f(nodes)."""

    def __init__(self, nodes: ArrayLike, weights: ArrayLike) -> None:
        self.nodes = check.array("nodes", nodes, None)
        self.weights = check.array("weights", weights, len(self.nodes))
        check.side("The number of nodes", len(self.nodes))
        if (np.diff(self.nodes) <= 0).any() or (self.weights <= 0).any():
            raise UsageError("The grid is invalid. Give increasing nodes and positive weights.")

    @classmethod
    def gauss_legendre(cls, start: float, stop: float, count: int = 50) -> Self:
        nodes, weights = roots_legendre(check.integer("count", count, 1, check.MAX_SIDE))
        half = check.positive("stop - start", stop - start) / 2
        return cls(start + half * (nodes + 1), half * weights)


def compound(k: IntegralKernel, x: ArrayLike, y: ArrayLike) -> float:
    """The compound kernel of order q, det k(xᵢ, yⱼ), at two ascending q-tuples."""
    x = check.array("x", x, None)
    y = check.array("y", y, len(x))
    check.side("The length of x", len(x))
    if (np.diff(x) < 0).any() or (np.diff(y) < 0).any():
        raise UsageError("A compound kernel is defined on ascending tuples. Sort x and y.")
    return float(np.linalg.det(_table(k, x, y)))


def compose(k_A: IntegralKernel, k_B: IntegralKernel, grid: Grid) -> IntegralKernel:
    """The integral kernel of AᵀB: (x, z) ↦ ∫ k_A(y, x) k_B(y, z) dy, with y on `grid`."""
    check.instances(Grid, grid)

    def composed(x: np.ndarray, z: np.ndarray) -> np.ndarray:
        rule = zip(grid.nodes, grid.weights, strict=True)
        return np.asarray(sum(weight * k_A(y, x) * k_B(y, z) for y, weight in rule))

    return composed


def discretize(k: IntegralKernel, rows: Grid, columns: Grid) -> np.ndarray:
    """√wᵢ k(xᵢ, yⱼ) √wⱼ: products, traces and compounds of this matrix are the operator's."""
    check.instances(Grid, rows, columns)
    return np.sqrt(np.outer(rows.weights, columns.weights)) * _table(k, rows.nodes, columns.nodes)


def _table(k: IntegralKernel, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return check.array("The result of k", k(*np.meshgrid(x, y, indexing="ij")), len(x), len(y))

"""Finding how one clip's picture was cropped or padded to give another's."""

from dataclasses import dataclass
from functools import cache

import numpy as np

GRID = 0.05  # of the picture's side
MOST_CUT, LEAST_KEPT = 0.3, 0.55


@dataclass(frozen=True)
class Framing:
    """Where the second picture's edges lie in the first, which runs from 0 to 1."""

    down: tuple[float, float] = (0.0, 1.0)
    across: tuple[float, float] = (0.0, 1.0)

    @property
    def detail(self) -> tuple[float, float]:
        """The share of the second picture's frequencies that the first holds too, on each axis.

        It is the square of the share that the crop keeps, as the last few are blurred and aliased.
        """
        height, width = (min(end - start, 1) ** 2 for start, end in (self.down, self.across))
        return height, width

    def apply(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part that two stacks of pictures share, on the grid of the second."""
        if self == Framing():
            return first, second
        rows = _resamplers(first.shape[1], np.array([self.down]))[0]
        columns = _resamplers(first.shape[2], np.array([self.across]))[0]
        down, across = rows.any(axis=1), columns.any(axis=1)
        return rows[down] @ first @ columns[across].T, second[:, down][:, :, across]


def best_framing(a: np.ndarray, b: np.ndarray) -> tuple[float, Framing]:
    """The highest cosine of two aligned stacks of pictures (T, h, w), and the framing that has it.

    A framing is `Y a Xᵀ`, so each sum over the frames is a bilinear form in Y and X, and two
    matrix products try every pair of them.
    """
    ba, aa, bb = _moments(b, a), _moments(a, a), np.square(b).sum(axis=0)

    def best(Y: _Bank, X: _Bank) -> tuple[float, Framing]:
        norms = (Y.squares @ aa @ X.squares.T) * (Y.inside @ bb @ X.inside.T)
        cosines = Y.matrices @ ba @ X.matrices.T / np.sqrt(np.maximum(norms, 1e-30))
        i, j = np.unravel_index(np.argmax(cosines), cosines.shape)
        return float(cosines[i, j]), Framing(tuple(Y.edges[i]), tuple(X.edges[j]))

    _, height, width = a.shape
    rough = best(_grid(height), _grid(width))[1]
    return best(_around(height, rough.down), _around(width, rough.across))


@dataclass(frozen=True)
class _Bank:
    """Ways to resample one axis."""

    edges: np.ndarray  # (N, 2)
    matrices: np.ndarray  # each M, flat
    squares: np.ndarray  # each MᵀM, flat
    inside: np.ndarray  # which new pixels lie within the old picture

    @classmethod
    def of(cls, length: int, edges: np.ndarray) -> "_Bank":
        M, count = _resamplers(length, edges), len(edges)
        inside = np.asarray(M.any(axis=2), np.float32)
        return cls(edges, M.reshape(count, -1), (M.mT @ M).reshape(count, -1), inside)


@cache
def _grid(length: int) -> _Bank:
    """Crops, and their inverses. A bare shift is left out: it would make a pan its own copy."""
    cuts = np.arange(0, MOST_CUT + GRID / 2, GRID)
    crops = np.array([(a, 1 - b) for a in cuts for b in cuts if 1 - a - b > LEAST_KEPT - 1e-6])
    pads = ([0, 1] - crops[1:, :1]) / np.diff(crops[1:])
    return _Bank.of(length, np.vstack([crops, pads]))


@cache
def _around(length: int, edges: tuple[float, float]) -> _Bank:
    return _Bank.of(length, edges + np.mgrid[-2:3, -2:3].reshape(2, -1).T * GRID / 4)


def _resamplers(length: int, edges: np.ndarray) -> np.ndarray:
    """Cubic interpolation (N, length, length) between each pair of edges; zero rows outside."""
    places = edges[:, :1] * length + np.diff(edges) * (np.arange(length) + 0.5) - 0.5
    d = np.abs(places[..., None] - np.arange(length)).astype(np.float32)
    weights = np.where(d < 1, 1 + d * d * (1.5 * d - 2.5), (d < 2) * (1 - d) * (2 - d) ** 2 / 2)
    inside = (places > -0.3) & (places < length - 0.7)
    return weights * inside[..., None] / np.maximum(weights.sum(axis=2, keepdims=True), 0.1)


def _moments(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Σ left[t, i, k] right[t, j, l], with rows (i, j) and columns (k, l)."""
    count, height, width = left.shape
    sums = left.reshape(count, -1).T @ right.reshape(count, -1)
    return sums.reshape(height, width, height, width).swapaxes(1, 2).reshape(height**2, width**2)

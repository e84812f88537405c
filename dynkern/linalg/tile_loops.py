"""The compiled twin of `tiles.plain_cross_moments`: one pair of models in each SIMD lane."""

import math

import numpy as np

from dynkern.linalg.compiled import compiled
from dynkern.linalg.lanes import WIDTH, full, load, store


@compiled
def cross_moments(
    left_start: np.ndarray,
    left_roots: np.ndarray,
    left_powers: np.ndarray,
    G: np.ndarray,
    right_start: np.ndarray,
    right_roots: np.ndarray,
    right_powers: np.ndarray,
    negligible: float,
    tile: np.ndarray,
) -> None:
    """Fill the tile of X, WIDTH columns at a time."""
    rows, n, columns, k = G.shape
    X, drive = np.empty((n, k, WIDTH)), np.empty((n, k, WIDTH))
    L, half = np.empty((n, n, WIDTH)), np.empty((k, n, WIDTH))
    left_norms, right_norms = _norms(left_powers), _norms(right_powers)
    for first in range(0, columns, WIDTH):
        last = min(first + WIDTH, columns) - 1
        roots = _side_by_side(right_roots[first : last + 1])
        powers = _side_by_side(right_powers[first : last + 1])
        for row in range(rows):
            for a in range(n):
                for lane in range(WIDTH):
                    column = min(first + lane, last)
                    for b in range(k):
                        X[a, b, lane] = left_start[row, a] * right_start[column, b]
                        drive[a, b, lane] = G[row, a, column, b]
            for root in range(len(roots)):
                _add_sandwich(left_roots[row, root], drive, roots[root], X, L, half)
            for step in range(len(powers)):
                largest = 0.0
                for column in range(first, last + 1):
                    largest = max(largest, right_norms[column, step])
                if left_norms[row, step] * largest < negligible:
                    break
                _add_sandwich(left_powers[row, step], X, powers[step], X, L, half)
            for a in range(n):
                for column in range(first, last + 1):
                    for b in range(k):
                        tile[row, a, column, b] = X[a, b, column - first]


@compiled
def _norms(powers: np.ndarray) -> np.ndarray:
    count, steps, n, _ = powers.shape
    norms = np.empty((count, steps))
    for model in range(count):
        for step in range(steps):
            squares = 0.0
            for a in range(n):
                for b in range(n):
                    squares += powers[model, step, a, b] * powers[model, step, a, b]
            norms[model, step] = math.sqrt(squares)
    return norms


@compiled
def _side_by_side(models: np.ndarray) -> np.ndarray:
    """Up to WIDTH models' matrices, with the model as the last axis. The last fills spare lanes."""
    count, matrices, n, _ = models.shape
    lanes = np.empty((matrices, n, n, WIDTH))
    for lane in range(WIDTH):
        for matrix in range(matrices):
            for a in range(n):
                for b in range(n):
                    lanes[matrix, a, b, lane] = models[min(lane, count - 1), matrix, a, b]
    return lanes


@compiled
def _add_sandwich(
    one: np.ndarray, Y: np.ndarray, R: np.ndarray, X: np.ndarray, L: np.ndarray, half: np.ndarray
) -> None:
    """X += one Y Rᵀ, where `one` serves every lane. L and `half` are room to work in."""
    n = len(one)
    for a in range(n):
        for b in range(n):
            store(L, a * n + b, full(one[a, b]))
    # A bare True or False would have the loop compiled once for each.
    _multiply(R, Y, half, bool(0))
    _multiply(L, half, X, bool(1))


@compiled
def _multiply(A: np.ndarray, B: np.ndarray, out: np.ndarray, add: bool) -> None:
    """Set `out` to A Bᵀ, or `add` that. Entries go two by two, and an odd last one goes twice."""
    rows, columns, inner = len(A), len(B), A.shape[1]
    for i in range(0, rows, 2):
        next_i = min(i + 1, rows - 1)
        for j in range(0, columns, 2):
            next_j = min(j + 1, columns - 1)
            upper, lower = i * columns, next_i * columns
            a = b = c = d = full(0.0)
            if add:
                a, b = load(out, upper + j), load(out, upper + next_j)
                c, d = load(out, lower + j), load(out, lower + next_j)
            for k in range(inner):
                u, v = load(A, i * inner + k), load(A, next_i * inner + k)
                x, y = load(B, j * inner + k), load(B, next_j * inner + k)
                a, b, c, d = a + u * x, b + u * y, c + v * x, d + v * y
            store(out, upper + j, a)
            store(out, upper + next_j, b)
            store(out, lower + j, c)
            store(out, lower + next_j, d)

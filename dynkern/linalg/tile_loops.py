"""`tiles.plain_cross_moments` as a compiled loop, with one pair of models in each SIMD lane."""

import numpy as np

from dynkern.linalg.compiled import compiled
from dynkern.linalg.lanes import LANE_BYTES, load, store, zeros_like


@compiled
def cross_moments(
    left_start: np.ndarray,
    left_roots: np.ndarray,
    left_powers: np.ndarray,
    G: np.ndarray,
    right_start: np.ndarray,
    right_roots: np.ndarray,
    right_powers: np.ndarray,
    steps: np.ndarray,
    tile: np.ndarray,
    traces: np.ndarray,
) -> None:
    """Fill `traces` (I, J) with ⟨X, G⟩ and, unless it is empty, the `tile` with X.

    The work is done in the systems' precision. Columns that share the lanes all take as many
    `steps` (I, J) as any of them needs.
    """
    rows, n, columns, k = G.shape
    width, dtype = LANE_BYTES // left_start.itemsize, left_start.dtype
    X, drive = np.empty((n, k, width), dtype), np.empty((n, k, width), dtype)
    half = np.empty((k, n, width), dtype)
    start, trace = np.empty((k, width), dtype), np.empty((1, width), dtype)
    roots = np.empty((right_roots.shape[1], k, k, width), dtype)
    powers = np.empty((right_powers.shape[1], k, k, width), dtype)
    for first in range(0, columns, width):
        lanes = min(width, columns - first)
        for lane in range(width):  # the last column fills any spare lanes
            column = first + min(lane, lanes - 1)
            _put(right_start[column], start, lane)
            _put(right_roots[column], roots, lane)
            _put(right_powers[column], powers, lane)
        for row in range(rows):
            for a in range(n):
                for b in range(k):
                    store(X, (a, b), load(left_start, (row, a)) * load(start, b))
                    for lane in range(width):
                        drive[a, b, lane] = G[row, a, np.uintp(first + min(lane, lanes - 1)), b]
            for root in range(len(roots)):
                _add_sandwich(left_roots[row, root], drive, roots[root], X, half)
            needed = 0
            for lane in range(lanes):
                needed = max(needed, steps[row, first + lane])
            for step in range(needed):
                _add_sandwich(left_powers[row, step], X, powers[step], X, half)
            total = zeros_like(X)
            for a in range(n):
                for b in range(k):
                    total = total + load(X, (a, b)) * load(drive, (a, b))
                    for lane in range(lanes if len(tile) else 0):
                        tile[row, a, np.uintp(first + lane), b] = X[a, b, lane]
            store(trace, 0, total)
            for lane in range(lanes):
                traces[row, first + lane] = trace[0, lane]


@compiled
def _put(numbers: np.ndarray, side_by_side: np.ndarray, lane: int) -> None:
    for index in range(numbers.size):
        side_by_side.flat[index * side_by_side.shape[-1] + lane] = numbers.flat[index]


@compiled
def _add_sandwich(
    L: np.ndarray, Y: np.ndarray, R: np.ndarray, X: np.ndarray, half: np.ndarray
) -> None:
    """X += L Y Rᵀ, where L serves every lane. `half` is room to work in."""
    _multiply(R, Y, half, False)
    _multiply(L, half, X, True)


@compiled
def _multiply(A: np.ndarray, B: np.ndarray, out: np.ndarray, add: bool) -> None:
    """Set `out` to A Bᵀ, or `add` that to it, in blocks of 2 × 2. An odd last row is done twice."""
    for i in range(0, len(A), 2):
        next_i = min(i + 1, len(A) - 1)
        for j in range(0, len(B), 2):
            next_j = min(j + 1, len(B) - 1)
            a = b = c = d = zeros_like(out)
            if add:
                a, b = load(out, (i, j)), load(out, (i, next_j))
                c, d = load(out, (next_i, j)), load(out, (next_i, next_j))
            for k in range(A.shape[1]):
                u, v = load(A, (i, k)), load(A, (next_i, k))
                x, y = load(B, (j, k)), load(B, (next_j, k))
                a, b, c, d = a + u * x, b + u * y, c + v * x, d + v * y
            store(out, (i, j), a)
            store(out, (i, next_j), b)
            store(out, (next_i, j), c)
            store(out, (next_i, next_j), d)

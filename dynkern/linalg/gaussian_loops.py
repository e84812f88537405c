"""`gaussians.plain_pair_terms` as a compiled loop, with one pair of Gaussians in each SIMD lane."""

import math

import numpy as np

from dynkern.linalg.compiled import compiled
from dynkern.linalg.lanes import LANE_BYTES, load, ones_like, store, zeros_like


@compiled
def pair_terms(left: np.ndarray, right: np.ndarray, terms: np.ndarray) -> None:
    """Fill `terms` (I, J) from packed, bordered Gaussians (I, entries) and (J, entries)."""
    entries, width, dtype = left.shape[1], LANE_BYTES // left.itemsize, left.dtype
    size = int(math.sqrt(2 * entries))
    others, U = np.empty((entries, width), dtype), np.empty((entries, width), dtype)
    pivots, inverses = np.empty((size, width), dtype), np.empty((size, width), dtype)
    scaled = np.empty((2 * size, width), dtype)
    for first in range(0, len(right), width):
        for lane in range(width):
            column = min(first + lane, len(right) - 1)
            for entry in range(entries - size):
                others[entry, lane] = right[column, entry]
            for entry in range(entries - size, entries):  # covariances add, and means subtract
                others[entry, lane] = -right[column, entry]
        for row in range(len(left)):
            _eliminate(left[row], others, U, pivots, inverses, scaled)
            for lane in range(min(width, len(right) - first)):
                terms[row, first + lane] = _term(pivots, lane)


@compiled
def _eliminate(
    one: np.ndarray,
    others: np.ndarray,
    U: np.ndarray,
    pivots: np.ndarray,
    inverses: np.ndarray,
    scaled: np.ndarray,
) -> None:
    """Factor `one + others` as `U D⁻¹ Uᵀ`, where the diagonal D holds the pivots.

    Entries are computed in blocks of 2 × 2, which halves the loads from memory. If the size is odd,
    the last row and column are used twice to fill their blocks.
    """
    size = len(pivots)
    link = zeros_like(U)
    for j in range(0, size, 2):
        next_j = min(j + 1, size - 1)
        for k in range(j):
            store(scaled, 2 * k, load(U, _start(j) + k) * load(inverses, k))
            store(scaled, 2 * k + 1, load(U, _start(next_j) + k) * load(inverses, k))
        for i in range(j, size, 2):
            upper, lower = _start(i), _start(min(i + 1, size - 1))
            a = load(one, upper + j) + load(others, upper + j)
            b = load(one, upper + next_j) + load(others, upper + next_j)
            c = load(one, lower + j) + load(others, lower + j)
            d = load(one, lower + next_j) + load(others, lower + next_j)
            for k in range(j):
                u, v = load(U, upper + k), load(U, lower + k)
                x, y = load(scaled, 2 * k), load(scaled, 2 * k + 1)
                a, b, c, d = a - u * x, b - u * y, c - v * x, d - v * y
            if i == j:
                store(inverses, j, ones_like(U) / a)
                link = c * load(inverses, j)
                store(inverses, next_j, ones_like(U) / (d - c * link))
                store(pivots, next_j, d - c * link)
                store(pivots, j, a)
            else:
                store(U, upper + j, a)
                store(U, upper + next_j, b - a * link)
                store(U, lower + j, c)
                store(U, lower + next_j, d - c * link)


@compiled
def _start(row: int) -> int:
    return row * (row + 1) >> 1


@compiled
def _term(pivots: np.ndarray, lane: int) -> float:
    """The pivots are those of 2S, and then -(μ-μ')ᵀ (2S)⁻¹ (μ-μ')."""
    log_det, product = 0.0, 1.0
    for k in range(len(pivots) - 1):
        product *= pivots[k, lane] / 2
        if not 1e-150 < product < 1e150:  # one logarithm serves as many factors as fit
            log_det, product = log_det + math.log(product), 1.0
    return (log_det + math.log(product)) / 2 - pivots[-1, lane] / 4

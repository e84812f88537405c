"""Small matrices for all pairs of two stacks, solved as a few large products.

A tile has shape (I, n, J, n'): `tile[i, :, j, :]` is the matrix of the pair (i, j). In this
layout a product with each row's or each column's own matrix is a strided view, not a copy.
Everything that takes a tile runs on NumPy and on CuPy.
"""

import math
from itertools import product

import numpy as np

from dynkern.basics.arrays import Array, namespace, to_host

NEGLIGIBLE = 1e-10  # a doubling step that can add no more than this share is skipped
CACHED = 60_000  # numbers in the part of a tile that is solved at a time


def products(left: Array, right: Array) -> Array:
    """The float64 tile of `left[i] right[j]ᵀ`, from one product of (I, n, m) by (J, n', m)."""
    (rows, n, m), (columns, k, _) = left.shape, right.shape
    flat = left.reshape(rows * n, m) @ right.reshape(columns * k, m).T
    return flat.astype(np.float64, copy=False).reshape(rows, n, columns, k)


def outer(left: Array, right: Array) -> Array:
    """The tile of `left[i] right[j]ᵀ` for vectors (I, n) and (J, n')."""
    return left[:, :, None, None] * right


def inner(X: Array, Y: Array) -> Array:
    """⟨X, Y⟩ for each pair, (I, J)."""
    return namespace(X).einsum("iajb,iajb->ij", X, Y)


def matrices(tile: Array) -> Array:
    """The tile as an ordinary stack (I, J, n, n')."""
    return tile.transpose(0, 2, 1, 3)


def sandwich(L: Array, tile: Array, R: Array) -> Array:
    """The tile of `L[i] X R[j]ᵀ`, for L (I, a, n) and R (J, b, n')."""
    xp = namespace(tile)
    (rows, n, columns, k), a, b = tile.shape, L.shape[1], R.shape[1]
    half = (L @ tile.reshape(rows, n, columns * k)).reshape(rows * a, columns, k)
    result = xp.empty((rows * a, columns, b))
    transposed = xp.ascontiguousarray(R.transpose(0, 2, 1))
    xp.matmul(half.transpose(1, 0, 2), transposed, out=result.transpose(1, 0, 2))
    return result.reshape(rows, a, columns, b)


def doubling_powers(S: np.ndarray, radius: float) -> np.ndarray:
    """S, S², S⁴ ... as (N, steps, n, n), for matrices of spectral radius at most `radius` < 1.

    The count depends on `radius` alone, so stacks prepared apart can meet. It leaves room for
    the powers of a defective matrix to grow for a while before they decay.
    """
    terms = math.log(NEGLIGIBLE) / math.log(radius)
    powers = [S]
    for _ in range(math.ceil(math.log2(max(terms, 128))) - 1):
        square = powers[-1] @ powers[-1]
        square[np.abs(square) < 1e-100] = 0  # denormal numbers are very slow
        powers.append(square)
    return np.stack(powers, axis=1)


def solve(left: Array, U: Array, right: Array) -> Array:
    """Solve `X = S[i] X S'[j]ᵀ + U` by Smith's doubling, from `doubling_powers`. Overwrites U."""
    rows, n, columns, k = U.shape
    # A CPU takes every step on one small part while it is in cache, which is three times faster.
    side = max(1, math.isqrt(CACHED // (n * k))) if namespace(U) is np else max(rows, columns)
    left_norms, right_norms = _norms(left), _norms(right)
    for top, start in product(range(0, rows, side), range(0, columns, side)):
        i, j = slice(top, top + side), slice(start, start + side)
        X = namespace(U).ascontiguousarray(U[i, :, j])
        for step, gain in enumerate(left_norms[i].max(axis=0) * right_norms[j].max(axis=0)):
            if gain < NEGLIGIBLE:
                break
            X += sandwich(left[i, step], X, right[j, step])
        U[i, :, j] = X
    return U


def solve_own(powers: np.ndarray, U: np.ndarray) -> np.ndarray:
    """Solve `X = S X Sᵀ + U` for each model against itself; U is (N, n, n)."""
    for S in powers.swapaxes(0, 1):
        U = U + S @ U @ S.mT
    return U


def _norms(powers: Array) -> np.ndarray:
    return to_host(namespace(powers).einsum("isab,isab->is", powers, powers)) ** 0.5

"""Small matrices for all pairs of two stacks, solved as a few large products.

A tile has shape (I, n, J, n'): `tile[i, :, j, :]` is the matrix of the pair (i, j). In this
layout a product with each row's or each column's own matrix is a strided view, not a copy.
Everything that takes a tile runs on NumPy and on CuPy.
"""

import math
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import Array, namespace, to_host

NEGLIGIBLE_SHARE = 1e-10  # A doubling step is skipped if it can add no more than this share.
MAX_FLOAT32_STEPS = 7  # With more doubling steps than this, float32 is not exact enough.


def products(left: Array, right: Array) -> Array:
    """The tile of `left[i] right[j]ᵀ`, from one product of (I, n, m) by (J, n', m)."""
    (rows, n, m), (columns, k, _) = left.shape, right.shape
    flat = left.reshape(rows * n, m) @ right.reshape(columns * k, m).T
    return flat.reshape(rows, n, columns, k)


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

    The number of steps depends on `radius` alone, so that stacks that were prepared separately can
    be compared. It allows for the powers of a defective matrix, which grow before they decay.
    """
    terms = math.log(NEGLIGIBLE_SHARE) / math.log(radius)
    powers = [S]
    for _ in range(math.ceil(math.log2(max(terms, 128))) - 1):
        square = powers[-1] @ powers[-1]
        square[np.abs(square) < 1e-100] = 0  # denormal numbers are very slow
        powers.append(square)
    return np.stack(powers, axis=1)


class Systems(NamedTuple):
    """A stack of linear systems, as `cross_moments` needs them."""

    start: Array  # (N, n)
    roots: Array  # (N, any number, n, n)
    powers: Array  # (N, steps, n, n), from `doubling_powers`


def cross_moments(left: Systems, G: Array, right: Systems) -> Array:
    """The tile of `X = S X S'ᵀ + x₀x₀'ᵀ + Σ R G R'ᵀ`, over the roots R, by Smith's doubling."""
    if namespace(G) is not np:
        return plain_cross_moments(left, G, right)
    X = np.empty(G.shape)
    _compiled(left, G, right, X)
    return X


def traces(left: Systems, G: Array, right: Systems) -> Array:
    """⟨X, G⟩ (I, J) for the X of `cross_moments`, which a CPU need not write out."""
    if namespace(G) is not np:
        return inner(plain_cross_moments(left, G, right), G)
    unwanted = np.empty((0, 0, 0, 0))
    if G.dtype == np.float64 or left.powers.shape[1] > MAX_FLOAT32_STEPS:
        return _compiled(left, G, right, unwanted)
    # G is no more exact than float32, and so few steps add little to its error.
    (left, left_unit), (right, right_unit) = _in_float32(left), _in_float32(right)
    return _compiled(left, G, right, unwanted) * left_unit[:, None] * right_unit


def _in_float32(systems: Systems) -> tuple[Systems, np.ndarray]:
    """The systems in float32, each scaled so that nothing overflows, and the scale of each."""
    start, roots, powers = systems
    unit = np.maximum(abs(start).max(axis=1), abs(roots).max(axis=(1, 2, 3), initial=1e-300))
    scaled = start / unit[:, None], roots / unit[:, None, None, None], powers
    # Denormal numbers are very slow.
    return Systems(*(np.where(abs(a) < 1e-15, 0, a).astype(np.float32) for a in scaled)), unit


def _compiled(left: Systems, G: np.ndarray, right: Systems, X: np.ndarray) -> np.ndarray:
    from dynkern.linalg import tile_loops

    left, right = (Systems(*map(np.ascontiguousarray, side)) for side in (left, right))
    steps, found = _steps(left.powers, right.powers), np.empty(G.shape[::2])
    tile_loops.cross_moments(*left, np.ascontiguousarray(G), *right, steps, X, found)
    return found


def plain_cross_moments(left: Systems, G: Array, right: Systems) -> Array:
    """`cross_moments` in array operations, which run on a GPU too."""
    X = outer(left.start, right.start)
    for root in range(left.roots.shape[1]):
        X += sandwich(left.roots[:, root], G, right.roots[:, root])
    for step in range(int(to_host(_steps(left.powers, right.powers).max(keepdims=True)).item())):
        X += sandwich(left.powers[:, step], X, right.powers[:, step])
    return X


def solve(left: Array, U: Array, right: Array) -> Array:
    """The tile of `X = S[i] X S'[j]ᵀ + U`, from the `doubling_powers` of both sides."""
    xp = namespace(U)

    def driven(powers: Array) -> Systems:
        count, _, n, _ = powers.shape
        return Systems(xp.zeros((count, n)), xp.broadcast_to(xp.eye(n), (count, 1, n, n)), powers)

    return cross_moments(driven(left), U, driven(right))


def solve_own(powers: np.ndarray, U: np.ndarray) -> np.ndarray:
    """Solve `X = S X Sᵀ + U` for each model against itself; U is (N, n, n)."""
    for S in powers.swapaxes(0, 1):
        U = U + S @ U @ S.mT
    return U


def _steps(left: Array, right: Array) -> Array:
    """How many of the `doubling_powers` count for each pair, (I, J)."""
    xp = namespace(left)
    left, right = (xp.einsum("isab,isab->si", side, side) for side in (left, right))
    return (left[:, :, None] * right[:, None] >= NEGLIGIBLE_SHARE**2).sum(axis=0)

"""How one white noise among the outputs drives the random states of any system."""

import numpy as np

from dynkern.linalg.symmetric import root, spectrum

EPSILON = float(np.finfo(float).eps)


def noise_gain(
    A: np.ndarray, C: np.ndarray, S: np.ndarray, tolerance: float = EPSILON
) -> np.ndarray:
    """F (n, k m) such that F e has the covariance S, for white noise e of k blocks of m numbers.

    The first block drives what C shows of the state, the second what CA adds, and so on. So the
    outputs fix F, not the state basis, and F F'ᵀ couples two systems; a missing block is zero.
    For CᵀC = I it is S^½ Cᵀ. What never shows, to within `tolerance` of C, is left out.
    """
    values, rows = spectrum(S, len(S) * EPSILON)
    hidden = rows[values > 0].T * np.sqrt(values[values > 0])
    blocks = [np.zeros((len(A), 0))]
    for _ in A:
        if not hidden.size:
            break
        span = np.linalg.qr(hidden)[0]
        shown = np.linalg.matrix_rank(C @ span, tol=tolerance * max(C.shape) * np.linalg.norm(C))
        U, _, Vt = np.linalg.svd(C @ hidden, full_matrices=len(C) < hidden.shape[1])
        blocks.append(hidden @ (U[:, :shown] @ Vt[:shown]).T)
        hidden, C = hidden @ Vt[shown:].T, C @ A
    return np.hstack(blocks)


def noise_gains(A: np.ndarray, C: np.ndarray, S: np.ndarray) -> np.ndarray:
    """`noise_gain` for a stack of fitted models, whose C is float32, padded to one width."""
    count, m, n = C.shape
    if m >= n:
        return root(S) @ C.mT
    gains = np.zeros((count, n, n * m))
    for i in range(count):
        F = noise_gain(A[i], C[i].astype(np.float64), S[i], float(np.finfo(np.float32).eps))
        gains[i, :, : F.shape[1]] = F
    return gains

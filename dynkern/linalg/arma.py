"""The ARMA model of a clip, and its closed-form fit.

y[t] = b + C x[t] + w[t],   w ~ N(0, r I)
x[t+1] = A x[t] + v[t],     v ~ N(0, Q)

CᵀC = I, except in a model fitted by delay embedding, which may have more states than outputs.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dynkern.linalg.delays import embed
from dynkern.linalg.spectra import root, spectrum

MAX_RADIUS = 0.999

# Frames are float32, so a direction this much weaker than the picture itself is rounding.
ROUNDING = 1e-6
# The Gram matrix squares the singular values, and so resolves no smaller ratio between them.
RESOLUTION = 1e-6


@dataclass(frozen=True)
class Arma:
    A: np.ndarray  # (n, n)
    C: np.ndarray  # (m, n)
    x0: np.ndarray  # (n,)
    Q: np.ndarray  # (n, n)
    P: np.ndarray  # (n, n) second moment of the states
    r: float
    mean: np.ndarray  # (m,)

    @property
    def order(self) -> int:
        return len(self.A)


def fit_arma(
    Y: np.ndarray,
    follows: np.ndarray,
    order: int,
    center: bool = True,
    *,
    stabilize: str = "all",
    delays: bool = False,
) -> tuple[Arma, np.ndarray]:
    """Fit observations Y (T, m), and return the model with its states (T, n).

    A is fitted only on the steps into frames where `follows` is true. The order is lower than
    asked when the clip has fewer directions than that. With `delays` and m below the order, the
    directions are sought in windows of several frames.
    """
    Y = np.array(Y, dtype=np.float64)
    energy = np.vdot(Y, Y)
    mean = Y.mean(axis=0) if center else np.zeros(Y.shape[1])
    Y -= mean
    C = principal_directions(Y, order, floor=ROUNDING**2 * energy)
    X = Y @ C
    if delays and Y.shape[1] < order and (found := embed(X, follows, order)):
        A, C, X = found.A, C @ found.C, found.states
        fitted, steps = X[found.known], follows[1:] & found.known[:-1]
        r = np.mean((Y[found.known] - fitted @ C.T) ** 2)
    else:
        fitted, steps = X, follows[1:]
        A = np.linalg.lstsq(X[:-1][steps], X[1:][steps], rcond=RESOLUTION)[0].T
        r = max(np.vdot(Y, Y) - np.vdot(X, X), 0.0) / Y.size
    A = stabilized(A, stabilize)
    V = X[1:][steps] - X[:-1][steps] @ A.T
    Q, P = V.T @ V / max(len(V), 1), fitted.T @ fitted / len(fitted)
    return Arma(A, C, X[0], Q, P, float(r), mean), X


def principal_directions(Y: np.ndarray, order: int, floor: float) -> np.ndarray:
    """The top right singular vectors of Y whose squared singular value exceeds `floor`."""
    wide = Y.shape[0] < Y.shape[1]
    values, vectors = np.linalg.eigh(Y @ Y.T if wide else Y.T @ Y)
    values, vectors = values[::-1][:order], vectors[:, ::-1][:, :order]
    keep = values > max(floor, RESOLUTION**2 * values[0], 0.0)
    return Y.T @ (vectors[:, keep] / np.sqrt(values[keep])) if wide else vectors[:, keep]


def stabilized(A: np.ndarray, which: str = "all") -> np.ndarray:
    """A, changed so that no pole lies beyond MAX_RADIUS.

    With "all", every pole shrinks by the same factor. With "unstable", only the poles beyond that
    radius move, straight towards 0. With "none", A is returned as it is.
    """
    radius = np.abs(np.linalg.eigvals(A)).max(initial=0.0)
    if radius <= MAX_RADIUS or which == "none":
        return A
    if which == "all":
        return A * (MAX_RADIUS / radius)
    from scipy.linalg import schur

    # Each block on the diagonal of T holds one real pole, or a conjugate pair.
    T, basis = schur(A)
    starts = np.flatnonzero(np.append(0, T.diagonal(-1)) == 0)
    for start, stop in pairwise([*starts, len(T)]):
        block = T[start:stop, start:stop]
        block[:] = stabilized(block)
    return basis @ T @ basis.T


EPSILON = float(np.finfo(float).eps)


def noise_gain(
    A: np.ndarray, C: np.ndarray, S: np.ndarray, tolerance: float = EPSILON
) -> np.ndarray:
    """F (n, k m) such that F e has the covariance S, for white noise e of k blocks of m numbers.

    This lets one noise drive two systems whose state bases differ: their cross covariance is
    F F'ᵀ, with the narrower matrix padded with zeros. The first block of e drives the directions
    of the state that C shows, the second those that only CA shows, and so on. F therefore depends
    on the outputs alone. When CᵀC = I, it is S^½ Cᵀ. Directions that never reach the outputs, to
    within `tolerance` times the size of C, are left out.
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

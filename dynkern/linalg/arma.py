"""The ARMA model of a clip, and its closed-form fit.

y[t] = b + C x[t] + w[t],   w ~ N(0, r I)
x[t+1] = A x[t] + v[t],     v ~ N(0, Q),    CᵀC = I
"""

from dataclasses import dataclass

import numpy as np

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
    Y: np.ndarray, follows: np.ndarray, order: int, center: bool = True
) -> tuple[Arma, np.ndarray]:
    """Fit observations Y (T, m), and return the model with its states (T, n).

    A is fitted only on the steps into frames where `follows` is true. The order is lower than
    asked when the clip has fewer directions than that.
    """
    Y = np.array(Y, dtype=np.float64)
    energy = np.vdot(Y, Y)
    mean = Y.mean(axis=0) if center else np.zeros(Y.shape[1])
    Y -= mean
    C = principal_directions(Y, order, floor=ROUNDING**2 * energy)
    X = Y @ C
    before, after = X[:-1][follows[1:]], X[1:][follows[1:]]
    A = stabilize(np.linalg.lstsq(before, after, rcond=RESOLUTION)[0].T)
    V = after - before @ A.T
    residual = max(np.vdot(Y, Y) - np.vdot(X, X), 0.0)
    Q, P = V.T @ V / max(len(V), 1), X.T @ X / len(X)
    return Arma(A, C, X[0], Q, P, float(residual / Y.size), mean), X


def principal_directions(Y: np.ndarray, order: int, floor: float) -> np.ndarray:
    """The top right singular vectors of Y whose squared singular value exceeds `floor`."""
    wide = Y.shape[0] < Y.shape[1]
    values, vectors = np.linalg.eigh(Y @ Y.T if wide else Y.T @ Y)
    values, vectors = values[::-1][:order], vectors[:, ::-1][:, :order]
    keep = values > max(floor, RESOLUTION**2 * values[0], 0.0)
    return Y.T @ (vectors[:, keep] / np.sqrt(values[keep])) if wide else vectors[:, keep]


def stabilize(A: np.ndarray) -> np.ndarray:
    """Scale A so that its spectral radius is at most MAX_RADIUS."""
    radius = np.abs(np.linalg.eigvals(A)).max(initial=0.0)
    return A * (MAX_RADIUS / radius) if radius > MAX_RADIUS else A

"""The ARMA model of a clip, and its closed-form fit.

y[t] = b + C x[t] + w[t],   w ~ N(0, r I)
x[t+1] = A x[t] + v[t],     v ~ N(0, Q),    CᵀC = I
"""

from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.models.base import Field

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

    def arrays(self, view: str, order: int) -> Arrays:
        """The model under the names of `view`, padded with zeros to `order` states."""
        pad = (0, order - self.order)
        arrays = {
            "A": np.pad(self.A, pad),
            "C": np.pad(self.C, ((0, 0), pad)).astype(np.float32),
            "x0": np.pad(self.x0, pad),
            "Q": np.pad(self.Q, pad),
            "P": np.pad(self.P, pad),
            "r": np.float64(self.r),
            "mean": self.mean.astype(np.float32),
            "order": np.int32(self.order),
        }
        return {f"{view}/{name}": array for name, array in arrays.items()}


def arma_fields(view: str) -> tuple[Field, ...]:
    """Those of `Arma.arrays`."""
    types = {"C": np.float32, "mean": np.float32, "order": np.int32}
    parts = ("A", "C", "x0", "Q", "P", "r", "mean", "order")
    return tuple(Field(f"{view}/{part}", types.get(part, np.float64)) for part in parts)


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

"""Gaussians fitted to a set of vectors, in their own space or in a feature space."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.arrays import spans
from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory._spans import evaluate, spectrum
from dynkern.theory.features import BaseKernel

BLOCK = 256  # points evaluated at a time


def is_singular(covariance: np.ndarray) -> bool:
    """Judged on the correlations, so that the coordinates' units do not matter."""
    scale = np.sqrt(np.maximum(covariance.diagonal(), 0))
    if not scale.all():
        return True
    values, _ = spectrum(covariance / np.outer(scale, scale))
    return len(values) < len(scale)


class Gaussian:
    """N(mean, covariance). The covariance may be whole, a diagonal or a multiple of I."""

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean = check.array("mean", mean, None)
        check.side("The length of the mean", len(self.mean))
        self.covariance = check.whole(check.weight("covariance", covariance, len(self.mean)))
        if is_singular(self.covariance):
            raise UsageError(
                "The covariance is singular, so there is no density. Add a multiple of the "
                "identity to it: eta, when fitting."
            )

    @classmethod
    def fit(cls, X: ArrayLike, *, eta: float = 0.0) -> Self:
        """The mean of the rows of X (k, d), and their covariance plus `eta` times I."""
        X = check.rows("X", X)
        check.side("The length of the vectors", X.shape[1])
        mean = X.mean(axis=0)
        X -= mean
        return cls(mean, X.T @ X / len(X) + check.nonnegative("eta", eta) * np.eye(len(mean)))


@dataclass(frozen=True, eq=False, repr=False)
class FeatureGaussian:
    """N(μ, Σₗ λₗ vₗvₗᵀ + ηI) in the feature space of κ. Build one with `fit`.

    A point of that space is a function f(x) = ⟨Φ(x), f⟩, so this is also a Gaussian process.
    """

    points: np.ndarray  # (k, d)
    kappa: BaseKernel
    eta: float
    variances: np.ndarray  # (r,) the λₗ, largest first
    coefficients: np.ndarray  # (k, r + 1) that expand √λₗ vₗ, and last μ, in Φ(points)
    gram: np.ndarray  # (r + 1, r + 1) the inner products of those

    @classmethod
    def fit(cls, X: ArrayLike, *, kappa: BaseKernel, r: int = 10, eta: float = 0.1) -> Self:
        """Keep r components of the rows of X (k, d) by kernel PCA, or as many as there are.

        kappa: the base kernel.
        eta: the variance η that is added in every direction.
        """
        X = check.rows("X", X)
        k = len(X)
        check.side("The number of vectors", k)
        r, eta = check.integer("r", r, 0), check.positive("eta", eta)
        K = evaluate(kappa, X, X)
        centred = K - K.mean(axis=0) - K.mean(axis=1, keepdims=True) + K.mean()
        values, vectors = spectrum(centred, floor=10 * k * np.finfo(float).eps * np.abs(K).max())
        vectors = vectors[:, :r] - vectors[:, :r].mean(axis=0)
        coefficients = np.column_stack([vectors / np.sqrt(k), np.full(k, 1 / k)])
        return cls(X, kappa, eta, values[:r] / k, coefficients, coefficients.T @ K @ coefficients)

    def components(self, X: ArrayLike) -> np.ndarray:
        """⟨Φ(x), vₗ⟩ (len(X), r): each principal component as a function. Signs are arbitrary."""
        return self._project(check.rows("X", X))[:, :-1] / np.sqrt(self.variances)

    def reconstruction(self, X: ArrayLike) -> np.ndarray:
        """exp(-⟨x|Σ⁻¹|x⟩), with |x⟩ = Φ(x) - μ: how typical of the set each x is, in 0..1."""
        X = check.rows("X", X)
        projected = self._project(X)
        blocks = (X[rows] for rows in spans(len(X), BLOCK))
        own = np.concatenate([evaluate(self.kappa, x, x).diagonal().copy() for x in blocks])
        length = own - 2 * projected[:, -1] + self.gram[-1, -1]
        along = (projected[:, :-1] - self.gram[-1, :-1]) ** 2 @ (1 / (self.variances + self.eta))
        return np.exp(-np.maximum(length - along, 0) / self.eta)

    def process_mean(self, X: ArrayLike) -> np.ndarray:
        """E f(x): the mean of κ between x and the set."""
        return self._project(check.rows("X", X))[:, -1]

    def process_covariance(self, X: ArrayLike) -> np.ndarray:
        """Cov(f(x), f(x')) = ⟨Φ(x), Σ Φ(x')⟩ between all rows of X."""
        X = check.rows("X", X)
        check.side("The number of points", len(X))
        scaled = self._project(X)[:, :-1]
        return scaled @ scaled.T + self.eta * evaluate(self.kappa, X, X)

    def _project(self, X: np.ndarray) -> np.ndarray:
        blocks = (X[rows] for rows in spans(len(X), BLOCK))
        parts = [evaluate(self.kappa, x, self.points) @ self.coefficients for x in blocks]
        return np.vstack(parts)

"""The Bhattacharyya kernel between sets of vectors, through Gaussians fitted to them."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.arrays import slices
from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory.features import BaseKernel, evaluate, same_kappa

__all__ = [
    "FeatureGaussian",
    "Gaussian",
    "bhattacharyya_divergence",
    "bhattacharyya_kernel",
    "hellinger_distance",
    "image_bag",
]

BLOCK_POINTS = 256  # The base kernel is evaluated on this many points at a time.


def _is_singular(covariance: np.ndarray) -> bool:
    """This tests the correlation matrix, so that the units of the coordinates do not matter."""
    scale = np.sqrt(np.maximum(covariance.diagonal(), 0))
    if not scale.all():
        return True
    values, _ = check.eigenpairs(covariance / np.outer(scale, scale))
    return len(values) < len(scale)


class Gaussian:
    """N(mean, covariance). The covariance may be whole, a diagonal or a multiple of I."""

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self.mean = check.array("mean", mean, None)
        check.side("The length of the mean", len(self.mean))
        self.covariance = check.whole(check.weight("covariance", covariance, len(self.mean)))
        if _is_singular(self.covariance):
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
    coefficients: np.ndarray  # (k, r + 1): each √λₗ vₗ, and then μ, as a combination of Φ(points)
    gram: np.ndarray  # (r + 1, r + 1): the inner products of those r + 1 vectors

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
        values, vectors = check.eigenpairs(
            centred, floor=10 * k * np.finfo(float).eps * np.abs(K).max()
        )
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
        blocks = (X[rows] for rows in slices(len(X), BLOCK_POINTS))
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
        blocks = (X[rows] for rows in slices(len(X), BLOCK_POINTS))
        parts = [evaluate(self.kappa, x, self.points) @ self.coefficients for x in blocks]
        return np.vstack(parts)


def bhattacharyya_kernel(a: Gaussian | FeatureGaussian, b: Gaussian | FeatureGaussian) -> float:
    """∫ √(p p'), which is 1 for equal distributions and falls towards 0."""
    return math.exp(-bhattacharyya_divergence(a, b))


def hellinger_distance(a: Gaussian | FeatureGaussian, b: Gaussian | FeatureGaussian) -> float:
    """√(2 - 2K): a metric, which saturates at √2."""
    return math.sqrt(-2 * math.expm1(-bhattacharyya_divergence(a, b)))


def bhattacharyya_divergence(a: Gaussian | FeatureGaussian, b: Gaussian | FeatureGaussian) -> float:
    """-ln K = ⅛ dᵀS⁻¹d + ½ ln det S - ¼ ln det Σ - ¼ ln det Σ', for d = μ - μ', S = (Σ + Σ')/2.

    It still tells unlike sets apart where K has underflowed.
    """
    if isinstance(a, Gaussian) and isinstance(b, Gaussian):
        return max(_in_input_space(a, b), 0.0)
    if isinstance(a, FeatureGaussian) and isinstance(b, FeatureGaussian):
        return max(_in_feature_space(a, b), 0.0)
    raise UsageError(
        f"Cannot compare {type(a).__name__} with {type(b).__name__}. "
        "Fit both sets with Gaussian.fit, or both with FeatureGaussian.fit."
    )


def _in_input_space(a: Gaussian, b: Gaussian) -> float:
    if len(a.mean) != len(b.mean):
        raise UsageError(
            f"The vectors have lengths {len(a.mean)} and {len(b.mean)}. Give vectors of one length."
        )
    d, S = a.mean - b.mean, (a.covariance + b.covariance) / 2
    logs = np.linalg.slogdet(np.stack([S, a.covariance, b.covariance]))[1]
    return float(d @ np.linalg.solve(S, d) / 8 + logs[0] / 2 - (logs[1] + logs[2]) / 4)


def _in_feature_space(a: FeatureGaussian, b: FeatureGaussian) -> float:
    """With B = [√λ v, √λ' v'], S = ηI + BBᵀ/2: Woodbury's identity needs only BᵀB and Bᵀd."""
    same_kappa(a.kappa, b.kappa)
    if a.eta != b.eta:
        raise UsageError(
            f"With eta {a.eta:g} and {b.eta:g} the Gaussians differ in every direction of "
            "feature space, so they do not overlap. Fit both with one eta."
        )
    cross = a.coefficients.T @ evaluate(a.kappa, a.points, b.points) @ b.coefficients
    r = len(a.variances)
    u = np.concatenate([a.gram[:-1, -1] - cross[:-1, -1], cross[-1, :-1] - b.gram[-1, :-1]])
    length = a.gram[-1, -1] + b.gram[-1, -1] - 2 * cross[-1, -1]
    variances = np.concatenate([a.variances, b.variances])
    N = np.diag(variances + 2 * a.eta)
    N[:r, r:], N[r:, :r] = cross[:-1, :-1], cross[:-1, :-1].T
    separation = (length - u @ np.linalg.solve(N, u)) / a.eta
    spread = np.linalg.slogdet(N / (2 * a.eta))[1] / 2 - np.log1p(variances / a.eta).sum() / 4
    return float(separation / 8 + spread)


def image_bag(
    image: ArrayLike,
    *,
    threshold: float = 0.0,
    intensity: bool = False,
    count: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """One row (x, y), or (x, y, intensity), for each pixel of a grey image above `threshold`.

    x is the column and y the row. `count` keeps at most that many pixels, drawn without repeats
    by `seed`.
    """
    image = check.array("image", image, None, None)
    y, x = np.nonzero(image > check.array("threshold", threshold))
    if not len(x):
        raise UsageError(f"No pixel is above {threshold:g}. Lower threshold, or invert the image.")
    bag = np.column_stack([x, y, image[y, x]] if intensity else [x, y]).astype(float)
    if count is not None and check.integer("count", count, 1) < len(bag):
        generator = np.random.default_rng(check.integer("seed", seed, 0, 2**63 - 1))
        bag = generator.choice(bag, count, replace=False)
    return bag

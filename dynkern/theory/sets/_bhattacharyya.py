"""K = ∫ √(p p') between two Gaussians."""

import math

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.theory._spans import evaluate, same_kappa
from dynkern.theory.sets._gaussians import FeatureGaussian, Gaussian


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
        return max(in_input_space(a, b), 0.0)
    if isinstance(a, FeatureGaussian) and isinstance(b, FeatureGaussian):
        return max(in_feature_space(a, b), 0.0)
    raise UsageError(
        f"Cannot compare {type(a).__name__} with {type(b).__name__}. "
        "Fit both sets with Gaussian.fit, or both with FeatureGaussian.fit."
    )


def in_input_space(a: Gaussian, b: Gaussian) -> float:
    if len(a.mean) != len(b.mean):
        raise UsageError(
            f"The vectors have lengths {len(a.mean)} and {len(b.mean)}. Give vectors of one length."
        )
    d, S = a.mean - b.mean, (a.covariance + b.covariance) / 2
    logs = np.linalg.slogdet(np.stack([S, a.covariance, b.covariance]))[1]
    return float(d @ np.linalg.solve(S, d) / 8 + logs[0] / 2 - (logs[1] + logs[2]) / 4)


def in_feature_space(a: FeatureGaussian, b: FeatureGaussian) -> float:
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

"""Which labels look wrong, by kernel ridge regression on the labels of other groups.

With features Φ of the Gaussian kernel, labels Y are fitted by HY, where H = Φ (ΦᵀΦ + λI)⁻¹ Φᵀ.
Leaving a group g out turns its residuals into (I - H_gg)⁻¹ (Y - HY)_g, so one factorisation serves
all groups.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dynkern.learn import classification, landmarks
from dynkern.learn.protocol import can_be_judged, group_codes

_RIDGE = 0.2  # λ
_WIDTH = 0.8  # of the kernel, in median distances
_LANDMARKS = 2000


@dataclass(frozen=True)
class Audit:
    """A clip whose class has no other group cannot be judged, and has None and NaN."""

    predicted: list[str | None]
    suspicion: np.ndarray  # from 0 to 1; above ½, another label fits better than the given one


def audit(
    D: np.ndarray,
    labels: Sequence[str],
    groups: Sequence[str | None] | None = None,
    judges: np.ndarray | None = None,
) -> Audit:
    """Judge each labelled clip by the clips of other groups, from their distances D.

    With the mask `judges`, only those clips' labels are learned from.
    """
    from scipy.linalg import solve_triangular

    classes, codes = classification.encode(labels)
    landmarks.require_variety(D, "an audit")
    group = group_codes([None] * len(D) if groups is None else groups)
    judges = np.ones(len(D), bool) if judges is None else judges
    Y = (codes[:, None] == np.arange(len(classes))) - 1 / len(classes)

    features = _features(D, np.flatnonzero(judges))
    known = features[judges]
    factor = np.linalg.cholesky(known.T @ known + _RIDGE * np.eye(known.shape[1]))
    Z = solve_triangular(factor, features.T, lower=True).T  # H = ZZᵀ
    scores = Z @ (Z[judges].T @ Y[judges])
    for code in np.unique(group[judges]):
        held = np.flatnonzero(judges & (group == code))
        scores[held] = Y[held] - _held_out(Z[held], Y[held] - scores[held])

    given = scores[np.arange(len(D)), codes]
    rival = np.where(Y > 0, -np.inf, scores).max(axis=1)
    suspicion = (1 + np.tanh(2 * (rival - given))) / 2
    judged = can_be_judged(codes, group, judges)
    predicted = [classes[code] for code in scores.argmax(axis=1)]
    return Audit(
        [label if is_judged else None for label, is_judged in zip(predicted, judged, strict=True)],
        np.where(judged, suspicion, np.nan),
    )


def _features(D: np.ndarray, judges: np.ndarray) -> np.ndarray:
    """Φ (N, r) with ΦΦᵀ ≈ K, by way of a sample of the judges: exact while they are few."""
    chosen = judges[landmarks.sample(len(judges), _LANDMARKS)]
    apart = D[:, chosen]
    K = classification.gaussian(apart, _WIDTH * classification.kernel_width(apart))
    values, vectors = np.linalg.eigh(K[chosen])
    # Distances that are not Euclidean give some negative values, and noise of their size.
    kept = values > max(1e-10 * values[-1], -values[0])
    return K @ (vectors[:, kept] / np.sqrt(values[kept]))


def _held_out(Z: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """(I - ZZᵀ)⁻¹ residuals, solved on the shorter side of Z."""
    if len(Z) <= Z.shape[1]:
        return np.linalg.solve(np.eye(len(Z)) - Z @ Z.T, residuals)
    return residuals + Z @ np.linalg.solve(np.eye(Z.shape[1]) - Z.T @ Z, Z.T @ residuals)

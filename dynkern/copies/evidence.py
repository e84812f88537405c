"""Telling a copy from a look-alike, once two tracks are known not to differ plainly."""

from functools import lru_cache

import numpy as np

from dynkern.copies.agreement import Agreement
from dynkern.copies.overlay import blurred

NOISE = 2.0  # grey levels in one frequency: what heavy compression may add or take
EVIDENCE = 7  # the root of the frequencies above the noise at which a perfect copy gets 0.7
FULL_LIKENESS = 0.6  # of the still pictures, from which on they raise no doubt
FULL_AREA = 0.02  # of the frame that moves, likewise


def match(parts: list[Agreement], pictures: bool) -> float:
    """From 0 to 1: the cosine of what moves, times the same with all frequencies made equal.

    Two people who walk alike agree in the strong, slow frequencies. Only copies agree in the rest.
    """
    plain, even, shared = np.zeros(3), np.zeros(3), 0.0
    for part in parts:
        a, b = (_motion(X, part.clear, pictures) for X in (part.ours, part.theirs))
        shared = shared + (a * b).sum(axis=0).clip(0)
        plain += _products(a, b)
        spectra = (_spectrum(np.cumsum(X, axis=0), pictures) for X in (a, b))
        even += _products(*(S / np.sqrt(blurred(S * S, (0, 1, 2)) + NOISE**2) for S in spectra))
    factors = [
        plain[0] / np.sqrt(plain[1] * plain[2] + 1e-9),
        even[0] / np.hypot(np.sqrt(even[1] * even[2]), EVIDENCE),
    ]
    if pictures:
        # A clock's digits alone are no proof, nor is one moving caption over different scenes.
        factors.append(
            np.sum(shared) ** 2 / (np.vdot(shared, shared) + 1e-9) / np.size(shared) / FULL_AREA
        )
        factors.append(np.mean([_likeness(part) for part in parts]) / FULL_LIKENESS)
    return float(np.clip(factors, 0, 1).prod())


def _motion(X: np.ndarray, clear: np.ndarray, pictures: bool) -> np.ndarray:
    """The changes, less those of brightness and contrast: a fade is alike in many clips."""
    clear = clear[1:] & clear[:-1]
    change = np.diff(X, axis=0) * clear
    if pictures:
        picture = (X[1:] + X[:-1]) * clear
        _remove(picture, clear)
        _remove(change, clear)
        _remove(change, picture)
    sizes = np.sqrt(np.square(change).mean(axis=(1, 2), keepdims=True))
    return change * np.minimum(1, (2 * np.median(sizes) + 1) / (sizes + 1e-6))  # lest a cut decide


def _remove(X: np.ndarray, direction: np.ndarray) -> None:
    along, square = ((Y * direction).sum(axis=(1, 2), keepdims=True) for Y in (X, direction))
    X -= direction * (along / (square + 1e-3)).astype(np.float32)


def _products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([np.vdot(a, b), np.vdot(a, a), np.vdot(b, b)])


def _likeness(part: Agreement) -> float:
    """Do the mean pictures have the same edges? Where either is flat, nothing counts."""
    a, b = (np.stack(np.gradient(X.mean(axis=0))) for X in (part.ours, part.theirs))
    weights, doubt = np.minimum(np.abs(a), np.abs(b)), 0.05 * a.size
    return float((np.vdot(weights, np.sign(a * b)) + doubt) / (weights.sum() + doubt))


def _spectrum(X: np.ndarray, pictures: bool) -> np.ndarray:
    if pictures:
        X = _cosines(X.shape[1]) @ X @ _cosines(X.shape[2]).T
    return np.tensordot(_cosines(len(X))[1:], X, 1)


@lru_cache(128)
def _cosines(length: int) -> np.ndarray:
    """SciPy has this transform, but takes longer to import than a search takes."""
    basis = np.cos(np.pi / length * np.outer(np.arange(length), np.arange(length) + 0.5))
    return (basis / np.linalg.norm(basis, axis=1, keepdims=True)).astype(np.float32)

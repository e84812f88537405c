"""Telling a copy from a look-alike, once two clips are aligned in time and in the frame."""

from functools import lru_cache

import numpy as np

from dynkern.copies.clipwise.tracks import smoothed

NOISE = 3 / 255  # in a frequency of the miniatures: what heavy compression may add or take
EVIDENCE = 10  # frequencies above the noise, at which even a perfect copy gets only one half
FULL_LIKENESS = 0.6  # of the still pictures, from which on they raise no doubt
FULL_AREA = 0.02  # of the frame that moves, likewise


def agreement(first: np.ndarray, second: np.ndarray, detail: tuple[float, float]) -> float:
    """From 0 to 1, for aligned frames (T, h, w) or feature vectors (T, d).

    `detail` is the share of the frequencies down and across that both can hold.
    """
    if len(first) < 2:
        return 0.0
    if first.ndim == 2:
        return _motion(_spectrum(first), _spectrum(second), 0.25 * first.std(axis=0).mean())
    noise = min(NOISE, 0.25 * float(first.std()))  # dim footage has less to lose
    scenery = _likeness(first.mean(axis=0), second.mean(axis=0)) / FULL_LIKENESS
    area = _moving_area(first, second) / FULL_AREA
    height, width = np.ceil(np.multiply(first.shape[1:], detail)).astype(int)
    A, B = (_spectrum(frames)[:, :height, :width] for frames in (first, second))
    return _motion(A, B, noise) * float(np.clip([scenery, area], 0, 1).prod())


def _motion(A: np.ndarray, B: np.ndarray, noise: float) -> float:
    """The cosine of what moves, times the same with all frequencies above the noise made equal.

    Two people who walk alike agree in the strong, slow frequencies. Only copies agree in the rest.
    """
    if not (A.any() and B.any()):
        return 0.0
    gain = (np.vdot(A, A) / np.vdot(B, B)) ** 0.25
    A, B = A / gain, B * gain
    plain = np.vdot(A, B) / np.vdot(A, A)
    A, B = (S / np.sqrt(smoothed(S * S) + noise**2 + 1e-300) for S in (A, B))
    even = np.vdot(A, B) / np.hypot(np.linalg.norm(A) * np.linalg.norm(B), EVIDENCE)
    return float(np.clip([plain, even], 0, 1).prod())


def _moving_area(first: np.ndarray, second: np.ndarray) -> float:
    """The share of the frame in which both move together. A clock's digits alone are no proof."""
    a, b = (frames - frames.mean(axis=0, dtype=np.float64) for frames in (first, second))
    shared = np.maximum((a * b).sum(axis=0), 0)
    return float(shared.sum() ** 2 / (np.vdot(shared, shared) + 1e-300) / shared.size)


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """Do two pictures have the same edges? Where either is flat, as under a logo, nothing counts.

    Without this, different scenes under one moving caption would be copies.
    """
    a, b = np.stack(np.gradient(first)), np.stack(np.gradient(second))
    weights, doubt = np.minimum(np.abs(a), np.abs(b)), 0.03 * NOISE * a.size
    return float((np.vdot(weights, np.sign(a * b)) + doubt) / (weights.sum() + doubt))


def _spectrum(frames: np.ndarray) -> np.ndarray:
    """The cosine transform, without the still picture or the overall brightness."""
    spectrum = frames.astype(np.float64) - frames[0]
    if frames.ndim == 3:
        spectrum = _cosines(frames.shape[1]) @ spectrum @ _cosines(frames.shape[2]).T
        spectrum[:, 0, 0] = 0
    return np.tensordot(_cosines(len(frames))[1:], spectrum, 1)


@lru_cache(4)
def _cosines(length: int) -> np.ndarray:
    """SciPy has this transform, but takes longer to import than a search takes."""
    basis = np.cos(np.pi / length * np.outer(np.arange(length), np.arange(length) + 0.5))
    return basis / np.linalg.norm(basis, axis=1, keepdims=True)

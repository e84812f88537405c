"""Telling a copy from a look-alike, once two tracks are known not to differ plainly."""

from functools import lru_cache

import numpy as np

from dynkern.copies.align.agreement import Agreement, agreement
from dynkern.copies.align.run import Run
from dynkern.copies.filters import blurred

NOISE = 2.0  # grey levels in one frequency: what heavy compression may add or take
EVIDENCE = 7  # the root of the frequencies above the noise at which a perfect copy gets 0.7
FULL_LIKENESS = 0.6  # of the still pictures, from which on they raise no doubt
FULL_AREA = 0.02  # of the frame that moves, likewise
ROUNDING = 0.15  # grey levels that a change may owe to the miniatures' whole numbers
SUDDEN = 4.5  # times the usual difference, that a cut brings
PART, PARTS = 40, 3  # the steps and the number of the samples that are judged
AMPLE = 40  # steps, over which no look-alike keeps up


def run_match(run: Run) -> float:
    """The match of a copy, and 0 for a look-alike. Brief pieces are often alike by chance."""
    match, shorter = _match(run), min(len(run.overlay.track), len(run.overlay.other))
    least = np.interp(len(run), [12, 24, 60, 120], [0.9, 0.66, 0.66, 0.5])
    return match if match >= (0.5 if len(run) >= 0.85 * shorter else least) else 0.0


def _match(run: Run) -> float:
    """From 0 to 1: the cosine of what moves, times the same with all frequencies made equal.

    Two people who walk alike agree in the strong, slow frequencies. Only copies agree in the rest.
    """
    if not (parts := _samples(run)):
        return 0.0
    pictures = run.overlay.track.has_pictures
    quick, slow, even = np.zeros((3, 3))
    shared, count = np.zeros(parts[0].ours.shape[1:]), 0
    for part in parts:
        a, b = (_motion(X, part.clear, pictures) for X in (part.ours, part.theirs))
        shared += (a * b).sum(axis=0).clip(0)
        quick += _products(a, b)
        slow += _products(*(blurred(blurred(X, (0,)), (0,)) for X in (a, b)))
        count += a.size
        spectra = (_spectrum(np.cumsum(X, axis=0), pictures) for X in (a, b))
        even += _products(*(S / np.sqrt(blurred(S * S, (0, 1, 2)) + NOISE**2) for S in spectra))
    error = np.sqrt(max(quick[1] + quick[2] - 2 * quick[0], 0) / count)
    quick[1:] = np.maximum(quick[1:] - ROUNDING**2 * count, quick[1:] / 4)
    plain = max(ab / np.sqrt(aa * bb + 1e-9) for ab, aa, bb in (quick, slow))
    detailed = even[0] / np.hypot(
        np.sqrt(even[1] * even[2]), EVIDENCE if pictures else EVIDENCE / 2
    )
    match = np.clip([plain, detailed], 0, 1).prod()
    if not pictures:  # a few channels are as plain as a figure: any two tones agree at some speed
        return float(match ** (_severity(run, 0) + 3 / shared.size))
    # A clock's digits alone are no proof, nor is one moving caption over different scenes.
    area = shared.sum() ** 2 / (np.vdot(shared, shared) + 1e-9) / shared.size
    scenery = np.mean([_likeness(part) for part in parts])
    doubts = np.clip([area / FULL_AREA, scenery / FULL_LIKENESS], 0, 1)
    plainness = np.mean([_plainness(part) for part in parts]) * np.clip(2 * error - 0.5, 0, 1)
    return float(match ** _severity(run, plainness) * doubts.prod())


def _samples(run: Run) -> list[Agreement]:
    """A few parts of a run, in which something moves."""
    starts = np.unique((run.moving - run.first) // PART) * PART + run.first
    parts = []
    for start in starts[:: len(starts) // (PARTS + 1) + 1]:
        stop = min(start + PART, run.stop)
        steps = run.overlay.within(max(stop - PART, run.first), stop)
        if len(steps) > 3:
            parts.append(agreement(run.overlay, steps, np.ones(len(steps), bool)))
    return parts


def _severity(run: Run, plainness: float) -> float:
    """The power that a match is raised to. The less there is to go by, the more a flaw counts.

    Look-alikes keep up for a moment only, at a speed chosen to fit, and then drift apart, where
    a copy ends at a cut. Plain figures on a plain ground look most alike of all.
    """
    track, other = run.overlay.track, run.overlay.other
    brevity, lasting = np.clip([2 - 2 * len(run) / AMPLE, 2 - len(run) / AMPLE], 0, 1)
    retimed = abs(run.overlay.speed - 1) > 0.045
    # A copy at a few frames a second shows its frames early or late, and so drifts too.
    jerky = run.overlay.is_jerky and not 0.5 < track.rate / other.rate < 2
    throughout = len(run) >= min(len(track), len(other)) - 3
    drift = _drift(run, 1) + _drift(run, -1) if lasting and not jerky else 0
    usual = 0.7 if (throughout or jerky) and not retimed else 1
    brevity *= (1.6 - usual + retimed) / (1 + jerky)
    return usual + brevity + lasting * (1.5 * drift + 6 * plainness)


def _drift(run: Run, way: int) -> float:
    """From 0, if at this end a track ends or the two part at once, to 1, if by degrees."""
    overlay = run.overlay
    beyond = (
        overlay.within(run.stop + 1, run.stop + 7)
        if way > 0
        else overlay.within(run.first - 7, run.first - 1)
    )
    if not len(beyond := beyond[overlay.seen(beyond)]):
        return 0.0
    steps = np.concatenate([np.arange(run.first, run.stop), beyond])
    found = agreement(overlay, steps, np.arange(len(steps)) < len(run))
    errors = found.ours - found.theirs
    errors = (errors - errors[: len(run)].mean(axis=0)).std(axis=(1, 2))
    ratio = errors[len(run) :].max() / (np.median(errors[: len(run)]) + 1e-3)
    return float(np.clip((SUDDEN - ratio) / 1.5, 0, 1))


def _plainness(part: Agreement) -> float:
    """From 0 to 1, as the share of the picture that is flat goes from a third to two thirds."""
    pictures = (X[len(X) // 2] for X in (part.ours, part.theirs))
    flat = min((np.hypot(*np.gradient(picture)) < 0.75).mean() for picture in pictures)
    return float(np.clip(3 * flat - 1, 0, 1))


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

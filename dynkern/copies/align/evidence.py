"""Telling a copy from a look-alike: what is measured on a run, and the rule that judges it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dynkern.copies.align.agreement import Agreement, agreement
from dynkern.copies.align.run import Run
from dynkern.copies.filters import blurred

SAMPLE_STEPS, SAMPLES = 40, 3  # the length and the number of the parts of a run that are measured
NOISE_GREY_LEVELS = 2.0  # what heavy compression may add to one frequency
FLAT_SLOPE_GREY_LEVELS = 0.75  # from one pixel to the next

PLAIN_SHARE = 0.55  # A picture is plain if more than this share of it is flat.
FAINT_GREY_LEVELS = 0.3  # changes below this are lost in rounding, and cannot match closely
FEW_FEATURES = 8  # a series with fewer is plain
WHOLE_SHARE = 0.85  # A run that covers this share of a track counts as all of it.
RETIMED_SPEED = 0.05  # A run is retimed if its speed differs from 1 by more than this.

# The rule's thresholds. docs/copies.md says how they were chosen.
MIN_FREQUENCIES, MIN_MOVING_SHARE, MIN_SCENERY = 8, 0.012, 0.45
BRIEF_STEPS, LONG_STEPS = 32, 128
WHOLE_WEIGHT = 2.5  # A whole file seldom fits by chance, so its run counts as this much longer.
# The match that a brief run needs, and that a long one needs. Between them, it falls evenly.
USUAL_MATCH = 0.89, 0.65
RETIMED_PIECE_MATCH = 0.94, 0.65  # two cars in one lane fit each other at some speed
PLAIN_WHOLE_MATCH = 0.94, 0.85  # any two silhouettes move much alike
PLAIN_PIECE_MATCH = 0.98, 0.85  # and any two dots do, for a moment


@dataclass(frozen=True)
class Evidence:
    motion: float  # the cosine of the two tracks' changes
    detail: float  # the same, once all frequencies above the noise are made equally strong
    frequencies: float  # about how many are above the noise
    moving_share: float  # of the picture, in which both move alike
    scenery: float  # how well the edges of the mean pictures agree, from -1 to 1
    is_plain: bool  # figures move on a flat ground, or a series has only a few features
    steps: float
    is_whole: bool  # the run is nearly all of one track
    is_retimed: bool

    @property
    def match(self) -> float:
        """From 0 to 1. Two people who walk alike agree in motion, but only copies do in detail."""
        return float(np.sqrt(np.clip([self.motion, self.detail], 0, 1).prod()))

    @property
    def is_copy(self) -> bool:
        """The rule. The less there is to go by, the better the match must be."""
        if self.frequencies < MIN_FREQUENCIES or self.moving_share < MIN_MOVING_SHARE:
            return False  # a tone or a clock is the same in many files
        if self.scenery < MIN_SCENERY:
            return False  # one animation may be laid over two scenes
        steps = self.steps
        if self.is_plain:
            needed = PLAIN_WHOLE_MATCH if self.is_whole else PLAIN_PIECE_MATCH
        elif self.is_whole:
            needed, steps = USUAL_MATCH, steps * WHOLE_WEIGHT
        else:
            needed = RETIMED_PIECE_MATCH if self.is_retimed else USUAL_MATCH
        return bool(self.match >= np.interp(steps, (BRIEF_STEPS, LONG_STEPS), needed))


def measure(run: Run) -> Evidence | None:
    """None if nothing moves in the run."""
    if not (parts := _samples(run)):
        return None
    overlay, pictures = run.overlay, run.overlay.track.has_pictures
    motion, detail = np.zeros((2, 3))
    shared = np.zeros(parts[0].ours.shape[1:])  # how much both move alike at each pixel
    is_faint = True
    for part in parts:
        a, b = (_changes(X, part.clear, pictures) for X in (part.ours, part.theirs))
        is_faint &= bool(a.std() < FAINT_GREY_LEVELS)
        shared += (a * b).sum(axis=0).clip(0)
        motion += _products(blurred(a, (0, 0)), blurred(b, (0, 0)))
        detail += _products(_whitened(a, pictures), _whitened(b, pictures))
    moving_share = shared.sum() ** 2 / (np.vdot(shared, shared) + 1e-9) / shared.size
    share = len(run) / min(len(overlay.track), len(overlay.other) / overlay.speed)
    is_plain = _flat_share(parts) > PLAIN_SHARE if pictures else shared.size < FEW_FEATURES
    return Evidence(
        motion=_cosine(*motion),
        detail=_cosine(*detail),
        frequencies=float(np.sqrt(detail[1] * detail[2])),
        moving_share=float(moving_share),
        scenery=float(np.mean([_scenery(part) for part in parts])) if pictures else 1,
        is_plain=is_plain and not is_faint,
        steps=len(run),
        is_whole=share >= WHOLE_SHARE,
        is_retimed=abs(overlay.speed - 1) > RETIMED_SPEED,
    )


def _samples(run: Run) -> list[Agreement]:
    """A few parts of a run, in which something moves."""
    starts = np.unique((run.moving - run.first) // SAMPLE_STEPS) * SAMPLE_STEPS + run.first
    parts = []
    for start in starts[:: len(starts) // (SAMPLES + 1) + 1]:
        stop = min(start + SAMPLE_STEPS, run.stop)
        steps = run.overlay.within(max(stop - SAMPLE_STEPS, run.first), stop)
        if len(steps) > 3:
            parts.append(agreement(run.overlay, steps, np.ones(len(steps), bool)))
    return parts


def _changes(X: np.ndarray, clear: np.ndarray, pictures: bool) -> np.ndarray:
    """The changes outside logos, less those of brightness and contrast, which any fade has."""
    clear = clear[1:] & clear[:-1]
    change = np.diff(X, axis=0) * clear
    if pictures:
        picture = (X[1:] + X[:-1]) * clear
        _remove(picture, clear)
        _remove(change, clear)
        _remove(change, picture)
    return change


def _remove(X: np.ndarray, direction: np.ndarray) -> None:
    along, square = ((Y * direction).sum(axis=(1, 2), keepdims=True) for Y in (X, direction))
    X -= direction * (along / (square + 1e-3)).astype(np.float32)


def _whitened(changes: np.ndarray, pictures: bool) -> np.ndarray:
    """The spectrum in time and space, with every frequency that is above the noise near size 1."""
    X = np.cumsum(changes, axis=0)
    if pictures:
        X = _cosine_basis(X.shape[1]) @ X @ _cosine_basis(X.shape[2]).T
    spectrum = np.tensordot(_cosine_basis(len(X))[1:], X, 1)
    return spectrum / np.sqrt(blurred(spectrum**2, (0, 1, 2)) + NOISE_GREY_LEVELS**2)


def _products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([np.vdot(a, b), np.vdot(a, a), np.vdot(b, b)])


def _cosine(ab: float, aa: float, bb: float) -> float:
    return float(ab / np.sqrt(aa * bb + 1e-9))


def _scenery(part: Agreement) -> float:
    """Where either picture is flat, nothing counts. Two flat pictures agree."""
    a, b = (np.stack(np.gradient(X.mean(axis=0))) for X in (part.ours, part.theirs))
    weights, prior = np.minimum(np.abs(a), np.abs(b)), 0.05 * a.size
    return float((np.vdot(weights, np.sign(a * b)) + prior) / (weights.sum() + prior))


def _flat_share(parts: list[Agreement]) -> float:
    """In the picture that has more texture."""
    pictures = np.array([[X[len(X) // 2] for X in (part.ours, part.theirs)] for part in parts])
    flat = np.hypot(*np.gradient(pictures, axis=(2, 3))) < FLAT_SLOPE_GREY_LEVELS
    return float(flat.mean(axis=(2, 3)).min(axis=1).mean())


@lru_cache(128)
def _cosine_basis(length: int) -> np.ndarray:
    """SciPy has this transform, but takes longer to import than a search takes."""
    basis = np.cos(np.pi / length * np.outer(np.arange(length), np.arange(length) + 0.5))
    return (basis / np.linalg.norm(basis, axis=1, keepdims=True)).astype(np.float32)

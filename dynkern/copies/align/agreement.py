"""Step by step, whether two overlaid tracks show the same thing."""

from dataclasses import dataclass

import numpy as np

from dynkern.copies.align.overlay import Overlay
from dynkern.copies.filters import blurred, slope, toned

CHANGE_NOISE_GREY_LEVELS = 1.0  # what compression may add to a change, or take from it
PIXEL_NOISE_GREY_LEVELS = 6.0  # the same for a pixel
ALIKE_COSINE, UNLIKE_COSINE = 0.6, 0.35  # of two changes
CAPTION_STEPS = 7  # a caption stays for at least this long
CAPTION_PIXELS = 7  # and is at least this wide, unless it lies in a margin
MARGIN_SHARE = 0.3  # of the height, at the top and at the bottom
MAX_COVERED_SHARE = 0.45  # Logos and captions together may cover this much of the picture.


@dataclass(frozen=True)
class Agreement:
    ours: np.ndarray  # (T, h, w)
    theirs: np.ndarray  # in our tones
    clear: np.ndarray  # (T, h, w) bool: free of logos and captions
    moving: np.ndarray  # (T,) bool: both move, and alike
    differs: np.ndarray  # (T,) bool: one shows what the other does not, or nothing is known


def agreement(overlay: Overlay, steps: np.ndarray, trusted: np.ndarray) -> Agreement:
    """Compare consecutive steps. The `trusted` ones show the copy's grading and its logos."""
    A, B = overlay.ours(steps), overlay.theirs(overlay.places(steps))
    seen = overlay.seen(steps)
    if not trusted.any() or A[trusted].std() < PIXEL_NOISE_GREY_LEVELS:  # black shows no grading
        trusted = trusted | (change_cosines(A, B) > ALIKE_COSINE)
    trusted = trusted & seen if (trusted & seen).any() else np.ones(len(steps), bool)
    B = in_our_tones(overlay, A, B, trusted)
    if overlay.track.has_pictures:
        clear, own = _own_pixels(A, B, trusted)
    else:
        clear, own = np.ones(A.shape, bool), np.zeros(len(A), bool)
    a, b = (slope(X, 0) * clear for X in (A, B))
    noise = max(CHANGE_NOISE_GREY_LEVELS, 3 * float(np.median(np.abs(a - b)[trusted][:8])))
    cosines, changes = _compared(a, b, noise)
    differs = own | (changes & (cosines < UNLIKE_COSINE)) | ~seen
    # Faint motion, as of people far from a fixed camera, shows only over several steps. Cuts are
    # left out, as they would drown it.
    a, b = (blurred(X * ~differs[:, None, None], (0, 0, 0)) for X in (a, b))
    slow_cosines, drifts = _compared(a, b, noise / 3)
    differs |= drifts & (slow_cosines < UNLIKE_COSINE) & (cosines < ALIKE_COSINE)
    moving = (changes & (cosines > ALIKE_COSINE)) | (drifts & (slow_cosines > ALIKE_COSINE))
    return Agreement(A, B, clear, moving & ~differs, differs)


def in_our_tones(overlay: Overlay, A: np.ndarray, B: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """`B`, graded so that its `trusted` steps are like those of `A`."""
    ours, theirs = A[trusted], B[trusted]
    if overlay.track.has_pictures:
        return toned(B, ours, theirs)
    # Each file has its own scale for each feature.
    spreads = [X.std(axis=0) + CHANGE_NOISE_GREY_LEVELS for X in (ours, theirs)]
    return (B - theirs.mean(axis=0)) * spreads[0] / spreads[1] + ours.mean(axis=0)


def change_cosines(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """For each step, how alike the two changes are over the steps around it."""
    a, b = (blurred(slope(X, 0), (0, 0)) for X in (A, B))
    return _compared(a, b, 0)[0]


def _compared(a: np.ndarray, b: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """For each step, the cosine of two changes, and whether either is more than noise."""
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    strong = np.maximum(np.maximum(np.abs(a), np.abs(b)) - noise, 0)
    changes = np.vecdot(strong, strong) > 0.02 * noise**2 * a.shape[1]
    return 2 * np.vecdot(a, b) / (np.vecdot(a, a) + np.vecdot(b, b) + 1e-6), changes


def _own_pixels(A: np.ndarray, B: np.ndarray, trusted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels that no logo or caption covers, and the steps at which some of them differ."""
    error = np.abs(A - B)
    allowed = PIXEL_NOISE_GREY_LEVELS + np.minimum(_misalignment(A), _misalignment(B))
    usual = np.sort(error[trusted], axis=0)[trusted.sum() // 2]
    logos = _grown(usual > allowed[trusted].mean(axis=0))
    covered = logos | _captions((error > allowed + 2 * usual) & ~logos)
    own = (error > 1.5 * allowed + 3 * usual) & ~covered
    hidden = covered.mean(axis=(1, 2)) > MAX_COVERED_SHARE
    covered[hidden] = logos
    return ~covered, hidden | (own.sum(axis=(1, 2)) > 1)


def _misalignment(X: np.ndarray) -> np.ndarray:
    """The grey levels by which a small error of timing or of framing would change each pixel."""
    in_time = blurred(np.abs(slope(X, 0)), (0,))
    return blurred(0.8 * in_time + 0.3 * (np.abs(slope(X, 1)) + np.abs(slope(X, 2))))


def _captions(differing: np.ndarray) -> np.ndarray:
    """What differs, stays in its place, and is wide or in a margin. A passing thing is not."""
    if not differing.any():
        return differing
    steps, height = differing.shape[:2]
    held = _opened(_grown(differing, (2,)), min(CAPTION_STEPS, steps), 0)
    margins = np.abs((np.arange(height) + 0.5) / height - 0.5) > 0.5 - MARGIN_SHARE
    return _grown(_opened(held, CAPTION_PIXELS, 2) | (held & margins[:, None]), (0, 1, 2))


def _grown(mask: np.ndarray, axes: tuple[int, ...] = (-2, -1)) -> np.ndarray:
    return blurred(mask.astype(np.float32), axes) > 0


def _opened(mask: np.ndarray, length: int, axis: int) -> np.ndarray:
    """Only what is set for at least `length` in a row along an axis."""
    mask = np.swapaxes(mask, axis, 0)
    opened, count = np.zeros_like(mask), len(mask) - length + 1
    if count > 0:
        starts = np.logical_and.reduce([mask[shift : shift + count] for shift in range(length)])
        for shift in range(length):
            opened[shift : shift + count] |= starts
    return np.swapaxes(opened, axis, 0)

"""Step by step, whether two overlaid tracks show the same thing."""

from dataclasses import dataclass

import numpy as np

from dynkern.copies.align.overlay import Overlay
from dynkern.copies.filters import blurred, slope

NOISE = 1.0  # grey levels that compression may add to a change, or take from it
UNSEEN = 6.0  # and to a pixel
ALIKE, UNLIKE = 0.6, 0.35  # cosines of two changes
HELD = 7  # steps for which a caption stays at the least
WIDE = 5  # pixels that a caption spans, unless it is near the top or the bottom
MARGIN = 0.3  # of the height: near the top or the bottom
LARGEST_LOGO = 0.15  # of the picture
MOST_COVERED = 0.45  # of the picture, by logos and captions


@dataclass(frozen=True)
class Agreement:
    ours: np.ndarray  # (T, h, w)
    theirs: np.ndarray  # in our tones
    clear: np.ndarray  # (T, h, w) bool: free of logos and captions
    moving: np.ndarray  # (T,) bool: both move, and alike
    differs: np.ndarray  # (T,) bool: one shows what the other does not, or nothing is known


def agreement(overlay: Overlay, steps: np.ndarray, trusted: np.ndarray) -> Agreement:
    """Compare consecutive steps. The `trusted` ones tell how the copy was graded and branded."""
    A, B = overlay.ours(steps), overlay.theirs(overlay.places(steps))
    seen = overlay.seen(steps)
    if not trusted.any() or A[trusted].std() < UNSEEN:  # black tells nothing of the tones
        trusted = trusted | (change_cosines(A, B) > ALIKE)
    trusted = trusted & seen if (trusted & seen).any() else np.ones(len(steps), bool)
    if overlay.track.has_pictures:
        B = _toned(B, A[trusted], B[trusted])
        clear, own = _own_pixels(A, B, trusted)
    else:
        B = _scaled(B, A[trusted], B[trusted])
        clear, own = np.ones(A.shape, bool), np.zeros(len(A), bool)
    a, b = (slope(X, 0) * clear for X in (A, B))
    noise = max(NOISE, 3 * float(np.median(np.abs(a - b)[trusted][:8])))
    cosines, stirs = _compared(a, b, noise)
    differs = own | (stirs & (cosines < UNLIKE)) | ~seen
    # Faint motion shows only over several steps. Cuts are left out, as they would drown it.
    a, b = (blurred(X * ~differs[:, None, None], (0, 0, 0)) for X in (a, b))
    slow_cosines, drifts = _compared(a, b, noise / 3)
    differs |= drifts & (slow_cosines < UNLIKE) & (cosines < ALIKE)
    moving = (stirs & (cosines > ALIKE)) | (drifts & (slow_cosines > ALIKE))
    return Agreement(A, B, clear, moving & ~differs, differs)


def change_cosines(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """For each step, how alike the two changes around it are, quick or slow."""
    a, b = slope(A, 0), slope(B, 0)
    slow, _ = _compared(blurred(a, (0, 0)), blurred(b, (0, 0)), NOISE)
    return np.maximum(_compared(a, b, NOISE)[0], slow)


def _compared(a: np.ndarray, b: np.ndarray, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """For each step, the cosine of two changes, and whether either is more than noise."""
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    strong = np.maximum(np.maximum(np.abs(a), np.abs(b)) - noise, 0)
    stirs = np.vecdot(strong, strong) > 0.02 * noise**2 * a.shape[1]
    return 2 * np.vecdot(a, b) / (np.vecdot(a, a) + np.vecdot(b, b) + 1e-6), stirs


def _toned(B: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """`B` through the curve that takes `theirs` to `ours`, logos and captions aside."""
    some = slice(None, None, -(-len(ours) // 4))
    y, x = ours[some].ravel(), (theirs[some].ravel() - 128) / 64
    powers, error = np.stack([x**0, x, x * x, x * x * x]).astype(float), y - theirs[some].ravel()
    left = error - np.median(error)
    for _ in range(3):
        weighted = powers / (1 + (left / (1.5 * np.abs(left).mean() + 0.5)) ** 2) ** 2
        curve = np.linalg.solve(weighted @ powers.T + np.diag([1e-6, 0.1, 1, 1]), weighted @ error)
        left = error - curve @ powers
    levels = ((B - 128) / 64).clip(x.min(), x.max())
    return B + np.polyval(curve[::-1].astype(np.float32), levels)


def _scaled(B: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Each feature of `B` on our scale, since each file has scales of its own."""
    gain = (ours.std(axis=0) + NOISE) / (theirs.std(axis=0) + NOISE)
    return (B - theirs.mean(axis=0)) * gain + ours.mean(axis=0)


def _own_pixels(A: np.ndarray, B: np.ndarray, trusted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels that no logo or caption covers, and the steps at which some of them differ."""
    error = np.abs(A - B)
    # An error of framing shows at edges, and one of timing in motion, but only if both have them.
    slack = UNSEEN + np.minimum(_leeway(A), _leeway(B))
    usual = np.sort(error[trusted], axis=0)[trusted.sum() // 2]
    logos = _grown((usual > slack[trusted].mean(axis=0)) | _frozen(A, B) | _frozen(B, A))
    off = error > slack + 2 * usual
    covered = logos | _captions(off & ~logos)
    own = (error > 1.5 * slack + 3 * usual) & ~covered
    hidden = covered.mean(axis=(1, 2)) > MOST_COVERED
    covered[hidden] = logos
    return ~covered, hidden | (own.sum(axis=(1, 2)) > 1)


def _leeway(X: np.ndarray) -> np.ndarray:
    slopes = 0.8 * blurred(np.abs(slope(X, 0)), (0,))
    return blurred(slopes + 0.3 * (np.abs(slope(X, 1)) + np.abs(slope(X, 2))))


def _frozen(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """The pixels that stay as they are in X, though most others change, and so do these in Y."""
    swing = np.ptp(X, axis=0)
    frozen = (swing < UNSEEN / 2) & (np.ptp(Y, axis=0) > 4 * UNSEEN)
    return frozen & (frozen.mean() < LARGEST_LOGO) & ((swing > 2 * UNSEEN).mean() > 0.5)


def _captions(off: np.ndarray) -> np.ndarray:
    """What differs, stays in its place, and is wide or out of the way. A passing thing does not."""
    if not off.any():
        return off
    held = _opened(_grown(off, (2,)), min(HELD, len(off)), 0)
    aside = np.abs((np.arange(off.shape[1]) + 0.5) / off.shape[1] - 0.5) > 0.5 - MARGIN
    return _grown(_opened(held, WIDE + 2, 2) | (held & aside[:, None]), (0, 1, 2))


def _grown(mask: np.ndarray, axes: tuple[int, ...] = (-2, -1)) -> np.ndarray:
    return blurred(mask.astype(np.float32), axes) > 0


def _opened(mask: np.ndarray, length: int, axis: int) -> np.ndarray:
    """Only the runs of at least `length` along an axis."""
    mask = np.swapaxes(mask, axis, 0)
    opened, count = np.zeros_like(mask), len(mask) - length + 1
    if count > 0:
        starts = np.logical_and.reduce([mask[shift : shift + count] for shift in range(length)])
        for shift in range(length):
            opened[shift : shift + count] |= starts
    return np.swapaxes(opened, axis, 0)

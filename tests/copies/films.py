"""Generated footage that can be played at any moments, and edits of it."""

import cv2
import numpy as np

from dynkern.copies.stored import resampled
from dynkern.models.footage import miniatures

RATE = 25
SIZE = 64, 36


def film(seed, seconds, start=0.0, speed=1.0, rate=RATE, ground=None, spots=24):
    """A fixed camera on a textured ground, with spots that wander."""
    random = np.random.default_rng(seed)
    t = start + speed * np.arange(round(seconds * rate)) / rate
    coarse = np.random.default_rng([seed if ground is None else ground, 1]).uniform(
        0.3, 0.7, (9, 16)
    )
    speeds, phases = random.uniform(0.5, 4, (2, 2, spots, 3, 1))
    across, down = (
        np.exp(-((np.arange(side) - places.T[..., None] * side) ** 2) / 16)
        for side, places in zip(
            SIZE, np.sin(speeds * t + 2 * phases).sum(axis=2) / 4.5 + 0.5, strict=True
        )
    )
    moving = (down.mT * random.choice([-0.2, 0.2], spots)) @ across
    return (
        (cv2.resize(coarse, SIZE, interpolation=cv2.INTER_CUBIC) + moving)
        .clip(0, 1)
        .astype(np.float32)
    )


def track_of(frames, times):
    """From frames (T, H, W), or from features (T, d)."""
    aspect = frames.shape[2] / frames.shape[1] if frames.ndim == 3 else 1.0
    return resampled(miniatures(frames), times, aspect)


def track(*parts, rate=RATE, noise=0.01):
    frames = np.concatenate(parts)
    random = np.random.default_rng(round(1e6 * float(frames.mean())))
    frames = (frames + noise * random.standard_normal(frames.shape, np.float32)).clip(0, 1)
    return track_of(frames, np.arange(len(frames)) / rate)


def black(seconds):
    return np.zeros((round(seconds * RATE), *SIZE[::-1]), np.float32)


def painted(frames, rows, columns, times=slice(None)):
    frames = frames.copy()
    frames[times, rows, columns] = 1
    return frames


def times(stretches):
    return np.array([(s.start, s.end, s.other_start, s.other_end) for s in stretches])

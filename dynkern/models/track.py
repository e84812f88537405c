"""The track of a clip: every frame in miniature, by which copies are aligned and verified."""

from functools import cache

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.models.base import ClipModel, Field
from dynkern.models.vectors import projection
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings

SHAPE = 18, 24  # height and width, at most
FEATURES = 32
LEVELS = 127


class ClipTrack(ClipModel):
    name, version = "track", 1
    arrays = (
        Field("track/frames", np.int8, ragged=True),
        Field("track/mean", np.float32),
        Field("track/scale", np.float32),
    )

    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        return fit_track(clip.frames)


def fit_track(frames: np.ndarray) -> Arrays:
    """Frames (T, H, W) or rows (T, d), made small, as `mean + scale * frames` in one byte each."""
    if frames.ndim == 3:
        small = shrink(frames, SHAPE).astype(np.float64)
    elif frames.shape[1] > FEATURES:
        small = frames @ projection(frames.shape[1], FEATURES)
    else:
        small = frames.astype(np.float64)
    mean = small.mean(axis=0)
    small -= mean
    scale = np.abs(small).max() / LEVELS
    return {
        "track/frames": np.rint(small / (scale or 1)).astype(np.int8),
        "track/mean": mean.astype(np.float32),
        "track/scale": np.float32(scale),
    }


def shrink(frames: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Pictures (..., H, W) at no more than `shape`, and smooth enough to be resampled again."""
    height, width = frames.shape[-2:]
    return _averages(height, shape[0]) @ frames @ _averages(width, shape[1]).T


@cache
def _averages(length: int, most: int) -> np.ndarray:
    """Rows of Gaussian weights, each half a new pixel wide."""
    size = min(length, most)
    gaps = (np.arange(size) + 0.5)[:, None] - (np.arange(length) + 0.5) * size / length
    weights = np.exp(-2 * gaps**2) * (np.abs(gaps) < 3)  # cut short of the slow denormal numbers
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)

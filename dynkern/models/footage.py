"""The footage of a whole file in miniature, by which shared stretches are found and verified.

A step is a mean over time, so unlike a sampled frame it does not depend on the frame rate.
"""

import math
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.models.base import Field, FileModel
from dynkern.models.vectors import shortened
from dynkern.video.clip import Recording

if TYPE_CHECKING:
    from dynkern.video.frames import Frame

SHAPE = 18, 24  # height and width of a picture
FEATURES = 32  # the most that are kept of a feature vector
STEP = 0.125  # seconds: with pictures of 18 x 24 bytes, that is 12.4 MB an hour
SLOWEST_FRAME_SECONDS = 2.0  # past this, the steps grow longer too
BATCH_FRAMES = 128  # So many frames are reduced at once.
SPREAD_LEVELS = 24  # the standard deviation that feature vectors are scaled to


class Footage(FileModel):
    name, version = "footage", 1
    arrays = (
        Field("footage/frames", np.uint8, ragged=True),
        Field("footage/start", np.float64),
        Field("footage/end", np.float64),
        Field("footage/step", np.float64),
        Field("footage/aspect", np.float32),
        Field("footage/rate", np.float32),
    )

    def __init__(self) -> None:
        self._times: list[float] = []
        self._fresh: list[np.ndarray] = []
        self._held: list[np.ndarray] = []  # miniatures that steps to come still need
        self._steps: list[np.ndarray] = []
        self._start = self._step = 0.0
        self._count = 0

    def see(self, frame: "Frame", small: np.ndarray) -> None:
        self._times.append(frame.time)
        self._fresh.append(small)
        if len(self._fresh) == BATCH_FRAMES:
            self._reduce(None)

    def finish(self, recording: Recording) -> Arrays:
        self._reduce(recording.end)
        width, height = recording.resolution
        return {
            "footage/frames": as_levels(np.concatenate(self._steps)),
            "footage/start": np.float64(self._start),
            "footage/end": np.float64(recording.end),
            "footage/rate": np.float32(recording.rate),
            "footage/step": np.float64(self._step),
            "footage/aspect": np.float32(width * recording.pixel_aspect / height if height else 1),
        }

    def _reduce(self, end: float | None) -> None:
        """Add the steps that no later frame can change; at the `end`, all that are left."""
        if self._fresh:
            self._held.extend(miniatures(np.stack(self._fresh)))
            self._fresh = []
        edges = np.array([*self._times, self._times[-1] if end is None else end])
        if not self._step:
            self._start, self._step = edges[0], step_for(float(np.median(np.diff(edges))))
        edges = (edges - self._start) / self._step
        count = math.floor(edges[-1] - 0.5) if end is None else max(round(edges[-1]), 1)
        steps = np.arange(self._count, count)
        means = step_means(np.stack(self._held), edges, steps)
        self._steps.append(as_levels(means) if means.ndim == 3 else means)
        self._count += len(steps)
        spent = max(int(np.searchsorted(edges[:-1], self._count - 0.5)) - 1, 0)
        del self._times[:spent], self._held[:spent]


def step_for(interval: float) -> float:
    """The step for frames that come every `interval` seconds, so that a time-lapse stays small."""
    return STEP * 2 ** math.ceil(math.log2(max(interval / SLOWEST_FRAME_SECONDS, 1)))


def step_means(frames: np.ndarray, edges: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The given steps of frames that are shown from one edge to the next, with edges in steps.

    The weights fall off to nothing at the middles of the neighbouring steps. A plain mean would
    alias, and could not be interpolated for a copy whose steps begin at other moments.
    """
    away = (edges - steps[:, None] - 0.5).clip(-1, 1)
    weights = np.diff(away - away * np.abs(away) / 2, axis=1) + 1e-12
    return np.tensordot((weights / weights.sum(axis=1, keepdims=True)), frames, 1)


def as_levels(steps: np.ndarray) -> np.ndarray:
    """One byte a number. Feature vectors have no scale of their own, so they are given one."""
    if steps.ndim == 2:
        change = steps - steps.mean(axis=0)
        spread = change.std(axis=0)
        moves = spread > 1e-9 * np.abs(steps).max(axis=0)
        steps = 128 + SPREAD_LEVELS * change * moves / np.where(moves, spread, 1)
    return np.rint(steps).clip(0, 255).astype(np.uint8)


def miniatures(frames: np.ndarray) -> np.ndarray:
    if frames.ndim == 3:
        return shrink(frames.astype(np.float32), SHAPE) * (1 if frames.dtype == np.uint8 else 255)
    return shortened(frames.astype(np.float64), FEATURES)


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

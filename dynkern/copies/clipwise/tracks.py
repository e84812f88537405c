"""A clip as miniature frames in time, and how they change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynkern.models.track import shrink

SPAN = 0.2  # seconds over which change is measured: a few frames, whatever the rate
MEDIUM, COARSE = (12, 16), (3, 4)
SAMPLED = 24  # changes that are enough to judge a framing by
STILL_WEIGHT = 0.7
TINY = 1e-30


@dataclass(frozen=True)
class Outline:
    """The little of a track that is needed to pass over most pairs."""

    times: np.ndarray  # (T,) at which a change begins
    step: float
    change: np.ndarray  # (T, 3, 4), or (T, d) of feature vectors
    pace: np.ndarray  # (T,) how the amount of change swells and fades, which no crop shifts


@dataclass(frozen=True)
class Track:
    frames: np.ndarray  # (T, h, w) grey levels, or (T, d) feature vectors
    times: np.ndarray  # (T,) seconds, increasing, perhaps with gaps
    step: float  # the usual time from a frame to the next

    @classmethod
    def joined(cls, tracks: Sequence["Track"]) -> "Track":
        """Parts of one file, which may overlap, as one track."""
        times, first = np.unique(np.concatenate([t.times for t in tracks]), return_index=True)
        return cls(np.concatenate([t.frames for t in tracks])[first], times, tracks[0].step)

    @property
    def has_pictures(self) -> bool:
        return self.frames.ndim == 3

    @property
    def seconds(self) -> float:
        return float(self.times[-1] - self.times[0] + self.step)

    def nearest(self, times: np.ndarray) -> np.ndarray:
        """The number of the frame nearest to each of `times`."""
        return np.rint(np.interp(times, self.times, np.arange(len(self.times)))).astype(int)

    @cached_property
    def _spans(self) -> tuple[np.ndarray, np.ndarray]:
        """The frames that have another one SPAN later, and its place, which may lie between two."""
        later = self.times + max(SPAN, self.step)
        whole = np.abs(self.times[self.nearest(later)] - later) < 0.75 * self.step
        return np.flatnonzero(whole), np.interp(later[whole], self.times, np.arange(len(later)))

    @cached_property
    def change(self) -> np.ndarray:
        """How each frame differs from a later one. Large changes are damped, lest a cut decide."""
        frames = shrink(self.frames, MEDIUM) if self.has_pictures else self.frames
        first, place = self._spans
        before = np.minimum(place.astype(int), len(frames) - 2)
        flat = frames.reshape(len(frames), -1)
        weight = (place - before).astype(np.float32)[:, None]
        change = flat[before] - flat[first] + weight * (flat[before + 1] - flat[before])
        if self.has_pictures:  # flicker and exposure are alike in many clips
            change -= change.mean(axis=1, keepdims=True)
        change /= np.sqrt(np.linalg.norm(change, axis=1, keepdims=True) + TINY)
        return change.reshape(-1, *frames.shape[1:])

    @property
    def levels(self) -> np.ndarray:
        """The frames at which changes begin, flat, and without their overall brightness."""
        flat = self.frames.reshape(len(self.frames), -1)[self._spans[0]]
        return flat - flat.mean(axis=1, keepdims=True)

    def sample(self, changes: np.ndarray) -> np.ndarray:
        """A few of these changes, of norm 1 in all, and then the edges of the still picture."""
        some = changes[:: -(-len(changes) // SAMPLED)]
        picture = shrink(self.frames[self._spans[0][some]].mean(axis=0), MEDIUM)
        edges = picture - smoothed(smoothed(picture))
        edges = np.sign(edges) * np.sqrt(np.abs(edges))  # or a white logo would outweigh the scene
        parts = (self.change[some], 1.0), (edges[None], STILL_WEIGHT)
        return np.concatenate([w * part / (np.linalg.norm(part) + TINY) for part, w in parts])

    @cached_property
    def outline(self) -> Outline:
        change = self.change
        sizes = np.sqrt(np.square(change).sum(axis=tuple(range(1, change.ndim))))
        pace = np.gradient(sizes) if len(sizes) > 1 else 0 * sizes
        coarse = shrink(change, COARSE) if self.has_pictures else change
        return Outline(self.times[self._spans[0]], self.step, _half(coarse), _half(pace))


def smoothed(values: np.ndarray) -> np.ndarray:
    """The mean of each value and its neighbours, along every axis in turn."""
    for _ in range(values.ndim):
        padded = np.concatenate([values[:1], values, values[-1:]])
        values = np.moveaxis(padded[:-2] + values + padded[2:], 0, -1) / 3
    return values


def _half(values: np.ndarray) -> np.ndarray:
    """Scaled into float16, since a large store's outlines are all held at once."""
    return (values / (np.abs(values).max(initial=0) + TINY)).astype(np.float16)

"""An overlay: one track laid over another in time and in the picture, and how to refine it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dynkern.basics.arrays import evenly_sampled
from dynkern.copies.align.framing import UNCHANGED, Axis, Framing
from dynkern.copies.filters import cubic, edges, slope
from dynkern.copies.stretch import MAX_SPEED, Rect
from dynkern.copies.track import Track

MIN_SHARED_PIXELS = 4  # both down and across
SMOOTHING_STEPS = 1.1  # the Gaussian that hides the jerks of a copy with few frames a second
REFINING_STEPS = 24  # a sample of this many is enough to refine an overlay by
SCENERY_WEIGHT = 0.8  # In refining, the still picture's edges count this much against the motion.


@dataclass(frozen=True, eq=False)
class Overlay:
    """Step i of `track` is held to show what `other` does at step `lag + speed * i`."""

    track: Track
    other: Track
    lag: float
    speed: float = 1.0
    framing: Framing = UNCHANGED

    def places(self, steps: np.ndarray) -> np.ndarray:
        """Where these steps lie in the other track. A place may lie between two steps."""
        return self.lag + self.speed * steps

    @cached_property
    def reach(self) -> range:
        """The steps of the track that fall within the other."""
        first, last = ((place - self.lag) / self.speed for place in (-0.55, len(self.other) - 0.45))
        return range(max(int(np.ceil(first)), 0), min(int(np.floor(last)) + 1, len(self.track)))

    def within(self, first: int, stop: int) -> np.ndarray:
        return np.arange(max(first, self.reach.start), min(stop, self.reach.stop))

    def seen(self, steps: np.ndarray) -> np.ndarray:
        return self.track.seen[steps] & self.other.seen[self.nearest(steps)]

    def nearest(self, steps: np.ndarray) -> np.ndarray:
        return np.rint(self.places(steps)).astype(int).clip(0, len(self.other) - 1)

    @cached_property
    def axes(self) -> tuple[Axis, Axis]:
        return self.framing.axes(self.track.frames.shape[1:], self.other.frames.shape[1:])

    @property
    def is_possible(self) -> bool:
        if not 1 / MAX_SPEED < self.speed < MAX_SPEED:
            return False
        return not self.track.has_pictures or all(
            0.2 < axis.high - axis.low < 5 and len(axis.places) >= min(MIN_SHARED_PIXELS, axis.size)
            for axis in self.axes
        )

    @property
    def is_jerky(self) -> bool:
        """Has either so few frames that only their slower motions can be compared?"""
        return min(self.track.rate, self.other.rate) * self.track.step < 1.1

    def ours(self, steps: np.ndarray) -> np.ndarray:
        """The track's pictures (T, h, w), cut to what both show. Features are one row each."""
        if self.is_jerky:
            return self._framed(_sampled(self.track.frames, steps, smooth=True), 0)
        return self._framed(self.track.frames[steps.clip(0, len(self.track) - 1)], 0)

    def theirs(self, places: np.ndarray) -> np.ndarray:
        """The other's pictures at these places, on the same grid as `ours`."""
        return self._framed(_sampled(self.other.frames, places, self.is_jerky), 1)

    def _framed(self, frames: np.ndarray, side: int) -> np.ndarray:
        frames = frames.astype(np.float32, copy=False)
        if not self.track.has_pictures:
            return frames[:, None]
        if side:
            frames = np.ascontiguousarray(self.framing.orientation.apply(frames))
        down, across = (axis.resamplers[side] for axis in self.axes)
        narrowed = frames.reshape(-1, frames.shape[2]) @ across.T
        return down @ narrowed.reshape(len(frames), frames.shape[1], -1)


def _sampled(frames: np.ndarray, places: np.ndarray, smooth: bool) -> np.ndarray:
    offsets = np.arange(-3, 5) if smooth else np.arange(-1, 3)
    taps = np.floor(places).astype(int)[:, None] + offsets
    away = (taps - places[:, None]).astype(np.float32)
    weights = np.exp(-(away**2) / (2 * SMOOTHING_STEPS**2)) if smooth else cubic(away)
    weights /= weights.sum(axis=1, keepdims=True)
    near = frames.reshape(len(frames), -1).take(taps, axis=0, mode="clip").astype(np.float32)
    return (weights[:, None] @ near).reshape(len(places), *frames.shape[1:])


def refined(
    overlay: Overlay, steps: np.ndarray, rounds: int, close: float = 0.06, retime: bool = True
) -> Overlay:
    """The nearby timing and framing under which the changes after these steps agree best.

    It stops after `rounds`, or once a round moves nothing by more than `close` steps or pixels.
    """
    if not len(steps):
        return overlay
    steps = evenly_sampled(steps, REFINING_STEPS)
    middle, half = steps.mean(), _half_length(steps)
    for _ in range(rounds):
        lag, spread, *moves = _correction(overlay, steps, retime)
        better = replace(
            overlay,
            lag=overlay.lag + lag - spread * middle / half,
            speed=overlay.speed + spread / half,
        )
        if moves:
            down, across = (axis.pitch for axis in overlay.axes)
            region = np.add(overlay.framing.region, np.multiply(moves, [across, down] * 2))
            framing = replace(overlay.framing, region=Rect(*region.tolist()))
            better = replace(better, framing=framing)
        if not better.is_possible:
            break
        overlay = better
        if np.abs([lag, spread, *moves]).max() < close:
            break
    return overlay


def _half_length(steps: np.ndarray) -> float:
    return max(float(np.ptp(steps)) / 2, 4)


def _correction(overlay: Overlay, steps: np.ndarray, retime: bool) -> list[float]:
    """One robust Gauss-Newton step: for the lag, the speed and the region, in steps and pixels."""
    count, places = len(steps), overlay.places(steps)
    ours = overlay.ours(np.concatenate([steps, steps + 1]))
    theirs = overlay.theirs(np.add.outer(np.arange(-1, 3) * overlay.speed, places).ravel())
    theirs = theirs.reshape(4, count, *theirs.shape[1:])
    A, (earlier, B, later) = ours[count:] - ours[:count], np.diff(theirs, axis=0)
    slope_in_time = (later - earlier) / (2 * overlay.speed)
    along = (retime * (steps - steps.mean()) / _half_length(steps)).astype(np.float32)
    # Steps count alike, so that a cut does not decide, but hardly at all where the two disagree.
    a, b = (np.sqrt(np.square(X).mean(axis=(1, 2), keepdims=True)) + 0.3 for X in (A, B))
    weights = ((A * B).mean(axis=(1, 2), keepdims=True) / (a * b)).clip(0.05, 1)
    A, B, slope_in_time = A * (weights / a), B * (weights / b), slope_in_time * (weights / b)
    slopes = []
    if overlay.track.has_pictures and min(A.shape[1:]) > 1:
        weight, share = SCENERY_WEIGHT * np.linalg.norm(weights), weights**3 / (weights**3).sum()
        A = np.concatenate([A, weight * edges((share * ours[:count]).sum(axis=0))[None]])
        B = np.concatenate([B, weight * edges((share * theirs[1]).sum(axis=0))[None]])
        slope_in_time = np.concatenate([slope_in_time, 0 * slope_in_time[:1]])
        along = np.append(along, along[0])
        y, x = (axis.places.astype(np.float32) for axis in overlay.axes)
        dy, dx = (slope((A + B) / 2, axis) for axis in (1, 2))
        slopes = [dx * (1 - x), dy * (1 - y[:, None]), dx * x, dy * y[:, None]]
    J = np.stack([B, slope_in_time, slope_in_time * along[:, None, None], *slopes])
    J = J.reshape(-1, A.size)
    error = (A - B).ravel()
    weighted = J / (1 + np.square(error) / (4 * np.square(error).mean() + 1e-6))
    normal = weighted @ J.T
    damping = 1e-3 * normal[0, 0] + 1e-3
    move = np.linalg.solve(normal + damping * np.eye(len(J)), weighted @ error)[1:]
    return (move / max(np.abs(move).max(), 1)).tolist()

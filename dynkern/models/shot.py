"""The fields of one shot that the blend's features are read from, at half the frames' size."""

from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.models import fields
from dynkern.models.bag import STILL_WEIGHT
from dynkern.models.derivatives import along_t
from dynkern.models.working import BLOCK_VOXELS, halve

LAGS = (-0.3, -0.1, 0.1, 0.3)  # seconds
USUAL_RATE = 25
USUAL_CONTRAST = 0.1
IDLE_CHANGE = 3e-4  # a frame with less mean change than this is idle, and counts for less
FULL_FRAMES = 60  # neighbouring frames say much the same, so past this many, up to half are skipped


class Shot(NamedTuple):
    """Each field ends in the axes (frames, H/2, W/2), or can be broadcast to them."""

    weight: np.ndarray  # of each voxel's tuple
    grey: np.ndarray
    frames: np.ndarray  # from here on, at a more usual contrast
    dt: np.ndarray
    sizes: np.ndarray  # (9, ...) of the derivatives at full size
    energy: np.ndarray  # the size of ∂t, squared
    foreground: np.ndarray  # the frames less their mean
    spread: np.ndarray  # of each pixel over the shot
    mean_change: np.ndarray  # of each pixel over the shot
    lagged: np.ndarray  # (4, ...) the frames at LAGS from these
    flow: np.ndarray  # (2, ...)
    acceleration: np.ndarray  # (2, ...)
    overall_bearing: np.ndarray  # (2, ...)
    progress: np.ndarray
    nearness_to_peak: np.ndarray

    def blocks(self) -> list["Shot"]:
        """The same fields, a few frames at a time."""
        return [
            Shot(*(field[..., block, :, :] if field.shape[-3] > 1 else field for field in self))
            for block in _blocks(self.frames)
        ]


def measure_shot(frames: np.ndarray, follows: np.ndarray, rate: float) -> Shot:
    count = len(frames)
    kept: slice | np.ndarray = slice(None)
    if count > FULL_FRAMES:
        kept = np.linspace(0, count - 1, max(FULL_FRAMES, count // 2)).astype(int)
    # At twice the rate, ∂t is half for smooth motion and the same for flicker. Meet halfway.
    pace = (rate / USUAL_RATE) ** 0.5
    dt = along_t(frames, follows, pace)
    sizes = fields.derivative_sizes(frames[kept], dt[kept], along_t(dt, follows, pace)[kept])
    size_x, size_y, size_t = sizes[:3]
    change = size_t + STILL_WEIGHT
    weight, energy = _weights(change) * (count / len(change)), change * change

    # Contrast is partly the lighting and partly the scene, so half of it is taken out.
    gain = np.sqrt(USUAL_CONTRAST / (np.average(size_x + size_y, weights=weight) + 1e-3))
    sizes *= gain
    grey = halve(frames)
    frames, dt = gain * grey, gain * halve(dt)
    foreground = frames - frames.mean(axis=0, dtype=np.float64).astype(np.float32)
    flow = np.hstack([fields.optical_flow(frames[block], dt[block]) for block in _blocks(frames)])
    lags = np.array([[round(lag * rate)] for lag in LAGS])
    return Shot(
        weight=weight,
        grey=grey[kept],
        frames=frames[kept],
        dt=dt[kept],
        sizes=sizes,
        energy=energy,
        foreground=foreground[kept],
        spread=np.sqrt(np.square(foreground).mean(axis=0, keepdims=True)),
        mean_change=size_t.mean(axis=0, keepdims=True),
        lagged=frames[fields.shifted(follows, lags)[:, kept]],
        flow=flow[:, kept],
        acceleration=np.stack([along_t(part, follows, pace)[kept] for part in flow]),
        overall_bearing=fields.bearing(energy.mean(axis=0, keepdims=True), 3),
        progress=fields.progress(change),
        nearness_to_peak=fields.nearness_to_peak(energy),
    )


def _blocks(frames: np.ndarray) -> list[slice]:
    return slices(len(frames), BLOCK_VOXELS // frames[0].size)


def _weights(change: np.ndarray) -> np.ndarray:
    """Change above the noise, evened out so that a few wild frames do not speak for the clip."""
    # Where most of the picture is at rest, the median is the camera's noise.
    weight = np.maximum(change - 2 * _median(change.ravel()), STILL_WEIGHT)
    return weight / (weight.mean(axis=(1, 2), keepdims=True) + IDLE_CHANGE)


def _median(values: np.ndarray) -> np.floating:
    """By sorting: `np.median` partitions, which is several times slower among many equal values."""
    values = np.sort(values)
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2

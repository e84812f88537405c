"""The blend's tuples: one for each 2 × 2 pixels of a frame, joining texture, flow and place.

Much of what tells clips apart is in the covariances between the parts, such as which way things
move at the top of the action, early on. docs/blend.md measures what each part is worth.
"""

import numpy as np

from dynkern.basics.arrays import spans
from dynkern.models import fields
from dynkern.models.bag import PRODUCTS, STILL_WEIGHT, TINY
from dynkern.models.derivatives import BLOCK_VOXELS, DERIVATIVES, along_t, halve, nine_derivatives

LAGS = (-0.3, -0.1, 0.1, 0.3)  # seconds
# The numbers of each part. Mirroring negates a number once for each x in its entry.
PARTS = {
    "fine": ("",) * len(DERIVATIVES),
    "direction": PRODUCTS,
    "coarse": ("",) * 3,
    "background": ("",) * 5,
    "history": ("",) * len(LAGS),
    "flow": ("", "", "x", "y", "xt", "yt", "xx", "yx", "xy", "yy"),
    "place": ("x", "y", "x", "y"),
    "phase": ("",) * 2,
}
MIRROR_SIGNS = np.array(
    [(-1) ** entry.count("x") for part in PARTS.values() for entry in part], np.float32
)
LENGTH = len(MIRROR_SIGNS)

USUAL_RATE = 25
USUAL_CONTRAST = 0.1
IDLE_CHANGE = 3e-4  # a frame with less mean change than this is idle, and counts for less
FULL_FRAMES = 60  # neighbouring frames say much the same, so past this many, up to half are skipped


class Tuples:
    """The tuples of one shot. What needs all its frames comes first, the rest a block at a time."""

    def __init__(self, frames: np.ndarray, follows: np.ndarray, rate: float) -> None:
        count = len(frames)
        kept = np.linspace(0, count - 1, max(min(count, FULL_FRAMES), count // 2)).astype(int)
        # At twice the rate, ∂t is half for smooth motion and the same for flicker. Meet halfway.
        pace = (rate / USUAL_RATE) ** 0.5
        dt = pace * along_t(frames, follows)
        self.sizes = fine_sizes(frames[kept], dt[kept], pace * along_t(dt, follows)[kept])
        change = self.sizes[2] + STILL_WEIGHT
        self.weight = weights(change) * (count / len(kept))

        # Contrast is partly the lighting and partly the scene, so half of it is taken out.
        contrast = np.average(self.sizes[0] + self.sizes[1], weights=self.weight)
        gain = np.sqrt(USUAL_CONTRAST / (contrast + 1e-3))
        self.sizes *= gain
        self.grey = halve(frames)[kept]
        frames, dt = gain * halve(frames), gain * halve(dt)
        self.all_frames, self.frames, self.dt = frames, frames[kept], dt[kept]
        self.background = frames.mean(axis=0, dtype=np.float64).astype(np.float32)
        spread = np.sqrt(np.square(frames - self.background).mean(axis=0))
        self.activity = np.sqrt([spread, self.sizes[2].mean(axis=0)])
        self.lagged = np.stack([fields.shifted(follows, round(lag * rate))[kept] for lag in LAGS])

        blocks = spans(count, BLOCK_VOXELS // frames[0].size)
        flow = np.hstack([fields.optical_flow(frames[b], dt[b]) for b in blocks])
        self.flow = flow[:, kept]
        self.acceleration = pace * np.stack([along_t(part, follows)[kept] for part in flow])
        self.energy = change * change
        self.bearing = fields.bearing(self.energy.mean(axis=0, keepdims=True), 3)
        self.progress, self.climax = fields.progress(change), fields.climax(self.energy)

    def moments(self) -> np.ndarray:
        """Σ w zzᵀ, where z is a tuple followed by 1."""
        moments = np.zeros((LENGTH + 1, LENGTH + 1))
        for block in spans(len(self.frames), BLOCK_VOXELS // self.frames[0].size):
            root_weight = np.sqrt(self.weight[block])
            Z = np.empty((LENGTH + 1, *root_weight.shape), np.float32)
            for row, number in zip(Z[:-1], self.numbers(block), strict=True):
                np.multiply(number, root_weight, out=row)
            Z[-1] = root_weight
            Z = Z.reshape(LENGTH + 1, -1)
            moments += Z @ Z.T
        return moments

    def numbers(self, block: slice) -> list[np.ndarray]:
        """The tuples of some frames, a line for each of PARTS. Factors bring spreads near 0.1."""
        frames, dt, energy = self.frames[block], self.dt[block], self.energy[block]
        x, y, t = root(root(np.stack([*fields.gradient(frames), dt])))
        coarse, coarse_dt = 2 * fields.blur(np.stack([frames, dt]), 1.5)
        foreground = root(frames - self.background)
        flow = self.flow[:, block]
        drift = (flow * energy).sum(axis=(2, 3)) / energy.sum(axis=(1, 2))
        relative = flow - drift[..., None, None]
        variations = np.concatenate([relative, self.acceleration[:, block], *fields.gradient(flow)])
        return [
            *0.1 * np.log(self.sizes[:, block] + 1e-3),
            x * t, y * t, x * y,
            *np.sqrt(np.abs([*fields.gradient(coarse), coarse_dt])),
            0.3 * self.grey[block], foreground, np.abs(foreground), *self.activity,
            *root(self.all_frames[self.lagged[:, block]] - frames),
            *0.2 * np.sqrt(np.abs(flow)), *0.2 * root(variations),
            *0.2 * fields.bearing(energy, 5), *0.2 * self.bearing,
            0.3 * self.progress[block], 0.2 * self.climax[block],
        ]  # fmt: skip


def weights(change: np.ndarray) -> np.ndarray:
    """Change above the noise, evened out so that a few wild frames do not speak for the clip."""
    # Where most of the picture is at rest, the median is the camera's noise.
    weight = np.maximum(change - 2 * np.median(change), STILL_WEIGHT)
    return weight / (weight.mean(axis=(1, 2), keepdims=True) + IDLE_CHANGE)


def fine_sizes(frames: np.ndarray, dt: np.ndarray, dtt: np.ndarray) -> np.ndarray:
    """|d| for the nine derivatives at full size, averaged over 2 × 2 pixels: (9, T, H/2, W/2)."""
    count, height, width = frames.shape
    sizes = np.empty((len(DERIVATIVES), count, height // 2, width // 2), np.float32)
    for block in spans(count, BLOCK_VOXELS // frames[0].size):
        sizes[:, block] = halve(np.abs(nine_derivatives(frames[block], dt[block], dtt[block])))
    return sizes


def root(values: np.ndarray) -> np.ndarray:
    """sign(v) |v|^½."""
    scratch = np.abs(values)
    scratch += TINY
    return np.divide(values, np.sqrt(scratch, out=scratch), out=scratch)

"""The motion bag: one tuple of derivatives for each voxel, and a Gaussian for each scale.

From the nine first and second derivatives d come sign(d)|d|^½ and |d|^½, and from the products
∂x∂t, ∂y∂t and ∂x∂y comes sign(p)|p|^¼. A tuple weighs |∂t| + 1e-6, so what moves counts.
"""

import numpy as np

from dynkern.basics.arrays import Arrays, spans
from dynkern.models.base import ClipModel, Field
from dynkern.models.derivatives import BLOCK_VOXELS, DERIVATIVES, along_t, halve, nine_derivatives
from dynkern.models.vectors import RIDGE, fit_vectors
from dynkern.models.working import at_working_size
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings

MOST_FEATURES = 64  # that are modelled as they are, without a projection
STILL_WEIGHT = 1e-6
SCALES = 3
PRODUCTS = ("xt", "yt", "xy")
# Mirroring negates whatever holds an odd number of ∂x.
MIRROR_SIGNS = np.array(
    [(-1) ** name.count("x") for name in DERIVATIVES + ("",) * len(DERIVATIVES) + PRODUCTS],
    np.float32,
)
TINY = np.float32(1e-24)


class Bag(ClipModel):
    name, version = "bag", 1
    arrays = Field("bag/mean", np.floating), Field("bag/covariance", np.floating)

    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        if clip.frames.ndim == 2:
            mean, covariance = (part[None] for part in fit_vectors(clip.frames, MOST_FEATURES))
        else:
            mean, covariance = fit_bag(at_working_size(clip.frames), clip.follows)
        return {"bag/mean": mean, "bag/covariance": covariance}

    @classmethod
    def mirror(cls, name: str, stack: np.ndarray, settings: FitSettings) -> np.ndarray:
        signs = MIRROR_SIGNS
        return stack * (signs if name == "bag/mean" else np.outer(signs, signs))


def fit_bag(frames: np.ndarray, follows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means (3, 21) and covariances (3, 21, 21) at scales 1, ½ and ¼."""
    moments = [tuple_moments(frames, follows)]
    for _ in range(SCALES - 1):
        frames = halve(frames)
        moments.append(tuple_moments(frames, follows))
    mean, covariance = gaussian(np.stack(moments))
    covariance += RIDGE * np.eye(mean.shape[-1])
    return mean.astype(np.float32), covariance.astype(np.float32)


def gaussian(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and covariance from Σ w zzᵀ, where z is a tuple followed by 1."""
    moments = moments / moments[..., -1:, -1:]
    mean = moments[..., -1, :-1]
    return mean, moments[..., :-1, :-1] - mean[..., :, None] * mean[..., None, :]


def tuple_moments(frames: np.ndarray, follows: np.ndarray) -> np.ndarray:
    dt = along_t(frames, follows)
    dtt = along_t(dt, follows)
    moments = np.zeros((22, 22))
    for block in spans(len(frames), BLOCK_VOXELS // frames[0].size):
        Z = weighted_tuples(frames[block], dt[block], dtt[block])
        moments += Z @ Z.T
    return moments


def weighted_tuples(frames: np.ndarray, dt: np.ndarray, dtt: np.ndarray) -> np.ndarray:
    """√w (tuple, 1) for each voxel, as columns."""
    Z = np.empty((22, *frames.shape), np.float32)
    signed, sizes, products, root_weight = Z[:9], Z[9:18], Z[18:21], Z[21]
    nine = nine_derivatives(frames, dt, dtt)
    np.abs(nine, out=sizes)
    np.sqrt(sizes[2] + STILL_WEIGHT, out=root_weight)
    sizes += TINY
    np.sqrt(sizes, out=sizes)
    np.divide(nine, sizes, out=signed)
    x, y, t = signed[:3] / np.sqrt(sizes[:3])
    products[0], products[1], products[2] = x * t, y * t, x * y
    Z[:21] *= root_weight
    return Z.reshape(22, -1)

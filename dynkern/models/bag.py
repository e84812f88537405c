"""The motion bag: one tuple of derivatives for each voxel, and a Gaussian for each scale.

From the nine first and second derivatives d come sign(d)|d|^½ and |d|^½, and from the products
∂x∂t, ∂y∂t and ∂x∂y comes sign(p)|p|^¼. A tuple weighs |∂t| + 1e-6, so what moves counts.
"""

import math

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.linalg.compiled import compiled
from dynkern.linalg.moments import add_products
from dynkern.models.base import ClipModel, Field
from dynkern.models.derivatives import DERIVATIVES, along_t, flat, nine_derivatives
from dynkern.models.vectors import RIDGE, fit_vectors
from dynkern.models.working import at_working_size, halve
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings

MAX_FEATURES = 64  # Longer feature vectors are first projected to this length.
STILL_WEIGHT = 1e-6
SCALES = 3
PRODUCTS = ("xt", "yt", "xy")
# Mirroring negates whatever holds an odd number of ∂x.
MIRROR_SIGNS = np.array(
    [(-1) ** name.count("x") for name in DERIVATIVES + ("",) * len(DERIVATIVES) + PRODUCTS],
    np.float32,
)
LENGTH = len(MIRROR_SIGNS)


class Bag(ClipModel):
    name, version = "bag", 1
    arrays = Field("bag/mean", np.floating), Field("bag/covariance", np.floating)

    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        if clip.frames.ndim == 2:
            mean, covariance = (part[None] for part in fit_vectors(clip.frames, MAX_FEATURES))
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
    """Σ w zzᵀ, where z is a tuple followed by 1."""
    dt = along_t(frames, follows)
    dtt = along_t(dt, follows)
    Z, moments = np.empty((LENGTH + 1, frames[0].size), np.float32), np.zeros((LENGTH + 1,) * 2)
    _add_moments(flat(frames), flat(dt), flat(dtt), frames.shape[2], Z, moments)
    return moments


@compiled
def _add_moments(
    frames: np.ndarray,
    dt: np.ndarray,
    dtt: np.ndarray,
    width: int,
    Z: np.ndarray,
    moments: np.ndarray,
) -> None:
    for t in range(len(frames)):
        nine_derivatives(frames[t], dt[t], dtt[t], width, Z)
        weigh_tuples(Z)
        add_products(Z, moments)


@compiled
def weigh_tuples(Z: np.ndarray) -> None:
    """Turn each column of Z, which begins with a voxel's nine derivatives, into √w (tuple, 1)."""
    dx, dy, dt, xt, yt, xy, root_weight = Z[0], Z[1], Z[2], Z[18], Z[19], Z[20], Z[21]
    for voxel in range(len(dt)):
        root_weight[voxel] = math.sqrt(abs(dt[voxel]) + np.float32(STILL_WEIGHT))
    for product, one, other in (xt, dx, dt), (yt, dy, dt), (xy, dx, dy):
        for voxel in range(len(dt)):
            p = one[voxel] * other[voxel]
            product[voxel] = math.copysign(math.sqrt(math.sqrt(abs(p))), p) * root_weight[voxel]
    for row in range(9):
        signed, size = Z[row], Z[9 + row]
        for voxel in range(len(dt)):
            size[voxel] = math.sqrt(abs(signed[voxel])) * root_weight[voxel]
            signed[voxel] = math.copysign(size[voxel], signed[voxel])

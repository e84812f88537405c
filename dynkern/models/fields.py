"""Fields over a clip's voxels (T, H, W) that say how its motion sits in space and time."""

from functools import lru_cache

import cv2
import numpy as np

from dynkern.models.derivatives import along_x, along_y


def blur(fields: np.ndarray, sigma: float) -> np.ndarray:
    """Gaussian blur of the last two axes. On frames this small, two products beat any filter."""
    height, width = fields.shape[-2:]
    rows = fields.reshape(-1, width) @ blur_matrix(width, sigma).T
    return blur_matrix(height, sigma) @ rows.reshape(fields.shape)


@lru_cache(maxsize=32)
def blur_matrix(size: int, sigma: float) -> np.ndarray:
    identity = np.eye(size, dtype=np.float32)
    return cv2.GaussianBlur(identity, (1, 0), 0, sigmaY=sigma, borderType=cv2.BORDER_REFLECT)


def gradient(fields: np.ndarray) -> np.ndarray:
    """∂x and ∂y, along a new first axis."""
    both = np.empty((2, *fields.shape), np.float32)
    along_x(fields, out=both[0])
    along_y(fields, out=both[1])
    return both


def optical_flow(frames: np.ndarray, dt: np.ndarray) -> np.ndarray:
    """Lucas and Kanade's flow (2, T, H, W), damped where the picture is flat or a plain edge."""
    dx, dy = gradient(frames)
    xx, xy, yy, xt, yt = blur(np.stack([dx * dx, dx * dy, dy * dy, dx * dt, dy * dt]), 1.5)
    damping = 1e-5 + 0.05 * (xx + yy)
    xx += damping
    yy += damping
    return np.stack([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)


def bearing(energy: np.ndarray, sigma: float) -> np.ndarray:
    """Where the nearby motion lies, in x and y from -1 to 1: a position that needs no origin."""
    near = blur(energy, sigma)
    near += 0.01 * near.mean(axis=(1, 2), keepdims=True)
    return np.tanh(4 * gradient(np.log(near)))


def progress(change: np.ndarray) -> np.ndarray:
    """The share of all change around each pixel that has happened by each frame."""
    near = blur(change, 1)
    so_far = near.cumsum(axis=0)
    return (so_far - near / 2) / so_far[-1]


def climax(energy: np.ndarray) -> np.ndarray:
    """For each frame (T, 1, 1), 1 at the middle of the action, falling to 0 far from it."""
    share = energy.sum(axis=(1, 2), keepdims=True) / energy.sum()
    time = np.arange(len(share)).reshape(share.shape)
    squares = (time - (share * time).sum()) ** 2
    return np.exp(-squares / ((share * squares).sum() + 1)).astype(np.float32)


def shifted(follows: np.ndarray, steps: int) -> np.ndarray:
    """For each frame, the index of the one `steps` later, stopping at the ends of its run."""
    firsts = np.flatnonzero(~follows)
    lasts = np.append(firsts[1:], len(follows)) - 1
    run = np.cumsum(~follows) - 1
    return np.clip(np.arange(len(follows)) + steps, firsts[run], lasts[run])

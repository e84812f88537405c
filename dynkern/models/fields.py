"""Fields over a clip's voxels (T, H, W) that say how its motion sits in space and time."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from dynkern.linalg.compiled import compiled
from dynkern.models.derivatives import DERIVATIVES, flat, gradient, nine_derivatives


def blur(fields: np.ndarray, sigma: float) -> np.ndarray:
    """Gaussian blur of the last two axes. On frames this small, two products beat any filter."""
    height, width = fields.shape[-2:]
    rows = fields.reshape(-1, width) @ blur_matrix(width, sigma)  # which is symmetric
    return blur_matrix(height, sigma) @ rows.reshape(fields.shape)


@lru_cache(maxsize=32)
def blur_matrix(size: int, sigma: float) -> np.ndarray:
    import cv2

    identity = np.eye(size, dtype=np.float32)
    return cv2.GaussianBlur(identity, (1, 0), 0, sigmaY=sigma, borderType=cv2.BORDER_REFLECT)


def log(fields: np.ndarray) -> np.ndarray:
    """Of positive numbers. OpenCV's is four times as fast as NumPy's."""
    import cv2

    return cv2.log(flat(fields)).reshape(fields.shape)


def optical_flow(frames: np.ndarray, dt: np.ndarray) -> np.ndarray:
    """Lucas and Kanade's flow (2, T, H, W), damped where the picture is flat or a plain edge."""
    dx, dy = gradient(frames)
    xx, xy, yy, xt, yt = (blur(p, 1.5) for p in (dx * dx, dx * dy, dy * dy, dx * dt, dy * dt))
    damping = 1e-5 + 0.05 * (xx + yy)
    xx += damping
    yy += damping
    return np.stack([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)


def bearing(energy: np.ndarray, sigma: float) -> np.ndarray:
    """Where the nearby motion lies, in x and y from -1 to 1: a position that needs no origin."""
    near = blur(energy, sigma)
    near += 0.01 * near.mean(axis=(1, 2), keepdims=True)
    return np.tanh(gradient(4 * log(near)))


def progress(change: np.ndarray) -> np.ndarray:
    """The share of all change around each pixel that has happened by each frame."""
    near = blur(change, 1)
    so_far = near.copy()
    for before, frame in pairwise(so_far):  # `cumsum` is far slower along this axis
        frame += before
    return (so_far - near / 2) / so_far[-1]


def nearness_to_peak(energy: np.ndarray) -> np.ndarray:
    """For each frame (T, 1, 1), 1 at the middle of the action, falling to 0 far from it."""
    share = energy.sum(axis=(1, 2), keepdims=True) / energy.sum()
    time = np.arange(len(share)).reshape(share.shape)
    squares = (time - (share * time).sum()) ** 2
    return np.exp(-squares / ((share * squares).sum() + 1)).astype(np.float32)


def shifted(follows: np.ndarray, steps: int | np.ndarray) -> np.ndarray:
    """For each frame, the index of the one `steps` later, stopping at the ends of its run."""
    firsts = np.flatnonzero(~follows)
    lasts = np.append(firsts[1:], len(follows)) - 1
    run = np.cumsum(~follows) - 1
    return np.clip(np.arange(len(follows)) + steps, firsts[run], lasts[run])


def signed_root(values: np.ndarray) -> np.ndarray:
    """sign(v) |v|^½."""
    roots = np.empty(values.shape, np.float32)
    _signed_root(flat(values).reshape(-1), roots.reshape(-1))
    return roots


@compiled
def _signed_root(values: np.ndarray, roots: np.ndarray) -> None:
    for index in range(len(values)):
        roots[index] = math.copysign(math.sqrt(abs(values[index])), values[index])


def derivative_sizes(frames: np.ndarray, dt: np.ndarray, dtt: np.ndarray) -> np.ndarray:
    """|d| for the nine derivatives at full size, averaged over 2 × 2 pixels: (9, T, H/2, W/2)."""
    count, height, width = frames.shape
    sizes = np.empty((len(DERIVATIVES), count, height // 2, width // 2), np.float32)
    nine = np.empty((len(DERIVATIVES), height * width), np.float32)
    _derivative_sizes(flat(frames), flat(dt), flat(dtt), nine, sizes)
    return sizes


@compiled
def _derivative_sizes(
    frames: np.ndarray, dt: np.ndarray, dtt: np.ndarray, nine: np.ndarray, sizes: np.ndarray
) -> None:
    derivatives, count, lines, columns = sizes.shape
    width = 2 * columns
    for t in range(count):
        nine_derivatives(frames[t], dt[t], dtt[t], width, nine)
        for d in range(derivatives):
            for y in range(lines):
                upper, lower = nine[d, 2 * y * width :], nine[d, (2 * y + 1) * width :]
                for x in range(columns):
                    left = abs(upper[2 * x]) + abs(lower[2 * x])
                    right = abs(upper[2 * x + 1]) + abs(lower[2 * x + 1])
                    sizes[d, t, y, x] = (left + right) * np.float32(0.25)

"""Derivatives of frames (T, H, W): central differences, one-sided at the edges and at breaks."""

import cv2
import numpy as np

DERIVATIVES = ("x", "y", "t", "xx", "xy", "xt", "yy", "yt", "tt")
BLOCK_VOXELS = 12_000  # the tuples of this many stay in the processor's cache


def along_x(frames: np.ndarray, out: np.ndarray) -> np.ndarray:
    """∂x of contiguous frames. One pass over the flat array is far faster than one a row."""
    flat = frames.reshape(-1)
    np.subtract(flat[2:], flat[:-2], out=out.reshape(-1)[1:-1])
    out[..., 0] = 2 * (frames[..., 1] - frames[..., 0])
    out[..., -1] = 2 * (frames[..., -1] - frames[..., -2])
    out *= 0.5
    return out


def along_y(frames: np.ndarray, out: np.ndarray) -> np.ndarray:
    np.subtract(frames[..., 2:, :], frames[..., :-2, :], out=out[..., 1:-1, :])
    out[..., 0, :] = 2 * (frames[..., 1, :] - frames[..., 0, :])
    out[..., -1, :] = 2 * (frames[..., -1, :] - frames[..., -2, :])
    out *= 0.5
    return out


def along_t(frames: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """∂t within each run of consecutive frames. A run of one frame has none."""
    steps = np.arange(len(frames))
    before, after = steps - follows, steps + np.append(follows[1:], False)
    change = frames[after]
    change -= frames[before]
    change /= np.maximum(after - before, 1).astype(frames.dtype)[:, None, None]
    return change


def nine_derivatives(frames: np.ndarray, dt: np.ndarray, dtt: np.ndarray) -> np.ndarray:
    """The first and second derivatives, along a new first axis in the order of DERIVATIVES."""
    nine = np.empty((9, *frames.shape), np.float32)
    along_x(frames, out=nine[0])
    along_y(frames, out=nine[1])
    nine[2], nine[8] = dt, dtt
    along_x(nine[:3], out=nine[3:6])
    along_y(nine[1:3], out=nine[6:8])
    return nine


def resize(frames: np.ndarray, height: int, width: int) -> np.ndarray:
    if frames.shape[1:] == (height, width):
        return frames
    return np.stack([cv2.resize(f, (width, height), interpolation=cv2.INTER_AREA) for f in frames])


def halve(frames: np.ndarray) -> np.ndarray:
    """Means of 2 × 2 pixels, for even sides."""
    *counts, height, width = frames.shape
    tall = frames.reshape(-1, width)
    half = cv2.resize(tall, (width // 2, len(tall) // 2), interpolation=cv2.INTER_AREA)
    return half.reshape(*counts, height // 2, width // 2)

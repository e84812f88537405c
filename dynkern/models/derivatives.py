"""Derivatives of float32 frames (T, H, W): central differences, one-sided at edges and breaks.

Within a run of frames they are `np.gradient`'s. The loops see each frame as one flat row, since
a pass over that is far faster than one for each line of pixels.
"""

import numpy as np

from dynkern.linalg.compiled import compiled

DERIVATIVES = ("x", "y", "t", "xx", "xy", "xt", "yy", "yt", "tt")


def flat(frames: np.ndarray) -> np.ndarray:
    """Frames (..., H, W) as rows of pixels, of the one type that the loops are compiled for."""
    rows = np.ascontiguousarray(frames, np.float32)
    return rows.reshape(-1, frames.shape[-2] * frames.shape[-1])


def along_t(frames: np.ndarray, follows: np.ndarray, factor: float = 1.0) -> np.ndarray:
    """∂t within each run of consecutive frames, times `factor`. A run of one frame has none."""
    steps = np.arange(len(frames))
    before, after = steps - follows, steps + np.append(follows[1:], False)
    change = np.empty(frames.shape, np.float32)
    _along_t(flat(frames), before, after, factor, flat(change))
    return change


def gradient(fields: np.ndarray) -> np.ndarray:
    """∂x and ∂y of the last two axes, along a new first axis."""
    both = np.empty((2, *fields.shape), np.float32)
    _gradient(flat(fields), fields.shape[-1], flat(both[0]), flat(both[1]))
    return both


@compiled
def nine_derivatives(
    frame: np.ndarray, dt: np.ndarray, dtt: np.ndarray, width: int, nine: np.ndarray
) -> None:
    """Fill `nine` with a frame's first and second derivatives, in the order of DERIVATIVES."""
    x, y, t, xx, xy = nine[0], nine[1], nine[2], nine[3], nine[4]
    xt, yy, yt, tt = nine[5], nine[6], nine[7], nine[8]
    for pixel in range(len(frame)):
        t[pixel], tt[pixel] = dt[pixel], dtt[pixel]
    _along_x(frame, width, x)
    _along_y(frame, width, y)
    _along_x(x, width, xx)
    _along_x(y, width, xy)
    _along_x(t, width, xt)
    _along_y(y, width, yy)
    _along_y(t, width, yt)


@compiled
def _along_t(
    frames: np.ndarray, before: np.ndarray, after: np.ndarray, factor: float, out: np.ndarray
) -> None:
    for t in range(len(frames)):
        _difference(
            frames[after[t]], frames[before[t]], factor / max(after[t] - before[t], 1), out[t]
        )


@compiled
def _gradient(frames: np.ndarray, width: int, dx: np.ndarray, dy: np.ndarray) -> None:
    for t in range(len(frames)):
        _along_x(frames[t], width, dx[t])
        _along_y(frames[t], width, dy[t])


@compiled
def _along_x(frame: np.ndarray, width: int, out: np.ndarray) -> None:
    _difference(frame[2:], frame, 0.5, out[1:-1])
    for first in range(0, len(frame), width):
        last = first + width - 1
        out[first] = frame[first + 1] - frame[first]
        out[last] = frame[last] - frame[last - 1]


@compiled
def _along_y(frame: np.ndarray, width: int, out: np.ndarray) -> None:
    _difference(frame[width:], frame, 1.0, out[:width])
    _difference(frame[2 * width :], frame, 0.5, out[width:-width])
    _difference(frame[-width:], frame[-2 * width :], 1.0, out[-width:])


@compiled
def _difference(ahead: np.ndarray, behind: np.ndarray, factor: float, out: np.ndarray) -> None:
    for pixel in range(len(out)):
        out[pixel] = (ahead[pixel] - behind[pixel]) * np.float32(factor)

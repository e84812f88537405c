"""Cells: patches of 12 × 12 pixels for one step, overlapping by half. Only moving ones are kept.

A cell's pixels are a bag of features, and so a Gaussian. Its vector is the Gaussian's mean with
the logarithm of its covariance, so that Euclidean distance tells how unlike two cells move.
"""

import math

import numpy as np

from dynkern.timeline.measure.motion import MOVING_SHARE, SQUARE_PIXELS, Motion

WORKING_PIXELS = 180 * 120  # of a frame, once reduced
MIN_SQUARES = 6  # along a side; the flow needs that much room
MEAN_WEIGHT = 2.0  # of the Gaussian's mean in a vector, against its covariance
VARIANCE_FLOOR = 0.2  # differences well under this are noise
CLEAR_PIXELS_A_TICK = 0.15  # the direction of a slower flow is uncertain

CELL = np.dtype(
    [
        ("recording", np.int32),
        ("step", np.int32),
        ("row", np.int16),
        ("column", np.int16),
        ("vector", np.float16, 9 + 45),
        ("velocity", np.float32, 2),  # across and down, in pixels a tick
        ("certainty", np.float32),  # 1 if it all goes one way; 0 if it churns or hardly shifts
        ("change", np.float16),  # of texture in single frames; measured only for fast cells
        ("thickness", np.float16),  # in cells, of the thing that the cell is part of
    ]
)


def working_size(width: float, height: float) -> tuple[int, int]:
    """The width and height to which frames are brought: whole squares, and never many more."""
    squares = WORKING_PIXELS / SQUARE_PIXELS**2
    scale = min(math.sqrt(WORKING_PIXELS / (width * height)), 1) / SQUARE_PIXELS
    most = int(squares / MIN_SQUARES)
    across, down = (min(max(round(side * scale), MIN_SQUARES), most) for side in (width, height))
    return across * SQUARE_PIXELS, down * SQUARE_PIXELS


def grid_shape(width: float, height: float) -> tuple[int, int]:
    """The rows and columns of cells in a frame of this size."""
    across, down = working_size(width, height)
    return down // SQUARE_PIXELS - 1, across // SQUARE_PIXELS - 1


def moving_cells(found: dict[int, Motion], frames: range, step: int) -> np.ndarray:
    """The CELL records of one step, from the motion that was found between its frames."""
    pairs = [found[index] for index in frames[:-1] if index in found]
    if not pairs:
        return np.empty(0, CELL)
    # What changes only once, as a clock's digit does, is not moving.
    times_moving = np.sum([pooled(pair.moving) > MOVING_SHARE for pair in pairs], axis=0)
    moves = times_moving >= min(len(frames) - 1, 2)
    mean = Motion(*(pooled(np.mean(field, axis=0))[moves] for field in zip(*pairs, strict=True)))
    cells = np.zeros(len(mean.moving), CELL)
    cells["step"] = step
    cells["row"], cells["column"] = np.nonzero(moves)
    cells["vector"] = gaussian_vectors(mean.moments)
    cells["velocity"] = mean.flow / mean.moving[:, None]
    shift = np.hypot(*mean.flow.T)
    cells["certainty"] = (shift / (mean.speed + 1e-6)) ** 2 * np.minimum(
        shift / CLEAR_PIXELS_A_TICK, 1
    )
    return cells


def gaussian_vectors(moments: np.ndarray) -> np.ndarray:
    """(N, d + d(d + 1)/2) from the mean products (N, d + 1, d + 1) of d features and a 1."""
    mean = moments[:, -1, :-1]
    values, axes = np.linalg.eigh(moments[:, :-1, :-1] - mean[:, :, None] * mean[:, None, :])
    logarithm = (axes * np.log1p(values.clip(0) / VARIANCE_FLOOR)[:, None]) @ axes.swapaxes(1, 2)
    i, j = np.triu_indices(mean.shape[1])
    return np.hstack([MEAN_WEIGHT * mean, logarithm[:, i, j] * np.where(i == j, 1, math.sqrt(2))])


def pooled(grid: np.ndarray) -> np.ndarray:
    """The mean of every 2 × 2 neighbours along the first two axes."""
    rows = grid[1:] + grid[:-1]
    return (rows[:, 1:] + rows[:, :-1]) / 4

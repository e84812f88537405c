"""The size at which the models that do not depend on where pixels lie see their frames."""

import numpy as np

from dynkern.models.derivatives import resize

WORKING_PIXELS = 64 * 48
LEAST_SIDE = 8  # one patch


def at_working_size(frames: np.ndarray) -> np.ndarray:
    return resize(np.ascontiguousarray(frames, np.float32), *working_size(*frames.shape[1:]))


def working_size(height: int, width: int) -> tuple[int, int]:
    """About WORKING_PIXELS at most, with sides that patches and two halvings divide evenly."""
    shrink = min((WORKING_PIXELS / (height * width)) ** 0.5, 1)
    sides = 4 * np.rint([height * shrink / 4, width * shrink / 4])
    height, width = sides.clip(LEAST_SIDE, WORKING_PIXELS // LEAST_SIDE)
    return int(height), int(width)

"""The size at which the models that do not depend on where pixels lie see their frames."""

from functools import cache

import numpy as np

from dynkern.basics.limits import MIN_SIDE

WORKING_PIXELS = 64 * 48
BLOCK_VOXELS = 48_000  # So many are worked on at a time, to stay in the processor's cache.


def at_working_size(frames: np.ndarray) -> np.ndarray:
    _keep_freed_memory()
    # Read-only frames would have every loop compiled a second time.
    frames = np.require(frames, np.float32, ["C_CONTIGUOUS", "WRITEABLE"])
    return resize(frames, *working_size(*frames.shape[1:]))


@cache
def _keep_freed_memory() -> None:
    """Free one large block, after which glibc reuses smaller ones (see M_MMAP_THRESHOLD).

    Otherwise it hands temporary arrays back to the system, and page faults double a fit's time.
    """
    np.empty(2**24, np.uint8)


def working_size(height: int, width: int) -> tuple[int, int]:
    """About WORKING_PIXELS at most, with sides that patches and two halvings divide evenly."""
    shrink = min((WORKING_PIXELS / (height * width)) ** 0.5, 1)
    sides = 4 * np.rint([height * shrink / 4, width * shrink / 4])
    height, width = sides.clip(MIN_SIDE, WORKING_PIXELS // MIN_SIDE)
    return int(height), int(width)


def resize(frames: np.ndarray, height: int, width: int) -> np.ndarray:
    import cv2

    if frames.shape[1:] == (height, width):
        return frames
    return np.stack([cv2.resize(f, (width, height), interpolation=cv2.INTER_AREA) for f in frames])


def halve(frames: np.ndarray) -> np.ndarray:
    """Means of 2 × 2 pixels, for even sides."""
    import cv2

    *counts, height, width = frames.shape
    tall = frames.reshape(-1, width)
    half = cv2.resize(tall, (width // 2, len(tall) // 2), interpolation=cv2.INTER_AREA)
    return half.reshape(*counts, height // 2, width // 2)

"""What reading a file yields."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Clip:
    """A stretch of one file, ready to be modelled."""

    frames: np.ndarray  # (T, height, width) float32 grey in 0..1, or (T, d) feature vectors
    times: np.ndarray  # (T,) seconds from the start of the file, increasing
    follows: np.ndarray  # (T,) bool: is this frame one step after the one before? False at 0
    start: float  # seconds
    end: float  # seconds, past the last frame
    rate: float  # frames a second, after thinning
    whole: bool  # the clip stands for the whole file, so its name has no span
    resolution: tuple[int, int]  # width and height of the source, upright and without bars
    reader: str  # "opencv", "pyav", "images" or "npy"
    thumbnail: bytes  # one JPEG; empty for feature vectors
    preview: bytes  # one image of PREVIEW_FRAMES frames side by side; empty for feature vectors


PREVIEW_FRAMES = 12

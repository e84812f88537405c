"""One decoded frame, which costs nothing more until its pixels are asked for."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

# From the levels of video, where black is 16 and white 235, to 0..255.
EXPANDED = np.rint((np.arange(256) - 16) * 255 / 219).clip(0, 255).astype(np.uint8)


@dataclass
class Picture:
    """It is upright, and good only until the next frame is decoded, unless it is `kept`."""

    fetch: Callable[[], np.ndarray]
    video_levels: bool = False  # the pixels are a luma plane of 16..235

    def __post_init__(self) -> None:
        self._pixels: np.ndarray | None = None

    @property
    def pixels(self) -> np.ndarray:
        """BGR or grey, uint8 or float32 in 0..1, before `levelled`; or a feature vector."""
        if self._pixels is None:
            self._pixels = self.fetch()
        return self._pixels

    def levelled(self, part: np.ndarray) -> np.ndarray:
        """Some of the pixels, or means of them, with black at 0."""
        return cv2.LUT(part, EXPANDED) if self.video_levels else part

    def grey(self) -> np.ndarray:
        return self.levelled(as_grey(self.pixels))

    def colour(self) -> np.ndarray:
        """BGR, uint8."""
        pixels = as_bytes(self.levelled(self.pixels))
        return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)

    def kept(self) -> "Picture":
        return Picture(self.pixels.copy().view, self.video_levels)


def as_grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if pixels.ndim == 3 else pixels


def as_bytes(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.dtype == np.uint8 else cv2.convertScaleAbs(pixels.clip(0, 1), alpha=255)

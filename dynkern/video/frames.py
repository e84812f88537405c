"""One decoded frame, from which grey, colour and any size are computed on demand."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video.geometry import EVERYTHING, Box, Size, fitted

# From the levels of video, where black is 16 and white is 235, to 0..255.
EXPANDED_LEVELS = np.rint((np.arange(256) - 16) * 255 / 219).clip(0, 255).astype(np.uint8)
# Halving stops at this width, because upright video is squeezed least from side to side.
MIN_HALVED_WIDTH = 128
MAX_SHRUNK_BYTES = 2**16


class Chroma(NamedTuple):
    """The planes that add colour to a luma plane. They show the same picture, at any size."""

    blue: np.ndarray
    red: np.ndarray
    shares: tuple[float, float]  # of red and of blue in luma

    def changed(self, change: Callable[[np.ndarray], np.ndarray]) -> "Chroma":
        return Chroma(change(self.blue), change(self.red), self.shares)


@dataclass(eq=False)
class Frame:
    """An upright frame, which costs nothing beyond its decoding until its pixels are asked for.

    The pixels may be the decoder's own, so they are good only until the next frame is decoded.
    What `grey`, `colour` and `kept` return is the caller's to keep.
    """

    time: float  # seconds from the source's first frame
    fetch: Callable[[], np.ndarray]
    pixel_aspect: float = 1.0  # the width of a pixel over its height
    video_levels: bool = False  # the pixels are a luma plane that runs from 16 to 235
    chroma: Callable[[], Chroma] | None = None  # if the pixels are luma, and colour is at hand
    is_lasting: bool = False  # the reader never writes over these pixels, so they need no copy
    _pixels: np.ndarray | None = field(default=None, init=False, repr=False)

    @property
    def pixels(self) -> np.ndarray:
        """As the reader gave them: BGR or grey, uint8 or float32 in 0..1; or a feature vector."""
        if self._pixels is None:
            self._pixels = self.fetch()
        return self._pixels

    @property
    def is_picture(self) -> bool:
        """False for a feature vector, which has `values` and nothing else."""
        return self.pixels.ndim > 1

    @property
    def has_colour(self) -> bool:
        return self.chroma is not None or self.pixels.ndim == 3

    @property
    def size(self) -> Size:
        if not self.is_picture:
            raise InputError("holds feature vectors, which have no pictures. Name a video.")
        return self.pixels.shape[1], self.pixels.shape[0]

    def shown_size(self, side: float = math.inf) -> Size:
        """The size in square pixels, with no side longer than `side`."""
        width, height = self.size
        return fitted(width * self.pixel_aspect, height, side)

    def grey(self, size: Size | None = None, box: Box | None = None) -> np.ndarray:
        """(height, width) uint8: the part in `box`, resized to `size`."""
        return as_bytes(self.values(size or self.cropped(box).size, box))

    def colour(self, size: Size | None = None, box: Box | None = None) -> np.ndarray:
        """(height, width, 3) uint8 BGR: the part in `box`, resized to `size`."""
        part = self.cropped(box)
        size = size or part.size
        pixels = resized(part.pixels, size)
        if part.chroma:
            blue, red, shares = part.chroma().changed(partial(resized, size=size))
            return cv2.transform(cv2.merge([pixels, blue, red]), _to_bgr(shares, self.video_levels))
        pixels = as_bytes(self.levelled(pixels))
        return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)

    def values(self, size: Size, box: Box | None = None) -> np.ndarray:
        """As `grey`, but floats stay float32 in 0..1, and a feature vector is left as it is."""
        if not self.is_picture:
            return self.pixels
        grey = as_grey(_halved(self.cropped(box).pixels, size))
        return self.levelled(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))

    def levelled(self, pixels: np.ndarray) -> np.ndarray:
        """Some of `pixels`, or means of them, with black at 0."""
        return cv2.LUT(pixels, EXPANDED_LEVELS) if self.video_levels else pixels

    def grey_of(self, pixels: np.ndarray) -> np.ndarray:
        """The grey of some of `pixels`, with black at 0."""
        return self.levelled(as_grey(pixels))

    def cropped(self, box: Box | None) -> "Frame":
        if box in (None, EVERYTHING) or not self.is_picture:
            return self
        chroma = self.chroma and partial(_cropped_chroma, self.chroma, box, self.size)
        return self._with(self.pixels[box], chroma)

    def halved(self, size: Size) -> "Frame":
        """The frame at fewer pixels, which gives the same pictures of `size` at less cost."""
        return self._with(_halved(self.pixels, size), self.chroma)

    def kept(self, size: Size | None = None) -> "Frame":
        """A copy that stays good after the next frame is decoded.

        With `size`, it takes little memory, and is good only for a quick picture of that size.
        """
        pixels = _halved(self.pixels, size) if size else self.pixels
        shrinks = size is not None and pixels.nbytes > MAX_SHRUNK_BYTES
        pixels = cv2.resize(pixels, size) if shrinks else pixels.copy()
        if not self.chroma:
            return self._with(pixels, None)
        half = size and (max(size[0] // 2, 1), max(size[1] // 2, 1))
        sample = partial(cv2.resize, dsize=half, interpolation=cv2.INTER_NEAREST)
        chroma = self.chroma().changed(sample if half else np.copy)
        return self._with(pixels, lambda: chroma)

    def _with(self, pixels: np.ndarray, chroma: Callable[[], Chroma] | None) -> "Frame":
        return Frame(self.time, pixels.view, self.pixel_aspect, self.video_levels, chroma)


def _cropped_chroma(whole: Callable[[], Chroma], box: Box, size: Size) -> Chroma:
    def scaled(lines: slice, length: int, new_length: int) -> slice:
        start, stop, _ = lines.indices(length)
        return slice(start * new_length // length, -(-stop * new_length // length))

    chroma = whole()
    part = tuple(map(scaled, box, size[::-1], chroma.blue.shape))
    return chroma.changed(lambda plane: plane[part])


@cache
def _to_bgr(shares: tuple[float, float], video_levels: bool) -> np.ndarray:
    """The matrix (3, 4) from luma, the two chromas and 1 to BGR, by ITU-T H.273."""
    red, blue = shares
    luma = np.array([blue, 1 - red - blue, red])
    forward = np.array(
        [luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)]
    )
    if video_levels:
        forward *= np.array([[219], [224], [224]]) / 255
    back = np.linalg.inv(forward)
    return np.column_stack([back, -back @ (16 * video_levels, 128, 128)])


def as_grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if pixels.ndim == 3 else pixels


def as_bytes(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.dtype == np.uint8 else cv2.convertScaleAbs(pixels.clip(0, 1), alpha=255)


def resized(pixels: np.ndarray, size: Size) -> np.ndarray:
    """A new picture that is close to the mean over each area, and several times quicker."""
    return cv2.resize(_halved(pixels, size), size, interpolation=cv2.INTER_AREA)


def _halved(pixels: np.ndarray, size: Size) -> np.ndarray:
    """Halving has a fast path in OpenCV; averaging over any other area costs several times more."""
    least_width, least_height = max(size[0], MIN_HALVED_WIDTH), size[1]
    height, width = pixels.shape[:2]
    while width >= 2 * least_width and height >= 2 * least_height:
        if width >= 8 * least_width and height >= 8 * least_height:
            pixels = pixels[2::4]  # this far from the goal, one row in four is sample enough
            width, height = round(width / 4), len(pixels)
        else:
            width, height = round(width / 2), round(height / 2)
        pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR)
    return pixels

"""Laying another file's picture over ours, to a fraction of a pixel."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, Self

import cv2
import numpy as np

from dynkern.copies.stretch import Rect, Stretch
from dynkern.copies.verify.patches import CELL_PIXELS, SAMPLE_PIXELS, band_passed
from dynkern.video.geometry import Size

RIM_SHARE = 0.03  # of a side: so thin a strip, which only we show, is overscan and no loss
BORDER_PIXELS = 6  # beside the edge of the shared picture, whose band-pass sees what lies outside
REFINING_PIXELS = 80 * 45, 160 * 90, 480 * 270  # the sizes at which it is refined, in turn


class Masks(NamedTuple):
    shared: np.ndarray  # uint8 at full size: 1 where both files show the picture
    ours: np.ndarray  # float32 at the size of a band-pass: 1 where ours counts, also in our bars
    theirs: np.ndarray  # likewise: 1 where theirs counts


@dataclass(frozen=True, eq=False)
class Registration:
    """Each frame runs from 0 to 1 both ways, whatever its size."""

    to_theirs: np.ndarray  # (3, 3), affine: from a point of our frame to that of theirs
    our_picture: Rect  # inside the bars
    their_picture: Rect
    _masks: dict[Size, Masks] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, stretch: Stretch, ours: Rect, theirs: Rect) -> Self:
        """As far as the tracks tell it, which is to a few hundredths of a side."""
        undone = np.eye(3)
        for _ in range(stretch.turn // 90):
            undone = np.array([[0, 1, 0], [-1, 0, 1], [0, 0, 1]]) @ undone
        if stretch.mirrored:
            undone = np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]]) @ undone
        from_ours = np.linalg.inv(_onto(ours) @ _onto(stretch.crop))
        return cls(_onto(theirs) @ _onto(stretch.other_crop) @ undone @ from_ours, ours, theirs)

    def their_pixels(self, size: Size) -> np.ndarray:
        """How many pixels of their frame, if it has that size, span our width and our height."""
        return np.linalg.norm(np.diag(size) @ self.to_theirs[:2, :2], axis=0)

    def laid(self, theirs: np.ndarray, size: Size) -> np.ndarray:
        """Their picture as it lies in our frame, at that size."""
        return resampled(theirs, size, self.to_theirs)

    def masks(self, size: Size) -> Masks:
        if size not in self._masks:
            ours = _filled(self.our_picture, size, np.eye(3))
            shared = ours & _filled(self.their_picture, size, self.to_theirs)
            border = min(BORDER_PIXELS, min(size) // 12)
            inner = cv2.erode(shared, np.ones((2 * border + 1,) * 2, np.uint8))
            rim = [2 * (BORDER_PIXELS + round(RIM_SHARE * side)) + 1 for side in size[::-1]]
            outside = 1 - cv2.dilate(shared, np.ones(rim, np.uint8))
            sampled = (m[::SAMPLE_PIXELS, ::SAMPLE_PIXELS] for m in (inner + outside, inner))
            self._masks[size] = Masks(inner, *(mask.astype(np.float32) for mask in sampled))
        return self._masks[size]

    def refined(self, ours: np.ndarray, theirs: np.ndarray) -> "Registration":
        """The registration under which two pictures agree best, if it is clearly better."""
        full, found = ours.shape[::-1], self
        sizes = list(dict.fromkeys(whole_cells(full, pixels) for pixels in REFINING_PIXELS))
        for size in sizes:
            model, laid = _edges(resampled(ours, size)), _edges(found.laid(theirs, size))
            stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-4
            start, mask = np.eye(2, 3, dtype=np.float32), found.masks(size).shared
            with suppress(cv2.error):  # it does not converge if the pictures have nothing in common
                _, step = cv2.findTransformECC(model, laid, start, cv2.MOTION_AFFINE, stop, mask, 3)
                shift = np.linalg.inv(_to_pixels(size)) @ [*step, [0, 0, 1]] @ _to_pixels(size)
                found = replace(found, to_theirs=found.to_theirs @ shift)
        before, after = (one._misfit(ours, theirs, sizes[-1]) for one in (self, found))
        return found if after < min(0.9 * before, 0.5) else self

    def _misfit(self, ours: np.ndarray, theirs: np.ndarray, size: Size) -> float:
        mask = self.masks(size).theirs
        a, b = (band_passed(p) * mask for p in (resampled(ours, size), self.laid(theirs, size)))
        return 1 - float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))


def whole_cells(size: tuple[float, float], most_pixels: float) -> Size:
    """A size of about that shape, no larger, which holds whole cells of patches."""
    scale = min(1, (most_pixels / (size[0] * size[1])) ** 0.5)
    width, height = (max(2, int(side * scale / CELL_PIXELS + 1e-6)) * CELL_PIXELS for side in size)
    return width, height


def resampled(picture: np.ndarray, size: Size, to_picture: np.ndarray | None = None) -> np.ndarray:
    """A picture at another size. `to_picture` maps the new frame to the picture's own."""
    placing = tuple((np.eye(3) if to_picture is None else to_picture).flat)
    while (warp := _warp(picture.shape[::-1], size, placing)).least_step >= 2:
        picture = halved(picture)
    if max(warp.sigmas) > 0.35:  # interpolation alone would skip pixels
        picture = cv2.GaussianBlur(picture, (5, 5), warp.sigmas[0], sigmaY=warp.sigmas[1])
    if warp.is_whole:
        return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)  # which is quicker
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, warp.matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


class _Warp(NamedTuple):
    matrix: np.ndarray  # (2, 3): from the new picture's pixels to the old one's
    least_step: float  # old pixels for each new one, across or down
    sigmas: tuple[float, float]  # of the blur that keeps it from aliasing
    is_whole: bool  # the new picture shows all of the old one, the same way up


@lru_cache(64)
def _warp(old: Size, new: Size, placing: tuple[float, ...]) -> _Warp:
    matrix = (_to_pixels(old) @ np.reshape(placing, (3, 3)) @ np.linalg.inv(_to_pixels(new)))[:2]
    steps = np.linalg.norm(matrix[:, :2], axis=1)
    across, down = 0.45 * np.sqrt(np.maximum(steps**2 - 1, 0.01))
    return _Warp(matrix, steps.min(), (across, down), np.allclose(placing, np.eye(3).flat))


def halved(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape
    return cv2.resize(picture, (width // 2, height // 2), interpolation=cv2.INTER_LINEAR)


def _onto(box: Rect) -> np.ndarray:
    """The map from the unit square onto a rectangle."""
    left, top, right, bottom = box
    return np.array([[right - left, 0, left], [0, bottom - top, top], [0, 0, 1]])


def _to_pixels(size: Size) -> np.ndarray:
    """The map from the unit square to OpenCV's coordinates, in which pixels' middles are whole."""
    return np.array([[size[0], 0, -0.5], [0, size[1], -0.5], [0, 0, 1]])


def _filled(box: Rect, size: Size, to_box_frame: np.ndarray) -> np.ndarray:
    """A uint8 mask of a rectangle in another frame."""
    ones = np.ones((256, 256), np.uint8)
    matrix = _to_pixels((256, 256)) @ np.linalg.inv(_onto(box)) @ to_box_frame
    matrix = matrix @ np.linalg.inv(_to_pixels(size))
    return cv2.warpAffine(ones, matrix[:2], size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)


def _edges(picture: np.ndarray) -> np.ndarray:
    """With strong edges toned down, so that a logo or a caption cannot pull the fit."""
    values = picture.astype(np.float32)
    return np.tanh((values - cv2.GaussianBlur(values, (0, 0), 4)) / 16)

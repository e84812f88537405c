"""Telling a fixed logo, which loses nothing, from a caption, a stamp or a blurred patch."""

from typing import NamedTuple

import cv2
import numpy as np

from dynkern.copies.stretch import Rect
from dynkern.copies.verify import patches
from dynkern.copies.verify.registration import Masks

MIN_MOMENTS = 4  # fewer cannot show that a mark is fixed
MAX_AREA_SHARE, MAX_WIDTH_SHARE = 0.08, 0.28  # of the frame; a wider mark is a line of text
CORNER_SHARE = 0.4  # of each side
CHANGING_GREY_LEVELS = 4.0  # the standard deviation in time of a picture that changes
MAX_UNSTEADY_SHARE = 0.3  # of a mark's strength
ONE_SIDED_TIMES = 2.5  # by which a mark stands out in one file; two different marks give about 1
MIN_VISIBLE_TIMES = 0.2  # or plain ground would pass for a logo that hides the other's counter


class Logo(NamedTuple):
    box: Rect
    is_ours: bool

    def is_like(self, other: "Logo") -> bool:
        """Whether the two are in the same file and overlap."""
        corners = np.array([self.box, other.box])
        meet = corners[:, :2].max(axis=0) < corners[:, 2:].min(axis=0)
        return self.is_ours == other.is_ours and bool(meet.all())


class MarkMeasures(NamedTuple):
    """Of an area in which the two files' mean pictures differ."""

    area_share: float
    width_share: float
    in_a_corner: bool
    contrast_times: float  # of the marked picture over the other, where they differ
    stillness_times: float  # how much less the marked picture varies there, if only by noise
    unsteady_share: float  # what no fixed mark over the other picture explains, at its worst
    covers_change: bool  # the other picture changes in this area
    picture_changes: bool  # it changes anywhere
    is_blur: bool  # the other picture is the marked one, blurred

    @property
    def is_logo(self) -> bool:
        """A logo is small, fixed, visible, in one file only, and evidently no part of the scene."""
        laid_over = self.covers_change or (
            self.in_a_corner and self.picture_changes and not self.is_blur
        )
        return (
            self.area_share <= MAX_AREA_SHARE
            and self.width_share <= MAX_WIDTH_SHARE
            and self.unsteady_share <= MAX_UNSTEADY_SHARE
            and max(self.contrast_times, self.stillness_times) >= ONE_SIDED_TIMES
            and self.contrast_times >= MIN_VISIBLE_TIMES
            and laid_over
        )


def find_logos(ours: np.ndarray, theirs: np.ndarray, masks: Masks) -> list[Logo]:
    """From aligned pictures (moments, H, W) that are spread over the time compared."""
    means = [stack.mean(axis=0, dtype=np.float32) for stack in (ours, theirs)]
    bands = patches.band_passed(means[0]) * masks.ours, patches.band_passed(means[1]) * masks.theirs
    changes = float(np.quantile(theirs[:, ::4, ::4].std(axis=0), 0.99)) > CHANGING_GREY_LEVELS
    # The letters of one word are one mark, and are judged together.
    excess = cv2.dilate(patches.excess(*bands), np.ones((3, 3), np.uint8))
    logos = []
    for area in patches.areas(excess):
        box = Rect(area.left, area.top, area.right, area.bottom)
        gap = np.square(_within(bands[0] - bands[1], box))
        contrasts = [float(np.sqrt((gap * _within(band, box) ** 2).sum())) + 1e-3 for band in bands]
        for is_ours, stacks in ((True, (ours, theirs)), (False, (theirs, ours))):
            times = contrasts[0] / contrasts[1] if is_ours else contrasts[1] / contrasts[0]
            if _measured(box, *stacks, times, changes).is_logo:
                logos.append(Logo(box, is_ours))
                break
    return logos


def _measured(
    box: Rect, marked: np.ndarray, other: np.ndarray, contrast_times: float, changes: bool
) -> MarkMeasures:
    left, top, right, bottom = box
    X, Y = (_within(stack, box).astype(np.float32) for stack in (marked, other))
    x, y = X.mean(axis=0), Y.mean(axis=0)
    X, Y, mark = X - x, Y - y, x - y - np.median((x - y)[[0, -1]])
    # Under a fixed mark of any opacity, each pixel is a fixed linear function of the other's.
    gains = ((X * Y).sum(axis=0) / ((Y * Y).sum(axis=0) + 1)).clip(0, 2)
    unsteady = np.sqrt(np.square(X - gains * Y).sum(axis=0) / (len(X) - 2))
    least_blurred = min(_worst(cv2.GaussianBlur(x, (0, 0), sigma) - y) for sigma in (2, 4, 8))
    strong = np.abs(mark) >= _worst(mark) / 2
    varying = np.quantile(Y.std(axis=0)[strong], 0.25), np.quantile(X.std(axis=0)[strong], 0.75)
    *_, width, height = cv2.boundingRect(strong.view(np.uint8))
    return MarkMeasures(
        area_share=width * height / marked[0].size,
        width_share=width / max(marked.shape[1:]),
        in_a_corner=max(min(right, 1 - left), min(bottom, 1 - top)) <= CORNER_SHARE,
        contrast_times=contrast_times,
        stillness_times=float(varying[0] / (varying[1] + 0.2)),
        unsteady_share=_worst(unsteady) / (_worst(mark) + 1e-3),
        covers_change=float(np.quantile(Y.std(axis=0), 0.25)) > CHANGING_GREY_LEVELS,
        picture_changes=changes,
        is_blur=least_blurred < 0.3 * _worst(mark),
    )


def _within(pictures: np.ndarray, box: Rect) -> np.ndarray:
    height, width = pictures.shape[-2:]
    left, top, right, bottom = np.rint(np.multiply(box, (width, height) * 2)).astype(int)
    return pictures[..., top:bottom, left:right]


def _worst(values: np.ndarray) -> float:
    """The root mean square in the small square where it is greatest."""
    return float(np.sqrt(cv2.blur(np.square(values), (patches.CELL_PIXELS,) * 2).max()))

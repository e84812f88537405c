"""Decoded frames of a cut and of a source, brought onto one grid and compared."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynkern.copies.conform.looks import looks, misfits, part_of, resampled
from dynkern.copies.conform.placement import registered, shown_part
from dynkern.copies.conform.reels import GreyReel
from dynkern.copies.conform.section import CutSection
from dynkern.copies.stretch import Rect

GRID_PIXELS = 72 * 40
SURROUND_PIXELS = 2.0
PATCH_PIXELS = 8
SMALLEST_PART = 0.1  # of a source's side: a placement that leaves less is surely wrong
EXACT_MISFIT = 0.008  # no other placement could do much better
USUAL_LEAD = 1.25  # times the best misfit, that a usual placement may have and still be chosen


@dataclass(frozen=True, eq=False)
class Comparison:
    """A few frames of the cut and a band of the reel's, on the part that all of them show."""

    section: CutSection
    frames: range
    placements: np.ndarray  # (len(frames), 4)
    reel: GreyReel
    band: slice

    @cached_property
    def part(self) -> Rect:
        some = self.placements[[0, len(self.frames) // 2, -1]].tolist()
        left, top, right, bottom = shown_part(map(Rect._make, some), self.section.lit(self.frames))
        return Rect(left, top, max(right, left + SMALLEST_PART), max(bottom, top + SMALLEST_PART))

    @cached_property
    def shape(self) -> tuple[int, int]:
        """No finer than either side's frames."""
        window = part_of(Rect(*self.placements[0]), self.part)
        sides = [
            np.abs([box.bottom - box.top, box.right - box.left]) * frames.shape[1:]
            for box, frames in ((self.part, self.reel.frames), (window, self.section.frames))
        ]
        height, width = np.minimum(*sides)
        scale = min(math.sqrt(GRID_PIXELS / (height * width)), 1)
        return max(round(height * scale), 4), max(round(width * scale), 4)

    @cached_property
    def ours(self) -> np.ndarray:
        """The looks of the cut's frames."""
        pictures = [
            resampled(self.section.frames[frame], part_of(Rect(*placement), self.part), self.shape)
            for frame, placement in zip(self.frames, self.placements.tolist(), strict=True)
        ]
        return looks(np.array(pictures), SURROUND_PIXELS)

    @cached_property
    def theirs(self) -> np.ndarray:
        """The looks of the band's frames."""
        return looks(resampled(self.reel.frames[self.band], self.part, self.shape), SURROUND_PIXELS)

    def misfits(self) -> np.ndarray:
        return misfits(self.ours, self.theirs, PATCH_PIXELS)

    def best_placement(self, usual: list[Rect]) -> tuple[Rect, float]:
        """That of the first frame, and its misfit.

        In a pan, a wrong frame that is wrongly placed fits nearly as well as the truth. So each of
        the neighbouring frames is placed for itself, and the `usual` placements win a near tie.
        """
        picture, theirs = self.section.frames[self.frames[0]].astype(np.float32), self.theirs

        def row(placement: Rect, among: slice = slice(None)) -> np.ndarray:
            ours = resampled(picture[None], part_of(placement, self.part), self.shape)
            return misfits(looks(ours, SURROUND_PIXELS), theirs[among], PATCH_PIXELS)[0]

        def improved(placement: Rect, number: int) -> tuple[float, Rect, int]:
            moved = registered(picture, placement, self.part, theirs[number], SURROUND_PIXELS, 3)
            return float(row(moved, slice(number, number + 1))[0]), moved, number

        rows = {one: row(one) for one in dict.fromkeys([*usual, Rect(*self.placements[0])])}
        start = min(rows, key=lambda placement: rows[placement].min())
        if start in usual and rows[start].min() < EXACT_MISFIT:
            return start, float(rows[start].min())
        best = improved(start, int(rows[start].argmin()))
        for placement in usual:
            if rows[placement].min() < USUAL_LEAD * best[0]:
                return placement, float(rows[placement].min())
        if (number := int(row(best[1]).argmin())) != best[2]:
            best = min(best, improved(best[1], number))
        for direction in -1, 1:
            while 0 <= best[2] + direction < len(theirs):
                further = improved(best[1], best[2] + direction)
                if further[0] > 0.97 * best[0]:
                    break
                best = further
        return best[1], best[0]

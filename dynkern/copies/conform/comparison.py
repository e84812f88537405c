"""Decoded frames of a cut and of a source, brought onto one grid and compared."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynkern.copies.conform.looks import looks, misfits, part_of, resampled
from dynkern.copies.conform.placement import registered, shown_part
from dynkern.copies.conform.reels import Reel
from dynkern.copies.conform.section import Section
from dynkern.copies.stretch import Rect

GRID_PIXELS = 80 * 45
SURROUND_PIXELS = 2.0
PATCH_PIXELS = 9
SMALLEST_PART = 0.1  # of a source's side: a placement that leaves less is surely wrong


@dataclass(frozen=True, eq=False)
class Comparison:
    """Of a few frames of the cut, on the part of the source that all of them show."""

    section: Section
    frames: range
    placements: np.ndarray  # (len(frames), 4)
    reel: Reel

    @cached_property
    def part(self) -> Rect:
        ends = (Rect(*self.placements[end]) for end in (0, len(self.frames) // 2, -1))
        left, top, right, bottom = shown_part(ends, self.section.lit(self.frames))
        return Rect(left, top, max(right, left + SMALLEST_PART), max(bottom, top + SMALLEST_PART))

    @cached_property
    def shape(self) -> tuple[int, int]:
        """No finer than either side's frames."""
        part, window = self.part, part_of(Rect(*self.placements[0]), self.part)
        sides = [
            np.abs([box.bottom - box.top, box.right - box.left]) * frames.shape[1:]
            for box, frames in ((part, self.reel.frames), (window, self.section.frames))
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

    def theirs(self, numbers: slice | np.ndarray) -> np.ndarray:
        """The looks of some frames of the reel."""
        return looks(resampled(self.reel.frames[numbers], self.part, self.shape), SURROUND_PIXELS)

    def misfits(self, numbers: slice) -> np.ndarray:
        return misfits(self.ours, self.theirs(numbers), PATCH_PIXELS)


def best_placement(
    section: Section, frame: int, guess: Rect, usual: list[Rect], reel: Reel, band: slice
) -> tuple[Rect, float]:
    """The placement of one frame, whose source is among a `band` of frames, and its misfit.

    In a pan, a wrong frame with a wrong placement fits nearly as well as the truth. So each of the
    neighbouring frames gets a placement of its own, and the `usual` placements win a near tie.
    """
    grid = Comparison(section, range(frame, frame + 1), np.array([guess]), reel)
    picture, theirs = section.frames[frame].astype(np.float32), grid.theirs(band)

    def row(placement: Rect, among: slice = slice(None)) -> np.ndarray:
        ours = resampled(picture[None], part_of(placement, grid.part), grid.shape)
        return misfits(looks(ours, SURROUND_PIXELS), theirs[among], PATCH_PIXELS)[0]

    def improved(placement: Rect, number: int) -> tuple[float, Rect, int]:
        moved = registered(picture, placement, grid.part, theirs[number], SURROUND_PIXELS, 3)
        return float(row(moved, slice(number, number + 1))[0]), moved, number

    rows = {placement: row(placement) for placement in [*usual, guess]}
    start = min(rows, key=lambda placement: rows[placement].min())
    best = improved(start, int(rows[start].argmin()))
    for placement in usual:
        if rows[placement].min() < 1.25 * best[0]:
            return placement, float(rows[placement].min())
    best = min(best, improved(best[1], int(row(best[1]).argmin())))
    for direction in -1, 1:
        while 0 <= best[2] + direction < len(theirs):
            further = improved(best[1], best[2] + direction)
            if further[0] > 0.97 * best[0]:
                break
            best = further
    return best[1], best[0]

"""What the camera looks at: when that changes, and whether two pictures show one scene."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import cv2
import numpy as np

from dynkern.linalg.ranks import median_picture
from dynkern.timeline.measure.windows import Window, step_at

TILE_PIXELS = 12
PLAIN_GREY_LEVELS = 1.5  # a tile with less detail than this says nothing of the view
# Correlations between two pictures of one tile.
SAME_TILE = 0.5  # it shows the same thing
LASTING_TILE = 0.85  # nothing in it has moved
FAINT_TILE = 0.7  # likewise, where its detail is faint and the exposure is changing
MIN_TILES = 0.15  # the share of tiles that must hold steady for there to be a view
SETTLING_STEPS = 4  # a view that has not come back after so many has changed

OUTLINE_SIZE = (60, 44)
KNOCK_PIXELS = 8  # a knock may shift an outline this far
SAME_SCENE, SAME_VIEW = 0.35, 0.7  # correlations of outlines
BLANK_OUTLINE = 0.2  # the strength of its edges, under which it is all darkness or fog


def view_changes(window: Window) -> set[int]:
    """The steps in which the camera was knocked or the picture cut to another."""

    @cache
    def picture(step: int) -> np.ndarray:
        own = window.frames_of(step)
        return median_picture(window.frames[[own[0], own[len(own) // 2], own[-1]]])

    @cache
    def tiles(step: int) -> np.ndarray:
        return _tiles(picture(step))

    def lost(step: int, near: int, far: int) -> bool:
        """Does a view that held from `far` to `near` steps away go missing on the other side?"""
        kept = _correlations_by_row(tiles(step + near), tiles(step - near)) > SAME_TILE
        kept |= _correlations_by_row(tiles(step + far), tiles(step - far)) > SAME_TILE
        held = _lasting(tiles(step + near), tiles(step + far))
        if held.mean() > MIN_TILES:
            return bool(kept[held].mean() < 0.5)
        faint = _lasting(tiles(step + near), tiles(step + far), least=FAINT_TILE)
        # Faint detail is also lost to a change of light, so it must turn up somewhere else.
        return bool(
            faint.mean() > MIN_TILES
            and kept[faint].mean() < 0.1
            and _found_shifted(picture(step + near), picture(step - near))[faint].mean() > 0.5
        )

    inner = range(step_at(window.times[0]) + 1, step_at(window.times[-1]) - 1)
    return {
        step
        for step in window.steps
        if step in inner
        and (lost(step, -1, -SETTLING_STEPS) or lost(step, 1, SETTLING_STEPS))
        and not _same_edges(picture(step - 1), picture(step + 1))
    }


def _found_shifted(picture: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Which tiles of the picture are in the other, once that is moved as a whole to fit."""
    signs = [np.tanh(_detail(each)) for each in (other, picture)]  # faint or strong
    shift, _ = cv2.phaseCorrelate(*signs)
    moved = cv2.warpAffine(other, np.column_stack([np.eye(2), shift]), other.shape[::-1])
    return _correlations_by_row(_tiles(picture), _tiles(moved)) > SAME_TILE


def _tiles(picture: np.ndarray) -> np.ndarray:
    """The fine detail of each tile, as a row."""
    detail = _detail(picture)
    rows, columns = detail.shape[0] // TILE_PIXELS, detail.shape[1] // TILE_PIXELS
    tiles = detail[: rows * TILE_PIXELS, : columns * TILE_PIXELS].reshape(
        rows, TILE_PIXELS, columns, TILE_PIXELS
    )
    return tiles.swapaxes(1, 2).reshape(-1, TILE_PIXELS**2)


def _directions(detail: np.ndarray) -> np.ndarray:
    """(height, width, 2): the way in which edges run, whichever side of them is the brighter.

    Infrared light turns leaves pale and paving dull, but leaves their edges where they are.
    """
    across, down = cv2.Sobel(detail, -1, 1, 0), cv2.Sobel(detail, -1, 0, 1)
    doubled = np.dstack([across**2 - down**2, 2 * across * down])
    doubled /= cv2.magnitude(across, down)[..., None] + 1e-6
    return doubled - _blurred(doubled, 3)


def _same_edges(picture: np.ndarray, other: np.ndarray) -> bool:
    one, its = (_directions(_detail(each)).reshape(1, -1) for each in (picture, other))
    return bool(_correlations_by_row(one, its)[0] > SAME_SCENE)


def _correlations_by_row(tiles: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The correlation of each tile with its other."""
    lengths = np.linalg.norm(tiles, axis=1) * np.linalg.norm(others, axis=1)
    return np.sum(tiles * others, axis=1) / (lengths + 1e-6)


def _lasting(tiles: np.ndarray, others: np.ndarray, *, least: float = LASTING_TILE) -> np.ndarray:
    """Which tiles hold detail that has not changed."""
    return (tiles.std(axis=1) > PLAIN_GREY_LEVELS) & (_correlations_by_row(tiles, others) > least)


def _detail(picture: np.ndarray) -> np.ndarray:
    return picture - _blurred(picture, 2)


def _blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(picture.astype(np.float32), (0, 0), sigma)


@dataclass(frozen=True)
class Outline:
    """Where a scene's lasting edges lie, whatever its light."""

    edges: np.ndarray
    distinct: bool  # False for open water, fog or darkness, which could be any camera's

    @classmethod
    def of(cls, frames: np.ndarray) -> Self:
        backdrop = median_picture(frames[:: len(frames) // 9 + 1]).astype(np.float32)
        lasting = _lasting(*map(_tiles, frames[[len(frames) // 8, -1 - len(frames) // 8]]))
        small = cv2.resize(backdrop, OUTLINE_SIZE, interpolation=cv2.INTER_AREA)
        detail = _blurred(small, 0.6) - _blurred(small, 1.5)
        edges = detail / (np.sqrt(_blurred(detail**2, 2.5)) + 2)  # faint ones count like strong
        return cls(edges, bool(lasting.mean() > MIN_TILES))

    @cached_property
    def directions(self) -> np.ndarray:
        return _directions(self.edges)

    @property
    def is_blank(self) -> bool:
        return bool(self.edges.std() < BLANK_OUTLINE)

    def likeness(self, other: "Outline") -> float:
        """The best correlation of the two under a shift."""
        return float(self._correlations(other).max())

    def shift_to(self, other: "Outline") -> np.ndarray:
        """How far down and across this one must move to fit the other, in shares of the frame."""
        fits = other._correlations(self)
        if not (self.distinct and fits.max() > SAME_SCENE):
            return np.zeros(2)
        best = np.unravel_index(fits.argmax(), fits.shape)
        return np.subtract(best, KNOCK_PIXELS) / self.edges.shape

    def matches(self, other: "Outline") -> bool:
        return not (self.distinct or other.distinct) or self.likeness(other) > SAME_SCENE

    def repeats(self, other: "Outline") -> bool:
        return self.distinct == other.distinct and self.likeness(other) > SAME_VIEW

    def _correlations(self, other: "Outline") -> np.ndarray:
        middle = other.directions[KNOCK_PIXELS:-KNOCK_PIXELS, KNOCK_PIXELS:-KNOCK_PIXELS]
        return cv2.matchTemplate(self.directions, middle, cv2.TM_CCOEFF_NORMED)

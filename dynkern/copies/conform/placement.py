"""Where a source's picture lies in a cut's, and how to improve a guess at that.

A placement is a Rect in the cut's picture. In a push-in it reaches beyond that picture, between
bars it lies within it, and in a mirror its left is past its right.
"""

from collections.abc import Iterable
from functools import cache

import numpy as np

from dynkern.copies.conform.looks import looks, part_of, resampled, smoothed
from dynkern.copies.filters import slope
from dynkern.copies.stretch import WHOLE, Rect

EXPECTED_RESIDUAL = 0.05  # of a squared look: where it is much more, a title hides the source
DAMPING = np.array([1.0, 1.0, 1.0, 10.0])  # of two shifts, a zoom and a stretch, which is rare
LONGEST_STEP = 0.08  # of a window's side, in one round


def shown_part(placements: Iterable[Rect], lit: Rect) -> Rect:
    """The part of the source that the cut shows, between its bars, under all of these."""
    parts = np.array([WHOLE, *(part_of(placement.inverse, lit) for placement in placements)])
    left, right = parts[:, ::2].min(axis=1).max(), parts[:, ::2].max(axis=1).min()
    return Rect(float(left), float(parts[:, 1].max()), float(right), float(parts[:, 3].min()))


def usual_placements(aspect: float, cut_aspect: float, lit: Rect, mirrored: bool) -> list[Rect]:
    """What editing programs do unasked: stretch a source, put it in bars, or fill the frame."""
    width = aspect / cut_aspect
    sizes = [(1, 1), (min(width, 1), min(1 / width, 1)), (max(width, 1), max(1 / width, 1))]
    sizes.append((lit.right - lit.left, lit.bottom - lit.top))
    side = -1 if mirrored else 1
    boxes = (
        Rect(0.5 - side * w / 2, 0.5 - h / 2, 0.5 + side * w / 2, 0.5 + h / 2) for w, h in sizes
    )
    return list(dict.fromkeys(boxes))


def apart(first: Rect | np.ndarray, second: Rect | np.ndarray) -> float:
    """How far the edges of two placements are apart, in sides of the picture."""
    sides = np.abs([first[2] - first[0], first[3] - first[1]] * 2)
    return float((np.abs(np.subtract(first, second)) / sides).max())


def registered(
    picture: np.ndarray,
    placement: Rect,
    part: Rect,
    target: np.ndarray,
    surround: float,
    rounds: int,
) -> Rect:
    """A better placement, by Gauss-Newton steps. `target` is the look of `part` of the source."""
    height, width = target.shape
    down, across = _from_centre(height)[:, None], _from_centre(width)
    window = part_of(placement, part)
    for _ in range(rounds):
        look = looks(resampled(picture, window, (height, width)), surround)
        residual, both = target - look, (target + look) / 2
        weights = 1 / (smoothed(residual * residual, surround) + EXPECTED_RESIDUAL)
        by_x, by_y = width * slope(both, -1), height * slope(both, -2)
        wider, taller = by_x * across, by_y * down
        slopes = np.array([by_x, by_y, wider + taller, wider - taller]).reshape(4, -1)
        weighted = slopes * weights.ravel()
        normal = weighted @ slopes.T + np.diag(DAMPING * target.size)
        step = np.linalg.solve(normal, weighted @ residual.ravel())
        x, y, zoom, stretch = step.clip(-LONGEST_STEP, LONGEST_STEP).tolist()
        half_x, half_y = (zoom + stretch) / 2, (zoom - stretch) / 2
        window = part_of(window, Rect(x - half_x, y - half_y, 1 + x + half_x, 1 + y + half_y))
        if np.abs(step).max() * max(height, width) < 0.05:
            break
    return part_of(window, part.inverse)


@cache
def _from_centre(length: int) -> np.ndarray:
    return ((np.arange(length) + 0.5) / length - 0.5).astype(np.float32)

"""What changes from one frame to the next, summed over small squares."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.linalg.ranks import usual_jumps
from dynkern.timeline.measure.flow import FlowFinder
from dynkern.timeline.measure.windows import TICKS_PER_SECOND, Window

SQUARE_PIXELS = 6  # a cell is 2 × 2 squares
FAINT_GREY_LEVELS = 4.0  # a pixel that changes by this much counts as half moving
MOVING_SHARE = 0.2  # the share of its pixels that change, from which a square or a cell moves
DARK_GREY_LEVELS = 8.0  # added before a ratio is taken, since black has no brightness to scale

# A pixel's features: seven derivatives in space and time, and the flow across and down.
PICTURE_SLOPES, CHANGE_SLOPES = [(1, 0), (0, 1), (2, 0), (0, 2)], [(1, 0), (0, 1)]
SLIGHT_SLOPE = 2.0  # grey levels a pixel; steeper slopes count by their logarithm
SLOPE_WEIGHT, FLOW_WEIGHT = 1.2, 5.0


class Motion(NamedTuple):
    """Means over each square (rows, columns, ...) for one pair of frames."""

    moments: np.ndarray  # (..., 10, 10) products of the nine features and a constant 1
    moving: np.ndarray  # the share of pixels that change
    flow: np.ndarray  # (..., 2) across and down, in pixels a tick, of the pixels that change
    speed: np.ndarray  # the flow's length, taken before the mean


def motions(window: Window) -> dict[int, Motion]:
    """The motion from each frame of the window's steps to the next, by the first frame's index.

    Left out are _glitches, pairs with a gap in the recording between them, and those in which
    nothing moves, which makes still footage quick.
    """
    frames, gaps = window.frames, np.diff(window.times)
    if not len(gaps):
        return {}
    usual_gap = max(float(np.median(gaps)), 1 / TICKS_PER_SECOND)
    usable = ~_glitches(frames) & (gaps < 3.5 * usual_gap)
    first, last = window.frames_of(window.steps[0])[0], window.frames_of(window.steps[-1])[-1]
    backdrop = window.backdrop.astype(np.float32)
    finder, found = FlowFinder(), {}
    for index in filter(usable.__getitem__, range(first, last)):
        before = frames[index].astype(np.float32)
        after = relit(frames[index + 1], like=before)
        moving = _moving(after - before)
        if square_means(moving).max() > MOVING_SHARE:
            # The backdrop's edges would hold back the flow of faint things near them.
            ground = relit(backdrop, like=before)
            a, b = (
                cv2.addWeighted(f, 1, ground, -1, 128, dtype=cv2.CV_8U) for f in (before, after)
            )
            flow = finder.between(a, b)
            found[index] = _motion(before, after, moving, flow, float(gaps[index]), usual_gap)
    return found


def _glitches(frames: np.ndarray) -> np.ndarray:
    """Which pairs change far more pixels than their neighbours: a corrupt frame, a pulse, a cut."""
    coarse = frames[:, ::2, ::2].astype(np.float32)
    changed = np.array(
        [np.mean(np.abs(relit(b, a) - a) > FAINT_GREY_LEVELS) for a, b in pairwise(coarse)]
    )
    return changed > 1.5 * usual_jumps(changed, 15) + 0.005


def relit(frame: np.ndarray, like: np.ndarray) -> np.ndarray:
    """The frame under the other's light, so that flicker and a change of exposure move nothing."""
    lifted = np.add(frame, DARK_GREY_LEVELS, dtype=np.float32)
    gain = _quantile((like[::4, ::4] + DARK_GREY_LEVELS) / lifted[::4, ::4], 0.5)
    return lifted * gain - DARK_GREY_LEVELS


def _moving(change: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each pixel. In a noisy picture, a change must be larger to count."""
    energy = np.square(cv2.blur(np.abs(change), (3, 3)))
    noise = 3**2 * _quantile(energy[::4, ::4], 0.25)
    return energy / (energy + max(FAINT_GREY_LEVELS**2, noise))


def _motion(
    before: np.ndarray,
    after: np.ndarray,
    moving: np.ndarray,
    flow: np.ndarray,
    gap: float,
    usual_gap: float,
) -> Motion:
    """The two frames are `gap` seconds apart, and their features are scaled to `usual_gap`."""
    pace, ticks = usual_gap / gap, usual_gap * TICKS_PER_SECOND
    u, v = flow[..., 0] * moving * pace, flow[..., 1] * moving * pace
    picture = (before + after) / 2
    change = (after - before) * pace**0.5  # in twice the time, more pixels change, and each more
    derivatives = [
        *(_slope(picture, *order) for order in PICTURE_SLOPES),
        *(change, *(_slope(change, *order) for order in CHANGE_SLOPES)),
    ]
    # As logarithms, so that a white car is not far from a grey one.
    features = [SLOPE_WEIGHT * cv2.log(np.abs(slope) / SLIGHT_SLOPE + 1) for slope in derivatives]
    features += [FLOW_WEIGHT * np.sqrt(np.abs(u)), FLOW_WEIGHT * np.sqrt(np.abs(v))]
    pixels = cv2.merge([*features, np.ones_like(u)])
    rows, columns = u.shape[0] // SQUARE_PIXELS, u.shape[1] // SQUARE_PIXELS
    squares = pixels.reshape(rows, SQUARE_PIXELS, columns, -1).swapaxes(1, 2)
    squares = squares.reshape(rows, columns, SQUARE_PIXELS**2, -1)
    return Motion(
        moments=squares.swapaxes(2, 3) @ (squares / SQUARE_PIXELS**2),
        moving=square_means(moving),
        flow=np.dstack([square_means(u), square_means(v)]) / ticks,
        speed=square_means(cv2.magnitude(u, v)) / ticks,
    )


def _slope(picture: np.ndarray, across: int, down: int) -> np.ndarray:
    """A central difference of the first or the second order."""
    return cv2.Sobel(picture, -1, across, down, ksize=1, scale=(across + down) / 2)


def square_means(values: np.ndarray) -> np.ndarray:
    return cv2.resize(
        values, None, fx=1 / SQUARE_PIXELS, fy=1 / SQUARE_PIXELS, interpolation=cv2.INTER_AREA
    )


def _quantile(values: np.ndarray, share: float) -> float:
    """On so few values, np.quantile spends longer on its checks than on the work."""
    rank = int(share * values.size)
    return float(np.partition(values.ravel(), rank)[rank])

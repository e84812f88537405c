"""What changes from one frame to the next, summed over small squares."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.timeline.windows import RATE, Window

SQUARE = 6  # pixels; a cell is 2 × 2 squares
FAINT = 4.0  # grey levels; a pixel that changes by this much counts as half moving
SLIGHT = 2.0  # grey levels a pixel; steeper slopes count by their logarithm
SLOPE_WEIGHT, FLOW_WEIGHT = 1.2, 5.0
DARK = 8.0  # grey levels added before a ratio is taken, since black has no brightness to scale


class Motion(NamedTuple):
    """Means over each square (rows, columns, ...) for one pair of frames."""

    moments: np.ndarray  # (..., 10, 10) products of the nine features and a constant 1
    moving: np.ndarray  # the share of pixels that change
    flow: np.ndarray  # (..., 2) across and down, in pixels a tick, of the pixels that change
    speed: np.ndarray  # the flow's length, taken before the mean


def motions(window: Window) -> dict[int, Motion]:
    """The motion from each frame of the window's steps to the next, by the first frame's index.

    Glitches are left out, and so are pairs with a gap in the recording between them.
    """
    frames, gaps = window.frames.astype(np.float32), np.diff(window.times)
    if not len(gaps):
        return {}
    later = [_relit(after, before) for before, after in pairwise(frames)]
    changed = [np.mean(np.abs(b - a) > FAINT) for a, b in zip(frames, later, strict=False)]
    usual_gap = max(float(np.median(gaps)), 1 / RATE)
    sound = ~glitches(np.array(changed)) & (gaps < 3.5 * usual_gap)
    first, last = window.frames_of(window.steps[0])[0], window.frames_of(window.steps[-1])[-1]
    finder, backdrop = _flow_finder(), np.median(frames[:: len(frames) // 15 + 1], axis=0)
    found = {}
    for index in filter(sound.__getitem__, range(first, last)):
        pair = np.stack([frames[index], later[index]])
        # The backdrop's edges would hold back the flow of faint things near them.
        before, after = (pair - _relit(backdrop, pair[0]) + 128).clip(0, 255).astype(np.uint8)
        flow = finder.calc(before, after, None)  # type: ignore[call-overload]
        found[index] = _motion(pair, flow, pace=usual_gap / float(gaps[index]))
    return found


def glitches(changed: np.ndarray) -> np.ndarray:
    """Which pairs change far more pixels than their neighbours: a corrupt frame, a pulse, a cut."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(changed, 7), 15)
    third_most = np.sort(around, axis=1)[:, -3]  # a bad frame spoils two pairs
    return changed > 1.5 * third_most + 0.005


def _relit(frame: np.ndarray, like: np.ndarray) -> np.ndarray:
    """The frame under the other's light, so that flicker and a change of exposure move nothing."""
    gain = np.median((like[::4, ::4] + DARK) / (frame[::4, ::4] + DARK))
    return (frame + DARK) * gain - DARK


def _flow_finder() -> cv2.DISOpticalFlow:
    """Dense inverse search follows fast, small things twice as far as Farnebäck's method."""
    finder = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
    finder.setFinestScale(0)
    finder.setUseMeanNormalization(
        False
    )  # the light is matched already, and this hides faint things
    return finder


def _motion(pair: np.ndarray, flow: np.ndarray, pace: float) -> Motion:
    """`pace` brings two frames that are nearer or further apart than most to the usual interval."""
    picture, change = (pair[0] + pair[1]) / 2, pair[1] - pair[0]
    energy = np.square(cv2.blur(np.abs(change), (3, 3)))
    noise = 9 * np.quantile(energy[::4, ::4], 0.25)  # three times the change of the stiller parts
    moving = energy / (energy + max(FAINT**2, float(noise)))
    u, v = flow[..., 0] * moving * pace, flow[..., 1] * moving * pace
    change *= pace**0.5  # a moving edge changes more pixels with time, and each by less
    derivatives = [
        *(_slope(picture, *order) for order in [(1, 0), (0, 1), (2, 0), (0, 2)]),
        *(change, _slope(change, 1, 0), _slope(change, 0, 1)),
    ]
    features = np.ones((10, *picture.shape), np.float32)
    # As logarithms, so that a white car is not far from a grey one.
    features[:7] = SLOPE_WEIGHT * cv2.log(1 + np.abs(np.vstack(derivatives)) / SLIGHT).reshape(
        7, *u.shape
    )
    features[7:9] = FLOW_WEIGHT * np.sqrt(np.abs([u, v]))
    rows, columns = picture.shape[0] // SQUARE, picture.shape[1] // SQUARE
    squares = features.reshape(-1, rows, SQUARE, columns, SQUARE).transpose(1, 3, 0, 2, 4)
    squares = squares.reshape(rows, columns, -1, SQUARE**2)

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.resize(values, (columns, rows), interpolation=cv2.INTER_AREA)

    moments = squares @ squares.swapaxes(2, 3).copy() / SQUARE**2
    return Motion(moments, mean(moving), np.dstack([mean(u), mean(v)]), mean(np.hypot(u, v)))


def _slope(picture: np.ndarray, across: int, down: int) -> np.ndarray:
    """A central difference of the first or the second order."""
    return cv2.Sobel(picture, -1, across, down, ksize=1, scale=(across + down) / 2)

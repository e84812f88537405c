"""Optical flow that also follows small things which move further than their own size."""

import cv2
import numpy as np

LOST_GREY_LEVELS = 12  # the flow has lost a pixel that it misses by this much
MIN_SIDE_PIXELS, MAX_SIDE_PIXELS = 4, 24  # of the things that are sought one by one
MAX_SOUGHT = 3  # in a frame
LEAP_PIXELS = 24  # the furthest that they are sought
MAX_ERROR_SHARE = 0.25  # a match must leave at most this share of the flow's squared error


class FlowFinder:
    """Its pictures are uint8, with the backdrop taken away: 128 is bare ground."""

    def __init__(self) -> None:
        # Dense inverse search follows fast things further than Farnebäck's method.
        self.dense = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
        self.dense.setFinestScale(0)
        self.dense.setUseMeanNormalization(False)  # the light is matched; this hides faint things

    def between(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        """(height, width, 2) pixels across and down."""
        flow = self.dense.calc(before, after, None)  # type: ignore[call-overload]
        followed = cv2.remap(
            after, flow, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP, None, cv2.BORDER_REPLICATE
        )
        error = cv2.absdiff(before, followed)
        for box in _lost_things(before, error):
            _follow(box, before, after, error, flow)
        return flow


def _lost_things(before: np.ndarray, error: np.ndarray) -> list[list[int]]:
    """The left, top, width and height of small things that the coarse search passed over."""
    lost = cv2.blur(np.minimum(error, cv2.absdiff(before, np.full_like(before, 128))), (3, 3))
    boxes = cv2.connectedComponentsWithStats((lost > LOST_GREY_LEVELS).astype(np.uint8))[2][1:]
    sides = boxes[:, 2:4]
    small = boxes[((sides >= MIN_SIDE_PIXELS) & (sides <= MAX_SIDE_PIXELS)).all(axis=1)]
    return small[np.argsort(-small[:, 4], kind="stable")[:MAX_SOUGHT], :4].tolist()


def _follow(
    box: list[int], before: np.ndarray, after: np.ndarray, error: np.ndarray, flow: np.ndarray
) -> None:
    """If the thing is plainly elsewhere, correct the flow where it was and where it is."""
    x, y, width, height = box
    was = np.s_[y : y + height, x : x + width]
    least, left, top = _best_match(before[was], after, x, y)
    now = np.s_[top : top + height, left : left + width]
    if least >= MAX_ERROR_SHARE * cv2.norm(error[was], cv2.NORM_L2SQR):
        return
    # A car that leaves the picture also matches the next car, but that one matches its own past.
    _, back_x, back_y = _best_match(after[now], before, left, top)
    if max(abs(back_x - x), abs(back_y - y)) <= 1:
        flow[was] = flow[now] = left - x, top - y


def _best_match(thing: np.ndarray, picture: np.ndarray, x: int, y: int) -> tuple[float, int, int]:
    """The least squared error within a leap of (x, y), and the left and top at which it is."""
    height, width = thing.shape
    left, top = max(x - LEAP_PIXELS, 0), max(y - LEAP_PIXELS, 0)
    around = picture[top : y + height + LEAP_PIXELS, left : x + width + LEAP_PIXELS]
    least, _, (across, down), _ = cv2.minMaxLoc(cv2.matchTemplate(around, thing, cv2.TM_SQDIFF))
    return least, left + across, top + down

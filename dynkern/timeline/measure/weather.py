"""Wiping rain and snow from the frames, so that they neither count as motion nor hide any.

Lit drops and flakes are many small specks, all brighter than what is behind them. Crowds and water
also make specks, but as many dark ones as bright ones.
"""

from dataclasses import replace

import cv2
import numpy as np

from dynkern.timeline.measure.motion import DARK_GREY_LEVELS, relit
from dynkern.timeline.measure.windows import TICKS_PER_SECOND, Window

SPECK = np.ones((7, 7), np.uint8)  # what this square does not fit into is a speck
SPECK_GREY_LEVELS = 20
MIN_SPECKS = 6  # in a frame of rain or snow
BRIGHT_PER_DARK = 4  # specks, at least, in such a frame


def without_weather(window: Window) -> Window:
    """One frame of each second is examined, and decides for the two seconds on either side."""
    backdrop, stride = window.backdrop, TICKS_PER_SECOND
    wet = np.zeros(len(window.frames), bool)
    for index in range(0, len(wet), stride):
        if _has_weather(window.frames[index], backdrop):
            wet[max(index - 2 * stride, 0) : index + 2 * stride] = True
    if not wet.any():
        return window
    # The fine detail that belongs to the scene is kept, under whatever light falls on it.
    detail = np.add(backdrop, DARK_GREY_LEVELS, dtype=np.float32) / _coarse(backdrop)
    frames = window.frames.copy()
    for index in np.flatnonzero(wet).tolist():
        brightest = _coarse(frames[index]) * detail - DARK_GREY_LEVELS
        frames[index] = np.minimum(frames[index], brightest + 0.5)
    return replace(window, frames=frames)


def _has_weather(frame: np.ndarray, backdrop: np.ndarray) -> bool:
    difference = relit(frame, like=backdrop.astype(np.float32)) - backdrop
    bright = _count_specks(difference)
    return bright >= MIN_SPECKS and bright >= BRIGHT_PER_DARK * _count_specks(-difference)


def _count_specks(difference: np.ndarray) -> int:
    """Those that are brighter than the backdrop, and than what lies around them."""
    peaks = np.minimum(difference, cv2.morphologyEx(difference, cv2.MORPH_TOPHAT, SPECK))
    return cv2.connectedComponents((peaks > SPECK_GREY_LEVELS).astype(np.uint8))[0] - 1


def _coarse(frame: np.ndarray) -> np.ndarray:
    """The frame without its bright specks, lifted so that a ratio can be taken."""
    opened = cv2.morphologyEx(frame, cv2.MORPH_OPEN, SPECK)
    return np.add(opened, DARK_GREY_LEVELS, dtype=np.float32)

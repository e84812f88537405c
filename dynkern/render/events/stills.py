"""Colour pictures of events, with the odd spot boxed."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from dynkern.basics.errors import InputError
from dynkern.timeline.timelines import Event, Timeline
from dynkern.timeline.windows import step_at
from dynkern.video.stills import pictures_at

ACCENT = "#d55e00"
SIDE = 360  # pixels
_BOX_COLOUR, _BOX_EDGE = (20, 150, 255), (0, 0, 0)  # BGR; the two show on any background


@dataclass(frozen=True)
class Shown:
    number: int  # its row of the table, from 1
    line: Timeline
    event: Event

    def pictures(self, times: Sequence[float]) -> list[np.ndarray]:
        """BGR pictures of these moments, each with its own box."""
        try:
            pictures = pictures_at(self.line.source, times, SIDE, self.line.rate)
        except InputError as error:
            raise InputError(f"{self.line.source.name} ", error.message) from None
        return [self._boxed(picture, time) for picture, time in zip(pictures, times, strict=True)]

    def _boxed(self, picture: np.ndarray, time: float) -> np.ndarray:
        zoom = SIDE / max(picture.shape[:2])  # or on a small video the line would hide the thing
        picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        if self.event.start <= time < self.event.end:
            x, y, width, height = self.line.box([min(step_at(time), len(self.line.scores) - 1)])
            scale = np.divide(picture.shape[1::-1], self.line.size)
            corners = (
                np.rint([(x, y), (x + width - 1, y + height - 1)] * scale).astype(int).tolist()
            )
            cv2.rectangle(picture, corners[0], corners[1], _BOX_EDGE, 3)
            cv2.rectangle(picture, corners[0], corners[1], _BOX_COLOUR, 2)
        return picture


def strongest(shown: Sequence[Shown], most: int) -> list[Shown]:
    """Those with the highest scores, in their own order."""
    best = sorted(shown, key=lambda one: -one.event.score)[:most]
    return sorted(best, key=lambda one: one.number)


def peaks(scores: np.ndarray, most: int) -> tuple[np.ndarray, int]:
    """At most `most` scores, each the highest of its stretch; and the steps in a stretch."""
    stride = -(-len(scores) // most)
    return np.maximum.reduceat(scores, np.arange(0, len(scores), stride)), stride

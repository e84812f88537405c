"""Pairing each of our frames with the frame of the other file that it was made from."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.copies.verify.patches import Area, band_passed
from dynkern.copies.verify.registration import Registration, halved, resampled, whole_cells
from dynkern.video.frames import Frame, as_bytes, as_grey
from dynkern.video.geometry import Size

THUMBNAIL_PIXELS = 128 * 72  # every frame is compared at this size
BLEND_ERROR_SHARE = 0.8  # of the best single frame's error, under which a blend is believed
NEARNESS_COST = 3e-5  # a second, so that of frames that look the same, the expected one is taken


class Thumbnail(NamedTuple):
    picture: np.ndarray
    band: np.ndarray  # band-passed, and zero outside the shared picture


@dataclass(eq=False)
class GreyFrame:
    """A frame that outlives its decoder's buffer."""

    time: float
    picture: np.ndarray  # halved as often as leaves it enough pixels for the finest comparison
    small: np.ndarray  # likewise, for a thumbnail
    thumbnail: Thumbnail | None = field(default=None, init=False)

    @classmethod
    def of(cls, frame: Frame, spare: float, small_spare: float) -> "GreyFrame":
        """`spare` and `small_spare` say how many times too wide the frame is for each use."""
        picture = as_bytes(as_grey(frame.pixels))
        reduced = _halvings(picture, spare)
        small = _halvings(reduced, small_spare * len(reduced) / len(picture))
        kept = reduced.copy() if reduced is frame.pixels and not frame.is_lasting else reduced
        return cls(frame.time, kept, kept if small is reduced else small)


class FramePair(NamedTuple):
    """One of our frames, and what it was made from: a frame of theirs, or a blend of two."""

    ours: GreyFrame
    theirs: dict[GreyFrame, float]  # with their shares
    our_thumbnail: Thumbnail
    their_thumbnail: Thumbnail
    correlation: float  # of the two thumbnails

    @property
    def their_time(self) -> float:
        return max(self.theirs, key=self.theirs.__getitem__).time


class Pairing:
    """Reads the other file once, and holds only its frames near the time that is asked for."""

    def __init__(self, frames: Iterator[GreyFrame], size: Size, registration: Registration) -> None:
        self._frames, self._near = frames, deque[GreyFrame]()
        self.size = self.thumbnail_size(size)
        self.registration = registration
        self.ignored: list[Area] = []  # where a logo or a caption could mislead the pairing

    @staticmethod
    def thumbnail_size(size: Size) -> Size:
        return whole_cells(size, THUMBNAIL_PIXELS)

    def register(self, registration: Registration) -> None:
        self.registration = registration
        for frame in self._near:
            frame.thumbnail = None

    def pairs(self, ours: list[GreyFrame], expected: np.ndarray, reach: float) -> list[FramePair]:
        """For each of our frames, the most like it within `reach` of its expected time.

        The frames just outside that reach count too, since a frame may be held for long.
        """
        near = self._near
        while (not near or near[-1].time < expected[-1] + reach) and (
            frame := next(self._frames, None)
        ):
            near.append(frame)
            self._forget_before(expected[0] - reach)
        self._forget_before(expected[0] - reach)
        thumbnails = [self._thumbnail(resampled(frame.small, self.size)) for frame in ours]
        their_rows = self._unit_rows([self._their_thumbnail(frame) for frame in near])
        likeness = (self._unit_rows(thumbnails) @ their_rows.T).astype(float)
        likeness -= NEARNESS_COST * np.abs(expected[:, None] - [frame.time for frame in near])
        steps = np.einsum("ij,ij->i", their_rows[:-1], their_rows[1:])
        pairs = []
        for frame, thumbnail, row in zip(ours, thumbnails, likeness, strict=True):
            shares = {near[place]: share for place, share in _sources(row, steps).items()}
            pairs.append(FramePair(frame, shares, thumbnail, self._blend(shares), row.max()))
        return pairs

    def _blend(self, shares: dict[GreyFrame, float]) -> Thumbnail:
        thumbnails = [self._their_thumbnail(frame) for frame in shares]
        if len(thumbnails) == 1:
            return thumbnails[0]
        return self._thumbnail(weighted_mean([t.picture for t in thumbnails], shares.values()))

    def _unit_rows(self, thumbnails: list[Thumbnail]) -> np.ndarray:
        bands = np.array([thumbnail.band for thumbnail in thumbnails])
        _, height, width = bands.shape
        for area in self.ignored:
            rows = slice(int(area.top * height), math.ceil(area.bottom * height))
            bands[:, rows, int(area.left * width) : math.ceil(area.right * width)] = 0
        flat = bands.reshape(len(bands), -1)
        return flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-6)

    def _forget_before(self, time: float) -> None:
        while len(self._near) > 1 and self._near[1].time <= time:
            self._near.popleft()

    def _their_thumbnail(self, frame: GreyFrame) -> Thumbnail:
        if frame.thumbnail is None:
            frame.thumbnail = self._thumbnail(self.registration.laid(frame.small, self.size))
        return frame.thumbnail

    def _thumbnail(self, picture: np.ndarray) -> Thumbnail:
        return Thumbnail(picture, band_passed(picture) * self.registration.masks(self.size).theirs)


def weighted_mean(pictures: Iterable[np.ndarray], weights: Iterable[float]) -> np.ndarray:
    (mean, total), *rest = zip(pictures, weights, strict=True)
    for picture, weight in rest:
        total += weight
        mean = cv2.addWeighted(mean, 1 - weight / total, picture, weight / total, 0)
    return mean


def _sources(likeness: np.ndarray, steps: np.ndarray) -> dict[int, float]:
    """The share of each of their frames in ours, as a change of frame rate may blend two.

    `likeness` has our frame's correlation with each of theirs, and `steps` that of each of theirs
    with the next.
    """
    best = int(likeness.argmax())
    earlier, later = likeness[:-1], likeness[1:]
    weights = np.array([earlier - steps * later, later - steps * earlier]) / (1.0001 - steps**2)
    explained = np.where(weights.min(axis=0) > 0, weights[0] * earlier + weights[1] * later, 0)
    if not len(steps) or 1 - explained.max() >= BLEND_ERROR_SHARE * (1 - likeness[best] ** 2):
        return {best: 1.0}
    place = int(explained.argmax())
    share = float(weights[0, place] / weights[:, place].sum())
    return {place: share, place + 1: 1 - share}


def _halvings(picture: np.ndarray, spare: float) -> np.ndarray:
    while spare >= 2:
        picture, spare = halved(picture), spare / 2
    return picture

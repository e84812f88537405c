"""A sample as moments, which are known by how the picture changes.

All recordings of one fixed camera look alike, but they change alike only at the same moment. So a
moment's look is that of its change. The picture itself is used only where nothing moves.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.copies.conform.looks import band_passed, looks, resampled
from dynkern.copies.quick.sample import MOMENT_STEPS, Sample
from dynkern.copies.stretch import WHOLE, Rect
from dynkern.video.geometry import ORIENTATIONS, UPRIGHT, Orientation

COMPARED_SIDE = 24  # pixels, at which two moments are compared
SURROUND_PIXELS = 1.5
MOVING_GREY_LEVELS = 0.4  # a smaller change may be no more than the encoder's noise
STILL_GREY_LEVELS = 0.7  # a larger one survives encoding; between the two, a moment counts as both
PROBE_STEPS = 8  # of the passage give one probe
MARGIN, SHIFT = 0.065, 0.03  # of the picture's side: what a slight crop takes, and how unevenly
PORTRAIT_ASPECT = 9 / 16


class View(NamedTuple):
    """A way in which a copy may show a picture: oriented, and then cropped."""

    orientation: Orientation = UPRIGHT
    crop: Rect = WHOLE
    portrait: bool = False  # the crop is the upright middle of a wide picture


_SLIGHT_CROPS = [
    Rect(MARGIN + x, MARGIN + y, 1 - MARGIN + x, 1 - MARGIN + y)
    for x, y in [(0, 0), *((x, y) for x in (-SHIFT, SHIFT) for y in (-SHIFT, SHIFT))]
]
_VIEWS = [View(orientation) for orientation in ORIENTATIONS]
_VIEWS += [View(UPRIGHT, crop) for crop in _SLIGHT_CROPS]
_VIEWS += [View(Orientation(mirrored=True), _SLIGHT_CROPS[0])]


class Moments:
    """Those of one sample, in its order: first the passage's, and then one for each glimpse."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._first = np.flatnonzero(sample.bursts[:-MOMENT_STEPS] == sample.bursts[MOMENT_STEPS:])
        self.times, self.bursts = sample.times[self._first], sample.bursts[self._first]
        self.in_passage = self.bursts == 0

    @cached_property
    def pictures(self) -> np.ndarray:
        return self.sample.steps[self._first].astype(np.float32)

    @cached_property
    def changes(self) -> np.ndarray:
        return self.sample.steps[self._first + MOMENT_STEPS] - self.pictures

    @cached_property
    def motion(self) -> np.ndarray:
        """The size of each change, in grey levels, leaving out changes of the light."""
        reduced = resampled(self.changes, WHOLE, (COMPARED_SIDE, COMPARED_SIDE))
        return band_passed(reduced, SURROUND_PIXELS).std(axis=(1, 2))

    @cached_property
    def moving(self) -> np.ndarray:
        return self.motion >= MOVING_GREY_LEVELS

    @cached_property
    def still(self) -> np.ndarray:
        return self.motion < STILL_GREY_LEVELS

    @cached_property
    def probes(self) -> np.ndarray:
        """The moments that are sought in other files: each glimpse, and some of the passage.

        Those are the ones that move most, since an encoder spoils a faint change.
        """
        passage = int(self.in_passage.sum())
        chosen = [part.start + self.motion[part].argmax() for part in slices(passage, PROBE_STEPS)]
        return np.concatenate([chosen, np.flatnonzero(np.diff(self.bursts)) + 1])

    @property
    def is_mostly_still(self) -> bool:
        return bool(self.still[self.in_passage].mean() >= 0.5)

    @property
    def views(self) -> list[View]:
        if self.sample.aspect <= 1:
            return _VIEWS
        side = (1 - PORTRAIT_ASPECT / self.sample.aspect) / 2
        return [*_VIEWS, View(UPRIGHT, Rect(side, 0, 1 - side, 1), portrait=True)]


def correlations(ours: np.ndarray, view: View, theirs: np.ndarray) -> np.ndarray:
    """At [i, j], how alike our i-th picture or change, in this view, is to their j-th."""
    # A narrow crop has few pixels, and the other side must be no sharper.
    width = COMPARED_SIDE * (view.crop.right - view.crop.left if view.portrait else 1)
    shape = COMPARED_SIDE, max(round(width), 4)

    def units(pictures: np.ndarray, crop: Rect) -> np.ndarray:
        rows = looks(resampled(pictures, crop, shape), SURROUND_PIXELS).reshape(len(pictures), -1)
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-3)

    return units(view.orientation.apply(ours), view.crop) @ units(theirs, WHOLE).T

"""Whether a cut moves as its supposed source does.

Another take, or another hour of one camera, has the same background and so a low misfit. Only what
moves tells them apart. So both sides lose their mean, and the remainders are correlated.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dynkern.copies.conform.comparison import PATCH_PIXELS, Comparison
from dynkern.copies.conform.looks import patches

# Motion is the variance in time of a look, in one patch.
FAINT_MOTION = 0.004  # the least that can confirm a match
PLAIN_MOTION = 0.04  # the least that an encoder cannot have made or lost
MIN_AGREEMENT = 0.7
HIDDEN_CORRELATION = 0.5  # a patch whose pictures agree less is under a title or an inset
MIN_VISIBLE = 0.3  # of the source's motion, that must be in view to be judged by


class MotionVerdict(IntEnum):
    """What the motion says of a match, from the best to the worst."""

    CONFIRMED = 0  # both sides move alike
    STILL = 1  # neither moves, so other frames would fit as well
    CONTRADICTED = 2  # they move differently: it is another take, or another hour


class MotionMeasures(NamedTuple):
    agreement: float  # the correlation of the two motions, where the source moves and is in view
    ours: float  # the motion of the cut's busiest patch
    theirs: float

    @property
    def evidence(self) -> MotionVerdict:
        if self.agreement >= MIN_AGREEMENT and self.theirs >= FAINT_MOTION:
            return MotionVerdict.CONFIRMED
        moves = max(self.ours, self.theirs) >= PLAIN_MOTION
        return MotionVerdict.CONTRADICTED if moves else MotionVerdict.STILL


def measure_motion(blocks: list[Comparison], frames: range, numbers: np.ndarray) -> MotionMeasures:
    """Of these frames of the cut, which are supposed to show these `numbers` of the reel."""
    shared = weight = ours = theirs = 0.0
    for block in blocks:
        own = np.arange(max(frames.start, block.frames.start), min(frames.stop, block.frames.stop))
        if not len(own):
            continue
        shown = (numbers[own - frames.start] - block.band.start).clip(0, len(block.theirs) - 1)
        cut = patches(block.ours[own - block.frames.start], PATCH_PIXELS)
        source = patches(block.theirs[shown], PATCH_PIXELS)
        cut_mean, source_mean = cut.mean(axis=1, keepdims=True), source.mean(axis=1, keepdims=True)
        ours = max(ours, ((cut - cut_mean) ** 2).mean(axis=(1, 2)).max())
        if shown.min() == shown.max():  # a frozen frame must stand out from those around it
            cut_mean = source_mean = patches(block.theirs.mean(axis=0)[None], PATCH_PIXELS)
        likeness, _ = _correlations(cut, source)
        agreement, motion = _correlations(cut - cut_mean, source - source_mean)
        moving = np.maximum(motion - np.median(motion) / 2, 0)
        visible = moving * (likeness > HIDDEN_CORRELATION)
        shared += len(own) * visible @ agreement
        weight += len(own) * max(visible.sum(), MIN_VISIBLE * moving.sum())
        theirs = max(theirs, motion.max())
    return MotionMeasures(float(shared / max(weight, 1e-9)), float(ours), float(theirs))


def _correlations(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each patch: the correlation, and the mean square of the second."""
    ours, theirs, both = (
        np.vecdot(a, b).mean(axis=1) / PATCH_PIXELS**2
        for a, b in ((first, first), (second, second), (first, second))
    )
    return both / np.sqrt(ours * theirs + 1e-12), theirs

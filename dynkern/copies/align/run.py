"""A run: steps that two overlaid tracks share, and the stretch that it is in seconds."""

from dataclasses import dataclass, replace

import numpy as np

from dynkern.copies.align.overlay import Overlay
from dynkern.copies.stretch import WHOLE, Box, Stretch

UNCROPPED = 0.025  # of a side: an edge that is nearer than this to the picture's is taken for it


@dataclass(frozen=True)
class Run:
    overlay: Overlay
    first: int
    stop: int
    moving: np.ndarray  # the steps among these at which both move alike

    def __len__(self) -> int:
        return self.stop - self.first

    @property
    def other_steps(self) -> tuple[float, float]:
        """The same `first` and `stop`, in the other track."""
        first, stop = self.overlay.places(np.array([self.first, self.stop]) - 0.5) + 0.5
        return first, stop

    def without_motion(self) -> "Run":
        return replace(self, moving=self.moving[:0])

    def cut(self, first: int, stop: int) -> "Run":
        moving = self.moving[(self.moving >= first) & (self.moving < stop)]
        return Run(self.overlay, first, max(first, stop), moving)

    def without_blank_ends(self) -> "Run":
        overlay, steps = self.overlay, np.arange(self.first, self.stop)
        shown = steps[~(overlay.track.blank[steps] | overlay.other.blank[overlay.nearest(steps)])]
        return self.cut(shown[0], shown[-1] + 1) if len(shown) else self.cut(0, 0)


def as_stretch(run: Run, match: float) -> Stretch:
    overlay = run.overlay
    track, other, framing = overlay.track, overlay.other, overlay.framing
    # A speed is reported as 1 if the run is too short to show that it is not.
    speed = 1.0 if abs(overlay.speed - 1) * len(run) < 0.6 else overlay.speed
    middle = track.start + (run.first + run.stop) / 2 * track.step
    offset = other.start + sum(run.other_steps) / 2 * other.step - speed * middle
    offset = round(offset, 2) if speed == 1 else offset
    start = max(track.start, (other.start - offset) / speed)
    end = min(track.end, (other.end - offset) / speed)
    # A step beside a cut is blurred by what follows it, and so is only now counted in.
    beside = np.array([run.first - 1, run.stop]).clip(0, len(track) - 1)
    before, after = overlay.seen(beside).tolist()
    if run.first > overlay.reach.start:
        start = max(start, track.start + (run.first - before) * track.step)
    if run.stop < overlay.reach.stop:
        end = min(end, track.start + (run.stop + after) * track.step)
    return Stretch(
        start=float(start),
        end=float(end),
        other_start=float(max(offset + speed * start, other.start)),
        other_end=float(min(offset + speed * end, other.end)),
        match=match,
        moving=len(run.moving) * track.step,
        mirrored=framing.orientation.mirrored,
        turn=framing.orientation.turn,
        crop=_snapped(framing.crop),
        other_crop=_snapped(framing.other_crop),
    )


def _snapped(box: Box) -> Box:
    edges = zip(box, WHOLE, strict=True)
    return Box(*(full if abs(edge - full) < UNCROPPED else edge for edge, full in edges))

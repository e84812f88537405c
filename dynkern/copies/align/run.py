"""A run: consecutive steps on which an overlay holds, and the stretch that it is in seconds."""

from dataclasses import dataclass, replace

import numpy as np

from dynkern.copies.align.agreement import in_our_tones
from dynkern.copies.align.overlay import Overlay
from dynkern.copies.stretch import WHOLE, Rect, Stretch

MIN_CROP_SHARE = 0.025  # of a side: an edge that is nearer than this to the picture's is no crop
CUT_ERROR_RATIO = 3.0  # past a cut, two tracks differ by at least this many times the usual


@dataclass(frozen=True)
class Run:
    overlay: Overlay
    first: int
    stop: int
    moving: np.ndarray  # the steps among these at which both move alike

    def __len__(self) -> int:
        return self.stop - self.first

    @property
    def other_steps(self) -> slice:
        """The same steps in the other track."""
        first, stop = self.overlay.places(np.array([self.first, self.stop]) - 0.5) + 0.5
        return slice(max(round(first), 0), max(round(stop), 1))

    def without_motion(self) -> "Run":
        return replace(self, moving=self.moving[:0])

    def cut(self, first: int, stop: int) -> "Run":
        moving = self.moving[(self.moving >= first) & (self.moving < stop)]
        return Run(self.overlay, first, max(first, stop), moving)

    def around(self, mask: np.ndarray) -> "Run":
        """From the first of its steps that is set in `mask` to the last."""
        steps = self.first + np.flatnonzero(mask)
        return self.cut(int(steps[0]), int(steps[-1]) + 1) if len(steps) else self.cut(0, 0)

    def without_blank_ends(self) -> "Run":
        overlay, steps = self.overlay, np.arange(self.first, self.stop)
        theirs = overlay.other.blank[overlay.nearest(steps)]
        return self.around(~(overlay.track.blank[steps] | theirs))


def _end(run: Run, last: int, way: int) -> float:
    """Where a run ends past its step `last`. Step i lies between i and i + 1.

    A step near a cut mixes both shots, so its error tells how much of it lies beyond the cut.
    """
    overlay, beyond = run.overlay, last + way
    if beyond not in overlay.reach:
        return way * np.inf
    if not overlay.seen(np.array(beyond)):
        return last + 0.5 + way / 2
    offsets = np.arange(-min(len(run) - 1, 12), 7)
    steps = (last + way * offsets).clip(overlay.reach.start, overlay.reach.stop - 1)
    inside = offsets <= max(-2, offsets[0])
    A, B = overlay.ours(steps), overlay.theirs(overlay.places(steps))
    errors = A - in_our_tones(overlay, A, B, inside)
    squares = np.square(errors - np.median(errors[inside], axis=0)).mean(axis=(1, 2))
    usual = np.median(squares[inside]) + 0.01
    sizes = np.sqrt((squares - usual).clip(0))
    for at in np.flatnonzero(offsets[1:-2] >= -2) + 1:
        level = sizes[at + 2]  # this far on, no share of the first shot is left
        if squares[at + 2] > CUT_ERROR_RATIO**2 * usual and sizes[at] > level / 2:
            shares = (1 - sizes[at - 1 : at + 2] / level).clip(0, 1)
            return last + 0.5 + way * float(offsets[at] - 1.5 + shares.sum())
    # The two part by degrees, so the next step is still much the same.
    return last + 0.5 + way * 1.5


def as_stretch(run: Run, match: float) -> Stretch:
    overlay = run.overlay
    track, other, framing = overlay.track, overlay.other, overlay.framing
    # A speed is reported as 1 if the run is too short to show that it is not.
    speed = 1.0 if abs(overlay.speed - 1) * len(run) < 0.6 else float(overlay.speed)
    middle = (run.first + run.stop) / 2
    there = other.start + (overlay.lag + overlay.speed * (middle - 0.5) + 0.5) * other.step
    offset = float(there - speed * (track.start + middle * track.step))
    offset = round(offset, 2) if speed == 1 else offset
    start = track.start + _end(run, run.first, -1) * track.step
    end = track.start + _end(run, run.stop - 1, 1) * track.step
    start = max(start, track.start, (other.start - offset) / speed)
    end = min(max(end, start + track.step), track.end, (other.end - offset) / speed)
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


def _snapped(region: Rect) -> Rect:
    edges = zip(region, WHOLE, strict=True)
    return Rect(*(full if abs(edge - full) < MIN_CROP_SHARE else edge for edge, full in edges))

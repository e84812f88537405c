"""What is found: frames of a cut that show one source at one speed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from dynkern.copies.conform.archive import Archive
from dynkern.copies.conform.motion import MotionMeasures, MotionVerdict
from dynkern.copies.conform.placement import apart
from dynkern.copies.conform.retiming import Retiming
from dynkern.copies.stretch import Rect

SURE_AGREEMENT, SURE_MISFIT, SURE_STILL_MISFIT = 0.88, 0.06, 0.006
SAME_PLACEMENT = 0.05  # of the picture's side, by which a placement may jump within one edit
SAME_SHOT_SECONDS = 0.3  # of the source, that may be skipped or repeated within one shot
STILL_SLACK_SECONDS = 0.5  # within which a still picture is taken to carry on a shot


@dataclass(frozen=True, eq=False)
class Edit:
    file: int
    frames: range
    retiming: Retiming
    placements: np.ndarray  # (len(frames), 4)
    misfits: np.ndarray  # (len(frames),)
    motion: MotionMeasures
    repeated: bool = False  # the source has these pictures more than once
    fade_in: int = 0  # frames, from black or from the edit before
    fade_out: int = 0

    @property
    def evidence(self) -> MotionVerdict:
        return self.motion.evidence

    @property
    def moves_just_alike(self) -> bool:
        return self.evidence is MotionVerdict.CONFIRMED and self.motion.agreement > SURE_AGREEMENT

    @property
    def is_sure(self) -> bool:
        """Is it so good that no other place need be tried?"""
        return self.misfit < (SURE_MISFIT if self.moves_just_alike else SURE_STILL_MISFIT)

    @property
    def misfit(self) -> float:
        return float(np.median(self.misfits))

    @property
    def placement(self) -> Rect:
        return Rect(*np.median(self.placements, axis=0).tolist())

    @property
    def is_mirrored(self) -> bool:
        return bool(self.placements[0, 0] > self.placements[0, 2])

    def over(self, frames: range) -> "Edit":
        """Cut down or drawn out to these frames. New ones take after the nearest old one."""
        rows = (np.array(frames) - self.frames.start).clip(0, len(self.frames) - 1)
        placements, misfits = self.placements[rows], self.misfits[rows]
        return replace(self, frames=frames, placements=placements, misfits=misfits)

    def moved(self, by: int) -> "Edit":
        return replace(self, frames=range(self.frames.start + by, self.frames.stop + by))

    def touches(self, other: "Edit") -> bool:
        """Does the other begin where this one ends, and show the same file?"""
        return self.file == other.file and self.frames.stop == other.frames.start

    def leads_into(self, other: "Edit", time: float) -> bool:
        """Does the other take up the source about where this one is at `time` of the cut?"""
        moment = np.array(time)
        skipped = abs(self.retiming(moment) - other.retiming(moment))
        return self.touches(other) and bool(skipped <= SAME_SHOT_SECONDS)


def joined(edits: Iterable[Edit], edges: np.ndarray, archive: Archive) -> list[Edit]:
    """Edits that are in order, with each that only carries on the one before made part of it."""
    done: list[Edit] = []
    for edit in edits:
        interval = 1 / archive.timing(edit.file).rate
        if done and (both := _as_one(done[-1], edit, edges, interval)):
            done[-1] = both
        else:
            done.append(edit)
    return done


def _as_one(first: Edit, second: Edit, edges: np.ndarray, interval: float) -> Edit | None:
    """Both as one edit, if one line fits them. `interval` is between the source's frames."""
    shift = apart(first.placements[-1], second.placements[0])
    if not first.touches(second) or shift > SAME_PLACEMENT:
        return None
    surer, other = sorted((first, second), key=lambda edit: (edit.evidence, -len(edit.frames)))
    ends = edges[[other.frames[0], other.frames[-1]]]
    allowed = STILL_SLACK_SECONDS if other.evidence is MotionVerdict.STILL else 0.75 * interval
    line = surer.retiming
    if np.abs(line(ends) - other.retiming(ends)).max() > allowed:
        return None
    return replace(
        surer,
        frames=range(first.frames.start, second.frames.stop),
        placements=np.concatenate([first.placements, second.placements]),
        misfits=np.concatenate([first.misfits, second.misfits]),
        fade_in=first.fade_in,
        fade_out=second.fade_out,
    )


def shots(edits: list[Edit], edges: np.ndarray) -> Iterator[list[Edit]]:
    """Edits that are in order, in groups within which each leads into the next."""
    group: list[Edit] = []
    for edit in edits:
        if group and not group[-1].leads_into(edit, edges[edit.frames.start]):
            yield group
            group = []
        group.append(edit)
    if group:
        yield group

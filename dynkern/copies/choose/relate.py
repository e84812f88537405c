"""Comparing two copies by their tracks alone, which decides whether they get a second look."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dynkern.basics.arrays import true_runs
from dynkern.copies.choose.members import Copy
from dynkern.copies.choose.surround import surround
from dynkern.copies.settings import COPY_DISTANCE
from dynkern.copies.stretch import WHOLE, Stretch
from dynkern.copies.track import Track
from dynkern.video.ranges import Span

END_SECONDS = 0.26  # The ends of a stretch may be wrong by this much.
GAP_SECONDS = 0.75  # the longest gap between stretches that a second look may still explain
LEADER_SECONDS = 10  # Up to this much silent black does not count as footage.
MOTION_GREY_LEVELS = 12  # A pixel that differs from the usual picture by more has changed.
FROZEN_GREY_LEVELS = 0.25  # A still picture varies over time by less than this.


@dataclass(frozen=True)
class CopyPair:
    """Two copies, and the stretches that they share."""

    first: Copy
    other: Copy
    stretches: tuple[Stretch, ...]
    same_frames: bool = False

    def swapped(self) -> "CopyPair":
        return self._swapped

    @property
    def match(self) -> float:
        seconds = [stretch.seconds for stretch in self.stretches]
        return float(np.average([stretch.match for stretch in self.stretches], weights=seconds))

    @property
    def longest(self) -> Stretch:
        return max(self.stretches, key=lambda stretch: stretch.seconds)

    @cached_property
    def share(self) -> float:
        """How much of the shorter copy's footage they share. Blank steps and gaps do not count."""
        if self.same_frames:
            return 1.0
        if not self.stretches:
            return 0.0
        sides = self, self._swapped
        return max(_covered_share(side.first.track(), side.stretches) for side in sides)

    @cached_property
    def has_more_picture(self) -> bool:
        return bool(self._wider)

    @cached_property
    def may_lie_within(self) -> bool:
        """Whether the other may hold all of the first, so that only a second look can tell."""
        if self.first.is_identical(self.other):
            return True
        track = self.first.track()
        starts, stops = true_runs(~(self._covered | track.blank)).T
        brief = (stops - starts) * track.step <= min(GAP_SECONDS, track.seconds / 2)
        return bool(brief.all()) and not (self.is_partly_unknown or self._wider)

    @cached_property
    def own_spans(self) -> list[Span]:
        """The times at which, going by the tracks, the first shows something of its own."""
        if self.first.is_identical(self.other):
            return []
        track, own = self.first.track(), ~self._covered
        if not any(stretch.moving for stretch in self.stretches):
            own |= _changed_steps(track)  # in a still picture, even a caption counts
        leader = own & track.blank
        leader &= self._is_silent and leader.sum() * track.step <= LEADER_SECONDS
        starts, stops = true_runs(own & ~leader).T
        beyond = np.pad(leader, 1, constant_values=True)
        slack = min(max(END_SECONDS, 2 / min(self.first.rate, self.other.rate)), track.seconds / 4)
        is_at_an_end = beyond[starts] | beyond[stops + 1]
        counts = (stops - starts) * track.step > np.where(is_at_an_end, slack, 0)
        times = track.start + np.array([starts, stops]).T[counts] * track.step
        return [(start, end) for start, end in times.tolist()]

    @cached_property
    def extra_seconds(self) -> float:
        """For how long the first has footage that the other lacks, ignoring any crop."""
        whole = tuple(replace(stretch, crop=WHOLE) for stretch in self.stretches)
        return sum(end - start for start, end in replace(self, stretches=whole).own_spans)

    @property
    def is_still(self) -> bool:
        """Whether the first is one picture, so that its sound may be all that it has."""
        return not self.first.is_identical(self.other) and is_frozen(self.first.track())

    @property
    def is_partly_unknown(self) -> bool:
        """Whether the store lacks some of the first one's footage."""
        known = self.first.ends_known and self.first.track().seen.all()
        return not (known or self.first.is_identical(self.other))

    @cached_property
    def _swapped(self) -> "CopyPair":
        stretches = sorted((s.swapped() for s in self.stretches), key=lambda s: s.start)
        return CopyPair(self.other, self.first, tuple(stretches), self.same_frames)

    @property
    def _covered(self) -> np.ndarray:
        """(T,) bool: the first one's steps that the other surely has too."""
        # A looser `max_distance` may group look-alikes, but must not let one replace another.
        sure = [s for s in self.stretches if s.match >= 1 - COPY_DISTANCE and s not in self._wider]
        return _covered(self.first.track(), sure) & self.first.track().seen

    @cached_property
    def _wider(self) -> list[Stretch]:
        """The stretches in which the first shows more of the scene, or may."""
        return [s for s in self.stretches if surround(self.first.track(), s) != "nothing"]

    @property
    def _is_silent(self) -> bool:
        return self.first.facts is not None and not self.first.facts.sound


def copy_pair(
    first: Copy, other: Copy, find: Callable[[], list[Stretch]], least_match: float
) -> CopyPair:
    """What two copies share. `find` gives the stretches that their whole files share."""
    ours, theirs = first.track(), other.track()
    if first.is_identical(other) or _equal(ours, theirs):
        return CopyPair(first, other, (whole_stretch(ours, theirs),), same_frames=True)
    kept = [
        part
        for stretch in (find() if least_match < 1 else [])
        if stretch.match >= least_match and (part := _within(stretch, first, other))
    ]
    moving = [stretch for stretch in kept if stretch.moving]
    # Two quiet recordings of a fixed camera look the same too, but neither is frozen.
    alike = abs(first.seconds - other.seconds) <= END_SECONDS
    is_still = not moving and alike and (is_frozen(ours) or is_frozen(theirs))
    return CopyPair(first, other, tuple(kept if is_still else moving))


def whole_stretch(ours: Track, theirs: Track) -> Stretch:
    """What two tracks share if they have the same frames."""
    return Stretch(ours.start, ours.end, theirs.start, theirs.end, 1.0, ours.seconds)


def is_frozen(track: Track) -> bool:
    """Does it show one still picture throughout?"""
    some = track.frames[track.seen][:: len(track) // 256 + 1]
    return len(some) > 0 and float(some.std(axis=0).mean()) < FROZEN_GREY_LEVELS


def _changed_steps(track: Track) -> np.ndarray:
    """(T,) bool: the steps at which any pixel departs from the usual picture."""
    usual = np.median(track.frames[:: len(track) // 256 + 1], axis=0).astype(np.int16)
    return np.abs(track.frames - usual).reshape(len(track), -1).max(axis=1) > MOTION_GREY_LEVELS


def _equal(first: Track, other: Track) -> bool:
    """Are the tracks exactly equal, and not blank throughout?"""
    return (
        np.array_equal(first.frames, other.frames)
        and np.array_equal(first.seen, other.seen)
        and bool(first.shown.any())
    )


def _within(stretch: Stretch, first: Copy, other: Copy) -> Stretch | None:
    """The part of a stretch that lies in two clips."""
    back, start, end = stretch.swapped(), stretch.start, stretch.end
    if not first.whole:
        start, end = max(start, first.start), min(end, first.end)
    if not other.whole:
        start, end = max(start, back.other_time(other.start)), min(end, back.other_time(other.end))
    return stretch.during(start, end) if end > start else None


def _covered(track: Track, stretches: Iterable[Stretch]) -> np.ndarray:
    covered, times = np.zeros(len(track), bool), track.times
    for stretch in stretches:
        covered[slice(*np.searchsorted(times, [stretch.start, stretch.end + 1e-9]))] = True
    return covered


def _covered_share(track: Track, stretches: tuple[Stretch, ...]) -> float:
    return float((_covered(track, stretches) & track.shown).sum() / max(track.shown.sum(), 1))

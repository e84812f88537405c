"""A traced cut in the terms of its files: frame numbers, timecodes, and words for the effects."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dynkern.copies.conform.edits import Edit, shots
from dynkern.copies.conform.motion import MotionVerdict
from dynkern.copies.conform.numbering import Numbering
from dynkern.copies.conform.placement import apart, usual_placements
from dynkern.copies.stretch import WHOLE
from dynkern.video.ranges import Span, uncovered
from dynkern.video.source import Source

JUDGED_SECONDS = 0.3  # a shot that is shorter may be missed, wherever it is from
SAME_FRAMING = 0.03  # of the picture's side
SAME_SPEED = 0.002
SHORTEST_EVEN_FRAMES = 8  # on average: a rate that changes more often is not split at each change


class Original(NamedTuple):
    """A stored file that a cut uses."""

    file: int
    name: str
    path: str
    span: tuple[float, float]  # of its track, in seconds
    aspect: float
    numbering: Numbering | None  # None if the file is out of reach


class CutRun(NamedTuple):
    """Frames of a cut that have no source, or whose source's frames lie on one straight line."""

    frames: range
    original: Original | None = None
    other_span: tuple[float, float] | None = None  # in the order in which it is played
    other_frames: tuple[int, int] | None = None  # the first and the last that are shown
    match: float | None = None
    speed: float | None = None
    effect: str = ""
    doubt: str = ""


@dataclass(frozen=True, eq=False)
class ConformedCut:
    source: Source
    numbering: Numbering
    aspect: float
    edits: list[Edit]  # in order; the two of a dissolve overlap
    originals: dict[int, Original]

    def span(self, frames: range) -> tuple[float, float]:
        return float(self.numbering.edges[frames.start]), float(self.numbering.edges[frames.stop])

    def shots(self) -> list[list[CutRun]]:
        """A run for each edit, in groups that a viewer takes for one shot; and one for each gap."""
        groups, done = list[list[CutRun]](), 0
        found = list(shots(self.edits, self.numbering.edges))
        for number, shot in enumerate(found):
            first, stop = shot[0].frames.start, shot[-1].frames.stop
            if first > done:
                groups.append([self._gap(range(done, first))])
            mixed_out = number + 1 < len(found) and found[number + 1][0].frames.start < stop
            effects = (self._effect(edit, shot, first < done, mixed_out) for edit in shot)
            groups.append(list(map(self._run, shot, effects)))
            done = max(done, stop)
        if done < len(self.numbering):
            groups.append([self._gap(range(done, len(self.numbering)))])
        return groups

    def runs(self) -> list[CutRun]:
        """All runs in order. Where a variable rate bends an edit's line, it has several."""
        edits, runs = iter(self.edits), list[CutRun]()
        for run in (run for shot in self.shots() for run in shot):
            if run.original is None:
                runs.append(run)
            else:
                edit = next(edits)
                runs += (self._run(edit.over(part), run.effect) for part in self._straight(edit))
        return sorted(runs, key=lambda run: run.frames.start)

    def _gap(self, frames: range) -> CutRun:
        start, end = self.span(frames)
        return CutRun(frames, doubt="too short" if end - start < JUDGED_SECONDS else "")

    def _run(self, edit: Edit, effect: str) -> CutRun:
        original, speed = self.originals[edit.file], edit.retiming.speed
        is_still = edit.evidence is MotionVerdict.STILL
        # In a pan, a wrong frame that is wrongly placed fits nearly as well as the right one.
        is_loose = self._is_reframed(edit) and not (is_still or edit.moves_just_alike)
        doubts = {
            "coarse": not original.numbering,
            "still": is_still,
            "approximate": is_loose and original.numbering,
            "repeated": edit.repeated,
        }
        doubt = ", ".join(word for word, holds in doubts.items() if holds)
        if numbering := original.numbering:
            first, last = self._numbers(edit, numbering)[[0, -1]].tolist()
            ends = [first, last + 1] if speed >= 0 else [first + 1, last]
            times, frames = numbering.edges[ends], (first, last)
        else:
            times = edit.retiming(np.array(self.span(edit.frames))).clip(*original.span)
            frames = None
        span = float(times[0]), float(times[1])
        return CutRun(edit.frames, original, span, frames, 1 - edit.misfit, speed, effect, doubt)

    def _is_reframed(self, edit: Edit) -> bool:
        """Is part of the source cut off, other than to fill the frame?"""
        aspect, placement = self.originals[edit.file].aspect, edit.placement
        usual = usual_placements(aspect, self.aspect, WHOLE, edit.is_mirrored)
        cut_off = np.abs(np.subtract(placement, 0.5)).max() > 0.5 + SAME_FRAMING
        return bool(cut_off) and all(apart(box, placement) > SAME_FRAMING for box in usual)

    def _numbers(self, edit: Edit, numbering: Numbering) -> np.ndarray:
        return numbering.at(edit.retiming(self.numbering.edges[edit.frames]))

    def _straight(self, edit: Edit) -> Iterator[range]:
        """An edit's frames, in parts whose source's frame numbers are within one of a line."""
        if not (numbering := self.originals[edit.file].numbering):
            yield edit.frames
            return
        numbers = self._numbers(edit, numbering)
        passed = np.searchsorted(numbering.uneven, numbers, "right")
        passed += np.searchsorted(self.numbering.uneven, edit.frames, "right")
        breaks = (np.flatnonzero(np.diff(passed)) + 1).tolist()
        breaks = breaks if SHORTEST_EVEN_FRAMES * len(breaks) <= len(numbers) else []
        waiting = list(pairwise([0, *breaks, len(numbers)]))[::-1]
        while waiting:
            first, stop = waiting.pop()
            own = numbers[first:stop]
            bends = np.abs(np.linspace(own[0], own[-1], len(own)) - own)
            if bends.max() <= 1:
                yield edit.frames[first:stop]
            else:
                middle = first + int(bends.argmax())
                waiting += [(middle, stop), (first, middle)]

    def _effect(self, edit: Edit, shot: list[Edit], mixed_in: bool, mixed_out: bool) -> str:
        speed, first, last = edit.retiming.speed, shot[0].placements[0], shot[-1].placements[-1]
        closer = np.log((last[3] - last[1]) / (first[3] - first[1]))
        moves = abs(closer) > 2 * SAME_FRAMING
        effects = {
            "ramp": len({round(one.retiming.speed, 2) for one in shot}) > 2,
            "freeze": speed == 0,
            "reverse": speed < 0,
            "slow": 0 < abs(speed) < 1 - SAME_SPEED,
            "fast": abs(speed) > 1 + SAME_SPEED,
            "mirrored": edit.is_mirrored,
            "push-in" if closer > 0 else "pull-out": moves,
            "reframed": not moves and self._is_reframed(edit),
            "dissolve in" if mixed_in else "fade in": edit.fade_in > 0,
            "dissolve out" if mixed_out else "fade out": edit.fade_out > 0,
        }
        return ", ".join(word for word, made in effects.items() if made)


class Usage(NamedTuple):
    """How much of a stored file some cuts use."""

    seconds: float = 0.0  # counted once, however often they are shown
    shots: int = 0
    cuts: int = 0


def usage(cuts: Iterable[ConformedCut]) -> dict[int, Usage]:
    """The usage of each file that is used at all."""
    spans, users = defaultdict[int, list[Span]](list), defaultdict[int, list[int]](list)
    for number, cut in enumerate(cuts):
        for shot in cut.shots():
            if original := shot[0].original:
                played = (run.other_span for run in shot if run.other_span)
                spans[original.file] += ((min(span), max(span)) for span in played)
                users[original.file].append(number)
    return {
        file: Usage(_covered_seconds(spans[file]), len(numbers), len(set(numbers)))
        for file, numbers in users.items()
    }


def _covered_seconds(spans: list[Span]) -> float:
    end = max(last for _, last in spans)
    return end - sum(last - first for first, last in uncovered((0, end), spans, 0))

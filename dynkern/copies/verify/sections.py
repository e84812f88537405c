"""Dividing a file's time into sections, each of which is compared by one task."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dynkern.compute.workers import Beat
from dynkern.copies.stretch import Stretch
from dynkern.video.geometry import Size
from dynkern.video.ranges import Span
from dynkern.video.source import Source

if TYPE_CHECKING:
    from dynkern.video.decoding import Video

# A long stretch is divided among the cores, but each section costs a seek in both files.
USUAL_SECTIONS, SHORTEST_SECONDS, LONGEST_SECONDS = 8, 45, 120
LONGEST_FRAME_SECONDS = 0.1  # a frame that shows for longer is a slide, and no conversion adds one
JOINT_SECONDS = 0.4  # by which the tracks may misplace a cut between two stretches


class Subject(NamedTuple):
    """A file to look at."""

    source: Source
    span: Span  # its first and last second
    rate: float  # frames a second
    size: Size | None  # of the picture that its track was made from, if that is known
    fps: float | None = None  # the rate that it was read at, if it has no clock
    digest: str | None = None  # of all its bytes, under which results are cached

    def video(self, beat: Beat) -> "Video":
        from dynkern.video.decoding import Video

        return Video(self.source, fps=self.fps, beat=beat)


class Section(NamedTuple):
    ours: Subject
    theirs: Subject
    stretch: Stretch  # says which time of theirs goes with each time of ours
    span: Span  # our seconds to compare. Beside a cut they overlap those of the next section.
    sure: Span  # those of them that are not beside a cut
    heard: Span  # the sure ones and, up to the next cut, any blank ones that follow them

    def has(self, time: float) -> bool:
        return self.span[0] <= time < self.span[1]

    def is_at_an_end(self, time: float) -> bool:
        """Whether a frame is the file's first or last, which a conversion may have added."""
        start, end = self.ours.span
        frame_seconds = min(1 / min(self.ours.rate, self.theirs.rate), LONGEST_FRAME_SECONDS)
        is_inside = start + 0.9 * frame_seconds < time < end - 1.1 * frame_seconds
        return not is_inside and 1 / self.ours.rate < 1.01 * LONGEST_FRAME_SECONDS

    def is_sure(self, time: float) -> bool:
        return self.sure[0] <= time < self.sure[1] and not self.is_at_an_end(time)


def sections(
    ours: Subject, theirs: Subject, stretches: Sequence[Stretch], margin: float = math.inf
) -> Iterator[Section]:
    """Sections that cover the stretches, and up to `margin` seconds on either side of each."""
    chain = _needed(stretches)
    joints = [(a.end - JOINT_SECONDS, b.start + JOINT_SECONDS) for a, b in pairwise(chain)]
    joints = [(-math.inf, -math.inf), *joints, (math.inf, math.inf)]
    for stretch, (before, after) in zip(chain, pairwise(joints), strict=True):
        start, end = max(before[0], stretch.start - margin), min(after[1], stretch.end + margin)
        seconds = np.clip(stretch.seconds / USUAL_SECTIONS, SHORTEST_SECONDS, LONGEST_SECONDS)
        count = math.ceil(stretch.seconds / seconds)
        inner = np.linspace(stretch.start, stretch.end, count + 1)[1:-1].tolist()
        for span in pairwise([start, *inner, end]):
            sure = max(span[0], before[1]), min(span[1], after[0])
            gap_end = min(span[1], after[1] - 2 * JOINT_SECONDS)
            heard = sure[0], gap_end if gap_end > stretch.end else sure[1]
            yield Section(ours, theirs, stretch, span, sure, heard)


def _needed(stretches: Sequence[Stretch]) -> list[Stretch]:
    """The fewest stretches that cover what all do, in order, and cut so that none overlaps."""
    chain: list[Stretch] = []
    left = sorted(stretches, key=lambda stretch: stretch.start)
    while left:
        begun = max(chain[-1].end if chain else -math.inf, left[0].start) + JOINT_SECONDS
        best = max((s for s in left if s.start <= begun), key=lambda stretch: stretch.end)
        overlaps = chain and best.start < chain[-1].end
        chain.append(best.during(chain[-1].end, best.end) if overlaps else best)
        left = [stretch for stretch in left if stretch.end > best.end + JOINT_SECONDS / 2]
    return chain

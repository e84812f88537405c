"""From times to the numbers and the timecodes of a file's frames."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from dynkern.compute.workers import Beat
from dynkern.video.decoding import Video
from dynkern.video.source import Source
from dynkern.video.stills import probe
from dynkern.video.timecode import Timecode, read_timecode

UNEVEN_RATIO = 1.5  # a frame that lasts so much longer or shorter than the one before is uneven


@dataclass(frozen=True, eq=False)
class Numbering:
    edges: np.ndarray  # seconds at which each frame starts, and the last one ends
    timecode: Timecode

    def __len__(self) -> int:
        return len(self.edges) - 1

    def at(self, times: np.ndarray) -> np.ndarray:
        """The frame on show at each time."""
        return (np.searchsorted(self.edges, times, "right") - 1).clip(0, len(self) - 1)

    def position(self, frame: int) -> int:
        """Where an editing program puts a frame. At a variable rate, it goes by time."""
        return round(self.edges[frame] * self.timecode.rate) if self._varies else frame

    def label(self, frame: int) -> str:
        return self.timecode.label(self.position(frame))

    @cached_property
    def uneven(self) -> np.ndarray:
        """The frames at which the rate changes, or before which some were dropped."""
        lengths = np.log(np.maximum(np.diff(self.edges), 1e-6))
        return np.flatnonzero(np.abs(np.diff(lengths)) > np.log(UNEVEN_RATIO)) + 1

    @cached_property
    def _varies(self) -> bool:
        drift = self.edges * float(self.timecode.rate) - np.arange(len(self) + 1)  # in frames
        return bool(np.abs(drift).max() > 0.9)


def timecode_of(source: Source, beat: Beat, fps: float | None) -> tuple[Timecode, int]:
    """A source's timecode, and about how many frames it has.

    A source that is not a video file, such as numbered pictures, has the rate it is read at.
    """
    facts = probe(source, fps, beat)
    declared = read_timecode(source.path) if Video(source).header else None
    timecode = declared or Timecode(Fraction(facts.rate).limit_denominator(1001))
    return timecode, round(facts.seconds * facts.rate)


def numbering_of(source: Source, beat: Beat, fps: float | None) -> Numbering:
    video, (timecode, _) = Video(source, fps=fps, beat=beat), timecode_of(source, beat, fps)
    times = video.timetable.times
    if not len(times):  # it has no usable timestamps, so its frames must be counted
        times = np.array([frame.time for frame in video.frames(colour=False)])
    return Numbering(np.append(times, times[-1] + 1 / float(timecode.rate)), timecode)

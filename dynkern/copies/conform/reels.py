"""Small grey frames of a cut and of its sources, decoded by workers and held while needed."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.compute.workers import Beat, Workers
from dynkern.copies.conform.archive import Archive
from dynkern.video import bars
from dynkern.video.decoding import Video
from dynkern.video.frames import Frame
from dynkern.video.geometry import EVERYTHING, Box, Size
from dynkern.video.ranges import Span
from dynkern.video.source import Source

PIXELS = 160 * 90  # of a decoded frame, whatever its shape
BRIDGED_SECONDS = 2.0  # to decode through a gap this short costs less than to seek past it
SAME_ASPECT = 0.02  # the relative difference under which two shapes count as one


@dataclass(frozen=True, eq=False)
class GreyReel:
    """Consecutive frames of one file."""

    times: np.ndarray  # (N,) seconds at which each is first shown
    frames: np.ndarray  # (N, h, w) uint8
    aspect: float  # width over height, as displayed

    @cached_property
    def interval(self) -> float:
        """The usual seconds from one frame to the next."""
        return float(np.median(np.diff(self.times))) if len(self.times) > 1 else 0.04

    def at(self, times: np.ndarray) -> np.ndarray:
        """The number of the frame on show at each time; -1 outside the reel."""
        numbers = np.searchsorted(self.times, times, "right") - 1
        return np.where(times < self.times.max(initial=0) + self.interval, numbers, -1)


class Decode(NamedTuple):
    """What to decode."""

    source: Source
    span: Span
    fps: float | None = None  # of a source that has no clock
    aspect: float | None = None  # of the picture between its bars, if they are to be left out
    most_frames: int | None = None


def read_reel(wanted: Decode, beat: Beat) -> GreyReel:
    times, pictures, aspect = [], list[np.ndarray](), 1.0
    video = Video(wanted.source, fps=wanted.fps, beat=beat)
    with closing(video.frames(wanted.span, luma=True)) as frames:
        for frame in islice(frames, wanted.most_frames):
            if not pictures:
                box = _between_bars(frame, wanted.aspect)
                aspect, size = _aspect(frame.cropped(box)), _small(frame.cropped(box))
            times.append(frame.time)
            pictures.append(frame.grey(size, box))
    return GreyReel(np.array(times), np.array(pictures), aspect)


@dataclass
class SourceReels:
    """The decoded parts of stored files. A file that is out of reach gives its track instead."""

    archive: Archive
    workers: Workers
    _held: dict[int, list[tuple[Span, GreyReel]]] = field(default_factory=lambda: defaultdict(list))

    def as_decoded(self, wanted: list[tuple[int, Span]]) -> Iterator[tuple[int, GreyReel]]:
        """The number of each wanted span of a file, with a reel that holds it, once ready."""
        waiting, files = dict(enumerate(wanted)), {}
        for file, span in _joined(one for one in wanted if self._find(*one) is None):
            if source := self.archive.source(file):
                aspect = self.archive.timing(file).aspect
                files[Decode(source, span, self.archive.fps, aspect)] = file
        for decode, outcome in self.workers.run(read_reel, files) if files else ():
            if isinstance(outcome, InputError):
                self.archive.give_up(files[decode], outcome)
                continue
            self._held[files[decode]].append((decode.span, outcome))
            for number in [n for n, one in waiting.items() if self._find(*one) is outcome]:
                del waiting[number]
                yield number, outcome
        for number, (file, span) in waiting.items():
            yield number, self._find(file, span) or self._of_track(file, span)

    def during(self, file: int, span: Span) -> GreyReel:
        """A reel that holds this span, as far as the file does. It may hold more."""
        [(_, reel)] = self.as_decoded([(file, span)])
        return reel

    def _of_track(self, file: int, span: Span) -> GreyReel:
        track = self.archive.during(file, *span)
        return GreyReel(track.times - track.step / 2, track.frames, track.aspect)

    def _find(self, file: int, span: Span) -> GreyReel | None:
        holding = (r for (start, end), r in self._held[file] if start <= span[0] <= span[1] <= end)
        return next(holding, None)


def _joined(spans: Iterable[tuple[int, Span]]) -> list[tuple[int, Span]]:
    """Spans of files, with those that are close together made one."""
    joined: list[tuple[int, Span]] = []
    for file, (start, end) in sorted(spans):
        if joined and joined[-1][0] == file and start < joined[-1][1][1] + BRIDGED_SECONDS:
            _, before = joined.pop()
            start, end = before[0], max(end, before[1])
        joined.append((file, (start, end)))
    return joined


def _between_bars(frame: Frame, aspect: float | None) -> Box:
    """The part of a frame that its track shows, of which the store knows only the shape."""
    if aspect is None:
        return EVERYTHING
    for box in bars.find_picture([frame]), EVERYTHING:
        if abs(_aspect(frame.cropped(box)) / aspect - 1) < SAME_ASPECT:
            return box
    (width, height), narrower = frame.size, aspect / _aspect(frame)
    top = round(height * max(1 - 1 / narrower, 0) / 2)
    left = round(width * max(1 - narrower, 0) / 2)
    return slice(top, height - top), slice(left, width - left)


def _aspect(frame: Frame) -> float:
    return frame.size[0] * frame.pixel_aspect / frame.size[1]


def _small(frame: Frame) -> Size:
    width, height = frame.size
    scale = min(1, math.sqrt(PIXELS / (width * height)))
    return max(round(width * scale), 1), max(round(height * scale), 1)

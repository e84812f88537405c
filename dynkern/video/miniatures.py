"""A source as a stream of small frames without bars. A long file is decoded in parts."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, takewhile
from threading import Event
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.wording import Option
from dynkern.video import bars, timing
from dynkern.video.clip import SMALL_SIZE
from dynkern.video.decoding import ALL_TIME, SLACK_SECONDS, Video
from dynkern.video.frames import Frame
from dynkern.video.geometry import Box, Size, fitted
from dynkern.video.ranges import Span
from dynkern.video.readers.base import Frames
from dynkern.video.seeking import PART_FRAMES
from dynkern.video.settings import FitSettings, Region

PICTURE_SIDE = 128  # pixels: the longer side of a thumbnail
MAX_THREADS = 8  # each holds one part's miniatures
MAX_WAITING_PIXELS = 128 * 128  # Larger miniatures take too much memory to be decoded ahead.
SD_PIXELS = 1024 * 576  # the largest frame of standard definition


class Miniature(NamedTuple):
    """What a clip keeps of one frame."""

    time: float
    values: np.ndarray  # uint8 or float32 grey at the store's size, or a feature vector
    resolution: Size = (0, 0)  # of the part of the picture that `values` shows
    shrunk: Frame | None = None  # that part at about PICTURE_SIDE, unless colour is left for later

    def picture(self, side: int = PICTURE_SIDE) -> np.ndarray:
        """In the shape shown, with no side longer: BGR, or grey if the source has no colour."""
        assert self.shrunk
        pixels = self.shrunk.colour() if self.shrunk.has_colour else self.shrunk.grey()
        width, height = self.resolution
        return cv2.resize(pixels, fitted(width * self.shrunk.pixel_aspect, height, side))


class StreamedFrame(NamedTuple):
    frame: Frame  # without its bars
    small: np.ndarray  # its grey at SMALL_SIZE
    miniature: Miniature
    box: Box  # the part of the source's frame that lies inside the bars


Stream = Generator[StreamedFrame, None, None]


@dataclass
class Miniatures:
    video: Video
    settings: FitSettings
    span: Span | None
    threads: int
    colour: bool  # every frame's colours are needed, and not only those of a few pictures

    @cached_property
    def parts(self) -> list[Span]:
        header = self.video.header
        if self.span or not header or header.frames < PART_FRAMES:
            return [self.span or ALL_TIME]
        return self.video.timetable.parts(self.settings.skip_frames + PART_FRAMES // 4)

    @cached_property
    def from_luma(self) -> bool:
        """Is grey taken straight from the luma plane, rather than by way of the colours?

        OpenCV gives either the plane or the colours, and never both. A short file of standard
        definition needs its colours, which are cheap, and their grey is its BT.601 luma anyway.
        """
        if not (header := self.video.header) or not header.luma:
            return False
        if self.settings.grey_version == 1:
            whole = self.settings.split == "file" and len(self.parts) > 1
            is_long = whole and len(self.video.timetable.times) >= 2 * PART_FRAMES
            return header.luma.plain and is_long
        is_large = header.frames >= 2 * PART_FRAMES or header.pixels > SD_PIXELS
        return is_large or not header.luma.plain

    @cached_property
    def colourless(self) -> bool:
        """OpenCV can read one long clip in grey, if its few pictures are decoded again later."""
        luma = self.video.header and self.video.header.luma
        one_long_clip = self.settings.split == "file" and len(self.parts) > 1
        return bool(self.from_luma and luma and luma.plain and one_long_clip and not self.colour)

    def frames(self, span: Span) -> Frames:
        return self.video.frames(span, colour=not self.colourless, luma=self.from_luma)

    def stream(self) -> Stream:
        """Every frame, in order. Other threads get the next parts ready meanwhile."""
        width, height = self.settings.size
        waits = width * height <= MAX_WAITING_PIXELS and not self.colour
        threads, parts = min(self.threads, MAX_THREADS) if waits else 1, self.parts.copy()
        with ExitStack() as decoders:  # closed on an error too, whose traceback may live long

            def decode(part: Span) -> Frames:
                return decoders.enter_context(closing(self.frames(part)))

            self.box, frames = bars.surveyed(partial(decode, parts[0]), self.settings)
            while parts:
                box = self.box
                others = (self._shrunk(decode(part), box, threads > 1) for part in parts[1:])
                with closing(_prefetched(self._shrunk(frames, box), others, threads)) as streams:
                    for stream in streams:
                        for item in stream:
                            self.box = item.box
                            yield item
                        del parts[0]
                        if parts and self.box != box:  # the parts decoded ahead have the wrong crop
                            frames = decode(parts[0])
                            break

    def in_colour(self, chosen: list[Miniature]) -> list[Miniature]:
        """Some of the stream's miniatures, which are close and in order, with their pictures."""
        if self.colourless:
            span = chosen[0].time, chosen[-1].time + 2 * SLACK_SECONDS
            frames = self.video.frames(span, luma=True)
            again = [self._miniature(frame, self.box, colour=True) for frame in frames]
            times = np.array([one.time for one in again])
            chosen = [again[abs(times - one.time).argmin()] for one in chosen if again]
        return [one for one in chosen if one.shrunk]

    def _shrunk(self, frames: Iterable[Frame], box: Box, waits: bool = False) -> Stream:
        """With `waits`, the items will be used when the decoder has moved on."""
        crop, schedule = bars.Crop(box), timing.DetailSchedule()
        as_modelled = self.settings.size == SMALL_SIZE and not self.settings.region
        for frame in frames:
            box = crop.follow(frame)
            miniature = self._miniature(frame, box, colour=not self.colourless)
            frame = frame.cropped(box)
            small = miniature.values if as_modelled else frame.values(SMALL_SIZE)
            if waits and schedule.due(frame.time):
                frame = frame.kept()
            elif waits:
                frame = replace(frame, fetch=partial(self._again, frame.time, box), chroma=None)
            yield StreamedFrame(frame, small, miniature, box)

    def _miniature(self, frame: Frame, box: Box, colour: bool) -> Miniature:
        size, region = self.settings.size, self.settings.region
        if not frame.is_picture:
            if region:
                raise InputError("holds feature vectors, not frames. Drop ", Option("region"), ".")
            return Miniature(frame.time, frame.pixels)
        part = frame.cropped(Region(*region).box(*frame.size) if region else box)
        halved = part.halved(size)
        shrunk = halved.kept(part.shown_size(PICTURE_SIDE)) if colour else None
        return Miniature(frame.time, halved.values(size), part.size, shrunk)

    def _again(self, time: float, box: Box) -> np.ndarray:
        with closing(self.frames((time, ALL_TIME[1]))) as frames:
            return next(frames).cropped(box).pixels.copy()


def _prefetched(
    first: Stream, others: Iterator[Stream], threads: int
) -> Generator[Iterable, None, None]:
    """Each stream in turn. The caller runs `first` itself, and counts as a thread meanwhile."""
    if threads == 1:
        yield first
        yield from others
        return
    abandoned = Event()

    def run(stream: Stream) -> list:
        with closing(stream):
            return list(takewhile(lambda _: not abandoned.is_set(), stream))

    with ThreadPoolExecutor(threads) as pool:
        started = (pool.submit(run, stream) for stream in others)
        try:
            ahead = deque(islice(started, threads - 1))
            yield first
            ahead += islice(started, 1)
            while ahead:
                items = ahead.popleft().result()
                ahead += islice(started, 1)
                yield items
        finally:
            abandoned.set()

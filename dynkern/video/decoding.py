"""The one way to read a source: its frames, its key frames and its sound, for any span of time."""

import math
import stat
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from dynkern.basics.errors import InputError
from dynkern.video import formats, timing
from dynkern.video.environment import quiet_opencv
from dynkern.video.frames import Frame
from dynkern.video.headers import Header, read_header
from dynkern.video.ranges import Span
from dynkern.video.readers.base import USUAL_RATE, Burst, Frames, Reader, Unsuited
from dynkern.video.readers.npy import NpyReader
from dynkern.video.readers.opencv import OpenCVReader
from dynkern.video.readers.pyav import PyAVReader
from dynkern.video.seeking import Timetable, read_timetable
from dynkern.video.sound import SoundBlock, read_sound
from dynkern.video.source import Source

SLACK_SECONDS = 6e-4  # names give times to the millisecond
ALL_TIME: Span = (0.0, math.inf)
NO_FRAME = "has no frame that can be decoded. Copy it again, or convert it to H.264."


@dataclass
class Video:
    """A source to decode, also on several threads at once.

    A decoder can crash or hang, so use this within a task of `compute.workers.Workers`. If the
    source cannot be used, it raises InputError, whose message leaves out the source's name.
    """

    source: Source
    _: KW_ONLY
    fps: float | None = None  # the rate of a source that has no clock
    beat: Callable[[], None] = lambda: None  # called on each sign of life

    def __post_init__(self) -> None:
        self.reader: Reader  # known from the first frame on
        self.stumbled = False  # some frame of the spans given could not be decoded

    @cached_property
    def header(self) -> Header | None:
        """What a video file says of itself. Arrays, tables and numbered pictures have none."""
        if self.source.array is not None or self.source.pictures:
            return None
        with file_errors():
            if not stat.S_ISREG(Path(self.source.path).stat().st_mode):
                raise InputError(
                    "is neither a file nor a folder of numbered frames. Name a video file."
                )
            start = formats.head(self.source.path)
            if start.startswith(formats.NPY) or formats.is_table(self.source.path):
                return None
            formats.refuse_text(start)
            return read_header(self.source.path)

    @cached_property
    def timetable(self) -> Timetable:
        """The times of all frames, and which are key frames. It reads, but decodes nothing."""
        if not self.header:
            reader = self._readers[0]
            return Timetable.regular(reader.length, reader.rate)
        with file_errors():
            return read_timetable(self.source.path, self.beat)

    def frames(self, span: Span | None = None, colour: bool = True, luma: bool = False) -> Frames:
        """The frames of a span, with the times and pixels that reading from the start would give.

        With `luma`, their grey is the file's luma plane, if it has one. Without `colour` it is too,
        and they may have no colours, which is quickest.
        """
        start, end = span or ALL_TIME
        with (
            file_errors(),
            quiet_opencv,
            self._from(start, colour, luma or not colour) as (reader, decoded),
        ):
            for frame in timing.clocked(decoded, reader.rate):
                self.beat()
                if frame.time >= end - SLACK_SECONDS:
                    break
                if frame.time >= start - SLACK_SECONDS:
                    yield frame
                else:
                    reader.stumbled = False  # a seek may land among frames that need earlier ones
            if reader.stumbled:
                self.stumbled = True

    def key_frames(self, about: int | None = None, colour: bool = False) -> Frames:
        """The first frame and every key frame, or up to `about` of them, spread over the file.

        With `about`, it seeks, so it reads few of a long file's bytes. In an array or in numbered
        pictures, one frame in each second stands for a key frame. Where a stream's clock starts
        again, the later times are too early.
        """
        if not (header := self.header):
            times = self.timetable.times
            stride = math.ceil(len(times) / about if about else self._readers[0].rate)
            for time in times[::stride]:
                yield from self.frames((time, time + 2 * SLACK_SECONDS), colour)
            return
        jumps = None
        if about and header.seconds > 0:
            jumps = [header.seconds * n / about for n in range(1, about)]
        reader = PyAVReader(self.source.path, header)
        with file_errors(), quiet_opencv, closing(reader.key_frames(jumps, self.beat)) as keys:
            yield from timing.clocked(keys, USUAL_RATE)

    def bursts(self, wanted: list[Burst]) -> Iterator[Frames]:
        """The frames of each burst, roughly and cheaply. Use up each before taking the next.

        Frames from which no others are predicted are left out, and the rest may be blocky. A burst
        is left out if it would begin within an earlier one, or if the file cannot seek to it.
        """
        if not (header := self.header):
            yield from (self.frames((jump, jump + seconds), False) for jump, seconds in wanted)
            return
        with file_errors():
            yield from PyAVReader(self.source.path, header).bursts(wanted, self.beat)

    def sound(
        self, track: int = 0, span: Span | None = None, rate: int = 8000
    ) -> Generator[SoundBlock, None, None]:
        """One sound track in mono, at `rate` samples a second; nothing if there is no such track.

        Its times are on the clock of the frames, so they are negative before the first frame.
        """
        if header := self.header:
            with file_errors():
                yield from read_sound(self.source.path, header, track, span, rate, self.beat)

    @cached_property
    def _readers(self) -> list[Reader]:
        """The readers to try, in order."""
        source, rate = self.source, self.fps or USUAL_RATE
        if header := self.header:
            return [OpenCVReader(source.path, header), PyAVReader(source.path, header)]
        if source.pictures:
            from dynkern.video.readers.images import ImagesReader

            return [ImagesReader(source.pictures, rate)]
        if source.array is not None:
            return [NpyReader(source.array, rate, self.beat)]
        with file_errors():
            if not formats.head(source.path).startswith(formats.NPY):
                from dynkern.video.readers.table import read_series

                return [NpyReader(read_series(source.path), rate, self.beat)]
            return [NpyReader(source.path, rate, self.beat)]

    @contextmanager
    def _from(
        self, start: float, colour: bool, luma: bool
    ) -> Iterator[tuple[Reader, Iterator[Frame]]]:
        """The file's first frame, which sets the clock, and then all the frames from `start` on."""
        for jump in self._jumps(start):
            with self._begun(jump, colour, luma) as (reader, decoded):
                pair = list(islice(decoded, 2)) if jump else []
                landed = pair[1].time - pair[0].time if len(pair) == 2 else math.nan
                if not jump or 0 < landed <= start + SLACK_SECONDS:
                    yield reader, chain(pair, decoded)
                    return

    def _jumps(self, start: float) -> Iterator[float]:
        """Ever earlier places to seek to: where frames are missing, a seek can overshoot."""
        header, back = self.header, 1.0
        start = start if start > 2 * SLACK_SECONDS else 0
        if start and header and not header.indexed:
            start = self.timetable.key_before(start)
        elif header and header.seconds:
            start = min(start, header.seconds)
        while start > 0:
            yield start
            start, back = start - back, 4 * back
        yield 0

    @contextmanager
    def _begun(
        self, jump: float, colour: bool, luma: bool
    ) -> Iterator[tuple[Reader, Iterator[Frame]]]:
        for reader in map(copy, self._readers):
            with closing(reader.decode(jump, colour, luma)) as decoded, suppress(Unsuited):
                first = list(islice(decoded, 1))  # the reader learns its rate on opening
                self.reader = reader
                yield reader, chain(first, decoded)
                return


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}.") from error

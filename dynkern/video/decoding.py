"""One source's frames with their times, from whichever reader suits it."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from copy import copy
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import chain, islice

from dynkern.basics.errors import InputError
from dynkern.video import timing
from dynkern.video.opening import Opened, open_source
from dynkern.video.picture import Picture
from dynkern.video.ranges import Span
from dynkern.video.readers.base import Decoded, Reader, Unsuited
from dynkern.video.readers.opencv import OpenCVReader
from dynkern.video.seeking import Timetable, read_timetable
from dynkern.video.source import Source
from dynkern.video.switches import calm_opencv

SLACK = 6e-4  # seconds: names give times to the millisecond
WHOLE: Span = (0.0, math.inf)
NO_FRAME = "has no frame that can be decoded. Copy it again, or convert it to H.264."
NO_PICTURES = "holds feature vectors, which have no pictures. Name a video."

Frames = Generator[tuple[float, Picture], None, None]


@dataclass
class Decoding:
    """Gives any spans of a source, also on several threads at once.

    A span has the times and frames that reading from the start would give it. Raises InputError,
    whose message leaves out the name, if the source cannot be used.
    """

    source: Source
    _: KW_ONLY
    span: Span | None = None  # what `frames` gives unless it is told
    fps: float | None = None  # the rate of a source that has no clock
    beat: Callable[[], None] = lambda: None  # called on each sign of life

    def __post_init__(self) -> None:
        self.reader: Reader  # known from the first frame on
        self.stumbled = False  # some frame of the spans given could not be decoded

    @cached_property
    def opened(self) -> Opened:
        with file_errors():
            return open_source(self.source, self.fps, self.beat)

    @cached_property
    def timetable(self) -> Timetable:
        with file_errors():
            return read_timetable(self.source.path, self.beat)

    def frames(self, span: Span | None = None, colour: bool = True) -> Frames:
        """Without `colour`, the pictures may be grey, which is quicker."""
        start, end = span or self.span or WHOLE
        with file_errors(), calm_opencv, self._from(start, colour) as (reader, decoded):
            for time, picture in timing.clocked(decoded, reader.rate):
                self.beat()
                if time >= end - SLACK:
                    break
                if time >= start - SLACK:
                    yield time, picture
                else:
                    reader.stumbled = False  # a seek may land among frames that need earlier ones
            if reader.stumbled:
                self.stumbled = True

    @contextmanager
    def _from(self, start: float, colour: bool) -> Iterator[tuple[Reader, Iterator[Decoded]]]:
        """The first frame, which after a seek serves for its time alone, and all from `start`."""
        for jump in self._jumps(start):
            with self._begun(jump, colour) as (reader, decoded):
                pair = list(islice(decoded, 2)) if jump else []
                if not jump or _lands_by(start, pair):
                    yield reader, chain(pair, decoded)
                    return

    def _jumps(self, start: float) -> Iterator[float]:
        """Ever earlier places to seek to: where frames are missing, a seek can overshoot."""
        header, back = self.opened.header, 1.0
        start = start if start > 2 * SLACK else 0
        if start and header and not header.indexed:
            start = self.timetable.key_before(start)
        elif header and header.seconds:
            start = min(start, header.seconds)
        while start > 0:
            yield start
            start, back = start - back, 4 * back
        yield 0

    @contextmanager
    def _begun(self, jump: float, colour: bool) -> Iterator[tuple[Reader, Iterator[Decoded]]]:
        header = self.opened.header
        for reader in map(copy, self.opened.readers):
            if header and not colour and isinstance(reader, OpenCVReader):
                reader = replace(reader, luma=header.luma)
            with closing(reader.decode(jump)) as decoded, suppress(Unsuited):
                first = list(islice(decoded, 1))  # the reader learns its rate on opening
                self.reader = reader
                yield reader, chain(first, decoded)
                return


def _lands_by(start: float, pair: list[Decoded]) -> bool:
    if len(pair) < 2 or pair[0].stamp is None or pair[1].stamp is None:
        return False
    return 0 < pair[1].stamp - pair[0].stamp <= start + SLACK


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}.") from error

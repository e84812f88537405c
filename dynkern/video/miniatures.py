"""A source as a stream of small frames without bars. A long file is decoded in parts."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.wording import Option
from dynkern.video import bars, timing
from dynkern.video.clip import SIGHT_SIZE
from dynkern.video.decoding import SLACK_SECONDS as SLACK
from dynkern.video.decoding import WHOLE, Video
from dynkern.video.frames import Frame as Picture
from dynkern.video.prefetch import prefetched
from dynkern.video.ranges import Span
from dynkern.video.region import Region
from dynkern.video.seeking import PART
from dynkern.video.settings import FitSettings
from dynkern.video.shrinking import Frame, Timed, shrink
from dynkern.video.survey import surveyed

Frames = Generator[tuple[float, Picture], None, None]
MOST_THREADS = 8  # each holds a part's small frames
MOST_PIXELS = 128 * 128  # of a small frame, for a part to wait in memory
GLIMPSES = 16  # the most places at which a colourless stream is searched for colour


class Miniature(NamedTuple):
    time: float
    frame: Frame  # as the settings ask
    whole: Frame  # all the picture, at SIGHT_SIZE
    full: Callable[[], np.ndarray]  # all the picture, in grey
    box: bars.Box  # where the picture was, inside its bars


@dataclass
class Miniatures:
    decoding: Video
    settings: FitSettings
    threads: int
    span: Span | None

    def timed(self, span: Span, colour: bool = True) -> Frames:
        with closing(self.decoding.frames(span, colour)) as frames:
            yield from ((frame.time, frame) for frame in frames)

    @cached_property
    def parts(self) -> list[Span]:
        header, span = self.decoding.header, self.span
        if span or not header or header.frames < PART:
            return [span or WHOLE]
        return self.decoding.timetable.parts(self.settings.skip_frames + PART // 4)

    @cached_property
    def colourless(self) -> bool:
        """One long clip needs so few colour pictures that it is cheaper to go back for them."""
        header = self.decoding.header
        if self.settings.split != "file" or len(self.parts) == 1 or not (header and header.luma):
            return False
        return len(self.decoding.timetable.times) >= 2 * PART

    def stream(self) -> Generator[Miniature, None, None]:
        with ExitStack() as decoders:  # closed on an error too, whose traceback may live long
            yield from self._joined(
                lambda part: decoders.enter_context(
                    closing(self.timed(part, colour=not self.colourless))
                )
            )

    def _joined(self, decode: Callable[[Span], Frames]) -> Iterator[Miniature]:
        width, height = self.settings.size
        threads = min(self.threads, MOST_THREADS) if width * height <= MOST_PIXELS else 1
        parts = self.parts.copy()
        self.box, pictures = surveyed(partial(decode, parts[0]), self.settings)
        while parts:
            box = self.box
            first = self._shrunk(pictures, box)
            others = (self._shrunk(decode(part), box, waits=threads > 1) for part in parts[1:])
            with closing(prefetched(first, others, threads)) as streams:
                for stream in streams:
                    for miniature in stream:
                        self.box = miniature.box
                        yield miniature
                    del parts[0]
                    if parts and self.box != box:  # those got ready have the wrong crop
                        pictures = decode(parts[0])
                        break

    def colours(self, timed: list[Timed]) -> list[np.ndarray]:
        """The colour pictures of some of the stream's frames, which are close and in order."""
        if self.colourless:
            span = timed[0][0], timed[-1][0] + 2 * SLACK
            again = [(t, self._modelled(p, self.box, True)) for t, p in self.timed(span)]
            times = np.array([time for time, _ in again])
            timed = [again[abs(times - time).argmin()] for time, _ in timed if again]
        return [frame.colour() for _, frame in timed if frame.colour]

    def glimpses(self) -> Iterator[Frame]:
        """Frames in colour from all over a colourless stream, where seeking is cheap."""
        starts = self.decoding.timetable.landings()
        for start in starts[:: -(-len(starts) // GLIMPSES)]:
            for _, picture in self.timed((start, start + 2 * SLACK)):
                yield shrink(picture, self.box, SIGHT_SIZE, 1)

    def _shrunk(
        self, pictures: Iterable[tuple[float, Picture]], box: bars.Box, waits: bool = False
    ) -> Generator[Miniature, None, None]:
        """`waits`: the miniatures will be used when their pictures are gone."""
        crop, looks, colour = bars.Crop(box), timing.Looks(), not self.colourless
        alike = self.settings.size == SIGHT_SIZE and not self.settings.region
        for time, picture in pictures:
            box, self.pixel_aspect = crop.follow(picture), picture.pixel_aspect
            frame = whole = self._modelled(picture, box, colour)
            if not alike and picture.pixels.ndim > 1:
                whole = shrink(picture, box, SIGHT_SIZE, picture.pixel_aspect, colour)
            full: Callable[[], np.ndarray] = partial(_full, picture, box)
            if waits:
                kept = looks.due(time)
                full = full().copy().view if kept else partial(self._full_again, time, box)
            yield Miniature(time, frame, whole, full, box)

    def _modelled(self, picture: Picture, box: bars.Box, colour: bool) -> Frame:
        pixels, region = picture.pixels, self.settings.region
        if pixels.ndim == 1:
            if region:
                raise InputError("holds feature vectors, not frames. Drop ", Option("region"), ".")
            return Frame(pixels)
        if region:
            box = Region(*region).box(pixels.shape[1], pixels.shape[0])
        return shrink(picture, box, self.settings.size, picture.pixel_aspect, colour)

    def _full_again(self, time: float, box: bars.Box) -> np.ndarray:
        with closing(self.timed((time, WHOLE[1]), not self.colourless)) as frames:
            return _full(next(frames)[1], box).copy()


def _full(picture: Picture, box: bars.Box) -> np.ndarray:
    return picture.pixels if picture.pixels.ndim == 1 else picture.values(picture.size)[box]

"""The second reader: PyAV, for whatever OpenCV does not read well."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from dynkern.video.containers import main_stream, open_container
from dynkern.video.headers import Orientation
from dynkern.video.picture import Picture
from dynkern.video.readers.base import Decoded, Reader, check_size, plausible


@dataclass
class PyAVReader(Reader):
    path: str
    name = "pyav"

    def decode(self, jump: float = 0) -> Generator[Decoded, None, None]:
        with open_container(self.path) as container:
            stream = main_stream(container)
            self.rate = plausible(float(stream.guessed_rate or 0))
            frames = self._frames(container, stream)
            if (first := next(frames, None)) is None:
                return
            size, orientation = (first.width, first.height), Orientation.of(first)
            check_size(*size)
            aspect = float(stream.sample_aspect_ratio or 1)
            self.pixel_aspect = 1 / aspect if orientation.turns % 2 else aspect
            convert = partial(_pixels, VideoReformatter(), size, orientation)
            yield Decoded(first.time, Picture(partial(convert, first)))
            if jump and first.pts is not None and stream.time_base:
                with suppress(av.FFmpegError):
                    container.seek(first.pts + int(jump / float(stream.time_base)), stream=stream)
                    frames = self._frames(container, stream)
            for frame in frames:
                yield Decoded(frame.time, Picture(partial(convert, frame)))

    def _frames(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        try:
            for packet in container.demux(stream):
                try:
                    frames = packet.decode() if packet.size else []  # an empty one would flush
                except av.FFmpegError:
                    self.stumbled = True
                    continue
                self.stumbled |= any(frame.is_corrupt for frame in frames)
                yield from frames
        except av.FFmpegError:
            self.stumbled = True
        with suppress(av.FFmpegError):
            flush = av.Packet()
            if stream.time_base:  # the last frames take their unit of time from this packet
                flush.time_base = stream.time_base
            yield from stream.decode(flush)


def _pixels(
    converter: VideoReformatter,
    size: tuple[int, int],
    orientation: Orientation,
    frame: av.VideoFrame,
) -> np.ndarray:
    pixels = converter.reformat(frame, *size, format="bgr24", threads=1).to_ndarray()
    return orientation.upright(pixels)

"""The second reader: PyAV, for whatever OpenCV does not read well."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from dynkern.video.clip import Container
from dynkern.video.containers import describe, main_stream, open_container
from dynkern.video.damage import is_damaged
from dynkern.video.readers.base import Decoded, Reader, check_size, plausible


class PyAVReader(Reader):
    name = "pyav"

    def __init__(self, path: str) -> None:
        self.path = path

    def decode(self) -> Generator[Decoded, None, None]:
        with open_container(self.path) as container:
            stream = main_stream(container)
            stream.codec_context.thread_count = 1
            self.rate = plausible(float(stream.guessed_rate or 0))
            aspect = float(stream.sample_aspect_ratio or 1)
            converter, size, turns = VideoReformatter(), None, 0
            for frame in self._frames(container, stream):
                if size is None:
                    size, turns = (frame.width, frame.height), round(frame.rotation / 90)
                    check_size(*size)
                    self.pixel_aspect = 1 / aspect if turns % 2 else aspect
                yield frame.time, partial(_picture, converter, frame, size, turns)

    def damaged(self, beat: Callable[[], None]) -> bool:
        return self.stumbled or is_damaged(self.path, False, False, beat)

    def container(self, seconds: float | None) -> Container:
        return describe(self.path, seconds)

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


def _picture(
    converter: VideoReformatter, frame: av.VideoFrame, size: tuple[int, int], turns: int
) -> np.ndarray:
    picture = converter.reformat(frame, *size, format="bgr24", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(picture, turns)) if turns else picture

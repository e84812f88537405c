"""The second reader: PyAV, for whatever OpenCV does not read well, and for key frames alone."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard
from av.video.reformatter import VideoReformatter

from dynkern.video.containers import main_stream, open_container
from dynkern.video.frames import Frame
from dynkern.video.headers import Luma, luma_of, orientation_of
from dynkern.video.readers.base import Frames, Reader, check_size, plausible


@dataclass
class PyAVReader(Reader):
    path: str
    name = "pyav"

    def decode(self, jump: float = 0, colour: bool = True) -> Frames:
        with open_container(self.path) as container:
            stream = main_stream(container)
            self.rate = plausible(float(stream.guessed_rate or 0))
            frames = self._frames(container, stream)
            if (first := next(frames, None)) is None:
                return
            convert = _Converter(stream, first, colour)
            yield convert(first)
            if jump and first.pts is not None and stream.time_base:
                with suppress(av.FFmpegError):
                    container.seek(first.pts + int(jump / float(stream.time_base)), stream=stream)
                    frames = self._frames(container, stream)
            yield from map(convert, frames)

    def key_frames(
        self, jumps: list[float] | None, colour: bool, beat: Callable[[], None]
    ) -> Frames:
        """The first frame, then the key frame before each of `jumps`, or else every key frame."""
        with open_container(self.path) as container:
            stream = main_stream(container)
            self.rate = plausible(float(stream.guessed_rate or 0))
            for other in container.streams:  # so that their packets are not even read
                other.discard = Discard.default if other is stream else Discard.all
            if (first := first_frame(container, stream)) is None:
                return
            convert, latest = _Converter(stream, first, colour), first.pts
            yield replace(convert(first), time=first.time or 0.0)
            if jumps is None or first.pts is None:
                packets = self._key_packets(container, stream, beat)
            else:
                packets = self._sought(container, stream, first.pts, jumps, beat)
            for packet in packets:
                if None not in (packet.pts, latest) and jumps and packet.pts <= latest:
                    continue  # key frames are further apart than the jumps
                latest = packet.pts
                with suppress(av.FFmpegError):
                    stream.codec_context.flush_buffers()
                    yield from map(convert, (packet.decode() or _flushed(stream))[:1])

    def _sought(
        self,
        container: InputContainer,
        stream: av.VideoStream,
        origin: int,
        jumps: list[float],
        beat: Callable[[], None],
    ) -> Iterator[av.Packet]:
        for jump in jumps:
            with suppress(av.FFmpegError, StopIteration):
                container.seek(origin + int(jump / float(stream.time_base or 1)), stream=stream)
                yield next(self._key_packets(container, stream, beat))

    def _key_packets(
        self, container: InputContainer, stream: av.VideoStream, beat: Callable[[], None]
    ) -> Iterator[av.Packet]:
        with suppress(av.FFmpegError):
            for number, packet in enumerate(container.demux(stream), 1):
                beat()
                if packet.size and packet.is_keyframe:
                    if packet.pts is None and stream.time_base:  # a bare stream has no clock
                        packet.pts = packet.dts or round(number / self.rate / stream.time_base)
                    yield packet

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
        yield from _flushed(stream)


def first_frame(container: InputContainer, stream: av.VideoStream) -> av.VideoFrame | None:
    """The frame that sets the clock, from as few packets as will give it."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                frames = packet.decode()
                if not frames and packet.is_keyframe and not packet.is_discard:
                    frames = _flushed(stream)  # spares the frames that a decoder would wait for
                    stream.codec_context.flush_buffers()
                if frames:
                    return frames[0]
    return None


def _flushed(stream: av.VideoStream) -> list[av.VideoFrame]:
    """The frames that the decoder still holds."""
    end = av.Packet()
    if stream.time_base:  # those frames take their unit of time from this packet
        end.time_base = stream.time_base
    with suppress(av.FFmpegError):
        return stream.decode(end)
    return []


class _Converter:
    """Turns PyAV's frames into upright ones of the first one's size."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame, colour: bool) -> None:
        check_size(first.width, first.height)
        self.size, self.orientation = (first.width, first.height), orientation_of(first)
        self.luma = None if colour else luma_of(stream)
        self.layout = first.format.name if self.luma else "bgr24"
        aspect = float(stream.sample_aspect_ratio or 1)
        self.pixel_aspect = 1 / aspect if self.orientation.turn % 180 else aspect
        self.reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Frame:
        time = math.nan if frame.time is None else frame.time
        fetch = partial(self._pixels, frame)
        return Frame(time, fetch, self.pixel_aspect, self.luma is Luma.VIDEO_LEVELS)

    def _pixels(self, frame: av.VideoFrame) -> np.ndarray:
        frame = self.reformatter.reformat(frame, *self.size, format=self.layout, threads=1)
        if self.luma:
            plane = frame.planes[0]
            rows = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)
            pixels = rows[: frame.height, : frame.width]
        else:
            pixels = frame.to_ndarray()
        upright = self.orientation.apply(pixels, axes=(0, 1))
        return pixels if upright is pixels else np.ascontiguousarray(upright)

"""The second reader: PyAV, for whatever OpenCV does not read well.

That includes key frames alone, and a frame's luma plane together with its colours.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.stream import Discard
from av.video.reformatter import VideoReformatter

from dynkern.video import timing
from dynkern.video.containers import first_frame, flushed
from dynkern.video.frames import Chroma, Frame
from dynkern.video.headers import Header, Luma, open_again, orientation_of
from dynkern.video.ranges import Span
from dynkern.video.readers.base import Burst, Frames, Reader, check_size, plausible

TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass
class PyAVReader(Reader):
    path: str
    header: Header
    name = "pyav"

    def decode(self, jump: float = 0, colour: bool = True, luma: bool = False) -> Frames:
        with open_again(self.path, self.header) as (container, stream):
            self.rate, self.length = plausible(float(self.header.rate)), self.header.frames
            frames = self._frames(container, stream)
            if (first := next(frames, None)) is None:
                return
            convert = _Converter(stream, first, self.header.luma if luma else None)
            yield convert(first)
            if jump and first.pts is not None and stream.time_base:
                with suppress(av.FFmpegError):
                    container.seek(first.pts + int(jump / float(stream.time_base)), stream=stream)
                    frames = self._frames(container, stream)
            yield from map(convert, frames)

    def key_frames(self, jumps: list[float] | None, beat: Callable[[], None]) -> Frames:
        """The first frame, then the key frame before each of `jumps`, or else every key frame."""
        with self._picture_only() as (container, stream):
            if (first := first_frame(container, stream)) is None:
                return
            convert, latest = _Converter(stream, first, self.header.luma), first.pts
            yield replace(convert(first), time=first.time or 0.0)
            if jumps is None or first.pts is None:
                packets = self._key_packets(container, stream, beat)
            else:
                packets = self._sought(container, stream, first.pts, jumps, beat)
            for packet in packets:
                if jumps and packet.pts is not None and latest is not None and packet.pts <= latest:
                    continue  # key frames are further apart than the jumps
                latest = packet.pts
                with suppress(av.FFmpegError):
                    stream.codec_context.flush_buffers()
                    yield from map(convert, (packet.decode() or flushed(stream))[:1])

    def bursts(self, wanted: list[Burst], beat: Callable[[], None]) -> Iterator[Frames]:
        """For each burst, the frames that others are predicted from. See `Video.bursts`."""
        with self._picture_only() as (container, stream):
            # These spare a third of the work, and do no harm to a picture that is much reduced.
            stream.codec_context.options = {"skip_frame": "noref", "skip_loop_filter": "all"}
            unit, origin = float(stream.time_base or 1), stream.start_time or 0
            given: list[Span] = []
            for jump, seconds in wanted:
                try:
                    if jump or given:
                        container.seek(origin + int(jump / unit), stream=stream)
                except av.FFmpegError:
                    continue
                if (key := next(self._key_packets(container, stream, beat), None)) is None:
                    continue
                start = ((key.pts or 0) - origin) * unit
                if not any(first <= start < last for first, last in given):
                    given.append((start, start + seconds))
                    yield self._burst(container, stream, key, given[-1])

    @contextmanager
    def _picture_only(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        """Open the file so that the packets of its other streams are not even read."""
        with open_again(self.path, self.header) as (container, stream):
            self.rate = plausible(float(self.header.rate))
            for other in container.streams:
                other.discard = Discard.default if other is stream else Discard.all
            yield container, stream

    def _burst(
        self, container: InputContainer, stream: av.VideoStream, key: av.Packet, span: Span
    ) -> Frames:
        frames = self._frames(container, stream, [key])
        if (first := next(frames, None)) is None:
            return
        convert = _Converter(stream, first, self.header.luma)
        for frame in timing.clocked(map(convert, chain([first], frames)), self.rate):
            frame.time += span[0]
            yield frame
            if frame.time >= span[1]:
                return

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

    def _frames(
        self, container: InputContainer, stream: av.VideoStream, taken: Iterable[av.Packet] = ()
    ) -> Iterator[av.VideoFrame]:
        """The frames of the packets already `taken` from the container, and of all the rest."""
        # AVI has no times of showing, and those that FFmpeg gives these codecs are out of order.
        unordered = container.format.name == "avi" and self.header.facts.codec in ("h264", "hevc")
        try:
            for packet in chain(taken, container.demux(stream)):
                try:
                    frames = packet.decode() if packet.size else []  # an empty one would flush
                except av.FFmpegError:
                    self.stumbled = True
                    continue
                for frame in frames:
                    self.stumbled |= frame.is_corrupt
                    frame.pts = frame.dts if unordered else frame.pts
                    yield frame
        except av.FFmpegError:
            self.stumbled = True
        for frame in flushed(stream):
            frame.pts = None if unordered else frame.pts
            yield frame


class _Converter:
    """Turns PyAV's frames into upright ones of the first one's size: planes, or else BGR."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame, luma: Luma | None) -> None:
        check_size(first.width, first.height)
        self.size, self.orientation = (first.width, first.height), orientation_of(first)
        self.luma, self.layout = luma, first.format.name if luma else "bgr24"
        aspect = float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)
        self.pixel_aspect = 1 / aspect if self.orientation.turn % 180 else aspect
        self.reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Frame:
        time = math.nan if (stamp := frame.time) is None else stamp
        if not self.luma:
            return Frame(time, partial(self._colours, frame), self.pixel_aspect)
        if (frame.width, frame.height, frame.format.name) != (*self.size, self.layout):
            frame = self.reformatter.reformat(frame, *self.size, self.layout, threads=1)
        chroma = None if self.layout == "gray" else partial(self._chroma, frame, self.luma)
        luma = partial(self._plane, frame, 0)
        return Frame(time, luma, self.pixel_aspect, self.luma.video_levels, chroma, is_lasting=True)

    def _colours(self, frame: av.VideoFrame) -> np.ndarray:
        converted = self.reformatter.reformat(frame, *self.size, self.layout, threads=1)
        return self._upright(converted.to_ndarray())

    def _chroma(self, frame: av.VideoFrame, luma: Luma) -> Chroma:
        return Chroma(self._plane(frame, 1), self._plane(frame, 2), luma.shares)

    def _plane(self, frame: av.VideoFrame, number: int) -> np.ndarray:
        plane = frame.planes[number]
        rows = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)  # type: ignore[call-overload]
        return self._upright((rows[::-1] if plane.line_size < 0 else rows)[:, : plane.width])

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        """As `Orientation.apply` and a copy would make them, but several times quicker."""
        mirrored, turn = self.orientation
        pixels = cv2.flip(pixels, 1) if mirrored else pixels
        return cv2.rotate(pixels, TURNS[turn]) if turn else pixels

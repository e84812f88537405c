"""The second reader: PyAV, for whatever OpenCV does not read well."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import av
import av.logging
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from dynkern.basics.errors import InputError
from dynkern.video import formats
from dynkern.video.damage import is_damaged
from dynkern.video.readers.base import Decoded, Reader, check_size, plausible


class PyAVReader(Reader):
    name = "pyav"

    def __init__(self, path: str) -> None:
        self.path = path

    def decode(self) -> Generator[Decoded, None, None]:
        with open_container(self.path) as container:
            stream = _main_stream(container)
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


def finds_faults(path: str, decode: bool, beat: Callable[[], None]) -> bool:
    """Does FFmpeg find broken packets or a broken container, or else, if asked, broken frames?"""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)  # or a fault would hide the same one in the next file
    try:
        with av.logging.Capture(local=False) as log, open_container(path) as container:
            # Joining two transport streams breaks their packet counters, and does no harm.
            joinable = container.format.name == "mpegts"
            # An AVI has no timestamps to show a hole, but its index lists every frame.
            indexed = container.streams.video if container.format.name == "avi" else ()
            owed = sum(len(stream.index_entries) for stream in indexed)
            for packet in container.demux():
                beat()
                if packet.is_corrupt and not joinable:
                    return True
                if packet.size and packet.stream.type == "video":
                    owed -= 1
                    if decode:
                        packet.decode()
            return owed > 0 or any(source == container.format.name for _, source, _ in log)
    except (av.FFmpegError, InputError):
        return True
    finally:
        av.logging.set_level(level)


@contextmanager
def open_container(path: str) -> Iterator[InputContainer]:
    # Opened by descriptor, the file has no name to mislead FFmpeg; and with no protocol allowed,
    # a playlist cannot make it open another file or an address.
    with Path(path).open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        try:
            container = av.open(
                file,
                "r",
                container_options={"protocol_whitelist": "none"},
                metadata_errors="ignore",
            )
        except (av.FFmpegError, OSError) as error:
            raise InputError(_why_unopened(path)) from error
        with container:
            yield container


def _why_unopened(path: str) -> str:
    family = formats.container(formats.head(path))
    if family == "mp4":
        return (
            "is an MP4 or MOV file whose index is missing or damaged, as after an unfinished "
            "recording or copy. Copy it again, or repair it."
        )
    if family:
        return "is too damaged to open. Copy it again, or repair it."
    return "is not video in any known format. Convert it to MP4, or leave it out."


def _main_stream(container: InputContainer) -> av.VideoStream:
    """The largest moving picture: not a cover, nor a thumbnail track."""
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams:
        what = "holds sound but" if container.streams.audio else "has"
        raise InputError(f"{what} no video track. Leave it out.")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise InputError("uses a codec that FFmpeg cannot decode. Convert it to H.264.")
    stills = ("mjpeg", "png", "bmp")
    stream = max(
        streams,
        key=lambda s: (s.frames != 1, s.codec_context.name not in stills, s.width * s.height),
    )
    check_size(stream.width, stream.height)
    return stream


def _picture(
    converter: VideoReformatter, frame: av.VideoFrame, size: tuple[int, int], turns: int
) -> np.ndarray:
    picture = converter.reformat(frame, *size, format="bgr24", threads=1).to_ndarray()
    return np.ascontiguousarray(np.rot90(picture, turns)) if turns else picture

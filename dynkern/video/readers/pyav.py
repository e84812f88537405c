"""The second reader: PyAV, for whatever OpenCV does not read well."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from dynkern.errors import InputError
from dynkern.video import formats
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

    def _frames(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        try:
            for packet in container.demux(stream):
                self.damaged |= packet.is_corrupt
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    self.damaged = True
                    continue
                self.damaged |= any(frame.is_corrupt for frame in frames)
                yield from frames
        except av.FFmpegError:
            self.damaged = True
            with suppress(av.FFmpegError):
                yield from stream.decode(None)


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

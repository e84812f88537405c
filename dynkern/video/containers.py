"""Opening a video file with PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from dynkern.basics.errors import InputError
from dynkern.video import formats
from dynkern.video.readers.base import check_size

# A tag that is not UTF-8 must not stop the reading. From PyAV 19 on, it never does.
LENIENT: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}


@contextmanager
def open_container(path: str, probe: bool = True) -> Iterator[InputContainer]:
    """Without `probe`, FFmpeg decodes no frame to learn about the streams, so it may know less."""
    # Opened by descriptor, the file has no name to mislead FFmpeg; and with no protocol allowed,
    # a playlist cannot make it open another file or an address.
    with Path(path).open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        try:
            options = {"protocol_whitelist": "none"} | ({} if probe else {"probesize": "32"})
            skip = {} if probe else {"skip_frame": "all"}
            container = av.open(file, "r", options=skip, container_options=options, **LENIENT)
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


def video_streams(container: InputContainer) -> list[av.VideoStream]:
    """All but the covers."""
    return [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]


def main_stream(container: InputContainer) -> av.VideoStream:
    """The largest moving picture: not a cover, nor a thumbnail track."""
    if not (streams := video_streams(container)):
        what = "holds sound but" if container.streams.audio else "has"
        raise InputError(f"{what} no video track. Leave it out.")
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise InputError("uses a codec that FFmpeg cannot decode. Convert it to H.264.")
    stills = ("mjpeg", "png", "bmp")
    stream = max(
        streams,
        key=lambda s: (
            s.frames != 1,
            s.codec_context.name not in stills,
            s.codec_context.width * s.codec_context.height,
        ),
    )
    check_size(stream.codec_context.width, stream.codec_context.height)
    stream.codec_context.thread_count = 1  # on more, FFmpeg conceals damage differently
    return stream


def first_frame(container: InputContainer, stream: av.VideoStream) -> av.VideoFrame | None:
    """The frame that sets the clock, from as few packets as will give it."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                frames = packet.decode()
                if not frames and packet.is_keyframe and not packet.is_discard:
                    frames = flushed(stream)  # spares the frames that a decoder would wait for
                    stream.codec_context.flush_buffers()
                if frames:
                    return frames[0]
    return None


def flushed(stream: av.VideoStream) -> list[av.VideoFrame]:
    """The frames that the decoder still holds."""
    end = av.Packet()
    if stream.time_base:  # those frames take their unit of time from this packet
        end.time_base = stream.time_base
    with suppress(av.FFmpegError):
        return stream.decode(end)
    return []

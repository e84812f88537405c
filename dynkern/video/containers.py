"""Opening a video file with PyAV, and what it says of itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from dynkern.basics.errors import InputError
from dynkern.video import formats
from dynkern.video.clip import Container
from dynkern.video.readers.base import check_size

HDR_TRANSFERS = (16, 18)  # PQ and HLG, as ITU-T H.273 numbers them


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


def main_stream(container: InputContainer) -> av.VideoStream:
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


def describe(path: str, seconds: float | None) -> Container:
    """`seconds`: the length as decoded, which is surer than the declared one."""
    try:
        with open_container(path) as container:
            stream = main_stream(container)
            layout = stream.format
            return Container(
                codec=stream.codec_context.codec.canonical_name,
                bit_depth=max(part.bits for part in layout.components) if layout else 8,
                colour=not layout or layout.has_palette or len(layout.components) > 2,
                hdr=stream.codec_context.color_trc in HDR_TRANSFERS,
                bit_rate=_bit_rate(container, stream, seconds),
                sound=bool(container.streams.audio),
            )
    except (av.FFmpegError, InputError):
        return Container()


def _bit_rate(container: InputContainer, stream: av.VideoStream, seconds: float | None) -> float:
    """MP4 has it from its index. Elsewhere it is missing, or what the encoder was asked for."""
    if stream.bit_rate and ("mp4" in container.format.name or not seconds):
        return float(stream.bit_rate)
    if not seconds:
        return float(container.bit_rate or 0)
    if len(container.streams) == 1:
        return 8 * (container.size or 0) / seconds
    return 8 * sum(packet.size for packet in container.demux(stream)) / seconds

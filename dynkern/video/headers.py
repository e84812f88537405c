"""What a video file says of itself, before its frames are read."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto

import av
import numpy as np
from av.container import InputContainer

from dynkern.basics.errors import InputError
from dynkern.video.clip import Container
from dynkern.video.containers import main_stream, open_container, video_streams
from dynkern.video.geometry import UPRIGHT, Orientation

# As ITU-T H.273 numbers them. 2 is "unspecified".
HDR_TRANSFERS = (16, 18)  # PQ and HLG
GREY_MATRICES = (2, 5, 6)  # BT.601, whose luma is the grey of the colours
FULL_RANGE = 2


class Luma(Enum):
    """The scale of a luma plane."""

    VIDEO_LEVELS = auto()
    FULL = auto()


def orientation_of(frame: av.VideoFrame) -> Orientation:
    """What a player does to this frame to show it upright."""
    data = frame.side_data.get("DISPLAYMATRIX")
    if data is None:
        return UPRIGHT
    matrix = np.frombuffer(bytes(data), np.int32).reshape(3, 3)
    mirrored = bool(np.linalg.det(matrix[:2, :2]) < 0)
    # FFmpeg's angle is anticlockwise, and follows a mirror from top to bottom.
    return Orientation(mirrored, -90 * (round(frame.rotation / 90) + 2 * mirrored) % 360)


@dataclass(frozen=True)
class Header:
    facts: Container = field(default_factory=Container)  # the bit rate is 0 unless it is sure
    seconds: float = 0.0  # as declared; 0 if they are not
    frames: int = 0  # likewise
    indexed: bool = False  # its times never start again, and an index leads to its key frames
    video_bytes: int = 0  # known if the file holds little else
    mirrored: bool = False
    luma: Luma | None = None  # None unless that plane is the grey of the frame's colours


def read_header(path: str) -> Header:
    """A blank one for a file that PyAV cannot open: its readers will say why."""
    with suppress(av.FFmpegError, InputError), open_container(path) as container:
        stream = main_stream(container)
        codec = stream.codec_context
        layout = codec.format
        family = container.format.name.split(",")[0]
        facts = Container(
            codec=codec.codec.canonical_name,
            bit_depth=max(part.bits for part in layout.components) if layout else 8,
            hdr=codec.color_trc in HDR_TRANSFERS,
            # MP4 has it from its index. Elsewhere it may be what the encoder was asked for.
            bit_rate=float(codec.bit_rate or 0) if family == "mov" else 0.0,
            sound=bool(container.streams.audio),
        )
        seconds = (container.duration or 0) / av.time_base
        indexed = family in ("mov", "matroska", "avi")
        return Header(
            facts=facts,
            seconds=seconds,
            frames=stream.frames or round(seconds * float(stream.guessed_rate or 0)),
            indexed=indexed,
            video_bytes=(container.size or 0) if indexed and len(container.streams) == 1 else 0,
            mirrored=family in ("mov", "matroska") and _is_mirrored(container, stream),
            luma=luma_of(stream),
        )
    return Header()


def count_video_tracks(path: str) -> int:
    """Those of more than one picture. A file that PyAV cannot open has none."""
    with suppress(OSError, InputError), open_container(path) as container:
        return sum(stream.frames != 1 for stream in video_streams(container))
    return 0


def count_video_bytes(path: str, beat: Callable[[], None]) -> int:
    size = 0
    with suppress(av.FFmpegError, InputError), open_container(path) as container:
        for packet in container.demux(main_stream(container)):
            beat()
            size += packet.size
    return size


def _is_mirrored(container: InputContainer, stream: av.VideoStream) -> bool:
    """PyAV 18 shows the display matrix only on a decoded frame."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            frames = packet.decode()
            if not packet.is_discard:  # flushing spares the frames that a decoder waits for
                return any(orientation_of(f).mirrored for f in frames or stream.decode(None))
    return False


def luma_of(stream: av.VideoStream) -> Luma | None:
    """OpenCV converts a plane of any other kind, which costs more than converting to colour."""
    codec = stream.codec_context
    if codec.colorspace not in GREY_MATRICES or codec.color_trc in HDR_TRANSFERS:
        return None
    if not codec.pix_fmt or not codec.format or codec.format.components[0].bits != 8:
        return None
    if codec.pix_fmt.startswith(("yuvj", "gray")):
        return Luma.FULL
    plain = codec.pix_fmt.startswith("yuv4") and codec.color_range != FULL_RANGE
    return Luma.VIDEO_LEVELS if plain else None

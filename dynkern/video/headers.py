"""What a video file says of itself, before its frames are read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from dynkern.basics.errors import InputError
from dynkern.video import formats
from dynkern.video.clip import Container
from dynkern.video.containers import first_frame, main_stream, open_container
from dynkern.video.geometry import UPRIGHT, Orientation

# Tags, as ITU-T H.273 numbers them.
HDR_TRANSFERS = (16, 18)  # PQ and HLG
FULL_RANGE = 2
# For each matrix, the shares of red and of blue in luma. 2 is "unspecified".
BT601 = 0.299, 0.114
MATRICES = {1: (0.2126, 0.0722), 2: BT601, 5: BT601, 6: BT601, 7: (0.212, 0.087)}
MATRICES |= {4: (0.30, 0.11), 9: (0.2627, 0.0593)}


class Luma(NamedTuple):
    """How a file's frames hold their grey, in a plane of its own."""

    video_levels: bool  # black is 16 and white is 235
    shares: tuple[float, float]  # of red and of blue
    plain: bool  # OpenCV gives this plane as it is. Any other it converts, which is slow


@dataclass(frozen=True)
class Header:
    facts: Container = field(default_factory=Container)  # the bit rate is 0 unless it is sure
    seconds: float = 0.0  # as declared; 0 if they are not
    frames: int = 0  # likewise
    rate: Fraction = Fraction(0)  # the nominal frames a second; 0 if there is no telling
    pixels: int = 0  # of a frame
    indexed: bool = False  # its times never start again, and an index leads to its key frames
    video_bytes: int = 0  # known if the file holds little else
    # The frames that the decoder must hold back, if it needs to be told nothing else. It is
    # None if the file must be probed whenever it is opened, which costs a key frame.
    reorder_depth: int | None = None
    luma: Luma | None = None  # None for RGB, deep colour and HDR


def read_header(path: str) -> Header:
    """If PyAV cannot open the file, the header is blank, and the readers will say why."""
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
        seconds, rate = (container.duration or 0) / av.time_base, stream.guessed_rate or Fraction(0)
        indexed = family in ("mov", "matroska", "avi")
        simple = family in ("mov", "matroska") and facts.codec in ("h264", "hevc")
        simple &= len(container.streams.video) == 1
        return Header(
            facts=facts,
            seconds=seconds,
            frames=stream.frames or round(seconds * rate),
            rate=rate,
            pixels=codec.width * codec.height,
            indexed=indexed,
            video_bytes=(container.size or 0) if indexed and len(container.streams) == 1 else 0,
            reorder_depth=codec.reorder_depth if simple else None,
            luma=None if facts.hdr or facts.bit_depth != 8 else _luma(stream),
        )
    return Header()


@contextmanager
def open_again(path: str, header: Header) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """Open a file and its main stream for decoding. Knowing the header spares probing it."""
    with open_container(path, probe=header.reorder_depth is None) as container:
        stream = main_stream(container)
        if header.reorder_depth is not None:
            stream.codec_context.options = {}
            stream.codec_context.reorder_depth = header.reorder_depth
        yield container, stream


def is_mirrored(path: str, header: Header) -> bool:
    """PyAV 18 shows the display matrix only on a decoded frame."""
    if formats.container(formats.head(path)) not in ("mp4", "matroska"):
        return False
    with suppress(InputError), open_again(path, header) as (container, stream):
        first = first_frame(container, stream)
        return bool(first and orientation_of(first).mirrored)
    return False


def orientation_of(frame: av.VideoFrame) -> Orientation:
    """What a player does to this frame to show it upright."""
    data = frame.side_data.get("DISPLAYMATRIX")
    if data is None:
        return UPRIGHT
    matrix = np.frombuffer(bytes(data), np.int32).reshape(3, 3)
    mirrored = bool(np.linalg.det(matrix[:2, :2]) < 0)
    # FFmpeg's angle is anticlockwise, and follows a mirror from top to bottom.
    return Orientation(mirrored, -90 * (round(frame.rotation / 90) + 2 * mirrored) % 360)


def count_video_bytes(path: str, beat: Callable[[], None]) -> int:
    size = 0
    with suppress(av.FFmpegError, InputError), open_container(path) as container:
        for packet in container.demux(main_stream(container)):
            beat()
            size += packet.size
    return size


def _luma(stream: av.VideoStream) -> Luma | None:
    codec = stream.codec_context
    layout, shares = codec.pix_fmt or "", MATRICES.get(codec.colorspace)
    if not shares or not layout.startswith(("yuv4", "yuvj", "gray")):
        return None
    always_full = not layout.startswith("yuv4")
    full = always_full or codec.color_range == FULL_RANGE
    return Luma(not full, shares, plain=shares == BT601 and full == always_full)

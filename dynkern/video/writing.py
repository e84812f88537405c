"""Writing frames, and sound, as a video file."""

import heapq
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer

from dynkern.basics.errors import UsageError
from dynkern.basics.files import open_whole
from dynkern.video.sound import SoundBlock

# By suffix: the codec, its pixel format and its options.
ENCODINGS: dict[str, tuple[str, str, dict[str, str]]] = {
    ".mp4": ("libx264", "yuv420p", {"crf": "16", "preset": "veryfast"}),
    ".webm": ("libvpx-vp9", "yuv420p", {"crf": "20", "b": "0", "cpu-used": "4"}),
    ".avi": ("mjpeg", "yuvj420p", {"qmin": "2", "qmax": "2"}),
    ".gif": ("gif", "gray", {}),
}
BT601 = 6  # the matrix by which FFmpeg converts from colour
CLOCK = Fraction(1, 90000)  # on which all usual frame rates tick evenly
SAMPLES_A_SECOND = 48000


def write_video(path: Path, frames: Iterable[np.ndarray], rate: float) -> None:
    """Write (height, width) uint8 frames in the format that the suffix names."""
    suffix, frames = path.suffix.lower(), iter(frames)
    if suffix not in ENCODINGS:
        raise UsageError(f"Cannot write video as {path.name!r}. Use {', '.join(ENCODINGS)}.")
    if (first := next(frames, None)) is None:
        raise UsageError("There are no frames to write. Ask for at least one.")
    with open_whole(path) as file, av.open(file, "w", format=suffix[1:]) as container:
        stream = _add_picture(container, suffix, first, rate)
        for number, pixels in enumerate(chain([first], frames)):
            container.mux(stream.encode(_frame(stream, pixels, number)))
        container.mux(stream.encode(None))


def write_mp4(
    path: Path,
    frames: Iterable[tuple[float, np.ndarray]],
    rate: float,
    sound: Iterable[SoundBlock] = (),
    *,
    comment: str = "",
    crf: int = 16,
) -> None:
    """Write one or more BGR frames, each at its own time, as browsers and phones can play them.

    `sound` is on the same clock, at SAMPLES_A_SECOND. A higher `crf` gives a smaller file. The
    file is written in place, so `path` should be a temporary one.
    """
    frames, sound = iter(frames), iter(sound)
    first = next(frames)
    origin, heard = first[0], next(sound, None)
    # With its index at the start, a file plays while it is still being fetched.
    with av.open(str(path.absolute()), "w", "mp4", {"movflags": "faststart"}) as container:
        container.metadata["comment"] = comment
        picture = _add_picture(container, ".mp4", first[1], rate, {"crf": str(crf)})
        picture.codec_context.time_base = CLOCK
        packets = [_picture_packets(picture, chain([first], frames), origin)]
        if heard:
            track = container.add_stream("aac", SAMPLES_A_SECOND, layout="mono", bit_rate=96000)
            packets.append(_sound_packets(track, chain([heard], sound), origin))
        for packet in heapq.merge(*packets, key=lambda p: (p.dts or 0) * p.time_base):
            container.mux(packet)


def _add_picture(
    container: OutputContainer,
    suffix: str,
    sample: np.ndarray,
    rate: float,
    options: dict[str, str] | None = None,
) -> av.VideoStream:
    codec, layout, usual = ENCODINGS[suffix]
    exact_rate = Fraction(rate).limit_denominator(1001)
    stream = container.add_stream(codec, exact_rate, usual | (options or {}))
    assert isinstance(stream, av.VideoStream)
    encoder = stream.codec_context
    # Players need H.264 with even sides, so an odd .mp4 repeats its last row or column.
    encoder.height, encoder.width = (n + n % 2 if suffix == ".mp4" else n for n in sample.shape[:2])
    encoder.pix_fmt, encoder.thread_count, encoder.time_base = layout, 1, 1 / exact_rate
    if suffix == ".mp4":  # or players would take large frames for BT.709
        encoder.colorspace = BT601
    return stream


def _picture_packets(
    stream: av.VideoStream, frames: Iterator[tuple[float, np.ndarray]], origin: float
) -> Iterator[av.Packet]:
    latest = -1
    for time, pixels in frames:
        if (ticks := round((time - origin) / CLOCK)) > latest:
            latest = ticks
            yield from stream.encode(_frame(stream, pixels, ticks))
    yield from stream.encode(None)


def _frame(stream: av.VideoStream, pixels: np.ndarray, ticks: int) -> av.VideoFrame:
    """Grey is given as colour, whose range of levels is unambiguous, unless the file is grey."""
    encoder = stream.codec_context
    below, beside = encoder.height - pixels.shape[0], encoder.width - pixels.shape[1]
    if below == 1 or beside == 1:
        borders = 0, max(below, 0), 0, max(beside, 0)
        pixels = cv2.copyMakeBorder(pixels, *borders, cv2.BORDER_REPLICATE)
    if encoder.pix_fmt == "gray":
        frame = av.VideoFrame.from_ndarray(pixels, format="gray")
    else:
        colour = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
        frame = av.VideoFrame.from_ndarray(colour, format="bgr24")
    frame.pts, frame.time_base = ticks, encoder.time_base
    return frame


def _sound_packets(
    stream: av.AudioStream, blocks: Iterator[SoundBlock], origin: float
) -> Iterator[av.Packet]:
    """Gaps are filled with silence, and what overlaps is dropped, so that it stays in step."""
    written = 0
    for block in blocks:
        gap = round((block.time - origin) * SAMPLES_A_SECOND) - written
        seconds = range(0, gap, SAMPLES_A_SECOND)
        silence = (np.zeros(min(gap - n, SAMPLES_A_SECOND), np.float32) for n in seconds)
        for samples in filter(len, chain(silence, [block.samples[max(-gap, 0) :]])):
            frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
            frame.sample_rate, frame.pts = SAMPLES_A_SECOND, written
            frame.time_base = Fraction(1, SAMPLES_A_SECOND)
            written += len(samples)
            yield from stream.encode(frame)
    yield from stream.encode(None)

"""Writing frames as a video file."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.files import whole_file

# By suffix: the codec, its pixel format and its options.
ENCODINGS: dict[str, tuple[str, str, dict[str, str]]] = {
    ".mp4": ("libx264", "yuv420p", {"crf": "16", "preset": "veryfast"}),
    ".webm": ("libvpx-vp9", "yuv420p", {"crf": "20", "b": "0", "cpu-used": "4"}),
    ".avi": ("mjpeg", "yuvj420p", {"qmin": "2", "qmax": "2"}),
    ".gif": ("gif", "gray", {}),
}
BT601 = 6  # the matrix by which FFmpeg converts from colour
CLOCK = Fraction(1, 90000)  # on which all usual frame rates tick evenly


def write_video(path: Path, frames: Iterable[np.ndarray], rate: float) -> None:
    """Write (height, width) uint8 frames in the format that the suffix names."""
    _write(path, enumerate(frames), rate, None)


def write_timed(path: Path, frames: Iterable[tuple[float, np.ndarray]], rate: float) -> None:
    """Write BGR frames as an .mp4, each at its own time in seconds."""
    _write(path, ((round(time / CLOCK), frame) for time, frame in frames), rate, CLOCK)


def _write(
    path: Path, frames: Iterator[tuple[int, np.ndarray]], rate: float, tick: Fraction | None
) -> None:
    """Each frame comes with its time in ticks, which are frames unless `tick` is given."""
    suffix = path.suffix.lower()
    if suffix not in ENCODINGS:
        raise UsageError(f"Cannot write video as {path.name!r}. Use {', '.join(ENCODINGS)}.")
    if (first := next(frames, None)) is None:
        raise UsageError("There are no frames to write. Ask for at least one.")
    (codec, layout, options), (origin, sample) = ENCODINGS[suffix], first
    # Players need H.264 with even sides, so an odd .mp4 repeats its last row or column.
    below, beside = (side % 2 if suffix == ".mp4" else 0 for side in sample.shape[:2])
    exact_rate = Fraction(rate).limit_denominator(1001)
    with (
        whole_file(path) as temporary,
        temporary.open("wb") as file,
        av.open(file, "w", format=suffix[1:]) as container,
    ):
        stream = container.add_stream(codec, exact_rate, options)
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.height, encoder.width = sample.shape[0] + below, sample.shape[1] + beside
        encoder.pix_fmt, encoder.thread_count = layout, 1
        encoder.time_base = tick = tick or 1 / exact_rate
        if suffix == ".mp4":  # or players would take large frames for BT.709
            encoder.colorspace = BT601
        for ticks, pixels in chain([first], frames):
            frame = _frame(
                cv2.copyMakeBorder(pixels, 0, below, 0, beside, cv2.BORDER_REPLICATE), layout
            )
            frame.pts, frame.time_base = ticks - origin, tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def _frame(pixels: np.ndarray, layout: str) -> av.VideoFrame:
    """Through colour, which has no doubt about its range, unless the file itself is grey."""
    if layout == "gray":
        return av.VideoFrame.from_ndarray(pixels, format="gray")
    colour = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
    return av.VideoFrame.from_ndarray(colour, format="bgr24")

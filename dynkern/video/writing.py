"""Writing grey frames as a video file."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.files import whole_file

# By suffix: the codec, its pixel format and its options.
ENCODINGS: dict[str, tuple[str, str, dict[str, str]]] = {
    ".mp4": ("libx264", "yuv420p", {"crf": "16"}),
    ".webm": ("libvpx-vp9", "yuv420p", {"crf": "20", "b": "0", "cpu-used": "4"}),
    ".avi": ("mjpeg", "yuvj420p", {"qmin": "2", "qmax": "2"}),
    ".gif": ("gif", "gray", {}),
}


def write_video(path: Path, frames: Iterable[np.ndarray], rate: float) -> None:
    """Write (height, width) uint8 frames in the format that the suffix names.

    Players need H.264 with even sides, so an odd .mp4 repeats its last row or column.
    """
    suffix = path.suffix.lower()
    if suffix not in ENCODINGS:
        raise UsageError(f"Cannot write video as {path.name!r}. Use {', '.join(ENCODINGS)}.")
    frames = iter(frames)
    first = next(frames, None)
    if first is None:
        raise UsageError("There are no frames to write. Ask for at least one.")
    codec, layout, options = ENCODINGS[suffix]
    padding = [(0, side % 2 if suffix == ".mp4" else 0) for side in first.shape]
    with (
        whole_file(path) as temporary,
        temporary.open("wb") as file,
        av.open(file, "w", format=suffix[1:]) as container,
    ):
        stream = container.add_stream(codec, Fraction(rate).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width = np.pad(first, padding).shape
        stream.pix_fmt = layout
        for frame in chain([first], frames):
            grey = np.pad(frame, padding, mode="edge")
            # Through RGB, which has no doubt about its range, unless the file itself is grey.
            pixels, kind = (grey, "gray") if layout == "gray" else (np.dstack([grey] * 3), "rgb24")
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format=kind)))
        container.mux(stream.encode(None))

"""Small videos whose right reading is known."""

import csv
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from dynkern.basics.wording import for_shell
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source

AWKWARD = Path(__file__).parents[1] / "data" / "awkward"
REFERENCE = AWKWARD / "reference.mp4"
MANIFEST = list(csv.DictReader((AWKWARD / "manifest.csv").read_text().splitlines()))
INTACT = [row["file"] for row in MANIFEST if row["expect"] == "same"]


def read(path, **settings):
    """The clips of a source, and its notices."""
    notices = []
    reading = Reading(Source.at(str(path)), FitSettings(**settings), notify=notices.append)
    return list(reading.clips()), [for_shell(notice) for notice in notices]


def drifting(length, height=48, width=64, seed=0, low=60, high=220):
    """A smooth grey texture that moves one pixel a frame."""
    noise = cv2.GaussianBlur(np.random.default_rng(seed).random((height, width)), None, 3)
    texture = np.interp(noise, (noise.min(), noise.max()), (low, high)).astype(np.uint8)
    return np.stack([np.roll(texture, step, axis=1) for step in range(length)])


def encode(
    path, frames, rate=25, codec="libx264", layout="yuv420p", stamps=None, key_every=None, **options
):
    """Write grey or RGB frames; `stamps` are in milliseconds."""
    with av.open(path, "w", options=options) as container:
        quality = {"crf": "12", "preset": "ultrafast"} if codec == "libx264" else {}
        stream = container.add_stream(codec, rate, quality)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = layout
        if key_every:
            stream.codec_context.gop_size, stream.codec_context.max_b_frames = (
                key_every,
                2 * (codec != "flv"),
            )
        if stamps is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        for index, pixels in enumerate(frames):
            pixels = np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            if stamps is not None:
                frame.pts, frame.time_base = int(stamps[index]), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def save(folder, array):
    np.save(folder / "clip.npy", array)
    return folder / "clip.npy"


def counter(folder, length):
    """Feature vectors that hold their own index."""
    return save(folder, np.arange(length, dtype=float)[:, None])


def pictures(folder, frames, name="{}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for index, frame in enumerate(frames, 1):
        cv2.imwrite(str(folder / name.format(index)), frame)
    return folder


def error(frames, expected):
    """The mean difference from 8-bit frames, in grey levels."""
    assert frames.shape == expected.shape
    return np.abs(frames * 255 - expected).mean()

"""Choosing the reader for a source."""

import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from dynkern.basics.errors import InputError
from dynkern.video import formats
from dynkern.video.headers import Header, read_header
from dynkern.video.readers.base import USUAL_RATE, Reader
from dynkern.video.readers.npy import NpyReader
from dynkern.video.readers.opencv import OpenCVReader
from dynkern.video.readers.pyav import PyAVReader
from dynkern.video.source import Source


class Opened(NamedTuple):
    readers: list[Reader]  # to try, in order
    header: Header | None = None  # None for all but a video file


def open_source(source: Source, fps: float | None, beat: Callable[[], None]) -> Opened:
    """Sources without a clock are taken to run at `fps`."""
    path, rate = source.path, fps or USUAL_RATE
    if source.array is not None:
        return Opened([NpyReader(source.array, rate, beat)])
    if source.pictures:
        from dynkern.video.readers.images import ImagesReader

        return Opened([ImagesReader(source.pictures, rate)])
    if not stat.S_ISREG(Path(path).stat().st_mode):
        raise InputError("is neither a file nor a folder of numbered frames. Name a video file.")
    start = formats.head(path)
    if start.startswith(formats.NPY):
        return Opened([NpyReader(path, rate, beat)])
    if Path(path).suffix.lower() in (".csv", ".tsv"):
        from dynkern.video.readers.table import read_series

        return Opened([NpyReader(read_series(path), rate, beat)])
    _refuse_evident(start)
    header = read_header(path)
    # OpenCV ignores a mirror, and takes every bare stream for 25 frames a second.
    if header.mirrored or formats.container(start) == "h26x":
        return Opened([PyAVReader(path)], header)
    return Opened([OpenCVReader(path), PyAVReader(path)], header)


def _refuse_evident(start: bytes) -> None:
    """FFmpeg would play a text file as a scrolling terminal, and follow a playlist."""
    if not start:
        raise InputError("is empty (0 bytes). Copy or download it again.")
    if not formats.is_text(start):
        return
    text = start.lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if text.startswith((b"<!doctype html", b"<html")):
        raise InputError("is a web page, as a failed download leaves. Download the video again.")
    if text.startswith(b"version https://git-lfs"):
        raise InputError("is a Git LFS pointer. Fetch the video with `git lfs pull`.")
    if text.startswith((b"#extm3u", b"ffconcat")):
        raise InputError("is a playlist, and playlists are not followed. Name the videos in it.")
    raise InputError("is text, not video. Leave it out, or give a list of files on stdin with `-`.")

"""Choosing the reader for a source."""

import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from dynkern.basics.errors import InputError
from dynkern.video import formats
from dynkern.video.readers.base import USUAL_RATE, Reader
from dynkern.video.readers.npy import NpyReader
from dynkern.video.readers.opencv import OpenCVReader
from dynkern.video.readers.pyav import PyAVReader
from dynkern.video.source import Source


def readers_for(source: Source, fps: float | None, beat: Callable[[], None]) -> Iterator[Reader]:
    """The readers to try, in order. Sources without a clock are taken to run at `fps`."""
    path = source.path
    if source.array is not None:
        yield NpyReader(source.array, fps or USUAL_RATE, beat)
        return
    if source.pictures:
        from dynkern.video.readers.images import ImagesReader

        yield ImagesReader(source.pictures, fps or USUAL_RATE)
        return
    if not stat.S_ISREG(Path(path).stat().st_mode):
        raise InputError("is neither a file nor a folder of numbered frames. Name a video file.")
    start = formats.head(path)
    if start.startswith(formats.NPY):
        yield NpyReader(path, fps or USUAL_RATE, beat)
        return
    _refuse_evident(start)
    if formats.container(start) != "h26x":  # OpenCV takes every bare stream for 25 frames a second
        yield OpenCVReader(path)
    yield PyAVReader(path)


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

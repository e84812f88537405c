"""The first reader: OpenCV, for compressed 8-bit video."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video import formats
from dynkern.video.environment import ENVIRONMENT, SETTINGS_LOCK, environment
from dynkern.video.frames import Frame
from dynkern.video.headers import Header, Luma, is_mirrored
from dynkern.video.readers.base import Frames, Reader, Unsuited, check_size, plausible

EIGHT_BIT = {b"I420", b"Y42B", b"444P", b"Y41B", b"Y800"}


@dataclass
class OpenCVReader(Reader):
    path: str
    header: Header
    name = "opencv"
    stumbles_prove_damage = False  # OpenCV cannot say why a read failed

    def __post_init__(self) -> None:
        self._is_mirrored = cache(partial(is_mirrored, self.path, self.header))  # for all copies

    def decode(self, jump: float = 0, colour: bool = True, luma: bool = False) -> Frames:
        plane = self.header.luma if luma else None
        if plane and (colour or not plane.plain):  # it gives a plain plane, or colours, never both
            raise Unsuited
        # It takes every bare stream for 25 frames a second, and ignores a mirror.
        if formats.container(formats.head(self.path)) == "h26x" or self._is_mirrored():
            raise Unsuited
        with _capture(self.path) as capture:
            self._inspect(capture)
            capture.set(cv2.CAP_PROP_CONVERT_RGB, int(plane is None))
            frames = self._frames(capture, plane)
            if (first := next(frames, None)) is None:
                raise Unsuited
            first = first.kept()
            first.time = 0.0 if math.isnan(first.time) else first.time
            # One frame alone may be a cover picture, taken for the video.
            if (second := next(frames, None)) is None:
                raise Unsuited
            yield first
            if jump:
                capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * max(jump - 1 / self.rate, 0))  # it rounds
                frames = self._frames(capture, plane)
            else:
                yield second
            yield from frames

    def _frames(self, capture: cv2.VideoCapture, plane: Luma | None) -> Iterator[Frame]:
        buffer, aspect = None, _pixel_aspect(capture)

        def fetch() -> np.ndarray:
            nonlocal buffer
            done, buffer = capture.retrieve(buffer)
            if not done:
                raise InputError("has a frame that cannot be converted. Re-encode the file.")
            return buffer

        owed, failures = self.length - int(capture.get(cv2.CAP_PROP_POS_FRAMES)), 0
        while failures < _tries(owed):
            if not capture.grab():
                failures += 1
                continue
            self.stumbled |= failures > 0
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 or math.nan  # 0 stands for none
            yield Frame(stamp, fetch, aspect, bool(plane and plane.video_levels))
            owed, failures = owed - 1, 0

    def _inspect(self, capture: cv2.VideoCapture) -> None:
        get = capture.get
        if not capture.isOpened():
            raise Unsuited
        check_size(int(get(cv2.CAP_PROP_FRAME_WIDTH)), int(get(cv2.CAP_PROP_FRAME_HEIGHT)))
        layout = (int(get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT)) % 2**32).to_bytes(4, "little")
        # Reading raw bottom-up frames corrupts the heap, and deep colour takes seconds to start.
        if not get(cv2.CAP_PROP_FOURCC) or layout not in EIGHT_BIT:
            raise Unsuited
        self.rate = plausible(get(cv2.CAP_PROP_FPS))
        self.length = max(0, int(get(cv2.CAP_PROP_FRAME_COUNT)))


def _pixel_aspect(capture: cv2.VideoCapture) -> float:
    across, down = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    if across <= 0 or down <= 0:
        return 1.0
    return down / across if capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 else across / down


def _tries(owed: int) -> int:
    """A read fails at the end, but also on a damaged packet and in a long run of sound.

    So it is tried once for each frame still owed, and some more unless the count was met exactly.
    """
    return min(max(owed, 0) + 100, 100_000) if owed else 5


@contextmanager
def _capture(path: str) -> Iterator[cv2.VideoCapture]:
    # Given a name, OpenCV would read `:` as a protocol and `%d` as a pattern.
    with Path(path).open("rb") as file:
        with SETTINGS_LOCK, environment(ENVIRONMENT):
            # On more threads, FFmpeg conceals damage differently.
            capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])  # type: ignore[call-overload]
        try:
            yield capture
        finally:
            capture.release()

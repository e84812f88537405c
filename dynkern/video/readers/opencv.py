"""The first reader: OpenCV, for compressed 8-bit video."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video.clip import Container
from dynkern.video.containers import describe
from dynkern.video.damage import is_damaged
from dynkern.video.readers.base import Decoded, Reader, check_size, plausible
from dynkern.video.switches import environment

# OpenCV takes these from the environment alone.
ENVIRONMENT = {
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # With no protocol allowed, a playlist cannot make FFmpeg open another file or an address.
    "OPENCV_FFMPEG_CAPTURE_OPTIONS": "protocol_whitelist;none",
}
EIGHT_BIT = {b"I420", b"Y42B", b"444P", b"Y41B", b"Y800"}
# A read fails at the end, but also on a damaged packet and in a long run of sound, so it is tried
# again once for each frame still owed. At the end a try takes microseconds.
FEWEST_RETRIES, MOST_RETRIES = 100, 100_000


class Unsuited(Exception):
    """This file is one for the second reader."""


class OpenCVReader(Reader):
    name = "opencv"

    def __init__(self, path: str) -> None:
        self.path, self.as_declared = path, False

    def decode(self) -> Generator[Decoded, None, None]:
        with _capture(self.path) as capture:
            self._inspect(capture)
            buffer = None

            def picture() -> np.ndarray:
                nonlocal buffer
                done, buffer = capture.retrieve(buffer)
                if not done:
                    raise InputError("has a frame that cannot be converted. Re-encode the file.")
                return buffer

            declared = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
            count = failures = 0
            while failures < min(max(declared - count, 0) + FEWEST_RETRIES, MOST_RETRIES):
                if not capture.grab():
                    failures += 1
                    continue
                self.stumbled |= failures > 0
                seconds = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if count == 0:
                    first = seconds, picture().copy().view
                else:
                    if count == 1:  # held back, so that a file left to PyAV shows no frame twice
                        yield first
                    yield seconds or None, picture  # 0 stands for none
                count, failures = count + 1, 0
            if count < 2:  # perhaps it took a cover picture for the video
                raise Unsuited
            self.as_declared = count == declared

    def damaged(self, beat: Callable[[], None]) -> bool:
        return is_damaged(self.path, self.as_declared, self.stumbled, beat)

    def container(self, seconds: float | None) -> Container:
        return describe(self.path, seconds)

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
        across, down = get(cv2.CAP_PROP_SAR_NUM), get(cv2.CAP_PROP_SAR_DEN)
        if across > 0 and down > 0:
            turned = get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
            self.pixel_aspect = down / across if turned else across / down


@contextmanager
def _capture(path: str) -> Iterator[cv2.VideoCapture]:
    # Given a name, OpenCV would read `:` as a protocol and `%d` as a pattern.
    with Path(path).open("rb") as file:
        with environment(ENVIRONMENT):
            capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])  # type: ignore[call-overload]
        try:
            yield capture
        finally:
            capture.release()

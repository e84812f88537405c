"""The process-wide settings that make decoding quiet and safe. Importing this loads no decoder."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

# OpenCV takes these from the environment alone, and on Windows only as the process starts.
ENVIRONMENT = {
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # With no protocol allowed, a playlist cannot make FFmpeg open another file or an address.
    "OPENCV_FFMPEG_CAPTURE_OPTIONS": "protocol_whitelist;none",
}
SETTINGS_LOCK = threading.RLock()  # held by whoever has changed a setting that threads share


class _QuietOpenCV:
    """One thread and no logging, from the first reading's start to the last one's end."""

    def __init__(self) -> None:
        self.users = self.threads = self.log_level = 0

    def __enter__(self) -> None:
        import cv2

        with SETTINGS_LOCK:
            if not self.users:
                self.threads, self.log_level = cv2.getNumThreads(), cv2.utils.logging.getLogLevel()
                cv2.setNumThreads(1)
                cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
            self.users += 1

    def __exit__(self, *error: object) -> None:
        import cv2

        with SETTINGS_LOCK:
            self.users -= 1
            if not self.users:
                cv2.setNumThreads(self.threads)
                cv2.utils.logging.setLogLevel(self.log_level)


quiet_opencv = _QuietOpenCV()


@contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)


def load_decoders_quietly() -> None:
    """On macOS, load both decoders with stderr shut, so that each worker does not warn.

    Each wheel bundles an FFmpeg, and the system reports the classes that they both define. Those
    serve cameras and microphones, which are never opened.
    """
    if sys.platform != "darwin":
        return
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            for name in ("cv2", "av"):
                import_module(name)
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)

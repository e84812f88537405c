"""What a worker process needs to decode quietly and safely. Importing this loads no decoder."""

import os
import sys
from contextlib import suppress
from importlib import import_module

# OpenCV takes these from the environment alone, and on Windows only as the process starts.
ENVIRONMENT = {
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # With no protocol allowed, a playlist cannot make FFmpeg open another file or an address.
    "OPENCV_FFMPEG_CAPTURE_OPTIONS": "protocol_whitelist;none",
}


def hush_double_ffmpeg() -> None:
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

"""The variables that a process needs to decode quietly and safely. No decoder is loaded here."""

# OpenCV takes these from the environment alone, and on Windows only as the process starts.
ENVIRONMENT = {
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # With no protocol allowed, a playlist cannot make FFmpeg open another file or an address.
    "OPENCV_FFMPEG_CAPTURE_OPTIONS": "protocol_whitelist;none",
}

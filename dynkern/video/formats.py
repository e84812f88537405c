"""Telling what a file holds from its name and its first bytes, without decoding it."""

import re
from pathlib import Path

from dynkern.basics.errors import InputError

HEAD_BYTES = 1024  # enough to recognise a format
NPY = b"\x93NUMPY"

# A file with one of these is always tried, so that a broken one is reported.
VIDEO_SUFFIXES = re.compile(
    r"\.(3g[2p]|asf|avi|dav|divx|dv|f4v|flv|h26[45]|hevc|m2ts|m[24]v|mjpe?g|mkv|mov|mp4"
    r"|mpe?g|mts|mxf|ogv|rm|rmvb|vob|webm|wmv|y4m)",
    re.IGNORECASE,
)
PICTURE_SUFFIXES = re.compile(r"\.(bmp|jpe?g|p[bgnp]m|png|tiff?|webp)", re.IGNORECASE)
PICTURE_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")  # as Pillow names them
# Sound comes in the same containers as video.
SOUND_SUFFIXES = re.compile(r"\.(aax|m4[abpr]|mka|weba|wma)", re.IGNORECASE)

_CONTAINERS = {
    "mp4": rb"....(ftyp(?!hei[cx]|mif1|avif|crx |M4[ABP] )|moov|mdat|wide|styp|moof|free)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "avi": rb"RIFF....AVI",
    "asf": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "flv": rb"FLV\x01",
    "gif": rb"GIF8[79]a.{7}.*NETSCAPE",  # the looping extension marks an animation
    "ts": rb"(G[\x00-\x1f\x40-\x5f][^G]..{184})(G.{187}){3}",
    "m2ts": rb"(....G.{187}){4}",
    "mpeg": rb"\x00\x00\x01[\xb0\xb3\xba]",
    "h26x": rb"\x00{2,3}\x01[\x06\x09\x27\x40\x46\x47\x67][^\x00]",
    "ogg": rb"OggS.{24,400}theora",
    "apng": rb"\x89PNG.{12,200}acTL",
    "mxf": rb"\x06\x0e\x2b\x34",
    "dv": rb"\x1f\x07\x00",
    "other": rb"YUV4MPEG2|DKIF|DHAV|\.RMF",
}
_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|II\*\x00|MM\x00\*|RIFF....WEBP|P[4-6]\s", re.DOTALL)
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def head(path: str | Path) -> bytes:
    with Path(path).open("rb") as file:
        return file.read(HEAD_BYTES)


def container(start: bytes) -> str | None:
    """The family of video formats that begins with these bytes, if any."""
    if is_text(start):
        return None
    return next((name for name, mark in _CONTAINERS.items() if re.match(mark, start, re.S)), None)


def is_text(start: bytes) -> bool:
    binary = start.startswith(b"YUV4MPEG2") or is_picture(start)
    return not binary and not _CONTROL.search(start)


def is_picture(start: bytes) -> bool:
    return bool(_PICTURE.match(start))


def is_table(path: str) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv")


def refuse_text(start: bytes) -> None:
    """FFmpeg would play a text file as a scrolling terminal, and follow a playlist."""
    if not start:
        raise InputError("is empty (0 bytes). Copy or download it again.")
    if not is_text(start):
        return
    text = start.lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if text.startswith((b"<!doctype html", b"<html")):
        raise InputError("is a web page, as a failed download leaves. Download the video again.")
    if text.startswith(b"version https://git-lfs"):
        raise InputError("is a Git LFS pointer. Fetch the video with `git lfs pull`.")
    if text.startswith((b"#extm3u", b"ffconcat")):
        raise InputError("is a playlist, and playlists are not followed. Name the videos in it.")
    raise InputError("is text, not video. Leave it out, or give a list of files on stdin with `-`.")


def looks_like_clip(path: Path) -> bool:
    """Is this file, met in a folder, worth trying?"""
    if VIDEO_SUFFIXES.fullmatch(path.suffix):
        return True
    if SOUND_SUFFIXES.fullmatch(path.suffix):
        return False
    start = head(path)
    if start.startswith(NPY):
        # A list is a set of labels, and a square is a matrix such as `gram` writes.
        return not re.search(rb"'shape': \((\d*,?|(\d+), \2)\)", start)
    if path.suffix.lower() == ".npy":  # damaged, which its reader will report
        return True
    if path.suffix.lower() == ".ts":  # shared with TypeScript
        return not is_text(start)
    return container(start) is not None or (path.suffix.lower() == ".gif" and _has_frames(path))


def _has_frames(gif: Path) -> bool:
    """Each frame of an animation starts with a graphic control block."""
    with gif.open("rb") as file:
        return file.read(2**22).count(b"\x00\x21\xf9\x04") > 1

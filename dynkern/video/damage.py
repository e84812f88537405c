"""Telling a damaged file from an intact one whose declared length is merely wrong."""

import re
import struct
from collections.abc import Callable
from pathlib import Path

import av
import av.logging

from dynkern.basics.errors import InputError
from dynkern.video import formats
from dynkern.video.containers import open_container
from dynkern.video.environment import SETTINGS_LOCK

DECLARING_LENGTH = ("mp4", "avi", "matroska")  # even when they are cut short
PACKET_SIZES = {"ts": 188, "m2ts": 192}
ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")


def is_damaged(path: str, as_declared: bool, stumbled: bool, beat: Callable[[], None]) -> bool:
    """The verdict on a file that was just read.

    Neither a wrong frame count nor a failed read proves damage: long sound tracks, edit lists and
    repeated frames cause them too. They only call for a look at the packets.
    """
    start = formats.head(path)
    family = formats.container(start)
    if family in PACKET_SIZES:
        if _loses_step(Path(path), PACKET_SIZES[family], beat):
            return True
    elif _cut_short(Path(path), family, start):
        return True
    if not stumbled and (family in PACKET_SIZES or (as_declared and family in DECLARING_LENGTH)):
        return False
    with SETTINGS_LOCK:
        return _finds_faults(path, stumbled, beat)


def _finds_faults(path: str, decode: bool, beat: Callable[[], None]) -> bool:
    """Does FFmpeg find broken packets or a broken container, or else, if asked, broken frames?"""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)  # or a fault would hide the same one in the next file
    try:
        with av.logging.Capture(local=False) as log, open_container(path) as container:
            # Joining two transport streams breaks their packet counters, and does no harm.
            joinable = container.format.name == "mpegts"
            # An AVI has no timestamps to show a hole, but its index lists every frame.
            indexed = container.streams.video if container.format.name == "avi" else ()
            owed = sum(len(stream.index_entries) for stream in indexed)
            for packet in container.demux():
                beat()
                if packet.is_corrupt and not joinable:
                    return True
                if packet.size and packet.stream.type == "video":
                    owed -= 1
                    if decode:
                        packet.decode()
            return owed > 0 or any(source == container.format.name for _, source, _ in log)
    except (av.FFmpegError, InputError):
        return True
    finally:
        av.logging.set_level(level)


def _loses_step(path: Path, size: int, beat: Callable[[], None]) -> bool:
    """A transport stream is whole packets, each with a `G` 188 bytes from its end."""
    with path.open("rb") as file:
        while packets := file.read(size * 4096):
            beat()
            if len(packets) % size or packets[size - 188 :: size].strip(b"G"):
                return True
    return False


def _cut_short(path: Path, family: str | None, start: bytes) -> bool:
    """FFmpeg takes an early end of these formats for the true one."""
    size = path.stat().st_size
    if family == "avi":  # written to a pipe, it declares the largest size there is
        return size < int.from_bytes(start[4:8], "little") < 2**32 - 1
    if family == "asf" and ASF_PROPERTIES in start:
        field = start.index(ASF_PROPERTIES) + 40
        return size < int.from_bytes(start[field : field + 8], "little")
    if family == "flv" and (declared := re.search(rb"filesize\0(.{8})", start, re.DOTALL)):
        return bool(size < struct.unpack(">d", declared[1])[0])
    with path.open("rb") as file:
        file.seek(max(0, size - 2**16))
        end = file.read()
    if family == "ogg":  # the last page has a flag that says so
        return b"OggS\0\4" not in end and b"OggS\0\5" not in end
    return start.startswith(b"GIF8") and b"\0;" not in end[-64:]

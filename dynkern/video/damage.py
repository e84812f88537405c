"""Telling a damaged file from a sound one whose declared length is merely wrong."""

import re
import struct
from collections.abc import Callable
from pathlib import Path

from dynkern.video import formats

COUNTED = ("mp4", "avi", "matroska")  # these go on declaring their full length when cut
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
    if not stumbled and (family in PACKET_SIZES or (as_declared and family in COUNTED)):
        return False
    from dynkern.video.readers.pyav import finds_faults

    return finds_faults(path, stumbled, beat)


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

"""Reading the .npz files of a store's cache, so that damage is noticed and never used.

A zip file has a CRC-32 for each member. `np.load` skips that check when a damaged header makes
an array look shorter, and it cannot map an array, so the members are read here.
"""

import struct
import zipfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy
from zlib_ng import zlib_ng  # four times as fast as zlib, which counts for an index of gigabytes

from dynkern.basics.arrays import Arrays

UNREADABLE = (OSError, ValueError, LookupError, RuntimeError, struct.error, zipfile.BadZipFile)
LOCAL_HEADER = struct.Struct("<26xHH")  # it ends with the lengths of a member's name and extras
DIRECTORY_SIGNATURE = b"PK\x01\x02"


def read_checked(path: Path, keys: Collection[str] = (), mapped: bool = False) -> Arrays | None:
    """The given arrays, or all of them. None if the file is missing or they are damaged."""
    with suppress(*UNREADABLE), path.open("rb") as file, zipfile.ZipFile(file) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        # A damaged directory can hide the last members. Then it does not follow the last one.
        last = archive.infolist()[-1]
        file.seek(_start(file, last) + last.file_size)
        if file.read(len(DIRECTORY_SIGNATURE)) == DIRECTORY_SIGNATURE:
            return {key: _array(file, archive, members[key], mapped) for key in keys or members}
    return None


def _start(file: BinaryIO, member: zipfile.ZipInfo) -> int:
    file.seek(member.header_offset)
    lengths = LOCAL_HEADER.unpack(file.read(LOCAL_HEADER.size))
    return member.header_offset + LOCAL_HEADER.size + sum(lengths)


def _array(
    file: BinaryIO, archive: zipfile.ZipFile, member: zipfile.ZipInfo, mapped: bool
) -> np.ndarray:
    archive.open(member).close()  # this compares the two copies of the member's name
    start = _start(file, member)
    contents = np.memmap(file, np.uint8, "r", start, member.file_size)
    if zlib_ng.crc32(contents.data) != member.CRC:
        raise ValueError(f"{member.filename} is damaged")
    file.seek(start)
    if not mapped:
        del contents
        return npy.read_array(file)
    npy.read_magic(file)
    shape, is_fortran, dtype = npy.read_array_header_1_0(file)
    values = contents[file.tell() - start :].view(dtype)
    return values.reshape(shape, order="F" if is_fortran else "C")

"""Every byte of a source, where a fingerprint takes only a sample."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from dynkern.video.sequences import frame_files


class Contents(NamedTuple):
    size: int
    digest: bytes  # SHA-256


def files_of(path: str) -> list[Path]:
    """The one file at a source's path, or its numbered pictures."""
    return frame_files(path) or [Path(path)]


def contents_of(path: str) -> Contents:
    """Read a source whole. Raises OSError if it cannot be read."""
    state, size = hashlib.sha256(), 0
    for part in files_of(path):
        with part.open("rb") as file:
            hashlib.file_digest(file, lambda: state)
            size += file.tell()
    return Contents(size, state.digest())

"""A cheap digest of a source's content.

Dates and inodes play no part, so a fingerprint survives a copy to another disk and sees an
overwrite that kept the old date.
"""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from dynkern.video.sequences import frame_files

WHOLE = 2**20  # a file up to this size is hashed entirely
BLOCKS, BLOCK = 16, 2**14


def fingerprint(path: str) -> str:
    """The digest of a file or a sequence of frames. Raises OSError if it cannot be read."""
    frames = frame_files(path)
    return digest(sample_frames(frames) if frames else _sample(Path(path)))


def digest(pieces: Iterator[bytes]) -> str:
    state = hashlib.sha256()
    for piece in pieces:
        state.update(piece)
    return state.hexdigest()[:20]


def sample_frames(frames: list[Path]) -> Iterator[bytes]:
    yield b",".join(b"%d" % frame.stat().st_size for frame in frames)
    for index in _spread(len(frames) - 1):
        yield from _sample(frames[index])


def _sample(path: Path) -> Iterator[bytes]:
    size = path.stat().st_size
    yield b"%d:" % size
    if not size:  # which pipes and devices report too, and opening those could block
        return
    with path.open("rb") as file:
        if size <= WHOLE:
            yield file.read()
            return
        for offset in _spread(size - BLOCK):
            file.seek(offset, os.SEEK_SET)
            yield file.read(BLOCK)


def _spread(last: int) -> list[int]:
    return sorted({last * step // (BLOCKS - 1) for step in range(BLOCKS)})

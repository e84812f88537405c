"""One thing to read: a file, numbered pictures, or an array in memory.

Its fingerprint is a cheap digest of a sample of its bytes. Dates and inodes play no part, so it
survives a copy to another disk, and it sees an overwrite that kept the old date.
"""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from dynkern.basics.errors import InputError
from dynkern.video.sequences import frame_files

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

MAX_WHOLE_BYTES = 2**20  # a file up to this size is hashed entirely
BLOCKS, BLOCK_BYTES = 16, 2**14  # Of a larger one, only so many blocks are hashed.


@dataclass(frozen=True)
class Source:
    name: str  # the path as given, joined with the part below a given folder
    path: str  # resolved; a pattern such as `left_*.png` where a folder holds several sequences
    fingerprint: str
    pictures: tuple[Path, ...] = field(default=(), compare=False, repr=False)  # in order
    array: "np.ndarray | None" = field(default=None, compare=False, repr=False)

    @classmethod
    def at(cls, path: str, name: str | None = None) -> Self:
        """What a stored path holds today. Raises OSError if it is gone or cannot be read."""
        if pictures := frame_files(path):
            return cls.of_pictures(name or path, path, pictures)
        return cls.of_file(name or path, path)

    @classmethod
    def of_file(cls, name: str, path: str) -> Self:
        return cls(name, path, _digest(_sample_file(Path(path))))

    @classmethod
    def of_pictures(cls, name: str, path: str, pictures: Sequence[Path]) -> Self:
        return cls(name, path, _pictures_fingerprint(pictures), tuple(pictures))

    @classmethod
    def of_array(cls, name: str, array: "ArrayLike") -> Self:
        """Frames or feature vectors, read as the same `.npy` file would be. Its path is `name`."""
        import numpy as np

        try:
            values = np.asarray(array)
        except ValueError as error:
            raise InputError(f"{name} has parts of different shapes. Make them alike.") from error
        if values.dtype.kind not in "biuf":
            raise InputError(f"{name} holds values of type {values.dtype}. Give real numbers.")
        return cls(name, name, _array_fingerprint(values), array=values)


class Contents(NamedTuple):
    """Every byte of a source, where a fingerprint takes only a sample."""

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


def _pictures_fingerprint(files: Sequence[Path]) -> str:
    sizes = b",".join(b"%d" % file.stat().st_size for file in files)
    samples = (_sample_file(files[index]) for index in _spread(len(files) - 1))
    return _digest(chain([sizes], *samples))


def _array_fingerprint(array: "np.ndarray") -> str:
    """That of the file which `numpy.save` would write, without writing it."""
    from numpy.lib import format as npy

    facts, written = npy.header_data_from_array_1_0(array), io.BytesIO()
    npy.write_array_header_1_0(written, facts)
    header, items = written.getvalue(), (array.T if facts["fortran_order"] else array).flat

    def read(offset: int, length: int) -> bytes:
        first, within = divmod(max(offset - len(header), 0), array.itemsize)
        data = items[first : first + length // array.itemsize + 2].tobytes()
        return (header[offset:] + data[within:])[:length]

    return _digest(_sample(len(header) + array.nbytes, read))


def _sample_file(path: Path) -> Iterator[bytes]:
    size = path.stat().st_size
    if not size:  # which pipes and devices report too, and opening those could block
        yield b"0:"
        return
    with path.open("rb") as file:

        def read(offset: int, length: int) -> bytes:
            file.seek(offset)
            return file.read(length)

        yield from _sample(size, read)


def _sample(size: int, read: Callable[[int, int], bytes]) -> Iterator[bytes]:
    yield b"%d:" % size
    if size <= MAX_WHOLE_BYTES:
        yield read(0, size)
    else:
        yield from (read(offset, BLOCK_BYTES) for offset in _spread(size - BLOCK_BYTES))


def _spread(last: int) -> list[int]:
    return sorted({last * step // (BLOCKS - 1) for step in range(BLOCKS)})


def _digest(pieces: Iterable[bytes]) -> str:
    state = hashlib.sha256()
    for piece in pieces:
        state.update(piece)
    return state.hexdigest()[:20]

"""A cheap digest of a source's content.

Dates and inodes play no part, so a fingerprint survives a copy to another disk and sees an
overwrite that kept the old date.
"""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

WHOLE = 2**20  # a file up to this size is hashed entirely
BLOCKS, BLOCK = 16, 2**14


def of_file(path: str) -> str:
    return _digest(_sample_file(Path(path)))


def of_pictures(files: Sequence[Path]) -> str:
    sizes = b",".join(b"%d" % file.stat().st_size for file in files)
    samples = (_sample_file(files[index]) for index in _spread(len(files) - 1))
    return _digest(chain([sizes], *samples))


def of_array(array: "np.ndarray") -> str:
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
    if size <= WHOLE:
        yield read(0, size)
    else:
        yield from (read(offset, BLOCK) for offset in _spread(size - BLOCK))


def _spread(last: int) -> list[int]:
    return sorted({last * step // (BLOCKS - 1) for step in range(BLOCKS)})


def _digest(pieces: Iterable[bytes]) -> str:
    state = hashlib.sha256()
    for piece in pieces:
        state.update(piece)
    return state.hexdigest()[:20]

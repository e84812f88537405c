"""Opening HDF5 files so that a full disk or a damaged file is an ordinary error."""

import errno
import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from dynkern.basics.errors import StoreError
from dynkern.basics.text import utf8
from dynkern.basics.wording import Call

# The 1.10 layout checksums its own metadata, and every HDF5 reader since 2016 opens it.
LAYOUT = ("v110", "v110")

Target = Path | io.BytesIO


class Damaged(StoreError):
    @classmethod
    def at(cls, path: Path) -> "Damaged":
        return cls(f"{path} is damaged. Run ", Call("check"), " to see how to recover.")


class DeferredErrorFile(io.FileIO):
    """A file that hides write errors from HDF5 until `check`: HDF5 cannot close after one."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = view = memoryview(data).cast("B")
        try:
            while rest and not self.failure:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = error
        return len(view)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return 0

    def check(self) -> None:
        if self.failure:
            raise self.failure


@contextmanager
def writing(target: Target) -> Iterator[tuple[h5py.File, Callable[[], None]]]:
    """Yield the file, and a function that raises any write error so far."""
    with ExitStack() as stack:
        stream: Any = target
        if isinstance(target, Path):
            stream = stack.enter_context(DeferredErrorFile(target, "w+"))
        check = stream.check if isinstance(stream, DeferredErrorFile) else lambda: None
        stack.callback(check)
        yield stack.enter_context(h5py.File(stream, "w", libver=LAYOUT, rdcc_nbytes=0)), check


@contextmanager
def reading(path: Path, shared: bool = False) -> Iterator[h5py.File]:
    """Open a file to read. Bad content raises Damaged, and a system error stays an OSError.

    Segments never change, so they need no lock. But HDF5 refuses to open one name with two kinds of
    locking, so a file that may be `shared` with the caller's own code is opened as a stream.
    """
    try:
        with ExitStack() as stack:
            source = stack.enter_context(path.open("rb")) if shared else path
            yield stack.enter_context(h5py.File(source, "r", locking=False, rdcc_nbytes=0))
    except (OSError, KeyError, RuntimeError, ValueError) as error:
        number = getattr(error, "errno", None)
        # NFS says "stale" when another machine has deleted the file. HDF5 looks its name up again
        # after opening it, and gives no number if it has gone in between.
        if number == errno.ESTALE or (not number and not path.exists()):
            raise FileNotFoundError(errno.ENOENT, "No such file", str(path)) from error
        if number and number != errno.EINVAL:  # EINVAL comes from seeking to a damaged offset.
            raise OSError(number, os.strerror(number), str(path)) from error
        if "already open for write" in str(error):
            raise StoreError(f"{path} is open for writing. Close it there first.") from error
        raise Damaged.at(path) from error


def read_arrays(stream: BinaryIO) -> dict[str, np.ndarray]:
    """Every dataset of another program's file, by its path there."""
    with h5py.File(stream, "r") as file:
        paths: list[str] = []
        file.visit(paths.append)
        return {p: np.asarray(file[p][()]) for p in paths if isinstance(file[p], h5py.Dataset)}


def write_names(file: h5py.File, key: str, names: Iterable[str]) -> None:
    """Clip names for other programs to read, as UTF-8 strings."""
    texts = [utf8(name) for name in names]
    file.create_dataset(key, data=texts, shape=len(texts), dtype=h5py.string_dtype())


def pack_texts(texts: Iterable[str]) -> np.ndarray:
    """Texts as bytes, each ended by a zero. Unlike HDF5's own strings, bytes get a checksum."""
    return np.frombuffer(b"".join(os.fsencode(text) + b"\0" for text in texts), np.uint8)


def unpack_texts(packed: np.ndarray) -> list[str]:
    return os.fsdecode(packed.tobytes()).split("\0")[:-1]

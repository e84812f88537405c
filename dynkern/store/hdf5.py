"""Opening HDF5 files so that a full disk or a damaged file is an ordinary error."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

from dynkern.basics.errors import StoreError
from dynkern.basics.text import utf8
from dynkern.basics.wording import Call

# The 1.10 layout checksums its own metadata, and every HDF5 reader since 2016 opens it.
LAYOUT = ("v110", "v110")


class Damaged(StoreError):
    @classmethod
    def at(cls, path: Path) -> "Damaged":
        return cls(f"{path} is damaged. Run ", Call("check"), " to see how to recover.")


class Sink(io.FileIO):
    """A file that keeps write errors from HDF5, which cannot close cleanly after one."""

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
def writing(path: Path) -> Iterator[tuple[h5py.File, Sink]]:
    with Sink(path, "w+") as sink:
        try:
            with h5py.File(sink, "w", libver=LAYOUT, rdcc_nbytes=0) as file:
                yield file, sink
        finally:
            sink.check()


@contextmanager
def reading(path: Path) -> Iterator[h5py.File]:
    """A missing or forbidden file raises as usual. Segments never change, so need no lock."""
    try:
        with h5py.File(path, "r", locking=False, rdcc_nbytes=0) as file:
            yield file
    except (FileNotFoundError, PermissionError):
        raise
    except (OSError, KeyError, RuntimeError, ValueError) as error:
        raise Damaged.at(path) from error


def write_names(file: h5py.File, key: str, names: Iterable[str]) -> None:
    """Clip names for other programs to read, as UTF-8 strings."""
    texts = [utf8(name) for name in names]
    file.create_dataset(key, data=texts, shape=len(texts), dtype=h5py.string_dtype())

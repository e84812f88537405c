"""A matrix written to HDF5 block by block, which a later run resumes after a kill.

The file is laid out in full before any value is known. Values then go straight to their place,
and each finished block is logged past the end, so HDF5's own structures are never half-written.
"""

import glob
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, Self

import h5py
import numpy as np

from dynkern.basics.errors import DynkernError
from dynkern.basics.files import publish, whole_file
from dynkern.basics.text import in_units
from dynkern.store import hdf5

LOG_ENTRY = np.dtype(("<i8", 4))  # the top, bottom, left and right of a finished block


class MatrixFile:
    """A context manager that writes a hidden draft, which `finish` renames to `path`.

    A run resumes an earlier draft only if it has the same `job`, a digest of the computation.
    """

    def __init__(self, path: Path, job: str, rows: Sequence[str], columns: Sequence[str] | None):
        self.path = path.resolve()
        self.draft = self.path.with_name(f".{self.path.name}.{job}.partial")
        self.shape = (len(rows), len(rows if columns is None else columns))
        if not self.draft.exists():
            self._lay_out(rows, columns)
        with hdf5.reading(self.draft) as file:
            self.offset, self.end = file["matrix"].id.get_offset(), int(file.attrs["bytes"])
        self.stream: BinaryIO = self.draft.open("r+b")
        self.stream.seek(self.end)
        log = self.stream.read()
        self.done = np.frombuffer(log, LOG_ENTRY, len(log) // LOG_ENTRY.itemsize)
        self.stream.truncate(self.end + self.done.nbytes)

    def _lay_out(self, rows: Sequence[str], columns: Sequence[str] | None) -> None:
        for stale in self.path.parent.glob(f".{glob.escape(self.path.name)}.*.partial"):
            stale.unlink()
        size, free = 8 * self.shape[0] * self.shape[1], shutil.disk_usage(self.path.parent).free
        if size > free:
            raise DynkernError(
                f"{self.path} needs {in_units(size)}, and its disk has {in_units(free)} "
                "free. Make room, or write it elsewhere."
            )
        with whole_file(self.draft) as temporary, hdf5.writing(temporary) as (file, _):
            file.attrs["bytes"] = 0
            hdf5.write_names(file, "clips", rows)
            if columns is not None:
                hdf5.write_names(file, "against", columns)
            early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
            early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
            file.create_dataset("matrix", self.shape, "<f8", dcpl=early, fill_time="never")
            file.flush()
            file.attrs.modify("bytes", file.id.get_filesize())

    def has(self, rows: slice, columns: slice) -> bool:
        top, bottom, left, right = self.done.T
        across = (left <= columns.start) & (columns.stop <= right)
        return bool(((top <= rows.start) & (rows.stop <= bottom) & across).any())

    def write(self, rows: slice, columns: slice, values: np.ndarray, mirrored: bool) -> None:
        self._put(rows.start, columns.start, values)
        if mirrored and rows != columns:
            self._put(columns.start, rows.start, values.T)
        self.stream.flush()
        os.fsync(self.stream.fileno())  # the values must be on disk before the log says so
        self.stream.seek(0, os.SEEK_END)
        entry = [rows.start, rows.stop, columns.start, columns.stop]
        self.stream.write(np.array(entry, "<i8").tobytes())
        self.stream.flush()

    def _put(self, top: int, left: int, values: np.ndarray) -> None:
        for row, line in enumerate(values, top):
            self.stream.seek(self.offset + 8 * (row * self.shape[1] + left))
            self.stream.write(line.astype("<f8").tobytes())

    def finish(self) -> None:
        self.stream.truncate(self.end)
        self.stream.close()
        publish(self.draft, self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.close()

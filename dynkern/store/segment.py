"""One HDF5 file of records and stacked models. An export is one such file too."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import h5py
import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.store import hdf5
from dynkern.store.records import (
    CLIP,
    FILE,
    FORMAT,
    RAGGED,
    FileRecord,
    FittedClip,
    Manifest,
    check_format,
)

TEXTS = ("path", "name", "fingerprint")
TABLES = ("catalog", "files", "removed", "clips", "segments")
CHUNK_BYTES = 2**15  # reading one clip reads, and verifies, about this much of each array


def write(
    path: Path,
    manifest: Manifest,
    rows: np.ndarray,
    blocks: Iterable[Arrays],
    files: Sequence[FileRecord] = (),
    removed: Sequence[int] = (),
    names: Sequence[str] | None = None,
    seen: Iterable[str] = (),
    retired: Iterable[str] = (),
) -> None:
    """Write the catalog `rows`, whose stacked arrays arrive in `blocks`, and the records."""
    with hdf5.writing(path) as (file, sink):
        file.attrs["format"] = FORMAT
        file.attrs["manifest"] = np.bytes_(manifest.to_json())
        _append(file, "catalog", rows.astype(CLIP))
        _append(file, "removed", np.array(removed, dtype="<i8"))
        _append(file, "files/table", np.array([(f.stamp, f.fit, f.clips) for f in files], FILE))
        for key in TEXTS:
            texts = (os.fsencode(getattr(record, key)) for record in files)
            _append(file, f"files/{key}", pack(texts))
        _append(file, "segments/seen", pack(map(os.fsencode, seen)))
        _append(file, "segments/retired", pack(map(os.fsencode, retired)))
        if names is not None:
            hdf5.write_names(file, "clips", names)
        for block in blocks:
            for name, array in block.items():
                if name in RAGGED:
                    _append(file, f"{name}.lengths", np.array([len(a) for a in array], "<i8"))
                    array = np.concatenate(list(array))
                _append(file, name, array)
            sink.check()


def _append(file: h5py.File, name: str, array: np.ndarray) -> None:
    if name not in file:
        each = array.shape[1:]
        count = max(1, min(len(array), CHUNK_BYTES // (array.itemsize * int(np.prod(each)))))
        file.create_dataset(
            name,
            (0, *each),
            array.dtype,
            maxshape=(None, *each),
            chunks=(count, *each),
            fletcher32=True,
        )
    dataset = file[name]
    end = len(dataset)
    dataset.resize(end + len(array), axis=0)
    dataset[end:] = array


def pack(texts: Iterable[bytes]) -> np.ndarray:
    """Texts as bytes, each ended by a zero: unlike HDF5's strings, these get a checksum."""
    return np.frombuffer(b"".join(text + b"\0" for text in texts), np.uint8)


def unpack(packed: np.ndarray) -> list[str]:
    return os.fsdecode(packed.tobytes()).split("\0")[:-1]


def column(values: Sequence[np.ndarray], ragged: bool) -> np.ndarray:
    """One array a clip as a stack or, when their lengths differ, an array of arrays."""
    return np.fromiter(values, dtype=object, count=len(values)) if ragged else np.stack(values)


def stacked(clips: Sequence[FittedClip]) -> Arrays:
    return {
        name: column([clip.arrays[name] for clip in clips], name in RAGGED)
        for name in clips[0].arrays
    }


def read_manifest(path: Path) -> Manifest:
    with hdf5.reading(path) as file:
        return Manifest.from_json(bytes(file.attrs["manifest"]), path)


def read_tables(path: Path) -> Arrays:
    with hdf5.reading(path) as file:
        check_format(int(file.attrs["format"]), path)
        keys = ["catalog", "removed", "files/table", *(f"files/{key}" for key in TEXTS)]
        tables = {key.removeprefix("files/"): file[key][()] for key in keys}
    return tables | {"catalog": tables["catalog"].astype(CLIP)}  # without h5py's annotations


def read_links(path: Path) -> tuple[list[str], list[str]]:
    """Segments that were there when this one was written, and those that it lets go."""
    with hdf5.reading(path) as file:
        return unpack(file["segments/seen"][()]), unpack(file["segments/retired"][()])


def array_names(path: Path) -> list[str]:
    found: list[str] = []
    with hdf5.reading(path) as file:
        file.visit(found.append)
        return [
            name
            for name in found
            if isinstance(file[name], h5py.Dataset)
            and name.split("/")[0] not in TABLES
            and not name.endswith(".lengths")
        ]


def read_rows(path: Path, names: Iterable[str], rows: np.ndarray) -> Arrays:
    """The named arrays of the clips at `rows`, which are increasing."""
    with hdf5.reading(path) as file:
        return {name: _read(file, name, rows) for name in names}


def _read(file: h5py.File, name: str, rows: np.ndarray) -> np.ndarray:
    dataset = file[name]
    if name in RAGGED:
        ends = np.append(0, file[f"{name}.lengths"][()].cumsum())
        return column([dataset[ends[row] : ends[row + 1]] for row in rows], ragged=True)
    first, last = int(rows[0]), int(rows[-1]) + 1
    if last - first == len(rows):
        return dataset[first:last]
    if (last - first) <= 2 * len(rows) * dataset.chunks[0]:  # most chunks are needed anyway
        return dataset[first:last][rows - first]
    return np.stack([dataset[row] for row in rows])

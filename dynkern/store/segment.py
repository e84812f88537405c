"""One HDF5 file of records and shelves of models. An export is one such file too."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.store import hdf5
from dynkern.store.hdf5 import pack_texts, unpack_texts
from dynkern.store.records import CLIP, FILE, FORMAT, FileRecord, Manifest, check_format
from dynkern.store.shelves import ShelfContents, VersionedArray, column

TEXTS = ("path", "name", "fingerprint")
TABLES = ("catalog", "files", "removed", "clips", "segments", "keys")
CHUNK_BYTES = 2**15  # reading one clip reads, and verifies, about this much of each array
FORMAT_1_SAMPLED_FRAMES = 560  # In format 1, a clip that was sampled has more frames than this.


@dataclass(frozen=True)
class SegmentContents:
    clips: np.ndarray = field(default_factory=lambda: np.zeros(0, CLIP))
    shelves: Sequence[ShelfContents] = ()
    files: Sequence[FileRecord] = ()
    removed: Sequence[int] = ()
    seen: Sequence[str] = ()  # segments that `check` should find
    retired: Sequence[str] = ()  # segments that `check` should no longer expect
    names: Sequence[str] | None = None  # the clips' names, in an export


def write(target: hdf5.Target, manifest: Manifest, contents: SegmentContents) -> None:
    with hdf5.writing(target) as (file, check):
        file.attrs["format"] = FORMAT
        file.attrs["manifest"] = np.bytes_(manifest.to_json())
        _write_records(file, contents)
        shelves = [{"scope": shelf.scope, "arrays": shelf.arrays} for shelf, _ in contents.shelves]
        file.attrs["shelves"] = np.bytes_(json.dumps(shelves))
        first: dict[str, int] = {}  # the version that has an array's plain name
        for number, (shelf, blocks) in enumerate(contents.shelves):
            _append(file, f"keys/{number}", shelf.keys.astype("<i8"))
            for block in blocks:
                for array, values in block.items():
                    plain = first.setdefault(array.name, array.version) == array.version
                    _append_entries(file, array.name if plain else _versioned_name(array), values)
                check()


def _write_records(file: h5py.File, contents: SegmentContents) -> None:
    files = contents.files
    _append(file, "catalog", contents.clips.astype(CLIP))
    _append(file, "removed", np.array(contents.removed, dtype="<i8"))
    _append(file, "files/table", np.array([(f.stamp, f.fit, f.clips) for f in files], FILE))
    for key in TEXTS:
        _append(file, f"files/{key}", pack_texts(getattr(record, key) for record in files))
    _append(file, "segments/seen", pack_texts(contents.seen))
    _append(file, "segments/retired", pack_texts(contents.retired))
    if contents.names is not None:
        hdf5.write_names(file, "clips", contents.names)


def _versioned_name(array: VersionedArray) -> str:
    return f"{array.name}.v{array.version}"


def _append_entries(file: h5py.File, name: str, values: np.ndarray) -> None:
    if values.dtype == object:
        _append(file, f"{name}.lengths", np.array([len(value) for value in values], "<i8"))
        values = np.concatenate(list(values))
    _append(file, name, values)


def _append(file: h5py.File, name: str, array: np.ndarray) -> None:
    if name not in file:
        each = array.shape[1:]
        count = max(1, min(len(array), CHUNK_BYTES // (array.itemsize * int(np.prod(each)))))
        layout = {"maxshape": (None, *each), "chunks": (count, *each), "fletcher32": True}
        file.create_dataset(name, data=array, **layout)
        return
    dataset = file[name]
    end = len(dataset)
    dataset.resize(end + len(array), axis=0)
    dataset[end:] = array


def read_manifest(file: h5py.File, place: Path) -> Manifest:
    return Manifest.from_json(bytes(file.attrs["manifest"]), place)


def read_links(file: h5py.File) -> tuple[list[str], list[str]]:
    """The segments that were there when this one was written, and those that it retires."""
    return unpack_texts(file["segments/seen"][()]), unpack_texts(file["segments/retired"][()])


def read_tables(file: h5py.File, place: Path) -> Arrays:
    """All of a segment but its models: the records, and each shelf's description and keys."""
    check_format(int(file.attrs["format"]), place)
    catalog = _catalog(file["catalog"][()])
    shelves = json.loads(file.attrs.get("shelves", "[]"))
    keys = [file[f"keys/{number}"][()] for number in range(len(shelves))]
    if len(catalog) and (loose := _unshelved(file, shelves)):
        shelves.append({"scope": "clip", "arrays": [[name, 1] for name in loose]})
        keys.append(catalog["id"])
    return {key: file[f"files/{key}"][()] for key in ("table", *TEXTS)} | {
        "catalog": catalog,
        "removed": file["removed"][()],
        "shelves": pack_texts(map(json.dumps, shelves)),
        "shelf_sizes": np.array([len(own) for own in keys], "i8"),
        "keys": np.concatenate([np.zeros(0, "i8"), *keys]),
    }


def _catalog(stored: np.ndarray) -> np.ndarray:
    """The catalog with the columns of the current format, and without h5py's dtype metadata."""
    catalog, columns = np.zeros(len(stored), CLIP), list(stored.dtype.names or ())
    catalog[columns] = stored
    if "sampled" not in columns:
        frames, spanned = stored["frames"], (stored["end"] - stored["start"]) * stored["rate"]
        catalog["sampled"] = (frames > FORMAT_1_SAMPLED_FRAMES) & (frames < 0.9 * spanned)
    return catalog


def _unshelved(file: h5py.File, shelves: list[dict[str, Any]]) -> list[str]:
    """The arrays that no shelf lists. As in format 1, they have an entry for each catalog row."""
    arrays = [VersionedArray(*array) for shelf in shelves for array in shelf["arrays"]]
    known = {array.name for array in arrays} | set(map(_versioned_name, arrays))
    found: list[str] = []
    file.visit(found.append)
    return [
        name
        for name in found
        if name not in known and name.split("/")[0] not in TABLES and not name.endswith(".lengths")
        if file.get(name, getclass=True) is h5py.Dataset
    ]


def entry_count(file: h5py.File, array: VersionedArray) -> int:
    name = _dataset_name(file, array)
    return file.get(f"{name}.lengths", file[name]).shape[0] if file[name].ndim else 0


def read_entries(
    file: h5py.File, array: VersionedArray, rows: np.ndarray, part: slice | None = None
) -> np.ndarray:
    """An array's entries at `rows`, which are increasing. Ragged ones may be read in `part`."""
    name = _dataset_name(file, array)
    dataset, first, last = file[name], int(rows[0]), int(rows[-1]) + 1
    if f"{name}.lengths" in file:
        ends = np.append(0, file[f"{name}.lengths"][()].cumsum())
        if part or last - first > len(rows):
            wanted = (range(ends[row], ends[row + 1])[part or slice(None)] for row in rows)
            return column([dataset[own.start : own.stop] for own in wanted], ragged=True)
        joined = dataset[ends[first] : ends[last]]
        return column(np.split(joined, ends[first + 1 : last] - ends[first]), ragged=True)
    if last - first == len(rows):
        return dataset[first:last]
    if last - first <= 2 * len(rows) * (dataset.chunks or (1,))[0]:  # most chunks are needed anyway
        return dataset[first:last][rows - first]
    return np.stack([dataset[row] for row in rows])


def _dataset_name(file: h5py.File, array: VersionedArray) -> str:
    return _versioned_name(array) if _versioned_name(array) in file else array.name

"""A user's vectors, from a file or from Python: checked, and matched to clips by name."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.files import PathLike
from dynkern.basics.limits import MAX_VECTOR_LENGTH
from dynkern.basics.spreadsheet import refusal
from dynkern.basics.text import some
from dynkern.io.lookup import Assignment, Lookup, loose
from dynkern.io.vector_files import Named, from_columns, read_vector_file
from dynkern.store.clips import Clips

VectorSource = PathLike | Mapping[Any, ArrayLike] | ArrayLike


@dataclass(frozen=True)
class NamedVectors:
    names: list[str]  # "0", "1" and so on, unless `is_named`
    vectors: np.ndarray  # float32 (N, d)
    is_named: bool
    unusable: dict[str, str]  # the reason, by name, for each vector that was left out
    subject: str  # for messages, such as "The vector file a.npz"
    folder: Path  # that relative names start from

    def match(self, clips: Clips) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The clips that get a vector, their vectors, and the names that match no clip."""
        refuse = partial(refusal, self.subject)
        if not self.is_named:
            raise refuse("has no names. Add the clips' names, as `dynkern list` gives them.")
        lookup, files = Lookup(self.folder, clips.paths, clips.names), _by_base_name(clips)
        first: dict[int, int] = {}  # rows with equal vectors do not contradict each other
        entries = []
        for row, (name, vector) in enumerate(zip(self.names, self.vectors, strict=True)):
            alike = files.get(loose(name), ())
            path = next(iter(alike)) if len(alike) == 1 and not lookup.find(name, name) else name
            same = first.setdefault(hash(vector.tobytes()), row)
            entries.append(Assignment(path, path, _RowNumber(same)))
        values, unknown = lookup.assign(entries, refuse)
        rows = np.flatnonzero([value is not None for value in values])
        if not len(rows):
            raise refuse(lookup.explain(unknown))
        return rows, self.vectors[[values[row] for row in rows]], unknown


class _RowNumber(int):
    def __repr__(self) -> str:
        return f"vector number {self + 1}"


def _by_base_name(clips: Clips) -> dict[str, set[str]]:
    """Data sets often name a clip by its file alone, with or without the suffix."""
    files = defaultdict(set)
    for path in set(clips.paths):
        for name in (PurePath(path).name, PurePath(path).stem):
            files[loose(name)].add(path)
    return files


def read_vectors(source: VectorSource, names: Sequence[Any] | None = None) -> NamedVectors:
    """From a file, a mapping, a DataFrame or rows. `names` take the place of any that it has."""
    if isinstance(source, str | os.PathLike):
        subject, folder = f"The vector file {source}", Path(source).absolute().parent
        own, rows = read_vector_file(Path(source), subject)
    else:
        subject, folder = "`vectors`", Path()
        own, rows = _from_python(source, subject)
    given = own if names is None else list(names)
    if given is not None and len(given) != len(rows):
        raise refusal(subject, f"has {len(rows):,} vectors for {len(given):,} names. Match them.")
    listed = [_text(name) for name in (range(len(rows)) if given is None else given)]
    arrays = [_as_vector(row) for row in rows]
    lengths = Counter(len(array) for array in arrays if array.ndim == 1 and array.size)
    if not lengths:
        shape = f", but the first has shape {arrays[0].shape}" if arrays and arrays[0].size else ""
        raise refusal(subject, f"must hold one row of numbers for each clip{shape}.")
    [(length, _)] = lengths.most_common(1)
    if not 2 <= length <= MAX_VECTOR_LENGTH:
        remedy = f"Give each clip from 2 to {MAX_VECTOR_LENGTH:,} numbers."
        raise refusal(subject, f"has vectors of length {length:,}. {remedy}")
    faults = [_fault(array, length) for array in arrays]
    unusable = {name: fault for name, fault in zip(listed, faults, strict=True) if fault}
    good = [row for row, fault in enumerate(faults) if not fault]
    if not good:
        raise refusal(subject, f"has no usable vector. That of {listed[0]} {faults[0]}")
    vectors = np.stack([arrays[row] for row in good])
    kept = [listed[row] for row in good]
    return NamedVectors(kept, vectors, given is not None, unusable, subject, folder)


def require_all(given: NamedVectors) -> None:
    """For a new collection, where leaving a vector out would shift the caller's labels."""
    if given.unusable:
        (name, fault), *others = given.unusable.items()
        also = f" So too for {some([other for other, _ in others])}." if others else ""
        raise refusal("", f"The vector {name} {fault}{also}")
    for name, count in Counter(given.names).items():
        if count > 1 or not name or "\0" in name:
            raise refusal("", f"{name!r} cannot name a vector. Give each a name of its own.")


def _from_python(source: Any, subject: str) -> Named:
    if hasattr(source, "columns") and hasattr(source, "index"):  # a DataFrame
        columns = {str(key): source[key].to_numpy() for key in source.columns}
        names, rows = from_columns(columns, subject)
        return list(source.index) if names is None else names, rows
    if hasattr(source, "items"):
        return [name for name, _ in source.items()], [vector for _, vector in source.items()]
    rows = list(source) if np.iterable(source) else []
    return None, [rows] if rows and np.ndim(rows[0]) == 0 else rows


def _text(name: Any) -> str:
    return os.fsdecode(name) if isinstance(name, bytes) else str(name)


def _as_vector(row: Any) -> np.ndarray:
    """Networks often give a batch of one, (1, d). What is no array of real numbers is empty."""
    try:
        array = np.asarray(row)
    except ValueError:
        return np.zeros(0)
    if array.dtype.kind not in "biuf":
        return np.zeros(0)
    with np.errstate(over="ignore"):
        return (array[0] if array.ndim == 2 and len(array) == 1 else array).astype(np.float32)


def _fault(vector: np.ndarray, length: int) -> str | None:
    if not vector.size:
        return "has a gap, or something that is not a number. Fill it in."
    if vector.shape != (length,):
        return f"has shape {vector.shape}, and the others ({length},). Give all the same length."
    if not np.isfinite(vector).all():
        return "holds NaN, infinity or a number too large for float32. Make it again."
    return None if vector.any() else "is all zeros, so it has no direction. Make it again."

"""A store's clips at one moment, in natural order."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from dynkern.basics.arrays import Array, Arrays, take
from dynkern.basics.errors import InputError
from dynkern.store import cache, hdf5
from dynkern.store.ledger import Ledger
from dynkern.store.models import StoredModels
from dynkern.store.records import Manifest
from dynkern.store.store import Store


def clip_name(name: str, row: np.ndarray) -> str:
    """The name of a file, with the span of a clip that is only part of it."""
    if row["whole"]:
        return name
    start, end = (f"{row[key]:.3f}".rstrip("0").rstrip(".") for key in ("start", "end"))
    return f"{name}#t={start},{end}"


@dataclass(frozen=True)
class Clips:
    store: Store
    manifest: Manifest
    ledger: Ledger
    rows: np.ndarray  # each clip's row in the ledger
    files: np.ndarray  # and its file record there

    @classmethod
    def read(cls, store: Store) -> "Clips":
        manifest, ledger = store.manifest(), Ledger.read(store)
        rows, files = ledger.live
        ends, starts = ledger.clips["end"][rows], ledger.clips["start"][rows]
        order = np.lexsort((ends, starts, ledger.natural_ranks()[files]))
        return cls(store, manifest, ledger, rows[order], files[order])

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, clips: np.ndarray) -> "Clips":
        return replace(self, rows=self.rows[clips], files=self.files[clips])

    @cached_property
    def table(self) -> np.ndarray:
        return self.ledger.clips[self.rows]

    @cached_property
    def models(self) -> StoredModels:
        return StoredModels.of(self.store, self.ledger, self.rows)

    def path(self, clip: int) -> str:
        return self.ledger.paths[self.files[clip]]

    def file_name(self, clip: int) -> str:
        """The path as given, or in full when different files were given under one name."""
        name = self.ledger.names[self.files[clip]]
        return self.path(clip) if self._named[name] is None else name

    def name(self, clip: int) -> str:
        return clip_name(self.file_name(clip), self.table[clip])

    @cached_property
    def names(self) -> list[str]:
        return [self.name(clip) for clip in range(len(self))]

    @cached_property
    def paths(self) -> list[str]:
        return [self.path(clip) for clip in range(len(self))]

    @cached_property
    def _named(self) -> dict[str, int | None]:
        """The file record of each name, or None for a name that several have."""
        named: dict[str, int | None] = {}
        names = self.ledger.names
        for record in self.ledger.held.tolist():
            named[names[record]] = None if names[record] in named else record
        return named

    def find(self, name: str) -> np.ndarray:
        """The clips that a clip's name, or a file's name or path, stands for."""
        if len(found := self._of_file(name)):
            return found
        file, mark, span = name.rpartition("#t=")
        try:
            start, end = map(float, span.split(","))
        except ValueError:
            return found
        found = self._of_file(file) if mark else found
        rows = self.table[found]
        return found[(abs(rows["start"] - start) < 6e-4) & (abs(rows["end"] - end) < 6e-4)]

    def find_one(self, name: str) -> int:
        found = self.find(name)
        if not len(found):
            raise InputError(f"{name} is not a stored clip. Fit it, or see `dynkern list`.")
        if len(found) > 1:
            raise InputError(f"{name} has {len(found)} clips. Name one: {self.name(found[0])}")
        return int(found[0])

    def load_one(self, clip: int, names: list[str]) -> Arrays:
        return take(self.models[clip : clip + 1].load(names), 0)

    def _of_file(self, name: str) -> np.ndarray:
        """The file at this path or else, so that names work from anywhere, the one so named."""
        found = self._of_record(self.ledger.latest.get(str(Path(name).resolve())))
        if not len(found) and not Path(name).exists():
            return self._of_record(self._named.get(name))
        return found

    def _of_record(self, record: int | None) -> np.ndarray:
        return np.arange(0) if record is None else np.arange(*self._ranges[record])

    @cached_property
    def _ranges(self) -> np.ndarray:
        """For each file record, its first clip and the one past its last."""
        starts = np.flatnonzero(np.diff(self.files, prepend=-1))
        ranges = np.zeros((len(self.ledger.files), 2), np.intp)
        ranges[self.files[starts]] = np.column_stack([starts, np.append(starts, len(self))[1:]])
        return ranges

    def sketches(self) -> np.ndarray:
        """Every clip's short vector, (N, d) float16."""
        try:
            return gather_sketches(self.store, self.ledger)[self.rows]
        except FileNotFoundError:
            return self.models.load(["sketch"])["sketch"]


def gather_sketches(store: Store, ledger: Ledger, refresh: bool = False) -> Array:
    filled = [name for name, size in zip(ledger.segments, ledger.sizes, strict=True) if size]
    return cache.gather(store, "sketches", filled, _read_sketches, refresh)[0].get("sketch")


def _read_sketches(path: Path) -> Arrays:
    with hdf5.reading(path) as file:
        return {"sketch": file["sketch"][()]}


def refresh_summaries(store: Store) -> None:
    """Bring the cached summaries up to date, once they have fallen far enough behind."""
    covered, segments = set(cache.covered(store, "ledger")), set(store.segments())
    if len(segments - covered) > cache.UNCACHED or covered - segments:
        with suppress(FileNotFoundError):  # a `compact` is at work, and does this when it ends
            gather_sketches(store, Ledger.read(store, refresh=True), refresh=True)

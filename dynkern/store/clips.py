"""The clips that a store holds at one moment.

They are in the natural order of their paths. Clips made from arrays keep the order they came in.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from dynkern.basics.arrays import Arrays, take
from dynkern.basics.errors import InputError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import check_whole
from dynkern.basics.text import as_cell, printable, utf8
from dynkern.basics.wording import Call
from dynkern.store.base import Store
from dynkern.store.ledger import Ledger
from dynkern.store.models import SharedLedger, StoredModels
from dynkern.store.records import Manifest
from dynkern.store.sources import Sources, names_array

NAME_ROUNDING_SECONDS = 6e-4  # A clip's name gives its times to the nearest millisecond.


def clip_name(name: str, row: np.ndarray) -> str:
    """A clip's name: that of its file, with its time range if it is only part of the file."""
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
    files: np.ndarray  # each clip's file record in the ledger
    aliases: Mapping[str, str] = field(default_factory=dict)  # other names to show, by path
    vector_digests: np.ndarray | None = None  # by row of the ledger, where given vectors count

    @classmethod
    def read(cls, store: Store) -> "Clips":
        manifest, ledger = store.manifest(), Ledger.read(store)
        rows, files = ledger.live
        ends, starts = ledger.clips["end"][rows], ledger.clips["start"][rows]
        as_given = store.in_memory or (store.is_export and any(map(names_array, ledger.paths)))
        ranks = ledger.files["stamp"] if as_given else ledger.natural_ranks()
        order = np.lexsort((ends, starts, ranks[files]))
        return cls(store, manifest, ledger, rows[order], files[order])

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, clips: np.ndarray) -> "Clips":
        return replace(self, rows=self.rows[clips], files=self.files[clips])

    def of_files(self, files: Sequence[int]) -> "Clips":
        """The clips of these files, which are numbered as in `sources`."""
        return self.subset(np.flatnonzero(np.isin(self.sources.of_clips, files)))

    def under_aliases(self, aliases: Mapping[str, str]) -> "Clips":
        """Only the clips of the files at these paths, shown under the names given for them."""
        files = [file for file, path in enumerate(self.sources.paths) if path in aliases]
        return replace(self.of_files(files), aliases=aliases)

    @cached_property
    def table(self) -> np.ndarray:
        return self.ledger.clips[self.rows]

    @cached_property
    def models(self) -> StoredModels:
        return StoredModels(self._shared, "clip", self.table["id"], self._with_vectors("digest"))

    @property
    def cache_keys(self) -> np.ndarray:
        """A number for each clip, which changes whenever a cached distance to it would."""
        return self._with_vectors("id")

    def _with_vectors(self, column: str) -> np.ndarray:
        extra = 0 if self.vector_digests is None else self.vector_digests[self.rows]
        return self.table[column] + extra

    @cached_property
    def sources(self) -> Sources:
        bounds = np.flatnonzero(np.diff(self.files, prepend=-1, append=-2))
        return Sources(self.ledger, self._shared, self.files[bounds[:-1]], bounds, self.aliases)

    @cached_property
    def _shared(self) -> SharedLedger:
        return SharedLedger(self.store, self.ledger)

    def path(self, clip: int) -> str:
        return self.ledger.paths[self.files[clip]]

    def file_name(self, clip: int) -> str:
        return self.sources.name(self.sources.of_clips[clip])

    def name(self, clip: int) -> str:
        return clip_name(self.file_name(clip), self.table[clip])

    @cached_property
    def names(self) -> list[str]:
        return [self.name(clip) for clip in range(len(self))]

    @cached_property
    def paths(self) -> list[str]:
        return [self.path(clip) for clip in range(len(self))]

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
        error = np.maximum(abs(rows["start"] - start), abs(rows["end"] - end))
        return found[error < NAME_ROUNDING_SECONDS]

    def find_one(self, clip: PathLike | int) -> int:
        """The one clip that has this name, path or position."""
        if not isinstance(clip, str | os.PathLike):
            check_whole("A clip's place", clip, 0, len(self) - 1)
            return int(clip)
        found = self.find(name := os.fspath(clip))
        if not len(found):
            raise InputError(
                f"{name} is not a stored clip. Fit it, or see ", Call("list_clips"), "."
            )
        if len(found) > 1:
            raise InputError(f"{name} has {len(found)} clips. Name one: {self.name(found[0])}")
        return int(found[0])

    def load_one(self, clip: int, names: list[str]) -> Arrays:
        return take(self.models[clip : clip + 1].load(names), 0)

    def under(self, name: str) -> np.ndarray:
        """The clips of the file at this path, or of all files below this folder."""
        path, paths = str(Path(name).resolve()), self.ledger.paths
        folder = path.rstrip(os.sep) + os.sep
        records = self.sources.records.tolist()
        inside = [paths[i] == path or paths[i].startswith(folder) for i in records]
        return np.flatnonzero(np.array(inside, bool)[self.sources.of_clips])

    def _of_file(self, name: str) -> np.ndarray:
        """The clips of the file at this path, or else of the file that was fitted under this name.

        The second rule lets the names that `list` prints work from any directory.
        """
        latest = self.ledger.latest
        found = self._of_record(latest.get(name, latest.get(str(Path(name).resolve()))))
        if len(found) or Path(name).exists():
            return found
        named = self.ledger.named
        return self._of_record(named[name] if name in named else self._escaped.get(name))

    @cached_property
    def _escaped(self) -> dict[str, int]:
        """File records by their printed names, for the names that are printed with escapes."""
        return {
            shown: record
            for record in self.sources.records.tolist()
            for text in (self.ledger.shown_name(record), self.ledger.paths[record])
            if not text.isprintable() or as_cell(text) != text
            for escaped in (printable(text), utf8(text))
            for shown in (escaped, as_cell(escaped))
        }

    def _of_record(self, record: int | None) -> np.ndarray:
        return np.arange(0) if record is None else np.arange(*self._ranges[record])

    @cached_property
    def _ranges(self) -> np.ndarray:
        """For each file record, its first clip and the one past its last."""
        ranges, bounds = np.zeros((len(self.ledger.files), 2), np.intp), self.sources.bounds
        ranges[self.sources.records] = np.column_stack([bounds[:-1], bounds[1:]])
        return ranges

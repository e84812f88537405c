"""The files that some stored clips came from."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynkern.store.ledger import Ledger
from dynkern.store.models import SharedLedger, StoredModels
from dynkern.store.records import FileRecord


def names_array(path: str) -> bool:
    """Whether this source was an array in memory. Every other source has an absolute path."""
    return not os.path.isabs(path)  # noqa: PTH117


@dataclass(frozen=True)
class Sources:
    """The files, numbered from 0 in the order of their clips."""

    ledger: Ledger
    shared: SharedLedger
    records: np.ndarray  # each file's record in the ledger
    bounds: np.ndarray  # each file's first clip, and then the number of clips
    aliases: Mapping[str, str]

    def __len__(self) -> int:
        return len(self.records)

    def name(self, file: int) -> str:
        return self.aliases.get(self.path(file)) or self.ledger.shown_name(self.records[file])

    def path(self, file: int) -> str:
        return self.ledger.paths[self.records[file]]

    def fingerprint(self, file: int) -> str:
        return self.ledger.fingerprints[self.records[file]]

    def record(self, file: int) -> FileRecord:
        return self.ledger.record(self.records[file])

    def is_array(self, file: int) -> bool:
        return names_array(self.path(file))

    def clips_of(self, file: int) -> slice:
        return slice(int(self.bounds[file]), int(self.bounds[file + 1]))

    @cached_property
    def names(self) -> list[str]:
        return [self.name(file) for file in range(len(self))]

    @cached_property
    def paths(self) -> list[str]:
        return [self.path(file) for file in range(len(self))]

    @cached_property
    def of_clips(self) -> np.ndarray:
        """The file of each clip."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    @cached_property
    def models(self) -> StoredModels:
        """The models of whole files. A file's key changes whenever the file is fitted again."""
        fits = self.ledger.files["fit"][self.records]
        return StoredModels(self.shared, "file", fits, fits)

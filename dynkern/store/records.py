"""What a store records, and the version of that format."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.errors import StoreError
from dynkern.models.given import GivenVector
from dynkern.video.settings import FitSettings

FORMAT = 3
# Settings that format 1 did not record, and whose default differs from what its release did.
FORMAT_1_SETTINGS = {"delays": False}
UNRECORDED_SETTINGS = {"grey_version": 1}  # what any store did that does not say

# A row of the catalog, which describes one clip. `fit` is a random number that is drawn each time
# a file is fitted, and `id` is `fit` plus the clip's number within the file.
CLIP = np.dtype(
    [
        ("id", "<i8"),
        ("fit", "<i8"),
        ("digest", "<i8"),  # equal for clips whose models are exact copies
        ("start", "<f8"),
        ("end", "<f8"),
        ("rate", "<f8"),
        ("explained", "<f8"),
        ("frames", "<i4"),
        ("order", "<i4"),
        ("width", "<i4"),
        ("height", "<i4"),
        ("whole", "u1"),
        ("reader", "S7"),
        ("sampled", "u1"),  # too long to be fitted on all its frames
    ]
)
UNLISTED = -1  # the value of a catalog column that no model has filled in yet

# A row is added each time a path is fitted, moved or removed. The highest stamp counts.
FILE = np.dtype([("stamp", "<i8"), ("fit", "<i8"), ("clips", "<i8")])
REMOVED = 0  # the `fit` in the record of a removal


@dataclass(frozen=True)
class Manifest:
    """What the first `fit` fixed for the whole store."""

    settings: FitSettings
    features: int | None = None  # the length of the vectors, in a store of feature vectors
    kernel: str = "blend"  # for questions that name none
    models: tuple[str, ...] | None = None  # that the first fit chose, or None for all
    format: int = field(default=FORMAT, compare=False)

    @property
    def has_footage(self) -> bool:
        """False for a collection that was made of given vectors alone."""
        return self.models != (GivenVector.name,)

    @property
    def shape(self) -> str:
        """What one observation is, in words."""
        if not self.has_footage:
            return f"one vector of {self.features} numbers"
        if self.features:
            return f"vectors of {self.features} features"
        return "{}x{} frames".format(*self.settings.size)

    def to_json(self) -> str:
        return json.dumps(asdict(self) | {"format": FORMAT}, indent=1)

    @classmethod
    def from_json(cls, text: str | bytes, place: Path) -> "Manifest":
        content = json.loads(text, object_hook=_with_tuples)
        check_format(content["format"], place)
        implied = UNRECORDED_SETTINGS | (FORMAT_1_SETTINGS if content["format"] == 1 else {})
        return cls(**content | {"settings": FitSettings(**implied | content["settings"])})


def _with_tuples(members: dict[str, object]) -> dict[str, object]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in members.items()}


def check_format(version: int, place: Path) -> None:
    if version > FORMAT:
        raise NewerFormat(
            f"{place} has store format {version}, and this dynkern reads up to {FORMAT}. "
            "Upgrade dynkern to use it."
        )


class NewerFormat(StoreError):
    """A later release wrote this store. It must not be taken for a damaged one."""


@dataclass(frozen=True)
class FileRecord:
    path: str  # resolved
    name: str  # the path as the user gave it
    fingerprint: str
    stamp: int
    fit: int = REMOVED
    clips: int = 0


class ModelEntry(NamedTuple):
    """The arrays of one model, for one clip (`key` is its id) or one file (`key` is its fit)."""

    scope: str
    key: int
    version: int
    arrays: Arrays
    ragged: frozenset[str]  # the arrays whose length differs from entry to entry


@dataclass
class Transaction:
    """Changes that are committed together, as one segment."""

    files: list[FileRecord] = field(default_factory=list)
    clips: list[np.ndarray] = field(default_factory=list)  # CLIP scalars
    entries: list[ModelEntry] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)  # ids of single clips

    def extend(self, other: "Transaction") -> None:
        self.entries += other.entries
        self.clips += other.clips
        self.files += other.files  # last, so that Ctrl-C leaves no record without its clips

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for entry in self.entries for array in entry.arrays.values())

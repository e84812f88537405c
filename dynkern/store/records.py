"""What a store records, and the version of that format."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.errors import StoreError
from dynkern.video.settings import FitSettings

FORMAT = 1

# One row a clip. `fit` names one fitting of one file, and `id` is `fit` plus the clip's number.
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
    ]
)

# One row each time a path is fitted, moved or removed. The highest stamp of a path counts.
FILE = np.dtype([("stamp", "<i8"), ("fit", "<i8"), ("clips", "<i8")])
REMOVED = 0  # the `fit` of a path that holds nothing

# Arrays whose first axis differs from clip to clip.
RAGGED = frozenset(
    {"pixels/states", "pixels/follows", "pixels/times", "patches/states", "patches/follows"}
    | {"track/frames", "thumbnail", "preview"}
)


@dataclass(frozen=True)
class Manifest:
    settings: FitSettings
    features: int | None = None  # the length of the vectors, in a store of feature vectors

    @property
    def shape(self) -> str:
        """What one observation is, in words."""
        width, height = self.settings.size
        return (
            f"vectors of {self.features} features" if self.features else f"{width}x{height} frames"
        )

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1)

    @classmethod
    def from_json(cls, text: str | bytes, place: Path) -> "Manifest":
        content = json.loads(text)
        check_format(content["format"], place)
        settings = content["settings"] | {"size": tuple(content["settings"]["size"])}
        return cls(FitSettings(**settings), content["features"])


def check_format(version: int, place: Path) -> None:
    if version > FORMAT:
        raise NewerFormat(
            f"{place} has store format {version}, and this dynkern reads up to {FORMAT}. "
            "Upgrade dynkern to use it."
        )


class NewerFormat(StoreError):
    """Not damage: a later release wrote this."""


@dataclass(frozen=True)
class FileRecord:
    path: str
    name: str
    fingerprint: str
    stamp: int
    fit: int = REMOVED
    clips: int = 0


@dataclass(frozen=True)
class FittedClip:
    row: np.ndarray  # a CLIP scalar
    arrays: Arrays


@dataclass
class Batch:
    """Records that are committed together."""

    files: list[FileRecord] = field(default_factory=list)
    clips: list[FittedClip] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)  # ids of single clips

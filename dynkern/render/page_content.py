"""What the explorer shows. Times are seconds. The page is sent, so it shows no resolved path."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dynkern.copies.choose.members import Group


@dataclass(frozen=True)
class PageClip:
    name: str
    path: str
    source: int  # the number of its file
    start: float
    end: float
    label: str | None
    cluster: int  # from 0
    outlier_score: float  # higher is odder
    thumbnail: bytes  # one JPEG; empty for feature vectors
    preview: bytes  # one WebP or JPEG of PREVIEW_FRAMES frames side by side; may be empty
    predicted: str | None = None  # the label that the other clips suggest
    suspicion: float | None = None  # higher if `label` is more likely wrong


class TimeSpan(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Passage:
    """The same footage in a copy and in the other file of its pair, or footage that only one has.

    The other file is the copy's keep or, if it has none, the best of its group.
    """

    in_copy: TimeSpan | None
    in_other: TimeSpan | None = None
    strip: bytes = b""  # one JPEG of PREVIEW_FRAMES frames side by side
    other_strip: bytes = b""

    @property
    def span(self) -> TimeSpan:
        """In the copy, or else in the other file."""
        return self.in_copy or self.in_other or TimeSpan(0, 0)


@dataclass(frozen=True)
class Page:
    """Indices count into `clips`."""

    title: str
    kernel: str
    clips: list[PageClip]
    distances: np.ndarray  # (N, N), symmetric
    order: np.ndarray  # (N,) the heatmap's rows, each cluster in one run
    layouts: dict[str, np.ndarray]  # name to (N, 2) points; the first is shown first
    duplicates: list[Group] | None  # None if they could not be sought
    passages: dict[int, list[Passage]]  # by the number of a copy's file
    notices: list[str]
    # By the number of a copy's file: JPEGs of its worst patch, in it and in the other file.
    closeups: dict[int, tuple[bytes, bytes]] = field(default_factory=dict)

"""The explorer: one HTML file that holds its data, pictures, styles and scripts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dynkern.files import whole_file

# Either limit makes a page of under 40 MB.
MAX_CLIPS = 4000
MAX_PREVIEWS = 2000


@dataclass(frozen=True)
class PageClip:
    """One clip, as the page shows it."""

    name: str
    path: str
    start: float  # seconds
    end: float
    folder: str
    label: str | None
    cluster: int  # from 0
    outlier_score: float  # higher is odder
    thumbnail: bytes  # one JPEG; empty for feature vectors
    preview: bytes  # one WebP or JPEG of PREVIEW_FRAMES frames side by side; may be empty


@dataclass(frozen=True)
class Collection:
    """Everything on a page. Indices count into `clips`."""

    title: str
    kernel: str
    clips: list[PageClip]
    distances: np.ndarray  # (N, N), symmetric
    order: np.ndarray  # (N,) the heatmap's rows, each cluster in one run
    layouts: dict[str, np.ndarray]  # name to (N, 2) points; the first is shown first
    duplicates: list[list[int]]  # groups, the best copy first
    notices: list[str]


def write_page(path: Path, collection: Collection) -> None:
    """Write the page, whole or not at all."""
    with whole_file(path):
        raise NotImplementedError

"""The explorer: one HTML file that holds its data, pictures, styles and scripts."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dynkern.basics.text import printable
from dynkern.io.tables import write_csv
from dynkern.neighbors.lists import Neighbors
from dynkern.render.standalone import Assets, base64_text, image_url, write_html
from dynkern.video.clip import PREVIEW_FRAMES

# Either limit makes a page of under 40 MB.
MAX_CLIPS = 4000
MAX_PREVIEWS = 2000

_NEIGHBORS = 10
_CSV_COLUMNS = ("clip", "path", "start", "end", "folder", "label", "cluster", "outlier_score")
_STYLES = ("layout", "neighbors", "list")
_SCRIPTS = (
    *("data", "state", "groups", "player", "viewport", "gestures"),
    *("tiles", "map-paint", "map", "heatmap-paint", "heatmap"),
    *("neighbors", "list", "sidebar", "csv", "main"),
)
ASSETS = Assets(
    body="explore/page.html",
    styles=("controls.css", "player.css", *(f"explore/{name}.css" for name in _STYLES)),
    scripts=tuple(f"explore/{name}.js" for name in _SCRIPTS),
)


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
class Page:
    """Everything on a page. Indices count into `clips`."""

    title: str
    kernel: str
    clips: list[PageClip]
    distances: np.ndarray  # (N, N), symmetric
    order: np.ndarray  # (N,) the heatmap's rows, each cluster in one run
    layouts: dict[str, np.ndarray]  # name to (N, 2) points; the first is shown first
    duplicates: list[list[int]]  # groups, the best copy first
    notices: list[str]


Collection = Page  # until api/explore.py takes the new name


def write_page(path: Path, page: Page) -> None:
    """Write the page, whole or not at all."""
    write_html(path, ASSETS, page.title, _data(page))


def _data(page: Page) -> dict[str, Any]:
    clips, D = page.clips, page.distances
    nearest = Neighbors.of(D, _NEIGHBORS)
    return {
        "kernel": page.kernel,
        "notices": [printable(notice) for notice in page.notices],
        "clips": [_clip(clip) for clip in clips],
        "csvHeader": ",".join(_CSV_COLUMNS) + "\n",
        "aspect": _typical_aspect(clips),
        "previewFrames": PREVIEW_FRAMES,
        "neighbors": nearest.index.tolist(),
        "neighborDistances": [[_number(d) for d in row] for row in nearest.distance],
        "typical": _medoids(D, np.array([clip.cluster for clip in clips])),
        "layouts": [
            {"name": name, "points": _unit_square(points).round(6).tolist()}
            for name, points in page.layouts.items()
        ],
        "duplicates": [[int(clip) for clip in group] for group in page.duplicates],
        "order": np.asarray(page.order).tolist(),
        "heatmap": _quantize(D),
    }


def _clip(clip: PageClip) -> dict[str, Any]:
    start, end = round(float(clip.start), 3), round(float(clip.end), 3)
    cluster = int(clip.cluster) + 1  # as `dynkern cluster` numbers them
    score = _number(clip.outlier_score)
    return {
        "name": printable(clip.name),
        "path": printable(clip.path),
        "file": printable(Path(clip.path).name or clip.path),
        "start": start,
        "end": end,
        "folder": printable(clip.folder.replace(os.sep, "/")),
        "label": None if clip.label is None else printable(clip.label),
        "cluster": cluster,
        "score": score,
        "csv": _csv_line(clip.name, clip.path, start, end, clip.folder, clip.label, cluster, score),
        "thumbnail": image_url(clip.thumbnail),
        "preview": image_url(clip.preview),
    }


def _quantize(D: np.ndarray) -> dict[str, Any]:
    """One byte a pair, for the triangle below the diagonal, and the distance that each stands for.

    Half the levels are evenly spaced, which bounds the error. The rest follow the quantiles, which
    keeps the contrast when a few distances dwarf the others. Byte 255 is "not finite".
    """
    pairs = D[np.tri(len(D), k=-1, dtype=bool)]
    known = np.isfinite(pairs)
    values = pairs[known] if known.any() else np.zeros(1)
    quantiles = np.quantile(values, np.linspace(0, 1, 128))
    levels = np.union1d(quantiles, np.linspace(quantiles[0], quantiles[-1], 127))
    codes = np.searchsorted((levels[:-1] + levels[1:]) / 2, pairs).astype(np.uint8)
    codes[~known] = 255
    # The colours span the bulk of the distances, or one odd clip would leave the rest all dark.
    low, lower, upper, high = np.quantile(values, [0.01, 0.25, 0.75, 0.99])
    return {
        "codes": base64_text(codes.tobytes()),
        "levels": [_number(level) for level in levels],
        "range": [_number(low), _number(min(high, upper + 1.5 * (upper - lower)))],
    }


def _medoids(D: np.ndarray, clusters: np.ndarray) -> list[int]:
    """The most central clip of each cluster, the largest cluster first."""
    members = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    members.sort(key=len, reverse=True)
    return [int(rows[D[np.ix_(rows, rows)].sum(axis=1).argmin()]) for rows in members]


def _unit_square(points: np.ndarray) -> np.ndarray:
    """Stretch each axis to 0..1, except one that holds only rounding noise."""
    low, high = points.min(axis=0), points.max(axis=0)
    extent = np.maximum(high - low, max(1e-3 * (high - low).max(), 1e-30))
    return (points - (low + high) / 2) / extent + 0.5


def _typical_aspect(clips: list[PageClip]) -> float:
    """The width over height that the page gives to every picture's box."""
    sample = [clip.thumbnail for clip in clips[:: len(clips) // 25 + 1] if clip.thumbnail]
    images = [cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE) for jpeg in sample]
    aspects = [image.shape[1] / image.shape[0] for image in images if image is not None]
    return float(np.clip(np.median(aspects or [4 / 3]), 1, 16 / 9))


def _csv_line(*values: str | float | None) -> str:
    """A clip's row of the saved selection."""
    stream = io.StringIO()
    write_csv(stream, _CSV_COLUMNS, [values])
    return stream.getvalue().partition("\n")[2]


def _number(value: float) -> float | None:
    return float(f"{value:.6g}") if np.isfinite(value) else None

"""The explorer: one HTML file that holds its data, pictures, styles and scripts."""

from pathlib import Path, PurePath
from typing import Any

import cv2
import numpy as np

from dynkern.basics.text import printable
from dynkern.copies.choose.members import Group
from dynkern.neighbors.lists import Neighbors
from dynkern.render.page_content import Page, PageClip
from dynkern.render.page_duplicates import duplicates_data
from dynkern.render.page_values import coded_distances, csv_line, rounded, rounded_time, shown_path
from dynkern.render.standalone import Assets, image_url, write_html
from dynkern.video.clip import PREVIEW_FRAMES

# These limits keep a page to about MAX_BYTES.
MAX_CLIPS = 4000
MAX_PREVIEWS = 2000
MAX_COPIES = 2000
MAX_BYTES = 40_000_000

_MAX_PASSAGE_BYTES = 6_000_000
_TEXT_BYTES = 1200  # of a clip or a copy with a long name
_NEIGHBORS = 10
_CLIP_COLUMNS = ("clip", "path", "start", "end", "folder", "label", "cluster", "outlier_score")
_SUSPECT_COLUMNS = ("predicted", "suspicion")
_STYLES = ("layout", "neighbors", "list", "pair", "help", "narrow")
_SCRIPTS = (
    *("data", "state", "filter", "groups", "legend", "player", "viewport", "gestures"),
    *("tiles", "map-paint", "map", "heatmap-paint", "heatmap-margins", "heatmap"),
    *("selection", "evidence", "duplicates", "timelines", "pair"),
    *("neighbors", "list", "sidebar", "keyboard", "reload", "main"),
)
_ASSETS = Assets(
    body="explore/page.html",
    styles=("controls.css", "player.css", *(f"explore/{name}.css" for name in _STYLES)),
    scripts=tuple(f"explore/{name}.js" for name in _SCRIPTS),
)


def write_page(path: Path, page: Page) -> None:
    """Write the page, whole or not at all."""
    write_html(path, _ASSETS, page.title, _clips_data(page) | duplicates_data(page))


def room_for_passages(clips: list[PageClip], groups: list[Group]) -> int:
    """How many bytes of pictures the pairs may add to a page of these clips."""
    text = len(clips) ** 2 + _TEXT_BYTES * (len(clips) + sum(len(g.members) for g in groups))
    pictures = sum(len(clip.thumbnail) + len(clip.preview) for clip in clips)
    left = (MAX_BYTES - text) * 3 // 4 - pictures  # base 64 takes four characters for three bytes
    return min(max(left, 0), _MAX_PASSAGE_BYTES)


def _clips_data(page: Page) -> dict[str, Any]:
    clips, D = page.clips, page.distances
    nearest, coded = Neighbors.of(D, _NEIGHBORS), coded_distances(D)
    judged = any(clip.suspicion is not None for clip in clips)
    return {
        "kernel": page.kernel,
        "notices": [printable(notice) for notice in page.notices],
        "clips": [_clip(clip, judged) for clip in clips],
        "clipsHeader": csv_line(_CLIP_COLUMNS + (_SUSPECT_COLUMNS if judged else ())),
        "aspect": _typical_aspect(clips),
        "previewFrames": PREVIEW_FRAMES,
        "neighbors": nearest.index.tolist(),
        "neighborDistances": [[rounded(d) for d in row] for row in nearest.distance],
        "typical": _medoids(D, np.array([clip.cluster for clip in clips])),
        "layouts": [
            {"name": name, "points": _unit_square(points).round(6).tolist()}
            for name, points in page.layouts.items()
        ],
        "order": np.asarray(page.order).tolist(),
        "heatmap": {
            "codes": coded.codes,
            "levels": [rounded(level) for level in coded.levels],
            "range": [rounded(shade) for shade in coded.shades],
        },
    }


def _clip(clip: PageClip, judged: bool) -> dict[str, Any]:
    start, end = rounded_time(clip.start), rounded_time(clip.end)
    folder = str(PurePath(clip.path).parent)
    cluster = int(clip.cluster) + 1  # as `dynkern cluster` numbers them
    score, suspicion = rounded(clip.outlier_score), rounded(clip.suspicion)
    row = [clip.name, clip.path, start, end, folder, clip.label, cluster, score]
    return {
        "path": shown_path(clip.path),
        "folder": shown_path(folder),
        "source": int(clip.source),
        "start": start,
        "end": end,
        "label": clip.label and printable(clip.label),
        "predicted": clip.predicted and printable(clip.predicted),
        "suspicion": suspicion,
        "cluster": cluster,
        "score": score,
        "csv": csv_line(row + ([clip.predicted, suspicion] if judged else [])),
        "thumbnail": image_url(clip.thumbnail),
        "preview": image_url(clip.preview),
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

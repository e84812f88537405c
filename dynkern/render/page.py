"""The explorer: one HTML file that holds its data, pictures, styles and scripts."""

import io
import os
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

import cv2
import numpy as np

from dynkern.basics.text import printable
from dynkern.copies.choose.groups import Group, Member
from dynkern.io.tables import write_csv
from dynkern.neighbors.lists import Neighbors
from dynkern.render.page_content import Page, PageClip, Passage
from dynkern.render.page_distances import encode
from dynkern.render.passages import shared_passages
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
_COPY_COLUMNS = ("path", "keep", "group", "best", "relation", "distance", "bytes", "note")
_STYLES = ("layout", "neighbors", "list", "pair", "help", "narrow")
_SCRIPTS = (
    *("data", "state", "filter", "groups", "legend", "player", "viewport", "gestures"),
    *("tiles", "map-paint", "map", "heatmap-paint", "heatmap-margins", "heatmap"),
    *("selection", "duplicates", "timelines", "pair"),
    *("neighbors", "list", "sidebar", "keyboard", "reload", "main"),
)
_ASSETS = Assets(
    body="explore/page.html",
    styles=("controls.css", "player.css", *(f"explore/{name}.css" for name in _STYLES)),
    scripts=tuple(f"explore/{name}.js" for name in _SCRIPTS),
)


def write_page(path: Path, page: Page) -> None:
    """Write the page, whole or not at all."""
    write_html(path, _ASSETS, page.title, _clips_data(page) | _duplicates_data(page))


def room_for_passages(clips: list[PageClip], groups: list[Group]) -> int:
    """How many bytes of pictures the pairs may add to a page of these clips."""
    text = len(clips) ** 2 + _TEXT_BYTES * (len(clips) + sum(len(g.members) for g in groups))
    pictures = sum(len(clip.thumbnail) + len(clip.preview) for clip in clips)
    left = (MAX_BYTES - text) * 3 // 4 - pictures  # base 64 takes four characters for three bytes
    return min(max(left, 0), _MAX_PASSAGE_BYTES)


def _clips_data(page: Page) -> dict[str, Any]:
    clips, D = page.clips, page.distances
    nearest, coded = Neighbors.of(D, _NEIGHBORS), encode(D)
    judged = any(clip.suspicion is not None for clip in clips)
    return {
        "kernel": page.kernel,
        "notices": [printable(notice) for notice in page.notices],
        "clips": [_clip(clip, judged) for clip in clips],
        "clipsHeader": _csv_line(_CLIP_COLUMNS + (_SUSPECT_COLUMNS if judged else ())),
        "aspect": _typical_aspect(clips),
        "previewFrames": PREVIEW_FRAMES,
        "neighbors": nearest.index.tolist(),
        "neighborDistances": [[_number(d) for d in row] for row in nearest.distance],
        "typical": _medoids(D, np.array([clip.cluster for clip in clips])),
        "layouts": [
            {"name": name, "points": _unit_square(points).round(6).tolist()}
            for name, points in page.layouts.items()
        ],
        "order": np.asarray(page.order).tolist(),
        "heatmap": {
            "codes": coded.codes,
            "levels": [_number(level) for level in coded.levels],
            "range": [_number(shade) for shade in coded.shades],
        },
    }


def _clip(clip: PageClip, judged: bool) -> dict[str, Any]:
    start, end, folder = _seconds(clip.start), _seconds(clip.end), str(PurePath(clip.path).parent)
    cluster = int(clip.cluster) + 1  # as `dynkern cluster` numbers them
    score, suspicion = _number(clip.outlier_score), _number(clip.suspicion)
    row = [clip.name, clip.path, start, end, folder, clip.label, cluster, score]
    return {
        "path": _shown_path(clip.path),
        "folder": _shown_path(folder),
        "source": int(clip.source),
        "start": start,
        "end": end,
        "label": clip.label and printable(clip.label),
        "predicted": clip.predicted and printable(clip.predicted),
        "suspicion": suspicion,
        "cluster": cluster,
        "score": score,
        "csv": _csv_line(row + ([clip.predicted, suspicion] if judged else [])),
        "thumbnail": image_url(clip.thumbnail),
        "preview": image_url(clip.preview),
    }


def _duplicates_data(page: Page) -> dict[str, Any]:
    groups = [
        [_file(member, group, number, page) for member in group.members]
        for number, group in enumerate(page.duplicates or [], 1)
    ]
    sought = page.duplicates is not None
    return {
        "duplicates": groups,
        "duplicatesSought": sought,
        "filesHeader": _csv_line(_COPY_COLUMNS),
    }


def _file(member: Member, group: Group, number: int, page: Page) -> dict[str, Any]:
    file = member.copy
    row = [file.name, group.best.copy.name, number, member is group.best, member.relation]
    return {
        "path": _shown_path(file.name),
        "source": int(file.source),
        "width": int(file.width),
        "height": int(file.height),
        "start": _seconds(file.start),
        "end": _seconds(file.end),
        "bytes": file.bytes,
        "freed": member.freed,
        "relation": member.relation,
        "removable": member.removable,
        "hold": printable(member.hold),
        "ownSeconds": _seconds(member.own_seconds),
        "distance": _number(member.distance),
        "note": printable(member.note),
        "shared": [_times(passage) for passage in shared_passages(member)],
        "passages": [
            _times(p) | {"strip": image_url(p.strip), "bestStrip": image_url(p.best_strip)}
            for p in page.passages.get(file.source, [])
        ],
        "csv": _csv_line([*row, member.distance, file.bytes, member.note]),
    }


def _times(passage: Passage) -> dict[str, Any]:
    times = map(_seconds, [*(passage.in_copy or (None, None)), *(passage.in_best or (None, None))])
    return dict(zip(("start", "end", "bestStart", "bestEnd"), times, strict=True))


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


def _csv_line(values: Sequence[Any]) -> str:
    stream = io.StringIO()
    write_csv(stream, values, [])
    return stream.getvalue()


def _shown_path(path: str) -> str:
    return printable(path.replace(os.sep, "/"))


def _seconds(time: float | None) -> float | None:
    return None if time is None else round(float(time), 3)


def _number(value: float | None) -> float | None:
    return float(f"{value:.6g}") if value is not None and np.isfinite(value) else None

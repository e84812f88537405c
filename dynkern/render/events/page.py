"""The timelines as one HTML file, with a moving preview of each event."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dynkern.basics.text import counted
from dynkern.render.events.stills import Shown, peaks, strongest
from dynkern.render.lettering import short_names
from dynkern.render.standalone import Assets, image_url, write_html
from dynkern.timeline.timelines import Timeline
from dynkern.timeline.windows import STEP

MOST_PREVIEWS = 150  # which make a page of about 30 MB at most
PREVIEW_FRAMES, PREVIEW_STEP = 16, 0.125  # seconds from one frame to the next
ASSETS = Assets(
    body="events/page.html",
    styles=("controls.css", "player.css", "events/events.css"),
    scripts=("events/events.js",),
)


def write_events_page(
    path: Path, lines: Sequence[Timeline], found: Sequence[Shown], level: float
) -> None:
    """`level` is the score above which a moment counts towards an event."""
    pictured = {one.number for one in strongest(found, MOST_PREVIEWS)}
    file_of = {line: index for index, line in enumerate(lines)}
    data = {
        "level": round(level, 2),
        "previewFrames": PREVIEW_FRAMES,
        "previewSeconds": PREVIEW_FRAMES * PREVIEW_STEP,
        "files": list(map(_file, lines, short_names([line.source.name for line in lines], 300))),
        "events": [
            {"number": one.number, "file": file_of[one.line], **one.event._asdict()}
            | (_pictures(one) if one.number in pictured else {})
            for one in found
        ],
    }
    write_html(
        path, ASSETS, f"{counted(len(found), 'event')} in {counted(len(lines), 'file')}", data
    )


def _file(line: Timeline, name: str) -> dict[str, Any]:
    scores, stride = peaks(line.scores, 1000)
    return {
        "name": name,
        "seconds": line.seconds,
        "scores": scores.astype(float).round(2).tolist(),
        "scoreSeconds": stride * STEP,
    }


def _pictures(one: Shown) -> dict[str, Any]:
    length = PREVIEW_FRAMES * PREVIEW_STEP
    start = max(min(one.event.peak - length / 2, one.line.seconds - length), 0)
    times = [start + frame * PREVIEW_STEP for frame in range(PREVIEW_FRAMES)]
    still, *frames = one.pictures([one.event.peak, *times])
    return {
        "aspect": still.shape[1] / still.shape[0],
        "still": _jpeg_url(still, 85),
        "preview": _jpeg_url(np.hstack(frames), 55),
    }


def _jpeg_url(picture: np.ndarray, quality: int) -> str:
    return image_url(
        cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
    )

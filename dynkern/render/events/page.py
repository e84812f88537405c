"""The timelines as one HTML file, with a film of each event."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dynkern.basics.workspace import workspace
from dynkern.render.events.marking import preview
from dynkern.render.events.report import EventReport, peaks
from dynkern.render.lettering import short_names
from dynkern.render.standalone import Assets, base64_text, image_url, write_html
from dynkern.timeline.scores import RecordingScores

MAX_PREVIEWS = 150
ASSETS = Assets(
    body="events/page.html",
    styles=("controls.css", "player.css", "events/events.css"),
    scripts=("events/timelines.js", "events/cards.js", "events/main.js"),
)


def write_events_page(path: Path, report: EventReport) -> None:
    with workspace() as folder:
        previews = report.each(partial(preview, folder), report.strongest(MAX_PREVIEWS), "Drawing")
    places = {timeline: place for place, timeline in enumerate(report.timelines)}
    files = [file for timeline in report.timelines for file in timeline.recording.files]
    names = dict(zip(files, short_names([file.source.name for file in files], 300), strict=True))
    events = []
    for event, number in report.events.items():
        first, marked = event.parts()[0], report.marked(event)
        facts = {
            "number": number,
            "recording": places[event.scores],
            "span": event.span,
            "name": names[first.file],
            "start": first.start,
            "clock": _wall_seconds(first.file.clock_at(first.start)),
            "lead": min(report.padding, event.span[0]),
            "speed": marked.speed,
            "score": event.score,
            "reason": str(event.reason),
        }
        events.append(facts | (_films(*previews[event]) if event in previews else {}))
    recordings = [_recording(*named) for named in report.names(300).items()]
    data = {"level": round(report.level, 2), "recordings": recordings, "events": events}
    write_html(path, ASSETS, report.title, data)


def _recording(timeline: RecordingScores, name: str) -> dict[str, Any]:
    scores, edges = peaks(timeline, 1000)
    return {
        "name": name,
        "seconds": timeline.recording.seconds,
        "clock": _wall_seconds(timeline.recording.files[0].clock),
        "scores": scores.astype(float).round(2).tolist(),
        "ends": edges[1:].round(2).tolist(),
    }


def _films(still: np.ndarray, film: bytes) -> dict[str, Any]:
    jpeg = cv2.imencode(".jpg", still, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
    return {
        "aspect": still.shape[1] / still.shape[0],
        "still": image_url(jpeg),
        "film": f"data:video/mp4;base64,{base64_text(film)}",
    }


def _wall_seconds(clock: datetime | None) -> float | None:
    """As if it were UTC, so that the page shows the camera's own time wherever it is read."""
    return clock.replace(tzinfo=UTC).timestamp() if clock else None

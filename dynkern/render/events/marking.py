"""Stills and films of events, with a box drawn around each odd thing.

The functions that take a `beat` decode, so they are run as tasks of `Workers`.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple, Self

import cv2
import numpy as np

from dynkern.basics.text import elapsed, printable
from dynkern.compute.workers import Beat
from dynkern.timeline.measure.windows import step_at
from dynkern.timeline.scores import Event
from dynkern.video.excerpts import DIGEST_MARK, Playlist, SourceSpan
from dynkern.video.geometry import Size
from dynkern.video.settings import Region
from dynkern.video.stills import pictures_at
from dynkern.video.writing import write_mp4

STILL_PIXELS = 480  # along the longer side
DIGEST_PIXELS, DIGEST_CRF = (640, 1280), 24  # the longer side lies between these
PREVIEW_PIXELS, PREVIEW_CRF, PREVIEW_RATE = 720, 30, 10
MAX_PREVIEW_SECONDS = 30  # a longer event is played faster
BOX_COLOUR, BOX_EDGE = (20, 150, 255), (0, 0, 0)  # BGR; the two show on any background
FONT = cv2.FONT_HERSHEY_SIMPLEX


class MarkedExcerpt(NamedTuple):
    excerpt: SourceSpan
    boxes: dict[int, list[Region]]  # by the file's own steps, in its pixels
    size: Size  # of the file's frames
    clock: datetime | None  # at the file's start
    caption: str

    def boxed(self, picture: np.ndarray, time: float) -> np.ndarray:
        scale = np.divide(picture.shape[1::-1], self.size)
        for x, y, width, height in self.boxes.get(step_at(time), []):
            corners = np.rint([(x, y), (x + width - 1, y + height - 1)] * scale).astype(int)
            for colour, thickness in (BOX_EDGE, 3), (BOX_COLOUR, 2):
                cv2.rectangle(picture, corners[0].tolist(), corners[1].tolist(), colour, thickness)
        return picture

    def when(self, time: float) -> str:
        if self.clock:
            return f"{self.clock + timedelta(seconds=time):%Y-%m-%d %H:%M:%S %Z}".strip()
        return f"{printable(Path(self.excerpt.source.name).name)[-30:]} {elapsed(time)}"


@dataclass(frozen=True, eq=False)
class MarkedEvent:
    """All that a worker needs to draw one event."""

    parts: list[MarkedExcerpt]
    peak_part: MarkedExcerpt  # the one with the highest score
    peak_time: float  # in that part's file
    fps: float | None

    @classmethod
    def of(cls, number: int, event: Event, padding: float, fps: float | None) -> Self:
        recording, (start, end), parts = event.scores.recording, event.span, {}
        own, caption = dict(recording.by_file(event.steps)), f"Event {number}: {event.reason}"
        for file, span in recording.file_spans((start - padding, end + padding)):
            first = recording.first_step(file)
            boxes = {step: event.boxes(first + step) for step in own.get(file, ())}
            excerpt = SourceSpan(file.source, span)
            parts[file] = MarkedExcerpt(excerpt, boxes, file.size, file.clock, caption)
        best = max(event.parts(), key=lambda part: part.score)
        return cls(list(parts.values()), parts[best.file], best.peak, fps)

    @property
    def excerpts(self) -> list[SourceSpan]:
        return [part.excerpt for part in self.parts]

    @property
    def speed(self) -> float:
        """At which its preview is played."""
        seconds = sum(end - start for _, (start, end) in self.excerpts)
        return max(seconds / MAX_PREVIEW_SECONDS, 1)


def still(event: MarkedEvent, beat: Beat) -> np.ndarray:
    """The BGR picture of its peak."""
    part, time = event.peak_part, event.peak_time
    [picture] = pictures_at(part.excerpt.source, [time], STILL_PIXELS, event.fps, beat)
    size = _sized(picture.shape[1::-1], STILL_PIXELS, STILL_PIXELS)
    return part.boxed(cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC), time)


def preview(folder: Path, event: MarkedEvent, beat: Beat) -> tuple[np.ndarray, bytes]:
    """Its still, and all of it as a small silent .mp4, which passes through `folder`."""
    playlist, path = Playlist(event.excerpts, event.fps, beat), folder / f"{token_hex()}.mp4"
    sides = STILL_PIXELS, PREVIEW_PIXELS
    frames = _boxed_frames(playlist, event.parts, sides, PREVIEW_RATE / event.speed)
    timed = ((time / event.speed, picture) for time, _, _, picture in frames)
    write_mp4(path, timed, PREVIEW_RATE, crf=PREVIEW_CRF)
    film = path.read_bytes()
    path.unlink()
    return still(event, beat), film


def digest(path: Path, events: Sequence[MarkedEvent], beat: Beat) -> None:
    """Write the events one after another, with their sound, and with the time on each frame."""
    if not events:
        card = _captioned(np.zeros((360, 640, 3), np.uint8), "No events")
        write_mp4(path, [(n / 10, card) for n in range(20)], 10, comment=DIGEST_MARK)
        return
    parts = [part for event in events for part in event.parts]
    playlist = Playlist([part.excerpt for part in parts], events[0].fps, beat)
    frames = (
        (time, _captioned(picture, f"{part.when(own_time)}   {part.caption}"))
        for time, part, own_time, picture in _boxed_frames(playlist, parts, DIGEST_PIXELS, 31)
    )
    first = next(frames)
    rate, sound = min(playlist.rate, 30), playlist.sound()
    write_mp4(path, chain([first], frames), rate, sound, comment=DIGEST_MARK, crf=DIGEST_CRF)


def _boxed_frames(
    playlist: Playlist, parts: Sequence[MarkedExcerpt], sides: tuple[int, int], most_a_second: float
) -> Iterator[tuple[float, MarkedExcerpt, float, np.ndarray]]:
    """The time on the playlist, the part, the time in its file, and the picture."""
    latest, size = -1, None
    with closing(playlist.frames()) as frames:
        for time, number, frame in frames:
            if (tick := int(time * most_a_second + 0.01)) > latest:
                latest, size, part = tick, size or _sized(frame.shown_size(), *sides), parts[number]
                if size[0] > frame.size[0]:  # or the box would hide a small video's thing
                    picture = cv2.resize(frame.colour(), size, interpolation=cv2.INTER_CUBIC)
                else:
                    picture = frame.colour(size)
                yield time, part, frame.time, part.boxed(picture, frame.time)


def _sized(size: Sequence[int], least: int, most: int) -> Size:
    """The same shape, with the longer side brought between these."""
    zoom = min(max(*size, least), most) / max(size)
    return max(round(size[0] * zoom), 2), max(round(size[1] * zoom), 2)


def _captioned(picture: np.ndarray, text: str) -> np.ndarray:
    """The text is on a bar below the picture, where it hides nothing."""
    width = picture.shape[1]
    bar = np.zeros((max(picture.shape) // 18, width, 3), np.uint8)
    margin = len(bar) // 3
    scale = min(len(bar) / 52, (width - 2 * margin) / cv2.getTextSize(text, FONT, 1, 1)[0][0])
    cv2.putText(bar, text, (margin, len(bar) - margin), FONT, scale, (255,) * 3, 1, cv2.LINE_AA)
    return np.vstack([picture, bar])

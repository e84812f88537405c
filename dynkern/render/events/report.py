"""What a figure, a page, a digest and saved clips are all made from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from dynkern.basics.errors import DynkernError, InputError
from dynkern.basics.progress import progress
from dynkern.basics.text import counted
from dynkern.basics.workspace import staged_file
from dynkern.compute.workers import Beat, Workers
from dynkern.render.events.marking import MarkedEvent, digest
from dynkern.render.lettering import short_names
from dynkern.timeline.scores import Event, RecordingScores
from dynkern.video.excerpts import save_excerpts

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class EventReport:
    timelines: Sequence[RecordingScores]
    events: dict[Event, int]  # each with its number
    level: float  # the score above which a moment counts towards an event
    padding: float  # seconds shown before and after an event
    fps: float | None
    workers: Workers

    @property
    def title(self) -> str:
        files = sum(len(timeline.recording.files) for timeline in self.timelines)
        return f"{counted(len(self.events), 'event')} in {counted(files, 'file')}"

    def names(self, letters: int) -> dict[RecordingScores, str]:
        """A recording of several files is named for the first."""
        files = {timeline: timeline.recording.files for timeline in self.timelines}
        names = short_names([first.source.name for first, *_ in files.values()], letters)
        return {
            timeline: f"{name} + {len(own) - 1:,} more" if len(own) > 1 else name
            for (timeline, own), name in zip(files.items(), names, strict=True)
        }

    def strongest(self, most: int) -> list[Event]:
        """Those with the highest scores, in their own order."""
        best = sorted(self.events, key=lambda event: -event.score)[:most]
        return sorted(best, key=self.events.__getitem__)

    def marked(self, event: Event) -> MarkedEvent:
        return MarkedEvent.of(self.events[event], event, self.padding, self.fps)

    def each(
        self, task: Callable[[MarkedEvent, Beat], Result], events: Sequence[Event], doing: str
    ) -> dict[Event, Result]:
        """Run a task that decodes for each of these events."""
        marked, results = {self.marked(event): event for event in events}, {}
        with progress(doing, len(marked)) as advance:
            for one, outcome in self.workers.run(partial(_writing, task), marked):
                if isinstance(outcome, InputError):
                    raise InputError(f"{one.excerpts[0].source.name} ", outcome.message)
                results[marked[one]] = outcome
                advance(1)
        return {event: results[event] for event in events}

    def save_clips(self, folder: Path) -> dict[Event, Path]:
        return self.each(partial(_save_clip, folder), list(self.events), "Saving")

    def write_digest(self, path: Path) -> None:
        with staged_file(path) as temporary:
            try:
                self.workers.call(
                    partial(_writing, partial(digest, temporary)), [*map(self.marked, self.events)]
                )
            except InputError as error:
                raise InputError(f"{path} was not written: a file ", error.message) from None


def _writing(task: Callable[[Item, Beat], Result], item: Item, beat: Beat) -> Result:
    """Run a task that writes video. A full disk is no fault of the file that is being read."""
    try:
        return task(item, beat)
    except OSError as error:
        raise DynkernError(
            f"A video could not be written: {error.strerror}. Make room, or choose another folder."
        ) from None


def _save_clip(folder: Path, event: MarkedEvent, beat: Beat) -> Path:
    return save_excerpts(event.excerpts, folder, event.fps, beat)


def peaks(timeline: RecordingScores, most: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `most` scores, each the highest of its stretch; and the seconds at their edges."""
    firsts = np.arange(0, len(timeline.values), -(-len(timeline.values) // most))
    edges = np.append(timeline.recording.step_starts()[firsts], timeline.recording.seconds)
    return np.maximum.reduceat(timeline.values, firsts), edges

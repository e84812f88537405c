"""A recording's score over time, and the events that it shows."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dynkern.timeline.camera.files import CameraFile
from dynkern.timeline.camera.recordings import CameraRecording
from dynkern.timeline.measure.windows import STEP_SECONDS
from dynkern.timeline.spots import Spot
from dynkern.timeline.usual.oddness import Reason
from dynkern.video.ranges import Span
from dynkern.video.settings import Region

LEVEL = 1.05  # the score above which a step counts towards an event
MIN_EXCESS_SECONDS = 1.3  # an event's score exceeds that level by this, summed over its seconds
MAX_SENSITIVITY = 10
PAUSE_SECONDS = 1.5  # events this close together are one
STRAY_SHARE = 0.1  # the share of an event's spots that may reach past each side of its box
NEARLY_AS_ODD = 0.9  # a spot with this share of its step's score is inside the event's box too
NEW_VIEW = Spot(3.0, Reason.NEW_VIEW, 0, 0, 1, 1)


def level(sensitivity: float) -> float:
    """The level at a sensitivity. It falls slowly, as ordinary scores lie just under it."""
    return LEVEL / sensitivity**0.1


class RecordingScores:
    """It starts with scores of 0, but for the steps in which the view changes."""

    def __init__(self, recording: CameraRecording, region: Region) -> None:
        self.recording, self.region = recording, region  # the region that was looked at
        self.values = np.zeros(recording.steps, np.float32)
        self.spots: dict[int, list[Spot]] = {}  # of the steps that could be part of an event
        for file in recording.files:
            self.mark_new_view(recording.first_step(file) + step for step in file.view_changes)

    def record(self, step: int, spots: list[Spot]) -> None:
        """`spots` begins with the oddest."""
        if spots:
            self.values[step] = spots[0].score
            if spots[0].score > 0.99 * level(MAX_SENSITIVITY):
                self.spots[step] = spots

    def mark_new_view(self, steps: Iterable[int]) -> None:
        for step in steps:
            self.record(step, [NEW_VIEW])

    def in_pixels(self, spots: list[Spot]) -> Region:
        """The box around these spots, but for a few strays, in the source's pixels."""
        x, y, width, height = self.region
        shares = np.array([(s.left, s.top, s.right, s.bottom) for s in spots])
        corners = np.rint(shares * (width, height, width, height)).astype(int)
        left, top = np.quantile(corners[:, :2], STRAY_SHARE, axis=0, method="lower").tolist()
        right, bottom = np.quantile(
            corners[:, 2:], 1 - STRAY_SHARE, axis=0, method="higher"
        ).tolist()
        return Region(x + left, y + top, right - left, bottom - top)

    def events(self, sensitivity: float) -> list["Event"]:
        """Runs of steps that are very odd, or a little odd for long."""
        excess = self.values - level(sensitivity)
        odd = np.flatnonzero(excess > 0)
        found = [
            run
            for run in np.split(odd, np.flatnonzero(np.diff(odd) > 1) + 1)
            if excess[run].sum() * STEP_SECONDS >= MIN_EXCESS_SECONDS / sensitivity
            or any(self.spots[step][0] == NEW_VIEW for step in run)
        ]
        if not found:
            return []
        steps = np.concatenate(found)
        pauses = np.flatnonzero((np.diff(steps) - 1) * STEP_SECONDS > PAUSE_SECONDS)
        return [Event(self, run) for run in np.split(steps, pauses + 1)]


class EventPart(NamedTuple):
    """What one file holds of an event. The times are seconds of that file."""

    file: CameraFile
    start: float
    end: float
    score: float  # the highest
    box: Region  # around the whole path of the odd things
    peak: float  # the middle of the step with the highest score


@dataclass(frozen=True, eq=False)
class Event:
    scores: RecordingScores
    odd_steps: np.ndarray  # of the recording; short pauses are left out

    @property
    def steps(self) -> range:
        return range(self.odd_steps[0], self.odd_steps[-1] + 1)

    @property
    def span(self) -> Span:
        """In seconds of the recording."""
        return self.scores.recording.span(self.steps)

    @property
    def score(self) -> float:
        return round(float(self.scores.values[self.odd_steps].max()), 3)

    @property
    def reason(self) -> Reason:
        """Each step votes for the reason of its oddest spot, and an odder step counts more."""
        votes = Counter[Reason]()
        for step in self.odd_steps:
            spot = self.scores.spots[step][0]
            votes[spot.reason] += round(100 * (spot.score - level(MAX_SENSITIVITY)))
        return Reason.NEW_VIEW if Reason.NEW_VIEW in votes else votes.most_common(1)[0][0]

    @property
    def kind(self) -> str:
        return "view" if self.reason is Reason.NEW_VIEW else "motion"

    @property
    def size(self) -> float:
        """The longer side of the odd thing's box in pixels, at its median over the event."""
        sides = [max(max(box.width, box.height) for box in self.boxes(s)) for s in self.odd_steps]
        return float(np.median(sides))

    def reaches(self, seconds: float, pixels: float) -> bool:
        """Is it at least this long and this large? A change of view always is."""
        start, end = self.span
        return self.kind == "view" or (end - start >= seconds - 1e-6 and self.size >= pixels)

    def boxes(self, step: int) -> list[Region]:
        """One around each odd thing of a step of the recording."""
        spots = self.scores.spots.get(step, []) if step in self.steps else []
        return [self.scores.in_pixels([spot]) for spot in spots]

    def parts(self) -> list[EventPart]:
        """One for each file that it reaches into."""
        recording, parts, whole_view = self.scores.recording, [], self.kind == "view"
        for file, own in recording.by_file(self.steps):
            first = recording.first_step(file)
            values = self.scores.values[first + own.start : first + own.stop]
            low, high = np.searchsorted(self.odd_steps, [first + own.start, first + own.stop])
            odd = self.odd_steps[low : max(high, low + 1)]  # a tiny file may lie within a pause
            found = [self.scores.spots[step] for step in odd]
            spots = [s for some in found for s in some if s.score >= NEARLY_AS_ODD * some[0].score]
            box = self.scores.region if whole_view else self.scores.in_pixels(spots)
            best = own[values.argmax()]
            peak = round(sum(file.span(range(best, best + 1))) / 2, 3)
            parts.append(EventPart(file, *file.span(own), round(float(values.max()), 3), box, peak))
        return parts

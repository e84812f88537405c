"""A file's score over time, and the events that it shows."""

from typing import NamedTuple

import numpy as np

from dynkern.timeline.footage import Footage
from dynkern.timeline.spots import Spot
from dynkern.timeline.windows import STEP, step_at
from dynkern.video.settings import Region

LEVEL = 1.05  # the score above which a step counts towards an event
EVIDENCE = 1.3  # what makes an event: the score's excess over that level, times seconds
PAUSE = 1.5  # seconds; events this close together are one
STRAYS = 0.1  # the share of an event's steps that may reach past each side of its box
NEW_VIEW = Spot(3.0, 0, 0, 1, 1)


class Event(NamedTuple):
    start: float  # seconds
    end: float
    score: float  # the highest
    box: Region  # around the whole path of the odd spot
    peak: float  # seconds: the middle of the step with the highest score
    kind: str  # "view" if the camera's view changes, or else "motion"


class Timeline:
    """It starts with scores of 0, but for the steps in which the view changes."""

    def __init__(self, file: Footage, region: Region) -> None:
        self.source, self.size, self.rate = file.source, file.size, file.probe.rate
        self.region = region  # that was looked at
        self.seconds = round(max(file.last + 1 / self.rate, step_at(file.last) * STEP + 0.001), 3)
        steps = step_at(file.last) + 1
        self.spots = np.tile(
            np.array(NEW_VIEW._replace(score=0), np.float32), (steps, 1)
        )  # a Spot a row
        self.new_view = np.zeros(steps, bool)
        self.mark_new_view(file.changes)

    @property
    def scores(self) -> np.ndarray:
        return self.spots[:, 0]

    def mark_new_view(self, steps: list[int] | range) -> None:
        self.spots[steps], self.new_view[steps] = NEW_VIEW, True

    def span(self, first: int, stop: int) -> tuple[float, float]:
        """The seconds of these steps."""
        return first * STEP, min(stop * STEP, self.seconds)

    def box(self, steps: np.ndarray | list[int]) -> Region:
        """Around the spots of these steps, but for a few strays, in the source's pixels."""
        x, y, width, height = self.region
        corners = np.rint(self.spots[steps, 1:] * (width, height, width, height)).astype(int)
        left, top = np.quantile(corners[:, :2], STRAYS, axis=0, method="lower").tolist()
        right, bottom = np.quantile(corners[:, 2:], 1 - STRAYS, axis=0, method="higher").tolist()
        return Region(x + left, y + top, right - left, bottom - top)

    def events(self, sensitivity: float) -> list[Event]:
        """Runs of steps that are very odd, or a little odd for long."""
        excess = self.scores - level(sensitivity)
        odd = np.flatnonzero((excess > 0) | self.new_view)
        runs = np.split(odd, np.flatnonzero(np.diff(odd) > 1) + 1)
        found = [
            run
            for run in runs
            if excess[run].sum() * STEP >= EVIDENCE / sensitivity or self.new_view[run].any()
        ]
        if not found:
            return []
        steps = np.concatenate(found)
        pauses = np.flatnonzero((np.diff(steps) - 1) * STEP > PAUSE)
        return [self._event(run) for run in np.split(steps, pauses + 1)]

    def _event(self, steps: np.ndarray) -> Event:
        peak = int(steps[self.scores[steps].argmax()])
        start, end = self.span(int(steps[0]), int(steps[-1]) + 1)
        score = round(float(self.scores[peak]), 3)
        middle = round(sum(self.span(peak, peak + 1)) / 2, 3)
        if self.new_view[steps].any():
            return Event(start, end, score, self.region, middle, "view")
        return Event(start, end, score, self.box(steps), middle, "motion")


def level(sensitivity: float) -> float:
    """It falls slowly, since ordinary scores lie just under it and would join all events."""
    return LEVEL / sensitivity**0.1

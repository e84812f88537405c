"""From the scores of cells and of sightings to the odd spots of each step."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.timeline.measure.cells import pooled
from dynkern.timeline.things.finding import Things
from dynkern.timeline.usual.oddness import Reason
from dynkern.timeline.usual.usual import ThingScores

TRAIL_CELLS = 3  # an odd spot may lie this far from where it was a step before
EXTENT = 0.75  # of a spot's score; the cells around it that are as odd as this belong to it
MAX_SPOTS = 4  # of a step
MIN_OTHER_SCORE = 1.15  # of a spot that is not the oddest of its step


class Spot(NamedTuple):
    """A score, and a box in shares of the width and height of what is looked at."""

    score: float
    reason: Reason
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Spot") -> bool:
        across = min(self.right, other.right) > max(self.left, other.left)
        return across and min(self.bottom, other.bottom) > max(self.top, other.top)


class _ScoredStep(NamedTuple):
    step: int
    scores: np.ndarray  # (rows, columns)
    reasons: np.ndarray  # likewise
    visitors: list[Spot]  # the things at places where things are rare


def spots(scored_things: Iterable[tuple[Things, ThingScores]]) -> Iterator[tuple[int, list[Spot]]]:
    """For each of some consecutive steps, its oddest spot, and any others that are plainly odd.

    A place is only as odd as 2 × 2 cells together, and as it is again a step before or after.
    """
    reach = np.ones((2 * TRAIL_CELLS + 1,) * 2, np.uint8)
    steps = chain.from_iterable(_steps(*each) for each in scored_things)
    now = next(steps)
    before = nothing = now._replace(scores=np.zeros_like(now.scores))
    for after in chain(steps, [nothing]):
        found = list(now.visitors)
        if now.scores.any():
            trail = cv2.dilate(np.maximum(pooled(before.scores), pooled(after.scores)), reach)
            found += _peaks(np.minimum(pooled(now.scores), trail), now)
        apart: list[Spot] = []
        for spot in sorted(found, reverse=True):
            if not apart or (spot.score > MIN_OTHER_SCORE and not any(map(spot.overlaps, apart))):
                apart.append(spot)
        yield now.step, apart[:MAX_SPOTS]
        before, now = now, after


def _steps(things: Things, scored: ThingScores) -> Iterator[_ScoredStep]:
    cells, shape = things.cells, things.covered.shape
    scores, reasons = np.zeros(shape, np.float32), np.zeros(shape, np.uint8)
    place = cells["step"] - things.steps[0], cells["row"], cells["column"]
    scores[place], reasons[place] = scored.cell_scores, scored.cell_reasons
    visitors: dict[int, list[Spot]] = {step: [] for step in things.steps.tolist()}
    for sighting, score in zip(things.sightings, scored.sighting_scores.tolist(), strict=True):
        if score:
            # The frame is one square longer than the grid, and the box joins the cells' middles.
            (top, left), (bottom, right) = (sighting["corners"] + 0.5) / np.add(shape[1:], 1)
            spot = Spot(score, Reason.RARE_VISITOR, left, top, right, bottom)
            visitors[sighting["step"]].append(spot)
    for index, step in enumerate(visitors):
        yield _ScoredStep(step, scores[index], reasons[index], visitors[step])


def _peaks(grid: np.ndarray, step: _ScoredStep) -> Iterator[Spot]:
    """An entry of `grid` stands for 2 × 2 cells, and so for 3 × 3 squares."""
    rows, columns, remaining = grid.shape[0] + 2, grid.shape[1] + 2, grid.copy()
    for _ in range(MAX_SPOTS):
        peak = np.unravel_index(remaining.argmax(), grid.shape)
        odd = (remaining >= EXTENT * grid[peak]).astype(np.uint8)
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(odd)
        left, top, width, height, _ = boxes[labels[peak]].tolist()
        cells = np.s_[top : top + height + 1, left : left + width + 1]
        votes = np.bincount(step.reasons[cells].ravel(), step.scores[cells].ravel() ** 2)
        box = left / columns, top / rows, (left + width + 2) / columns, (top + height + 2) / rows
        yield Spot(float(grid[peak]), Reason(int(votes.argmax())), *box)
        remaining[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2] = 0
        if remaining.max() <= MIN_OTHER_SCORE:
            return

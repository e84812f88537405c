"""What is usual for one scene: where things are common, and how they move there."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.timeline.measure.windows import STEP_SECONDS
from dynkern.timeline.things.finding import SIGHTING, Things
from dynkern.timeline.usual.oddness import UsualMotion
from dynkern.timeline.usual.sample import CellSample

ENOUGH_SECONDS = 15.0  # of footage, under which little can be said of what is usual
OWN_SECONDS = 60.0  # cells this near in time may be one event
HALF_LIFE_SECONDS = 7 * 24 * 3600

# A place is busy if more things arrive there than either of these allows: a stream at once, or a
# trickle that goes on and on.
STREAM_ARRIVALS, STREAM_ARRIVALS_A_MINUTE = 1, 7
TRICKLE_ARRIVALS, TRICKLE_ARRIVALS_A_MINUTE = 20, 1
ARRIVALS_IN_A_CROWD = 4  # suffice if for half of the time the scene shows several things at once
BUSY_SHARE, USED_SHARE = 0.6, 0.02  # of the time, for which things cover a place
NEAR_CELLS = 2  # a place this near to where things are common counts with it

MAX_APPROVED = 20_000  # sightings; the oldest are forgotten
SAME_AREA_RATIO, SAME_VELOCITY_SHARE = 1.7, 0.35  # within these, a sighting is like an approved one


class ThingScores(NamedTuple):
    """Where things are common their cells are scored, and elsewhere their sightings."""

    cell_scores: np.ndarray
    cell_reasons: np.ndarray
    sighting_scores: np.ndarray


class Usual:
    """It is updated with `add`, `approve` and `age`, and asked through a `UsualScorer`.

    Its size is bounded. `shape` is the rows and columns of cells.
    """

    def __init__(self, shape: tuple[int, int]) -> None:
        self.steps = self.crowded_steps = 0.0
        self.covered_steps, self.arrivals = np.zeros(shape), np.zeros(shape)
        self.sample, self.approved_cells = CellSample(shape[0]), CellSample(shape[0])
        self.approved_sightings = np.empty(0, SIGHTING)

    @property
    def seconds(self) -> float:
        return self.steps * STEP_SECONDS

    def add(self, things: Things) -> None:
        """Count this footage towards what is common."""
        self.steps += len(things.steps)
        covered = things.covered
        self.covered_steps = self.covered_steps + covered.sum(axis=0)
        # A thing arrives at a cell that was free for the two steps before.
        self.arrivals = self.arrivals + (covered[2:] & ~covered[1:-1] & ~covered[:-2]).sum(axis=0)
        _, counts = np.unique(things.sightings["step"], return_counts=True)
        self.crowded_steps += np.count_nonzero(counts > 1)
        self.sample.add(things.cells)

    def approve(self, things: Things, cells: bool = True) -> None:
        """Make whatever is like these things normal, however rarely it comes."""
        sightings = np.append(self.approved_sightings, things.sightings)
        self.approved_sightings = sightings[-MAX_APPROVED:]
        if cells:
            self.approved_cells.add(things.cells)

    def age(self, seconds: float) -> None:
        """Let the past count for less, so as to follow the seasons. What was approved stays."""
        weight = 0.5 ** min(seconds / HALF_LIFE_SECONDS, 4)  # a long holiday does not erase it all
        self.steps, self.crowded_steps = self.steps * weight, self.crowded_steps * weight
        self.covered_steps, self.arrivals = self.covered_steps * weight, self.arrivals * weight
        self.sample.fade(weight)

    def common_places(self) -> np.ndarray:
        """(rows, columns) bool: the busy places, and the well-used ones that join on to them."""
        minutes = self.seconds / 60
        most = min(
            STREAM_ARRIVALS + STREAM_ARRIVALS_A_MINUTE * minutes,
            TRICKLE_ARRIVALS + TRICKLE_ARRIVALS_A_MINUTE * minutes,
        )
        if self.crowded_steps > self.steps / 2:
            most = min(most, ARRIVALS_IN_A_CROWD)
        busy = (self.arrivals > most) | (self.covered_steps > BUSY_SHARE * self.steps)
        used = (self.arrivals > 1) & (self.covered_steps > USED_SHARE * self.steps)
        reach = np.ones((2 * NEAR_CELLS + 1,) * 2, np.uint8)
        _, areas = cv2.connectedComponents(cv2.dilate((busy | used).view(np.uint8), reach))
        return np.isin(areas, areas[busy])

    def to_arrays(self) -> Arrays:
        arrays = {name: np.asarray(getattr(self, name)) for name in _PLAIN_FIELDS}
        for name in _SAMPLES:
            arrays |= {f"{name}.{part}": value for part, value in vars(getattr(self, name)).items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        usual = cls(arrays["covered_steps"].shape)
        for name in _PLAIN_FIELDS:
            setattr(usual, name, arrays[name][()])
        for name in _SAMPLES:
            sample = getattr(usual, name)
            vars(sample).update({part: arrays[f"{name}.{part}"] for part in vars(sample)})
        return usual


_PLAIN_FIELDS = ("steps", "crowded_steps", "covered_steps", "arrivals", "approved_sightings")
_SAMPLES = ("sample", "approved_cells")


class UsualScorer:
    """The usual as it is now, made ready for questions.

    `remembered` says that it holds enough of earlier runs to do without the minute around a cell.
    """

    def __init__(self, usual: Usual, remembered: bool = False) -> None:
        self.common, self.approved = usual.common_places(), usual.approved_sightings
        own_steps = min(OWN_SECONDS / STEP_SECONDS, np.inf if remembered else usual.steps / 5)
        self.motion = UsualMotion(usual.sample, usual.approved_cells, usual.steps, own_steps)

    def score(self, things: Things) -> ThingScores:
        cells, sightings = things.cells, things.sightings
        scores, reasons = np.zeros(len(cells), np.float32), np.zeros(len(cells), np.uint8)
        busy = self.common[cells["row"], cells["column"]]
        scores[busy], reasons[busy] = self.motion.oddness(cells[busy])
        rows, columns = _centres(sightings).clip(0, np.subtract(self.common.shape, 1)).T
        rare = ~self.common[rows, columns]
        rare[rare] = [not self._is_approved(sighting) for sighting in sightings[rare]]
        # A strength of 1 scores 1, since a small beam of light reaches it. The most is 4.
        squares = np.square(sightings["strength"])
        return ThingScores(scores, reasons, rare * 4 * squares / (3 + squares))

    def _is_approved(self, sighting: np.ndarray) -> bool:
        """Is it like an approved one in its height in the frame, its area and its velocity?"""
        known = self.approved
        near = np.abs(_centres(known)[:, 0] - _centres(sighting)[0]) <= NEAR_CELLS
        as_large = np.abs(np.log(known["area"] / sighting["area"])) < np.log(SAME_AREA_RATIO)
        difference = np.linalg.norm(known["velocity"] - sighting["velocity"], axis=1)
        as_fast = difference <= SAME_VELOCITY_SHARE * (np.linalg.norm(sighting["velocity"]) + 0.5)
        return bool((near & as_large & as_fast).any())


def _centres(sightings: np.ndarray) -> np.ndarray:
    return (sightings["corners"].sum(axis=-2) - 1) // 2

"""How unlike the usual motion of a busy place a cell is, and in what way."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from dynkern.timeline.measure.windows import STEP_SECONDS
from dynkern.timeline.usual import velocities
from dynkern.timeline.usual.sample import CellSample

ROWS_NEAR, COLUMNS_NEAR = 2, 3  # cells; things look alike at about one height in the frame

# A cell's distance is to its k-th nearest usual cell. k is a share of the sample, within limits.
NEIGHBOR_SHARE, MIN_NEIGHBORS = 0.02, 8
LOOKALIKES_A_STEP = 0.05  # cells; what comes more rarely than this is unusual however long we watch
APPROVED_NEIGHBORS = 2  # k among the cells that the user has called normal

EDGE_DISTANCES = 1.45  # the edge of the usual, in typical distances
MIN_TYPICAL_DISTANCE = 1.0  # footage that repeats exactly would have 0
PRIOR_CELLS = 20  # a place with fewer cells than this is mostly judged by the whole scene
HALVING_SECONDS = 3.0  # footage this short has its scores halved, and longer footage less so

RARE_VELOCITY_WEIGHT = 1.5  # the oddness that a very rare velocity adds
SCENE_SAMPLE = 800  # cells that say which velocities the whole scene knows
MARKED_RATIO = 1.5  # a speed or size this many times the usual is given as the reason


class Reason(IntEnum):
    RARE_VISITOR = 0
    SPEED = 1
    SIZE = 2
    DIRECTION = 3
    APPEARANCE = 4
    NEW_VIEW = 5

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class _Band:
    """The sampled cells near one row."""

    members: np.ndarray  # indices into the sample
    cells: np.ndarray
    vectors: np.ndarray  # float32
    votes: np.ndarray
    neighbors: int

    @classmethod
    def around(cls, row: int, sample: CellSample, steps: float, neighbors: int = 0) -> Self:
        members = np.flatnonzero(np.abs(sample.cells["row"] - row) <= ROWS_NEAR)
        cells = sample.cells[members]
        seen = sample.seen[max(row - ROWS_NEAR, 0) : row + ROWS_NEAR + 1].sum()
        share = max(NEIGHBOR_SHARE, LOOKALIKES_A_STEP * steps / max(seen, 1))
        neighbors = neighbors or max(MIN_NEIGHBORS, round(share * len(cells)))
        votes = velocities.votes(cells, velocities.PLACE_VOTES, COLUMNS_NEAR)
        return cls(members, cells, cells["vector"].astype(np.float32), votes, neighbors)

    def distances(self, cells: np.ndarray, others: np.ndarray) -> np.ndarray:
        """To the k-th nearest of each cell's `others`, or to blank stillness if that is nearer."""
        vectors = cells["vector"].astype(np.float32)
        squares = np.square(vectors).sum(axis=1)  # stillness is the origin
        if len(self.cells) >= self.neighbors:
            # |a - b|² is |a|² plus this. It is set to 0 for the cells that have no say.
            beyond = (-2 * vectors) @ self.vectors.T
            beyond += np.square(self.vectors).sum(axis=1)
            beyond *= others
            beyond.partition(self.neighbors - 1)
            squares += np.minimum(beyond[:, self.neighbors - 1], 0)
        return np.sqrt(squares.clip(0))


class UsualMotion:
    """Learnt from a sample of `steps` steps of footage.

    Cells within `own_steps` of each other may be one event, so neither makes the other usual.
    What is like the `approved` cells is usual, however few they are.
    """

    def __init__(
        self, sample: CellSample, approved: CellSample, steps: float, own_steps: float
    ) -> None:
        self.own_steps, rows = own_steps, range(len(sample.seen))
        self.short_footage_divisor = 1 + HALVING_SECONDS / (max(steps, 1) * STEP_SECONDS)
        self.bands = [_Band.around(row, sample, steps) for row in rows]
        self.approved = [_Band.around(row, approved, steps, APPROVED_NEIGHBORS) for row in rows]
        self.scene = sample.cells[:: len(sample.cells) // SCENE_SAMPLE + 1]
        self.votes = velocities.votes(self.scene, velocities.SCENE_VOTES, velocities.ALL_COLUMNS)
        distances = np.zeros(len(sample.cells), np.float32)
        for row, band in enumerate(self.bands):
            here = sample.cells["row"] == row
            cells = sample.cells[here]
            others = self._others(cells, band.cells)
            # With no others to differ from, a lone visitor would set the standard for itself.
            distances[here] = band.distances(cells, others) * (others.sum(axis=1) >= band.neighbors)
        self.log_distances = np.log(distances.clip(MIN_TYPICAL_DISTANCE / 2) / MIN_TYPICAL_DISTANCE)
        self.log_typical = max(float(np.median(self.log_distances)), 0) if len(distances) else 0

    def oddness(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each cell, a number that is about 1 at the edge of the usual, and a Reason."""
        oddness, reasons = np.zeros(len(cells), np.float32), np.zeros(len(cells), np.uint8)
        for row in np.unique(cells["row"]):
            here, band, approved = cells["row"] == row, self.bands[row], self.approved[row]
            some = cells[here]
            others = self._others(some, band.cells)
            near = np.abs(some["column"][:, None] - band.cells["column"].copy()) <= COLUMNS_NEAR
            local = (others & near).astype(np.float32)
            edge = EDGE_DISTANCES * self._typical_distance(band, local)
            rarity = self._velocity_rarity(some, band, local)
            odd = band.distances(some, others) / edge + RARE_VELOCITY_WEIGHT * rarity
            if len(approved.cells):
                same_way = some["velocity"] @ approved.cells["velocity"].T >= 0
                odd = np.minimum(odd, approved.distances(some, same_way) / edge)
            oddness[here], reasons[here] = odd, _reasons(some, band.cells, rarity)
        return oddness / self.short_footage_divisor, reasons

    def _others(self, cells: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """(cells, usual) bool: whether the usual cell is from another time than the cell."""
        steps, which = np.unique(cells[["recording", "step"]], return_inverse=True)
        apart = np.abs(steps["step"][:, None] - usual["step"]) > self.own_steps
        return (apart | (steps["recording"][:, None] != usual["recording"]))[which]

    def _typical_distance(self, band: _Band, local: np.ndarray) -> np.ndarray:
        """How far usual cells lie from each other at each cell's place."""
        total = local @ self.log_distances[band.members] + PRIOR_CELLS * self.log_typical
        mean = total / (local.sum(axis=1) + PRIOR_CELLS)
        return MIN_TYPICAL_DISTANCE * np.exp(np.maximum(mean, self.log_typical))

    def _velocity_rarity(self, cells: np.ndarray, band: _Band, local: np.ndarray) -> np.ndarray:
        """From 0 to 1: how rare the velocity is. Where a place has seen little, the scene says."""
        at_place = velocities.count_votes(cells, band.cells, band.votes, local)
        rarity, novelty = velocities.rare_at_place(at_place), velocities.new_at_place(at_place)
        if (new := novelty > 0).any():
            others = self._others(cells[new], self.scene).astype(np.float32)
            in_scene = velocities.count_votes(cells[new], self.scene, self.votes, others)
            rarity[new] = np.maximum(rarity[new], novelty[new] * velocities.rare_in_scene(in_scene))
        return cells["certainty"] * rarity


def _reasons(cells: np.ndarray, usual: np.ndarray, rarity: np.ndarray) -> np.ndarray:
    """The first that holds of: a rare direction, a marked size and a marked speed."""
    if not len(usual):
        return np.full(len(cells), Reason.RARE_VISITOR)
    same_way = (cells["velocity"] @ usual["velocity"].T > 0).mean(axis=1)
    speed, usual_speed = (np.hypot(*each["velocity"].T) for each in (cells, usual))
    clauses = {
        Reason.DIRECTION: (rarity > 0) & (same_way < 2 * velocities.RARE),
        Reason.SIZE: cells["thickness"] > MARKED_RATIO * np.median(usual["thickness"]),
        Reason.SPEED: speed > MARKED_RATIO * np.median(usual_speed),
    }
    return np.select([*clauses.values()], [*clauses], Reason.APPEARANCE)

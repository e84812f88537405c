"""What is usual for one scene, as a bounded sample of its cells, and how odd other cells are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from dynkern.timeline.cells import CELL
from dynkern.timeline.windows import STEP

ROW_SAMPLE = 500  # cells kept of each row
ROWS_NEAR, COLUMNS_NEAR = 2, 3  # cells; things look alike at about one height in the frame
OWN_SECONDS = 60.0  # cells this near in time may be the same event, and do not make it usual

# A cell's distance is to its k-th nearest usual cell. k is a share of the sample, within limits.
NEIGHBOR_SHARE, FEWEST_NEIGHBORS = 0.02, 8
LOOKALIKES_A_STEP = 0.05  # cells; what comes more rarely than this is unusual however long we watch

EDGE = 1.45  # the edge of the usual, in typical distances
NOISE = 1.0  # the least typical distance, so that footage that repeats exactly is not judged by 0
PRIOR_CELLS = 20  # a place with fewer cells than this is mostly judged by the whole scene
BUSY = 0.1  # the share of steps with motion, from which that motion sets the standard in full
DOUBT = 3.0  # seconds; footage this short has its scores halved, and longer footage less so

AGAINST = 1.5  # the oddness that a very rare velocity adds
SLOWER = 0.7  # of a cell's speed; what goes its way at least this fast is like it
RARE, VERY_RARE = 0.15, 0.03  # shares of what moves at one place


class Sample:
    """At most ROW_SAMPLE cells of each row, shared evenly among its columns and over time."""

    def __init__(self, blocks: Iterable[np.ndarray], rows: int) -> None:
        self.counts = np.zeros(rows, np.int64)  # of all the cells seen in each row
        self.moving_steps = 0
        random = np.random.default_rng(0)
        cells, lots = np.empty(0, CELL), np.empty(0)
        for block in blocks:
            self.counts += np.bincount(block["row"], minlength=rows)
            self.moving_steps += len(np.unique(block["step"]))
            cells, lots = np.append(cells, block), np.append(lots, random.random(len(block)))
            turn = _ranks(cells["row"].astype(np.int32) << 16 | cells["column"], lots)
            kept = _ranks(cells["row"], turn + lots) < ROW_SAMPLE
            cells, lots = cells[kept], lots[kept]
        self.cells = cells


def _ranks(groups: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each item's place, from 0, among those of its group in order of their keys."""
    order = np.lexsort((keys, groups))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


@dataclass(frozen=True)
class _Band:
    """The sampled cells near one row."""

    members: np.ndarray  # indices into the sample
    cells: np.ndarray
    vectors: np.ndarray  # float32
    neighbors: int

    @classmethod
    def around(cls, row: int, sample: Sample, steps: int) -> Self:
        members = np.flatnonzero(np.abs(sample.cells["row"] - row) <= ROWS_NEAR)
        cells = sample.cells[members]
        seen = sample.counts[max(row - ROWS_NEAR, 0) : row + ROWS_NEAR + 1].sum()
        share = max(NEIGHBOR_SHARE, LOOKALIKES_A_STEP * steps / max(seen, 1))
        neighbors = max(FEWEST_NEIGHBORS, round(share * len(cells)))
        return cls(members, cells, cells["vector"].astype(np.float32), neighbors)

    def distances(self, cells: np.ndarray, others: np.ndarray) -> np.ndarray:
        """To the k-th nearest of each cell's `others`, or to blank stillness if that is nearer."""
        vectors = cells["vector"].astype(np.float32)
        squares = np.square(vectors).sum(axis=1)  # stillness is the origin
        if len(self.cells) >= self.neighbors:
            beyond = (-2 * vectors) @ self.vectors.T
            beyond += np.square(self.vectors).sum(axis=1)
            beyond *= others
            beyond.partition(self.neighbors - 1)
            squares += np.minimum(beyond[:, self.neighbors - 1], 0)
        return np.sqrt(squares.clip(0))


class Usual:
    """Learnt from a sample of `steps` steps of footage."""

    def __init__(self, sample: Sample, steps: int) -> None:
        self.own_steps = min(OWN_SECONDS / STEP, steps / 5)
        self.trust = min(sample.moving_steps / (BUSY * steps), 1)
        self.doubt = 1 + DOUBT / (steps * STEP)
        self.bands = [_Band.around(row, sample, steps) for row in range(len(sample.counts))]
        distances = np.zeros(len(sample.cells), np.float32)
        for row, band in enumerate(self.bands):
            here = sample.cells["row"] == row
            cells = sample.cells[here]
            distances[here] = band.distances(cells, self._others(cells, band))
        self.log_distances = np.log(distances.clip(NOISE / 2) / NOISE)
        self.log_typical = max(float(np.median(self.log_distances)), 0) if len(distances) else 0

    def oddness(self, cells: np.ndarray) -> np.ndarray:
        """For each cell, about 1 at the edge of the usual, and more the further it lies beyond."""
        oddness = np.zeros(len(cells), np.float32)
        for row in np.unique(cells["row"]):
            here, band = cells["row"] == row, self.bands[row]
            some = cells[here]
            others = self._others(some, band)
            near = np.abs(some["column"][:, None] - band.cells["column"].copy()) <= COLUMNS_NEAR
            local = (others & near).astype(np.float32)
            unlike = band.distances(some, others) / (EDGE * self._typical(band, local))
            oddness[here] = unlike + AGAINST * against_the_flow(some, band.cells, local)
        return oddness / self.doubt

    def _others(self, cells: np.ndarray, band: _Band) -> np.ndarray:
        """(cells, band) bool: whether the band's cell is from another time than the cell."""
        steps, which = np.unique(cells[["file", "step"]], return_inverse=True)
        apart = np.abs(steps["step"][:, None] - band.cells["step"]) > self.own_steps
        return (apart | (steps["file"][:, None] != band.cells["file"]))[which]

    def _typical(self, band: _Band, local: np.ndarray) -> np.ndarray:
        """How far usual cells lie from each other at each cell's place: far in a tree or surf."""
        total = local @ self.log_distances[band.members] + PRIOR_CELLS * self.log_typical
        mean = total / (local.sum(axis=1) + PRIOR_CELLS)
        return NOISE * np.exp(self.trust * np.maximum(mean, self.log_typical))


def against_the_flow(cells: np.ndarray, usual: np.ndarray, local: np.ndarray) -> np.ndarray:
    """0 to 1: how rarely anything at a cell's place goes its way at anything near its speed.

    `local` (cells, usual) is 1 for the usual cells that are at that place.
    """
    velocity, certainty = cells["velocity"], usual["certainty"].copy()
    speed = np.hypot(*velocity.T)
    enough = speed * (SLOWER * speed - 0.1).clip(0)  # the flow is good to a tenth of a pixel
    alike = velocity @ usual["velocity"].T.copy() > enough[:, None]
    share = ((local * alike) @ certainty + PRIOR_CELLS / 4) / (local @ certainty + PRIOR_CELLS / 2)
    rarity = (np.log(RARE / share) / np.log(RARE / VERY_RARE)).clip(0, 1)
    return cells["certainty"] * rarity**2

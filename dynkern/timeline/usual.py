"""What is usual for one scene, as a bounded sample of its cells, and how odd other cells are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from dynkern.timeline import directions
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
SCENE_SAMPLE = 800  # cells that say which velocities the whole scene knows

# Water, leaves and flames never rest and never repeat, so churning there is judged more gently.
CHURN = 0.6  # the most by which the edge of the usual widens
RESTLESS = (0.5, 0.9)  # the shares of time with motion, between which a place becomes such
UNSURE = (0.6, 0.9)  # the mean certainties between which it ceases to be


class Sample:
    """At most ROW_SAMPLE cells of each row, shared evenly among its columns and over time."""

    def __init__(self, blocks: Iterable[np.ndarray], shape: tuple[int, int]) -> None:
        self.counts = np.zeros(shape, np.int64)  # of all the cells seen at each place
        self.moving_steps = 0
        cells, lots = np.empty(0, CELL), np.empty(0)
        for block in blocks:
            np.add.at(self.counts, (block["row"], block["column"]), 1)
            self.moving_steps += len(np.unique(block["step"]))
            cells, lots = np.append(cells, block), np.append(lots, _lots(block))
            turn = _ranks(cells["row"].astype(np.int32) << 16 | cells["column"], lots)
            kept = _ranks(cells["row"], turn + lots) < ROW_SAMPLE
            cells, lots = cells[kept], lots[kept]
        self.cells = cells


def _lots(cells: np.ndarray) -> np.ndarray:
    """From 0 to 1, by time and place alone: a bad frame then changes no other moment's draw."""
    mixed = np.zeros(len(cells), np.uint64)
    for field in ("file", "step", "row", "column"):
        mixed = (mixed + cells[field].astype(np.uint64) + 1) * 0x9E3779B97F4A7C15
        mixed ^= mixed >> 32
    return mixed / 2.0**64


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
    votes: np.ndarray
    neighbors: int

    @classmethod
    def around(cls, row: int, sample: Sample, steps: int) -> Self:
        members = np.flatnonzero(np.abs(sample.cells["row"] - row) <= ROWS_NEAR)
        cells = sample.cells[members]
        seen = sample.counts[max(row - ROWS_NEAR, 0) : row + ROWS_NEAR + 1].sum()
        share = max(NEIGHBOR_SHARE, LOOKALIKES_A_STEP * steps / max(seen, 1))
        neighbors = max(FEWEST_NEIGHBORS, round(share * len(cells)))
        votes = directions.votes(cells, directions.PLACE_VOTES, COLUMNS_NEAR)
        return cls(members, cells, cells["vector"].astype(np.float32), votes, neighbors)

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
        self.restless = np.interp(sample.counts / steps, RESTLESS, (0, 1))
        self.scene = sample.cells[:: len(sample.cells) // SCENE_SAMPLE + 1]
        self.votes = directions.votes(self.scene, directions.SCENE_VOTES, sample.counts.shape[1])
        distances = np.zeros(len(sample.cells), np.float32)
        for row, band in enumerate(self.bands):
            here = sample.cells["row"] == row
            cells = sample.cells[here]
            others = self._others(cells, band.cells)
            # With no others to differ from, a lone visitor would set the standard for itself.
            distances[here] = band.distances(cells, others) * (others.sum(axis=1) >= band.neighbors)
        self.log_distances = np.log(distances.clip(NOISE / 2) / NOISE)
        self.log_typical = max(float(np.median(self.log_distances)), 0) if len(distances) else 0

    def oddness(self, cells: np.ndarray) -> np.ndarray:
        """For each cell, about 1 at the edge of the usual, and more the further it lies beyond."""
        oddness = np.zeros(len(cells), np.float32)
        for row in np.unique(cells["row"]):
            here, band = cells["row"] == row, self.bands[row]
            some = cells[here]
            others = self._others(some, band.cells)
            near = np.abs(some["column"][:, None] - band.cells["column"].copy()) <= COLUMNS_NEAR
            local = (others & near).astype(np.float32)
            unlike = band.distances(some, others) / (EDGE * self._typical(band, local))
            against = AGAINST * self._against_the_flow(some, band, local)
            oddness[here] = (unlike + against) / (1 + CHURN * self._churning(some, band, local))
        return oddness / self.doubt

    def _others(self, cells: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """(cells, usual) bool: whether the usual cell is from another time than the cell."""
        steps, which = np.unique(cells[["file", "step"]], return_inverse=True)
        apart = np.abs(steps["step"][:, None] - usual["step"]) > self.own_steps
        return (apart | (steps["file"][:, None] != usual["file"]))[which]

    def _typical(self, band: _Band, local: np.ndarray) -> np.ndarray:
        """How far usual cells lie from each other at each cell's place: far in a tree or surf."""
        total = local @ self.log_distances[band.members] + PRIOR_CELLS * self.log_typical
        mean = total / (local.sum(axis=1) + PRIOR_CELLS)
        return NOISE * np.exp(self.trust * np.maximum(mean, self.log_typical))

    def _against_the_flow(self, cells: np.ndarray, band: _Band, local: np.ndarray) -> np.ndarray:
        """0 to 1. Where a cell's place has seen little, the whole scene is asked."""
        at_place = directions.poll(cells, band.cells, band.votes, local)
        rarity, doubts = directions.rare_at_place(*at_place), directions.unvouched(*at_place)
        if (new := doubts > 0).any():
            others = self._others(cells[new], self.scene).astype(np.float32)
            in_scene = directions.poll(cells[new], self.scene, self.votes, others)
            rarity[new] = np.maximum(rarity[new], doubts[new] * directions.rare_in_scene(*in_scene))
        return cells["certainty"] * rarity

    def _churning(self, cells: np.ndarray, band: _Band, local: np.ndarray) -> np.ndarray:
        """1 for a cell that goes no one way, at a place where such motion never stops."""
        certainty = local @ band.cells["certainty"].copy() / (local.sum(axis=1) + 1e-6)
        place = self.restless[cells["row"], cells["column"]] * np.interp(certainty, UNSURE, (1, 0))
        return place * (1 - cells["certainty"] ** 2)

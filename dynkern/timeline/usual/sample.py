"""A sample of the cells that a camera has seen, which stays the same size however many it sees."""

import numpy as np

from dynkern.linalg.ranks import ranks_within
from dynkern.timeline.measure.cells import CELL

ROW_SAMPLE = 500  # cells kept of each row


class CellSample:
    """At most ROW_SAMPLE cells of each row, shared evenly among its columns and over time.

    Each cell draws a lot from 0 to 1, and those with the lowest lots at each place are kept.
    """

    def __init__(self, rows: int) -> None:
        self.cells, self.lots = np.empty(0, CELL), np.empty(0)
        self.seen = np.zeros(rows)  # cells in each row, kept or not

    def add(self, new: np.ndarray) -> None:
        if not len(new):
            return
        self.seen = self.seen + np.bincount(new["row"], minlength=len(self.seen))
        cells, lots = np.append(self.cells, new), np.append(self.lots, _lots(new))
        turn = ranks_within(cells["row"].astype(np.int32) << 16 | cells["column"], lots)
        kept = ranks_within(cells["row"], turn + lots) < ROW_SAMPLE
        self.cells, self.lots = cells[kept], lots[kept]

    def fade(self, weight: float) -> None:
        """Let each cell seen so far count as `weight` of a new one, in keeping its place too."""
        self.seen = self.seen * weight
        self.lots = 1 - (1 - self.lots) ** (1 / weight)


def _lots(cells: np.ndarray) -> np.ndarray:
    """They depend on time and place alone, so a bad frame changes no other moment's draw."""
    mixed = np.zeros(len(cells), np.uint64)
    for field in ("recording", "step", "row", "column"):
        mixed = (mixed + cells[field].astype(np.uint64) + 1) * 0x9E3779B97F4A7C15
        mixed ^= mixed >> 32
    return mixed / 2.0**64

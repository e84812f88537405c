"""Learning one scene from some takes, and scoring others by it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.basics.progress import progress
from dynkern.timeline.blocks import Block
from dynkern.timeline.scenes import Take
from dynkern.timeline.spots import Spot, spots
from dynkern.timeline.usual import Sample, Usual
from dynkern.timeline.views import Outline


class Judge:
    """`shape` is the rows and columns of cells, and `view` that to which every take is shifted."""

    def __init__(self, view: Outline, shape: tuple[int, int], normal: Sequence[Take]) -> None:
        self.view, self.shape = view, shape
        cells = (self._shifted(block.cells(), shift) for block, shift in self._blocks(normal))
        with threadpool_limits(1, "blas"):  # or the last digits would depend on the cores
            self.usual = Usual(Sample(cells, shape), sum(len(take.steps) for take in normal))

    def spots(self, takes: Sequence[Take], workers: int) -> Iterator[tuple[Take, int, Spot]]:
        """The oddest spot of each step."""
        pool, steps = ThreadPoolExecutor(workers), sum(len(take.steps) for take in takes)
        try:
            with threadpool_limits(1, "blas"), progress("Scoring", steps) as advance:
                grids = chain.from_iterable(
                    pool.map(self._grids, *zip(*self._blocks(takes), strict=True))
                )
                for take in takes:
                    for step, spot in enumerate(
                        spots(islice(grids, len(take.steps))), take.steps.start
                    ):
                        yield take, step, spot
                        advance(1)
        finally:
            pool.shutdown(cancel_futures=True)

    def _blocks(self, takes: Sequence[Take]) -> Iterator[tuple[Block, np.ndarray]]:
        """Each with the rows and columns that bring it back to where it was before any knock."""
        for take in takes:
            shift = np.rint(take.blocks[0].outline().shift_to(self.view) * np.add(self.shape, 1))
            yield from ((block, shift) for block in take.blocks)

    def _shifted(self, cells: np.ndarray, shift: np.ndarray) -> np.ndarray:
        cells = cells.copy()
        for axis, by, size in zip(("row", "column"), shift, self.shape, strict=True):
            cells[axis] = (cells[axis] + by).clip(0, size - 1)
        return cells

    def _grids(self, block: Block, shift: np.ndarray) -> np.ndarray:
        """(steps, rows, columns) oddness, which is 0 where nothing moves."""
        cells, grids = block.cells(), np.zeros((len(block.steps), *self.shape), np.float32)
        place = cells["step"] - block.steps.start, cells["row"], cells["column"]
        grids[place] = self.usual.oddness(self._shifted(cells, shift))
        return grids

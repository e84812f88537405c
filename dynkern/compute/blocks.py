"""All pairs, at two scales: blocks of models that fit the memory budget, and tiles of a block."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from dynkern.basics.arrays import Arrays, nbytes, slices, take, to_host
from dynkern.basics.progress import progress
from dynkern.compute.models import Map, Models, Prepared, prepare, sample, threads
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel

# A CPU tile should stay in cache, and a GPU tile should hide the cost of launching its steps.
TILE_BYTES = {"cpu": 32 * 2**20, "cuda": 6 * 2**30}
LARGEST_TILE, DIAGONAL_TILE = 256, 64  # sides on a CPU, which leave work for every core
LARGEST_BLOCK = {"cpu": 4096, "cuda": 16384}
CLUSTER_BLOCK = 256  # Blocks of this side share out well, yet are worth loading models for.

RowsAndColumns = tuple[slice, slice]


@dataclass(frozen=True)
class Block:
    """Raw values, with each row's and each column's value against itself."""

    raw: np.ndarray
    own: np.ndarray
    other: np.ndarray

    def finish(
        self, kernel: Kernel, left: np.ndarray, right: np.ndarray, distance: bool
    ) -> np.ndarray:
        """Kernel values or distances. `left` and `right` are digests, which mark exact copies."""
        result = np.empty(self.raw.shape)
        convert = kernel.distances if distance else kernel.values
        for rows in slices(len(result), max(1, 2**16 // max(len(right), 1))):
            result[rows] = convert(self.raw[rows], self.own[rows, None], self.other)
            if distance or kernel.normalize:  # where rounding would hide an exact value
                result[rows][left[rows, None] == right] = 0 if distance else 1
        return result


def blocks(
    kernel: Kernel,
    left: Models,
    right: Models | None,
    resources: Resources,
    done: Callable[[slice, slice], bool] = lambda rows, columns: False,
    largest: int | None = None,
) -> Iterator[tuple[slice, slice, Block]]:
    """Yield blocks, in any order. With no `right`, they cover the upper triangle of `left`."""
    other = left if right is None else right
    size = _block_size(kernel, left, right, resources, largest)
    grid = _grid(slices(len(left), size), slices(len(other), size), right is None)
    wanted = [span for span in grid if not done(*span)]
    total = sum(_pairs(span, right is None) for span in wanted)
    with progress(f"Comparing ({kernel.name})", total) as advance:
        if resources.scheduler:
            yield from _on_cluster(kernel, left, right, wanted, resources, advance)
        else:
            yield from _here(kernel, left, right, wanted, resources, advance)


def _block_size(
    kernel: Kernel, left: Models, right: Models | None, resources: Resources, largest: int | None
) -> int:
    """A power of two, so that the blocks of one budget nest in those of another."""
    by_values = math.sqrt(0.15 * resources.budget / 16)
    size = min(by_values, largest or math.inf, LARGEST_BLOCK[resources.device])
    if resources.scheduler and resources.device == "cpu":
        size = min(size, CLUSTER_BLOCK)
    room, each = 0.6 * resources.budget, nbytes(sample(kernel, left))
    if right is None and len(left) <= min(size, room / each):  # one copy serves both sides
        return 2 ** math.ceil(math.log2(len(left)))
    each += each if right is None else nbytes(sample(kernel, right))
    return 2 ** int(math.log2(max(min(size, room / each), 1)))


def _grid(down: list[slice], across: list[slice], symmetric: bool) -> list[RowsAndColumns]:
    """Every cell, or those of the upper triangle."""
    cells = product(down, across)
    return [(row, column) for row, column in cells if not symmetric or column.start >= row.start]


def _pairs(span: RowsAndColumns, symmetric: bool) -> int:
    height, width = (part.stop - part.start for part in span)
    return height * (height + 1) // 2 if symmetric and span[0] == span[1] else height * width


def _here(
    kernel: Kernel,
    left: Models,
    right: Models | None,
    wanted: Iterable[RowsAndColumns],
    resources: Resources,
    advance: Callable[[int], None],
) -> Iterator[tuple[slice, slice, Block]]:
    with threads(resources.workers) as each:
        held: slice | None = None
        for rows, columns in wanted:
            second = None  # each block of models is let go before the next is loaded
            if rows != held:
                first = None
                first, held = prepare(kernel, left[rows], resources, each), rows
            if right is not None or rows != columns:
                second = prepare(kernel, (right or left)[columns], resources, each)
            assert first is not None
            yield rows, columns, compare(kernel, first, second, resources, each, advance)


def compare(
    kernel: Kernel,
    left: Prepared,
    right: Prepared | None,
    resources: Resources,
    each: Map,
    advance: Callable[[int], None] = lambda _: None,
) -> Block:
    """One block, tile by tile. With no `right`, it is `left` against itself, and symmetric."""
    other = left if right is None else right
    raw = np.empty((len(left), len(other)), kernel.dtype)

    def fill(span: RowsAndColumns) -> int:
        rows, columns = span
        tile = to_host(kernel.compare(take(left.arrays, rows), take(other.arrays, columns)))
        if right is None and rows == columns:
            tile = np.triu(tile, 1) + np.triu(tile, 1).T + np.diag(left.own[rows])
        elif right is None:
            raw[columns, rows] = tile.T
        raw[rows, columns] = tile
        return _pairs(span, right is None)

    height, width = _tile_shape(kernel, left.arrays, other.arrays, len(left), resources)
    across = slices(len(other), height if right is None else width)
    tiles = _grid(slices(len(left), height), across, right is None)
    if right is None and resources.device == "cpu":
        tiles = [part for tile in tiles for part in _without_lower_half(tile)]
    for pairs in (each if resources.device == "cpu" else map)(fill, tiles):
        advance(pairs)
    return Block(raw, left.own, other.own)


def _without_lower_half(tile: RowsAndColumns) -> list[RowsAndColumns]:
    """A tile on the diagonal is cut up, so that little is computed twice."""
    rows, columns = tile
    parts = slices(rows.stop - rows.start, DIAGONAL_TILE)
    parts = [slice(rows.start + part.start, rows.start + part.stop) for part in parts]
    return _grid(parts, parts, symmetric=True) if rows == columns else [tile]


def _tile_shape(
    kernel: Kernel, left: Arrays, right: Arrays, rows: int, resources: Resources
) -> tuple[int, int]:
    at_once = resources.workers if resources.device == "cpu" else 1
    room = min(TILE_BYTES[resources.device], resources.budget // (4 * at_once))
    pairs = max(1, room // max(kernel.pair_bytes(left), kernel.pair_bytes(right)))
    if resources.device == "cpu":
        pairs = min(pairs, LARGEST_TILE**2)
    height = min(math.isqrt(pairs), rows)
    return height, pairs // height


def block_task(kernel: Kernel, left: Models, right: Models | None, resources: Resources) -> Block:
    """What a cluster's worker runs: the local path, for one block."""
    span = slice(0, len(left)), slice(0, len(right or left))
    [(_, _, block)] = _here(kernel, left, right, [span], resources, lambda _: None)
    return block


def _on_cluster(
    kernel: Kernel,
    left: Models,
    right: Models | None,
    wanted: list[RowsAndColumns],
    resources: Resources,
    advance: Callable[[int], None],
) -> Iterator[tuple[slice, slice, Block]]:
    from dynkern.compute.cluster import cluster

    alone = replace(resources, jobs=1, memory=resources.budget)

    def arguments(span: RowsAndColumns) -> tuple[object, ...]:
        diagonal = right is None and span[0] == span[1]
        return kernel, left[span[0]], None if diagonal else (right or left)[span[1]], alone

    with cluster(str(resources.scheduler)) as run:
        for span, future in run(block_task, wanted, arguments):
            advance(_pairs(span, right is None))
            yield *span, future.result()

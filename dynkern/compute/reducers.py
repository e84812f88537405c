"""What blocks are gathered into: a whole matrix, or each row's nearest few."""

import numpy as np

from dynkern.compute.blocks import Block, blocks
from dynkern.compute.models import Models
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel
from dynkern.linalg.compiled import compiled


def matrix(kernel: Kernel, left: Models, right: Models | None, resources: Resources) -> Block:
    """All pairs as one block. With no `right`, it is `left` against itself."""
    whole = empty_block(kernel, len(left), len(left if right is None else right))
    for rows, columns, block in blocks(kernel, left, right, resources):
        paste(whole, rows, columns, block, mirrored=right is None)
    return whole


def finished(
    kernel: Kernel, left: Models, right: Models | None, resources: Resources, distance: bool = True
) -> np.ndarray:
    """All distances, or kernel values."""
    digests = left.digests, (left if right is None else right).digests
    return matrix(kernel, left, right, resources).finish(kernel, *digests, distance)


def empty_block(kernel: Kernel, rows: int, columns: int) -> Block:
    return Block(*(np.empty(shape, kernel.dtype) for shape in ((rows, columns), rows, columns)))


def paste(whole: Block, rows: slice, columns: slice, block: Block, mirrored: bool) -> None:
    whole.raw[rows, columns] = block.raw
    whole.own[rows], whole.other[columns] = block.own, block.other
    if mirrored:
        whole.raw[columns, rows] = block.raw.T


def extended(
    kernel: Kernel, models: Models, known: np.ndarray, raw: np.ndarray, resources: Resources
) -> Block:
    """The square block of `models`, given the `raw` values among those at the rows `known`."""
    new = np.setdiff1d(np.arange(len(models)), known)
    whole = np.empty((len(models), len(models)), kernel.dtype)
    whole[np.ix_(known, known)] = raw
    if len(new):
        across = matrix(kernel, models[new], models[known], resources).raw
        whole[np.ix_(new, known)], whole[np.ix_(known, new)] = across, across.T
        whole[np.ix_(new, new)] = matrix(kernel, models[new], None, resources).raw
    return Block(whole, whole.diagonal(), whole.diagonal())


def nearest(
    kernel: Kernel,
    left: Models,
    right: Models | None,
    k: int,
    resources: Resources,
    excluded: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and distances (N, k) of the nearest in `right`, or else in `left`, nearest first.

    `excluded` (N, 2) gives each row a range of columns that count as infinitely far.
    """
    other = left if right is None else right
    found, numbers = NearestLists(len(left), k, excluded), np.arange(max(len(left), len(other)))
    for rows, columns, block in blocks(kernel, left, right, resources, largest=1024):
        D = block.finish(kernel, left.digests[rows], other.digests[columns], distance=True)
        found.offer(numbers[rows], numbers[columns], D)
        if right is None and rows != columns:
            found.offer(numbers[columns], numbers[rows], D.T)
    return found.index, found.distance


class NearestLists:
    """`index` and `distance` (N, k), nearest first; -1 and infinity where there are too few.

    Ties go to the earlier column, in whatever order the columns come. `excluded` (N, 2) gives each
    row a range of columns that it must not have.
    """

    def __init__(self, rows: int, k: int, excluded: np.ndarray | None = None) -> None:
        self.index, self.distance = np.full((rows, k), -1), np.full((rows, k), np.inf)
        self.excluded = np.zeros((rows, 2), np.intp)
        if excluded is not None:
            self.excluded[:] = excluded[:rows]

    def offer(self, rows: np.ndarray, columns: np.ndarray, D: np.ndarray) -> None:
        if self.index.size:
            D = np.ascontiguousarray(D)
            _insert(rows, columns, D, self.excluded, self.index, self.distance)


def least(index: np.ndarray, distance: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """What `NearestLists` comes to, in plain NumPy, when all columns are at hand."""
    order = np.lexsort((index, distance))[:, :k]
    return np.take_along_axis(index, order, 1), np.take_along_axis(distance, order, 1)


@compiled
def _insert(
    rows: np.ndarray,
    columns: np.ndarray,
    D: np.ndarray,
    excluded: np.ndarray,
    index: np.ndarray,
    distance: np.ndarray,
) -> None:
    last = index.shape[1] - 1
    for i in range(len(rows)):
        row = rows[i]
        for j in range(len(columns)):
            value, column = D[i, j], columns[j]
            if value > distance[row, last] or excluded[row, 0] <= column < excluded[row, 1]:
                continue
            place = last
            while place >= 0 and (value, column) < (distance[row, place], index[row, place]):
                if place < last:
                    index[row, place + 1] = index[row, place]
                    distance[row, place + 1] = distance[row, place]
                index[row, place], distance[row, place] = column, value
                place -= 1

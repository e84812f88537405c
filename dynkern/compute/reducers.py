"""What blocks are gathered into: a whole matrix, or each row's nearest few."""

import numpy as np

from dynkern.compute.blocks import Block, blocks
from dynkern.compute.models import Models
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel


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
    barred: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and distances (N, k) of the nearest in `right`, or else in `left`, nearest first.

    `barred` (N, 2) gives each row a range of columns that count as infinitely far.
    """
    other = left if right is None else right
    index, distance = np.full((len(left), k), -1), np.full((len(left), k), np.inf)

    def merge(rows: slice, columns: slice, D: np.ndarray) -> None:
        offered = np.broadcast_to(np.arange(columns.start, columns.stop), D.shape)
        if barred is not None:
            D = np.where((barred[rows, :1] <= offered) & (offered < barred[rows, 1:]), np.inf, D)
        joined = np.hstack([index[rows], offered]), np.hstack([distance[rows], D])
        index[rows], distance[rows] = least(*joined, k)

    for rows, columns, block in blocks(kernel, left, right, resources, largest=1024):
        D = block.finish(kernel, left.digests[rows], other.digests[columns], distance=True)
        merge(rows, columns, D)
        if right is None and rows != columns:
            merge(columns, rows, D.T)
    return index, distance


def least(index: np.ndarray, distance: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k least distances of each row. Ties go to the earlier clip, whatever the blocks."""
    order = np.lexsort((index, distance))[:, :k]
    return np.take_along_axis(index, order, 1), np.take_along_axis(distance, order, 1)

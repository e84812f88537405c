"""Whole matrices of a store, by way of its current matrix where that helps."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from dynkern import __version__
from dynkern.basics.errors import DynkernError
from dynkern.basics.limits import MAX_DENSE_CLIPS
from dynkern.basics.progress import log
from dynkern.basics.wording import Message, Option
from dynkern.compute import reducers
from dynkern.compute.blocks import Block, blocks
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import describe, make_kernel
from dynkern.store.caches import CurrentMatrix, current_kernel, current_values
from dynkern.store.clips import Clips
from dynkern.store.matrix_file import MatrixFile

STREAMED_BLOCK = {"cpu": 512, "cuda": None}  # a kill loses one block: seconds of work


def check_dense(rows: int, columns: int, remedy: str) -> None:
    if rows * columns > MAX_DENSE_CLIPS**2:
        raise DynkernError(
            f"A matrix of {rows:,} by {columns:,} clips is past the limit of {MAX_DENSE_CLIPS:,} "
            f"by {MAX_DENSE_CLIPS:,} in memory. ",
            remedy,
        )


def kernel_in_use(clips: Clips) -> Kernel:
    """The kernel of the current matrix, or else the default."""
    with suppress(DynkernError):  # a later release may have left one that is unknown here
        if saved := current_kernel(clips.store):
            return make_kernel(**saved)
    return make_kernel(clips.manifest.kernel)


def square(clips: Clips, kernel: Kernel, resources: Resources, *, keep: bool) -> Block:
    """All pairs, computing only those that the current matrix lacks. `keep` makes them current."""
    check_dense(len(clips), len(clips), "Use a store with fewer clips.")
    ids, saved = clips.cache_keys, current_values(clips.store, describe(kernel))
    if saved and np.array_equal(saved.ids, ids):
        return Block(saved.raw, saved.raw.diagonal(), saved.raw.diagonal())
    if saved and np.isin(ids, saved.ids).any():
        _, known, old = np.intersect1d(ids, saved.ids, return_indices=True)
        raw, saved = saved.raw[np.ix_(old, old)], None
        block = reducers.extended(kernel, clips.models, known, raw, resources)
    else:
        block = reducers.matrix(kernel, clips.models, None, resources)
    if keep:
        make_current(clips, kernel, block)
    return block


def distances(
    clips: Clips, kernel: Kernel, resources: Resources, *, keep: bool = False
) -> np.ndarray:
    block, digests = square(clips, kernel, resources, keep=keep), clips.models.digests
    return block.finish(kernel, digests, digests, distance=True)


def make_current(clips: Clips, kernel: Kernel, block: Block | None) -> None:
    """Remember the kernel, and its values if they are at hand."""
    raw = block.raw if block else np.zeros((0, 0))
    try:
        CurrentMatrix(describe(kernel), clips.cache_keys[: len(raw)], raw).save(clips.store)
    except OSError as error:
        if kernel != kernel_in_use(clips):
            cause = "it is an export" if clips.store.is_export else error.strerror
            unkept = f"{clips.store.path} cannot keep this matrix ({cause}). "
            remedy = "Give `heatmap` and `embed` the same "
            log.warning(Message(unkept, remedy, Option("kernel"), "."))


def stream_matrix(
    path: Path,
    kernel: Kernel,
    clips: Clips,
    other: Clips | None,
    distance: bool,
    resources: Resources,
) -> np.ndarray:
    """Write the matrix to an HDF5 file block by block, resuming an earlier run, and map it."""
    left, right = clips.models, None if other is None else other.models
    digests = (left if right is None else right).digests
    job = hashlib.sha256(json.dumps([describe(kernel), distance, __version__]).encode())
    job.update(clips.cache_keys.tobytes())
    job.update(b"" if other is None else b"against" + other.cache_keys.tobytes())
    names = clips.names, None if other is None else other.names
    with MatrixFile(path, job.hexdigest()[:12], *names) as file:
        if len(file.done):
            log.info(f"Resuming {path} from where an earlier run stopped.")
        # A small matrix is gathered in memory too, to become the current one.
        is_small = 16 * len(left) ** 2 < resources.budget / 8
        gathered = is_small and right is None and not len(file.done)
        whole = reducers.empty_block(kernel, len(left), len(left)) if gathered else None
        largest = STREAMED_BLOCK[resources.device]
        for rows, columns, block in blocks(kernel, left, right, resources, file.has, largest):
            values = block.finish(kernel, left.digests[rows], digests[columns], distance)
            file.write(rows, columns, values, mirrored=right is None)
            if whole:
                reducers.paste(whole, rows, columns, block, mirrored=True)
        file.finish()
    if right is None:
        make_current(clips, kernel, whole)
    return np.memmap(path, "<f8", "r", file.offset, file.shape)

"""Whole matrices of a store, by way of its current matrix where that helps."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from dynkern.api.choices import (
    choose_kernel,
    kernel_options_in,
)
from dynkern.basics.errors import DynkernError, UsageError
from dynkern.basics.limits import MAX_DENSE_CLIPS
from dynkern.basics.progress import log
from dynkern.basics.wording import Message, Option
from dynkern.compute import reducers
from dynkern.compute.blocks import Block
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import describe, make_kernel
from dynkern.store.clips import Clips
from dynkern.store.current import Current, current_kernel, current_values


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


def named_or_current(clips: Clips, name: str | None, options: Mapping[str, Any]) -> Kernel:
    if name is not None:
        return choose_kernel(name, options, clips.manifest)
    if unused := kernel_options_in(options):
        raise UsageError(
            "The current matrix has no use for ",
            Option(min(unused)),
            ". If that is a kernel's option, name the kernel with ",
            Option("kernel"),
            ".",
        )
    return kernel_in_use(clips)


def square(clips: Clips, kernel: Kernel, resources: Resources, *, keep: bool) -> Block:
    """All pairs, computing only those that the current matrix lacks. `keep` makes them current."""
    check_dense(len(clips), len(clips), "Use a store with fewer clips.")
    ids, saved = clips.table["id"], current_values(clips.store, describe(kernel))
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
    ids = clips.table["id"][: len(block.raw) if block else 0]
    try:
        Current(describe(kernel), ids, block.raw if block else np.zeros((0, 0))).save(clips.store)
    except OSError as error:
        if kernel != kernel_in_use(clips):
            cause = "it is an export" if clips.store.is_export else error.strerror
            unkept = f"{clips.store.path} cannot keep this matrix ({cause}). "
            log.warning(
                Message(unkept, "Give `heatmap` and `embed` the same ", Option("kernel"), ".")
            )

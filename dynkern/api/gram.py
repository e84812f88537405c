"""The matrix of a kernel over a store, in memory or streamed to a file."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dynkern import __version__
from dynkern.api.choices import (
    Other,
    choose_kernel,
    mention_mixed_rates,
    read_against,
    resources_in,
)
from dynkern.api.keywords import KernelOptions, public
from dynkern.api.matrices import check_dense, make_current, square
from dynkern.basics.files import PathLike, whole_file
from dynkern.basics.progress import log
from dynkern.basics.wording import Message, Option
from dynkern.compute import reducers
from dynkern.compute.blocks import blocks
from dynkern.compute.resources import Resources
from dynkern.io.outputs import output_path
from dynkern.io.tables import save_csv
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import describe, title
from dynkern.store.clips import Clips
from dynkern.store.matrix_file import MatrixFile

if TYPE_CHECKING:
    from dynkern.api.collection import Collection

SUFFIXES = (".csv", ".npy", ".npz", ".h5")
STREAMED_BLOCK = {"cpu": 512, "cuda": None}  # a kill loses one block: seconds of work


@dataclass(frozen=True)
class Matrix:
    matrix: np.ndarray  # mapped from the file, when the output is .h5
    clips: list[str]  # the rows
    against: list[str]  # the columns
    kernel: str  # its name, and the flags that differ from its defaults

    def _rows(self) -> Iterator[list[Any]]:
        return ([name, *row.tolist()] for name, row in zip(self.clips, self.matrix, strict=True))


@public
def gram(
    self: "Collection",
    *,
    kernel: str | None = None,
    distance: bool = False,
    against: "Other | None" = None,
    output: PathLike | None = None,
    **options: Unpack[KernelOptions],
) -> Matrix:
    """Kernel values or distances between all clips, or from them to another collection's.

    The result has `matrix`, `clips` (the rows), `against` (the columns) and `kernel`. Without
    `against`, it becomes the current matrix, which `heatmap` and `embed` draw.

    Args:
        kernel: The name of a kernel; by default the store's own.
        distance: Give distances instead of kernel values.
        against: A Collection or a store, for the columns.
        output: A .csv, .npy, .npz or .h5 file. An .h5 is streamed, and resumes after a kill.
    """
    resources = resources_in(options)
    clips = self._clips
    other = None if against is None else read_against(clips, against)
    chosen = choose_kernel(kernel, options, clips.manifest)
    columns = clips if other is None else other
    path = output_path(output, SUFFIXES, clips, columns, options.get("weight")) if output else None
    mention_mixed_rates(clips, columns)
    if path and path.suffix.lower() == ".h5":
        values = _stream(path, chosen, clips, other, distance, resources)
        return Matrix(values, clips.names, columns.names, title(chosen))

    remedy = Message("Stream it to disk with ", Option("output", "FILE.h5"), ".")
    check_dense(len(clips), len(columns), remedy)
    if other is None:
        block = square(clips, chosen, resources, keep=True)
    else:
        block = reducers.matrix(chosen, clips.models, other.models, resources)
    values = block.finish(chosen, clips.models.digests, columns.models.digests, distance)
    result = Matrix(values, clips.names, columns.names, title(chosen))
    if path:
        _save(path, result, with_against=other is not None)
    return result


def _save(path: Path, result: Matrix, with_against: bool) -> None:
    if path.suffix.lower() == ".csv":
        save_csv(path, ["clip", *result.against], result._rows())
        return
    with whole_file(path) as temporary, temporary.open("wb") as file:
        if path.suffix.lower() == ".npy":
            np.save(file, result.matrix)
        else:
            extra: dict[str, Any] = {"against": result.against} if with_against else {}
            np.savez(file, matrix=result.matrix, clips=result.clips, **extra)


def _stream(
    path: Path,
    kernel: Kernel,
    clips: Clips,
    other: Clips | None,
    distance: bool,
    resources: Resources,
) -> np.ndarray:
    left, right = clips.models, None if other is None else other.models
    digests = (left if right is None else right).digests
    job = hashlib.sha256(json.dumps([describe(kernel), distance, __version__]).encode())
    job.update(left.keys.tobytes())
    job.update(b"" if right is None else b"against" + right.keys.tobytes())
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

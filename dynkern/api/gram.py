"""The matrix of a kernel over a store, in memory or streamed to a file."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dynkern import __version__
from dynkern.api import common
from dynkern.api.common import PathLike
from dynkern.api.matrices import check_dense, make_current, square
from dynkern.basics.files import whole_file
from dynkern.basics.progress import log
from dynkern.compute import reducers
from dynkern.compute.blocks import blocks
from dynkern.compute.resources import Resources
from dynkern.io.tables import save_csv
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import describe, title
from dynkern.store.clips import Clips
from dynkern.store.matrix_file import MatrixFile
from dynkern.store.store import Place

STREAMED_BLOCK = {"cpu": 512, "cuda": None}  # a kill loses one block: seconds of work


@dataclass(frozen=True)
class Matrix:
    matrix: np.ndarray  # mapped from the file, when the output is .h5
    clips: list[str]  # the rows
    against: list[str]  # the columns
    kernel: str  # its name, and the flags that differ from its defaults

    def _rows(self) -> Iterator[list[Any]]:
        return ([name, *row.tolist()] for name, row in zip(self.clips, self.matrix, strict=True))


def gram(
    *,
    store: Place = None,
    kernel: str = "blend",
    distance: bool = False,
    against: PathLike | None = None,
    output: PathLike | None = None,
    **options: Any,
) -> Matrix:
    """Kernel values or distances between all clips, or from them to those of another store.

    `options` are the kernel's (see `list_kernels`; `--lambda` is `lambda_`), and `jobs`,
    `memory`, `device` and `scheduler`. Without `against`, the matrix becomes the current one.
    """
    resources = common.take_resources(options)
    path = common.output_path(output, (".csv", ".npy", ".npz", ".h5")) if output else None
    clips = common.read_clips(store)
    other = common.read_against(clips, against) if against else None
    chosen = common.choose_kernel(kernel, options, clips.manifest)
    columns = clips if other is None else other
    common.protect_inputs(path, [clips, columns], options.get("weight"))
    common.mention_mixed_rates(clips, columns)
    if path and path.suffix.lower() == ".h5":
        values = _stream(path, chosen, clips, other, distance, resources)
        return Matrix(values, clips.names, columns.names, title(chosen))

    check_dense(len(clips), len(columns), "Stream it to disk with -o FILE.h5.")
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
    job.update(left.places["id"].tobytes())
    job.update(b"" if right is None else b"against" + right.places["id"].tobytes())
    names = clips.names, None if other is None else other.names
    with MatrixFile(path, job.hexdigest()[:12], *names) as file:
        if len(file.done):
            log.info(f"Resuming {path} from where an earlier run stopped.")
        fits = right is None and not len(file.done) and 16 * len(left) ** 2 < resources.budget / 8
        whole = reducers.empty_block(kernel, len(left), len(left)) if fits else None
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

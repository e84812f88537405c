"""The matrix of a kernel over a store, in memory or streamed to a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from dynkern.api.base import CollectionBase, Other
from dynkern.api.choices import (
    choose_space,
    mention_mixed_rates,
    space_against,
)
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.files import PathLike, open_whole
from dynkern.basics.wording import Message, Option
from dynkern.compute import reducers
from dynkern.compute.matrices import check_dense, square, stream_matrix
from dynkern.io.outputs import output_path
from dynkern.io.tables import save_csv
from dynkern.kernels.table import title

SUFFIXES = (".csv", ".npy", ".npz", ".h5")


@dataclass(frozen=True)
class Matrix:
    matrix: np.ndarray  # mapped from the file, when the output is .h5
    clips: list[str]  # the rows
    against: list[str]  # the columns
    kernel: str  # its name, and the flags that differ from its defaults

    def _rows(self) -> Iterator[list[Any]]:
        return ([name, *row.tolist()] for name, row in zip(self.clips, self.matrix, strict=True))


class GramMixin(CollectionBase):
    @public
    def gram(
        self,
        *,
        kernel: str | None = None,
        distance: bool = False,
        against: Other | None = None,
        output: PathLike | None = None,
        **options: Unpack[KernelOptions],
    ) -> Matrix:
        """Kernel values or distances between all clips, or from them to another collection's.

        The result has `matrix`, `clips` (the rows), `against` (the columns) and `kernel`. Without
        `against`, it becomes the current matrix, which `heatmap` and `embed` draw.

        Args:
            distance: Give distances instead of kernel values.
            against: A Collection or a store, for the columns.
            output: A .csv, .npy, .npz or .h5 file. An .h5 is streamed, and resumes after a kill.
        """
        space = choose_space(self._clips, kernel, options)
        clips, chosen, resources = space.clips, space.kernel, space.resources
        other = None if against is None else space_against(space, against).clips
        columns = clips if other is None else other
        inputs = clips, columns, options.get("weight")
        path = output_path(output, SUFFIXES, *inputs) if output else None
        mention_mixed_rates(chosen, clips, columns)
        if path and path.suffix.lower() == ".h5":
            values = stream_matrix(path, chosen, clips, other, distance, resources)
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
    with open_whole(path) as file:
        if path.suffix.lower() == ".npy":
            np.save(file, result.matrix)
        else:
            extra: dict[str, Any] = {"against": result.against} if with_against else {}
            np.savez(file, matrix=result.matrix, clips=result.clips, **extra)

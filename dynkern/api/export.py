"""A collection for other places: as one file, or as one row of numbers a clip."""

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.basics.arrays import slices
from dynkern.basics.files import PathLike
from dynkern.basics.progress import progress
from dynkern.io.outputs import output_path
from dynkern.io.vectors import SUFFIXES, VectorTable
from dynkern.models.given import VECTOR
from dynkern.models.tangent import REFERENCE_VERSION, tangents
from dynkern.store import rewrite
from dynkern.store.clips import Clips
from dynkern.store.given import having_vectors

BATCH_CLIPS = 4096  # clips loaded at a time


class ExportMixin(CollectionBase):
    def export(self, output: PathLike) -> int:
        """Write the clips as one HDF5 file, which serves as a read-only store.

        Returns the number of clips.

        Args:
            output: A name that ends in .h5.
        """
        clips = self._clips
        path = output_path(output, (".h5", ".hdf5"), clips)
        with progress("Exporting", len(clips)) as advance:
            rewrite.export(clips, path, advance)
        return len(clips)

    def vectors(self, *, output: PathLike | None = None, given: bool = False) -> np.ndarray:
        """A float32 vector for each clip, (N, d). Compare them by Euclidean distance.

        Args:
            output: A .npz, .h5, .csv or .parquet file of the rows and their names, or a .npy.
            given: Return the vectors that you gave instead, for the clips that have one.
        """
        return self._vector_table(output, given).vectors

    def _vector_table(self, output: PathLike | None, given: bool) -> VectorTable:
        clips = self._clips
        path = output_path(output, SUFFIXES, clips) if output else None
        if given or not clips.manifest.has_footage:
            clips = having_vectors(clips)
            table = VectorTable(clips.names, clips.models.load([VECTOR])[VECTOR], None)
        else:
            table = VectorTable(clips.names, _tangents(clips), REFERENCE_VERSION)
        if path:
            table.save(path)
        return table


def _tangents(clips: Clips) -> np.ndarray:
    parts = []
    with progress("Making vectors", len(clips)) as advance:
        for rows in slices(len(clips), BATCH_CLIPS):
            gaussians = clips.models[rows].load(["blend/gaussian"])["blend/gaussian"]
            parts.append(tangents(gaussians).astype(np.float32))
            advance(len(gaussians))
    return np.concatenate(parts)

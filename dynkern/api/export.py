"""A collection for other places: as one file, or as one row of numbers a clip."""

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.basics.arrays import spans
from dynkern.basics.files import PathLike
from dynkern.basics.progress import progress
from dynkern.io.outputs import output_path
from dynkern.io.vectors import SUFFIXES, save_vectors
from dynkern.models.tangent import tangents
from dynkern.store import rewrite

BATCH = 4096  # clips loaded at a time


class ExportMixin(CollectionBase):
    def export(self, output: PathLike) -> int:
        """Write one HDF5 file, which serves as a store that cannot change.

        Returns its clips' number.

        Args:
            output: A name that ends in .h5.
        """
        clips = self._clips
        path = output_path(output, (".h5", ".hdf5"), clips)
        with progress("Exporting", len(clips)) as advance:
            rewrite.export(clips, path, advance)
        return len(clips)

    def vectors(self, *, output: PathLike | None = None) -> np.ndarray:
        """One float32 row a clip, (N, d), to compare by Euclidean distance, also between stores.

        Args:
            output: A .npz or .h5 file of `vectors`, `clips` and `reference_version`; a .csv; a
                .npy.
        """
        clips = self._clips
        path = output_path(output, SUFFIXES, clips) if output else None
        parts = []
        with progress("Making vectors", len(clips)) as advance:
            for rows in spans(len(clips), BATCH):
                gaussians = clips.models[rows].load(["blend/gaussian"])["blend/gaussian"]
                parts.append(tangents(gaussians).astype(np.float32))
                advance(len(gaussians))
        found = np.concatenate(parts)
        if path:
            save_vectors(path, found, clips.names)
        return found

"""One row of numbers a clip, for other tools."""

from typing import TYPE_CHECKING

import numpy as np

from dynkern.basics.arrays import spans
from dynkern.basics.files import PathLike
from dynkern.basics.progress import progress
from dynkern.io.outputs import output_path
from dynkern.io.vectors import SUFFIXES, save_vectors
from dynkern.models.tangent import tangents

if TYPE_CHECKING:
    from dynkern.api.collection import Collection

BATCH = 4096  # clips loaded at a time


def vectors(self: "Collection", *, output: PathLike | None = None) -> np.ndarray:
    """One float32 row a clip, (N, d), to compare by Euclidean distance, also between stores.

    Args:
        output: A .npz or .h5 file of `vectors`, `clips` and `reference_version`; a .csv; a .npy.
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

"""One row of numbers a clip, in the formats that other tools load."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from dynkern.basics.files import whole_file
from dynkern.io.tables import save_csv
from dynkern.models.tangent import REFERENCE_VERSION
from dynkern.store import hdf5

SUFFIXES = (".npz", ".npy", ".csv", ".h5")


def vector_columns(vectors: np.ndarray) -> list[str]:
    """The version is in the headings, so that every column after the first is a coordinate."""
    return ["clip", *(f"v{REFERENCE_VERSION}_{at}" for at in range(vectors.shape[1]))]


def vector_rows(vectors: np.ndarray, names: Sequence[str]) -> Iterator[list[str | float]]:
    for name, row in zip(names, vectors, strict=True):
        yield [name, *map(float, row.astype(str))]  # no more digits than float32 has


def save_vectors(path: Path, vectors: np.ndarray, names: Sequence[str]) -> None:
    suffix = path.suffix.lower()
    if suffix == ".csv":
        save_csv(path, vector_columns(vectors), vector_rows(vectors, names))
    elif suffix == ".h5":
        with whole_file(path) as temporary, hdf5.writing(temporary) as (file, _):
            hdf5.write_names(file, "clips", names)
            file["vectors"], file["reference_version"] = vectors, REFERENCE_VERSION
    else:
        with whole_file(path) as temporary, temporary.open("wb") as stream:
            if suffix == ".npy":
                np.save(stream, vectors)
            else:
                np.savez(stream, vectors=vectors, clips=names, reference_version=REFERENCE_VERSION)

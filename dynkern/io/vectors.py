"""Writing one row of numbers a clip, in the formats that other tools load."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dynkern.basics.files import open_whole, whole_file
from dynkern.io.parquet import write_parquet
from dynkern.io.tables import save_csv
from dynkern.store import hdf5

SUFFIXES = (".npz", ".npy", ".csv", ".h5", ".parquet")


@dataclass(frozen=True)
class VectorTable:
    names: Sequence[str]
    vectors: np.ndarray
    version: int | None  # of the reference, unless the vectors are the user's own

    @property
    def columns(self) -> list[str]:
        """The version is in the headings, so that every column after the first is a coordinate."""
        prefix = "given" if self.version is None else f"v{self.version}"
        return ["clip", *(f"{prefix}_{at}" for at in range(self.vectors.shape[1]))]

    def rows(self) -> Iterator[list[str | float]]:
        for name, row in zip(self.names, self.vectors, strict=True):
            yield [name, *map(float, row.astype(str))]  # no more digits than float32 has

    def save(self, path: Path) -> None:
        suffix = path.suffix.lower()
        version: dict[str, Any] = {"reference_version": self.version} if self.version else {}
        if suffix == ".csv":
            save_csv(path, self.columns, self.rows())
        elif suffix == ".h5":
            with whole_file(path) as temporary, hdf5.writing(temporary) as (file, _):
                hdf5.write_names(file, "clips", self.names)
                file.update({"vectors": self.vectors, **version})
        else:
            with open_whole(path) as stream:
                if suffix == ".npy":
                    np.save(stream, self.vectors)
                elif suffix == ".npz":
                    np.savez(stream, vectors=self.vectors, clips=self.names, **version)
                else:
                    same = {key: [value] * len(self.names) for key, value in version.items()}
                    write_parquet(stream, {"clip": self.names, "vector": self.vectors, **same})

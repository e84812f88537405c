"""One thing to read: a file, numbered pictures, or an array in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dynkern.basics.errors import InputError
from dynkern.video import fingerprints
from dynkern.video.sequences import frame_files

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Source:
    name: str  # the path as given, joined with the part below a given folder
    path: str  # resolved; a pattern such as `left_*.png` where a folder holds several sequences
    fingerprint: str
    pictures: tuple[Path, ...] = field(default=(), compare=False, repr=False)  # in order
    array: "np.ndarray | None" = field(default=None, compare=False, repr=False)

    @classmethod
    def at(cls, path: str, name: str | None = None) -> Self:
        """What a stored path holds today. Raises OSError if it is gone or cannot be read."""
        if pictures := frame_files(path):
            return cls.of_pictures(name or path, path, pictures)
        return cls.of_file(name or path, path)

    @classmethod
    def of_file(cls, name: str, path: str) -> Self:
        return cls(name, path, fingerprints.of_file(path))

    @classmethod
    def of_pictures(cls, name: str, path: str, pictures: Sequence[Path]) -> Self:
        return cls(name, path, fingerprints.of_pictures(pictures), tuple(pictures))

    @classmethod
    def of_array(cls, name: str, array: "ArrayLike") -> Self:
        """Frames or feature vectors, read as the same `.npy` file would be. Its path is `name`."""
        import numpy as np

        try:
            values = np.asarray(array)
        except ValueError as error:
            raise InputError(f"{name} has parts of different shapes. Make them alike.") from error
        if values.dtype.kind not in "biuf":
            raise InputError(f"{name} holds values of type {values.dtype}. Give real numbers.")
        return cls(name, name, fingerprints.of_array(values), array=values)

"""What every model offers. A model is of one clip, or of a whole file."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays

if TYPE_CHECKING:
    from dynkern.video.clip import Clip, Recording, Sight
    from dynkern.video.settings import FitSettings


class Field(NamedTuple):
    """One array of a model. Its shape is the same throughout a store."""

    name: str  # in the store and in an export, such as "pixels/A"
    dtype: type[np.generic]  # or a family of types, such as np.floating
    ragged: bool = False  # but for its first axis, which then may have any length


class Model(ABC):
    """An instance serves one file."""

    name: ClassVar[str]
    version: ClassVar[int]  # raise it when old arrays no longer compare with new ones
    scope: ClassVar[str]
    arrays: ClassVar[tuple[Field, ...]]
    of_frames: ClassVar[bool] = True  # can it be fitted to pictures?
    of_features: ClassVar[bool] = True  # and to feature vectors?

    @classmethod
    def names(cls) -> tuple[str, ...]:
        return tuple(field.name for field in cls.arrays)

    @classmethod
    def suits(cls, features: bool) -> bool:
        return cls.of_features if features else cls.of_frames

    @classmethod
    def checked(cls, arrays: Arrays) -> Arrays:
        """Hold a fit to what the model declares, before it is stored for good."""
        typed = all(np.issubdtype(arrays[field.name].dtype, field.dtype) for field in cls.arrays)
        if not typed or len(arrays) != len(cls.arrays):
            found = {name: array.dtype.name for name, array in arrays.items()}
            raise TypeError(f"the model {cls.name} gave {found}, which it does not declare")
        return arrays


class ClipModel(Model):
    scope = "clip"

    @abstractmethod
    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        """The arrays of one clip."""

    @classmethod
    def listed(cls, arrays: Arrays) -> dict[str, float]:
        """The columns of the store's catalog that this model fills in."""
        return {}

    @classmethod
    def mirror(cls, name: str, stack: np.ndarray, settings: FitSettings) -> np.ndarray:
        """One array of many clips of frames, as if they were flipped left to right."""
        return stack


class FileModel(Model):
    scope = "file"

    @abstractmethod
    def see(self, sight: Sight) -> None:
        """Take in the next frame. Every decoded frame comes by, so this must be cheap."""

    @abstractmethod
    def finish(self, recording: Recording) -> Arrays:
        """The arrays of the file."""

"""What every model offers. A model is of one clip, or of a whole file."""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays

if TYPE_CHECKING:
    from dynkern.video.clip import Clip, Recording
    from dynkern.video.frames import Frame
    from dynkern.video.settings import FitSettings
    from dynkern.video.sound import SoundBlock


class Field(NamedTuple):
    """One array of a model. Its shape is the same throughout a store."""

    name: str  # in the store and in an export, such as "pixels/A"
    dtype: type[np.generic]  # or a family of types, such as np.floating
    ragged: bool = False  # but for its first axis, which then may have any length


class Input(Enum):
    """What a model can read. A file is decoded only as far as the models that it lacks need."""

    GREY = auto()  # `Clip.frames`, or `FileModel.see`; feature vectors come the same way
    COLOUR = auto()  # `Clip.colours`, or the colours of the frames in `FileModel.see`
    SOUND = auto()  # `Clip.sound`, or `FileModel.hear`
    KEY_FRAMES = auto()  # `FileModel.see_key_frame`
    CONTAINER = auto()  # the `Recording` in `FileModel.finish`


class Model(ABC):
    """An instance serves one file."""

    name: ClassVar[str]
    version: ClassVar[int]  # raise it when old arrays no longer compare with new ones
    scope: ClassVar[str]
    arrays: ClassVar[tuple[Field, ...]]
    reads: ClassVar[frozenset[Input]] = frozenset({Input.GREY})  # none: given, and never fitted
    by_default: ClassVar[bool] = True  # or else it is fitted only when it is asked for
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

    def see(self, frame: Frame, small: np.ndarray) -> None:
        """Take in the next frame, without its bars. Every frame comes by, so this must be cheap.

        `small` is its grey at 64 × 48, as `Frame.values` gives it, or its feature vector. Unless
        the model reads colour, a long file's `frame` may have to be decoded again, except at the
        times of `timing.DetailSchedule`.
        """
        raise NotImplementedError

    def see_key_frame(self, frame: Frame) -> None:
        """Take in the next key frame."""
        raise NotImplementedError

    def hear(self, block: SoundBlock) -> None:
        """Take in the next second or so of the first sound track."""
        raise NotImplementedError

    @abstractmethod
    def finish(self, recording: Recording) -> Arrays:
        """The arrays of the file."""

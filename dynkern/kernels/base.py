"""What every kernel on stored clips offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from dynkern.basics.arrays import Array, Arrays, length, slices, take
from dynkern.models.given import VECTOR
from dynkern.models.table import MODELS


class Sketch(NamedTuple):
    """How to make a short vector for each clip, whose Euclidean distances are like a kernel's."""

    array: str  # the name of the stored array that it is made from
    convert: Callable[[np.ndarray], np.ndarray]  # from a stack of those, to vectors (N, d)
    cache: str | None = None  # a name to keep them under in the store, if they are slow to make
    scale: float = 1  # against the kernel's other sketches
    is_partial: bool = False  # does it leave out something that the kernel counts?


@dataclass(frozen=True, kw_only=True)
class Kernel(ABC):
    """A kernel's fields are its options.

    `compare` gives raw values, and `values` and `distances` finish them. Here raw values are
    inner products; `own` is each clip's raw value against itself, shaped to broadcast.
    """

    name: ClassVar[str]
    advice: ClassVar[str]  # when to choose it, for `dynkern kernels`
    definite: ClassVar[bool] = True  # are its matrices positive semi-definite?
    dtype: ClassVar[type[np.generic]] = np.float64  # of the raw values

    normalize: bool = False

    @property
    @abstractmethod
    def models(self) -> tuple[str, ...]:
        """Names of the fitted models that it compares."""

    @property
    def needs(self) -> tuple[str, ...]:
        """Names of the arrays that `prepare` reads: all of those models', unless fewer will do."""
        return tuple(name for model in self.models for name in MODELS[model].names())

    @property
    def uses_vectors(self) -> bool:
        """Does it compare the vectors that the user gave, which some clips may lack?"""
        return VECTOR in self.needs

    @property
    def sketch(self) -> tuple[Sketch, ...]:
        """The parts of the vector that shortlists clips. With none, all pairs are compared."""
        return ()

    @abstractmethod
    def prepare(self, models: Arrays) -> Arrays:
        """Do the work that concerns one model, for a stack of them, in NumPy."""

    @abstractmethod
    def compare(self, left: Arrays, right: Arrays) -> Array:
        """Raw values (I, J) between two stacks of prepared models, in NumPy or CuPy."""

    @abstractmethod
    def pair_bytes(self, prepared: Arrays) -> int:
        """Working memory that `compare` needs for each pair, roughly."""

    def own(self, prepared: Arrays) -> np.ndarray:
        """Each prepared model's raw value against itself, in NumPy."""
        # A tile of four wastes a little arithmetic, and saves far more in calls.
        groups = (take(prepared, rows) for rows in slices(length(prepared), 4))
        return np.concatenate([self.compare(group, group).diagonal() for group in groups])

    def values(self, raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        if not self.normalize:
            return raw
        # A clip of norm zero has no direction: it is like its own kind and unlike all others.
        scale = np.sqrt(np.maximum(own, 0)) * np.sqrt(np.maximum(other, 0))
        both_zero = ((own <= 0) & (other <= 0)).astype(float)
        return np.divide(raw, scale, out=both_zero, where=scale > 0).clip(-1, 1)

    def distances(self, raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        if self.normalize:
            squared = 2 - 2 * self.values(raw, own, other)
        else:
            squared = own + other - 2 * raw
        return np.sqrt(np.maximum(squared, 0))


@dataclass(frozen=True, kw_only=True)
class DivergenceKernel(Kernel):
    """A kernel with K(x, x) = 1, whose raw values are -ln K. The distance is their root."""

    def own(self, prepared: Arrays) -> np.ndarray:
        return np.zeros(length(prepared))

    def values(self, raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.exp(-np.maximum(raw, 0))

    def distances(self, raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(raw, 0))

"""Kernels on the vectors that the user gave: alone, and joined with the blend."""

from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import Array, Arrays, slices
from dynkern.basics.limits import check_range
from dynkern.basics.wording import Option
from dynkern.kernels.base import Kernel, Sketch
from dynkern.kernels.blend import BlendKernel
from dynkern.models.given import VECTOR

ROUNDING = 1e-13  # a cosine this close to 1 is that of equal directions
# On real video, the blend's sketches lie about this many times as far apart as its distances.
SKETCH_STRETCH = 3.7


@dataclass(frozen=True, kw_only=True)
class Cosine(Kernel):
    """k = uᵀu' between the given vectors at unit length, so the distance is ‖u - u'‖."""

    name = "cosine"
    advice = "Your own vectors, such as CLIP's, which `fit --vectors` stores."

    @property
    def models(self) -> tuple[str, ...]:
        return ()

    @property
    def needs(self) -> tuple[str, ...]:
        return (VECTOR,)

    @property
    def sketch(self) -> tuple[Sketch, ...]:
        return (Sketch(VECTOR, _sketches),)

    def prepare(self, models: Arrays) -> Arrays:
        return {"unit": _at_unit_length(models[VECTOR])}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        return _cosines(left, right)

    def own(self, prepared: Arrays) -> np.ndarray:
        return np.ones(len(prepared["unit"]))

    def pair_bytes(self, prepared: Arrays) -> int:
        return 3 * 8


@dataclass(frozen=True, kw_only=True)
class Joint(BlendKernel):
    """The squared distance is (1 - w) times the blend's plus w times the cosine kernel's."""

    name = "joint"
    advice = "The blend and your own vectors together. `evaluate` compares weights."

    vector_weight: float = 0.5  # w

    def __post_init__(self) -> None:
        check_range(Option("vector_weight"), self.vector_weight, 0, 1)

    @property
    def needs(self) -> tuple[str, ...]:
        return (*super().needs, VECTOR)

    @property
    def sketch(self) -> tuple[Sketch, ...]:
        [motion], w = super().sketch, self.vector_weight
        vectors = Sketch(VECTOR, _sketches, scale=w**0.5)
        return motion._replace(scale=(1 - w) ** 0.5 / SKETCH_STRETCH), vectors

    def prepare(self, models: Arrays) -> Arrays:
        return super().prepare(models) | {"unit": _at_unit_length(models[VECTOR])}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        w = self.vector_weight
        return (1 - w) * super().compare(left, right) + w * (2 - 2 * _cosines(left, right))

    def pair_bytes(self, prepared: Arrays) -> int:
        return super().pair_bytes(prepared) + 3 * 8


def _at_unit_length(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _cosines(left: Arrays, right: Arrays) -> Array:
    cosines = left["unit"] @ right["unit"].T
    cosines[cosines > 1 - ROUNDING] = 1
    return cosines


def _sketches(vectors: np.ndarray) -> np.ndarray:
    parts = slices(len(vectors), 1024)
    return np.concatenate([_at_unit_length(vectors[part]).astype(np.float16) for part in parts])

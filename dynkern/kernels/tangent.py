"""The blend as a plain inner product."""

from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import Array, Arrays
from dynkern.kernels.base import Kernel
from dynkern.models.tangent import tangents


@dataclass(frozen=True, kw_only=True)
class Tangent(Kernel):
    """k = vᵀv' between the rows that `vectors` gives, so the distance is ‖v - v'‖."""

    name = "tangent"
    advice = "As accurate as the blend, and faster for thousands of clips. A Euclidean distance."

    @property
    def models(self) -> tuple[str, ...]:
        return ("blend",)

    def prepare(self, models: Arrays) -> Arrays:
        return {"vectors": tangents(models["blend/gaussian"])}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        return left["vectors"] @ right["vectors"].T

    def own(self, prepared: Arrays) -> np.ndarray:
        return np.vecdot(prepared["vectors"], prepared["vectors"])

    def pair_bytes(self, prepared: Arrays) -> int:
        return 3 * 8

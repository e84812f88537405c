"""The default kernel."""

from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import Array, Arrays, spans
from dynkern.kernels.base import DivergenceKernel
from dynkern.linalg.gaussians import divergences, log_determinants, pair_bytes, unpack

BATCH = 256  # models unpacked at a time


@dataclass(frozen=True, kw_only=True)
class Blend(DivergenceKernel):
    """K = ∫ √(p p') between Gaussians over tuples of texture, flow and place."""

    name = "blend"
    advice = "The default, and the most accurate on most footage."

    @property
    def models(self) -> tuple[str, ...]:
        return ("blend",)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("blend/gaussian",)

    def prepare(self, models: Arrays) -> Arrays:
        packed = models["blend/gaussian"]
        log_det = [
            log_determinants(unpack(packed[batch])[:, :-1, :-1])
            for batch in spans(len(packed), BATCH)
        ]
        return {"packed": packed, "log_det": np.concatenate(log_det)}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        return divergences(left["packed"], left["log_det"], right["packed"], right["log_det"])

    def pair_bytes(self, prepared: Arrays) -> int:
        return pair_bytes(prepared["packed"])

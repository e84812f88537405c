"""The Bhattacharyya kernel between motion bags."""

from dataclasses import dataclass

from dynkern.basics.arrays import Array, Arrays
from dynkern.kernels.base import DivergenceKernel
from dynkern.linalg.gaussians import border, divergences, log_determinants


@dataclass(frozen=True, kw_only=True)
class Bhattacharyya(DivergenceKernel):
    """K = ∫ √(p p') between the Gaussians of two bags, multiplied over the scales."""

    name = "bhattacharyya"
    advice = "The same kind of motion, wherever it is in the frame and whenever it happens."

    @property
    def models(self) -> tuple[str, ...]:
        return ("bag",)

    def prepare(self, models: Arrays) -> Arrays:
        mean, covariance = models["bag/mean"], models["bag/covariance"]
        return {"gaussians": border(mean, covariance), "log_det": log_determinants(covariance)}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        parts = divergences(
            left["gaussians"], left["log_det"], right["gaussians"], right["log_det"]
        )
        return parts.sum(axis=-1)

    def pair_bytes(self, prepared: Arrays) -> int:
        _, scales, size, _ = prepared["gaussians"].shape
        return 3 * 8 * scales * size**2

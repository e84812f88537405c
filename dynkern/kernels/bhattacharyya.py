"""The Bhattacharyya kernel between motion bags."""

from dataclasses import dataclass

from dynkern.basics.arrays import Array, Arrays
from dynkern.kernels.base import DivergenceKernel
from dynkern.linalg.gaussians import border, divergences, log_determinants, pack, pair_bytes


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
        return {"packed": pack(border(mean, covariance)), "log_det": log_determinants(covariance)}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        return sum(
            divergences(
                left["packed"][:, scale],
                left["log_det"][:, scale],
                right["packed"][:, scale],
                right["log_det"][:, scale],
            )
            for scale in range(left["packed"].shape[1])
        )

    def pair_bytes(self, prepared: Arrays) -> int:
        return pair_bytes(prepared["packed"])

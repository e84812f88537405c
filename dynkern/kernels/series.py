"""The default kernel for series of feature vectors."""

from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import Array, Arrays, namespace
from dynkern.kernels.base import DivergenceKernel, Sketch
from dynkern.linalg.gaussians import divergences, log_determinants, pair_bytes, unpack

LEVELS_WEIGHT = 0.2  # the most that levels add, so they never outweigh a clear change of pitch
HALFWAY_DIVERGENCE = 0.15  # the divergence, for each dimension, at which they add half of that


@dataclass(frozen=True, kw_only=True)
class SeriesKernel(DivergenceKernel):
    """-ln K = ‖v - v'‖² + 0.2 B / (B + 0.15 k), for the vectors v of two series' dynamics.

    B is the Bhattacharyya divergence between the k-dimensional Gaussians of their rows, which hold
    levels, spreads and correlations, less what chance alone gives at the two lengths. Without the
    `background`, that term is left out.
    """

    name = "series"
    advice = "The default for feature vectors: the same dynamics, whatever the phase and length."
    definite = False  # except without the `background`

    background: bool = True

    @property
    def models(self) -> tuple[str, ...]:
        return ("series",)

    @property
    def sketch(self) -> tuple[Sketch, ...]:
        return (Sketch("series/dynamics", lambda v: v.astype(np.float16), is_partial=True),)

    def prepare(self, models: Arrays) -> Arrays:
        vectors = models["series/dynamics"].astype(np.float64)
        prepared = {"vectors": vectors, "norms": np.vecdot(vectors, vectors)}
        if self.background:
            packed = models["series/gaussian"]
            covariances = unpack(packed)[:, :-1, :-1]
            k = covariances.shape[1]
            prepared |= {
                "packed": packed,
                "log_det": log_determinants(covariances),
                "halfway": np.full(len(packed), HALFWAY_DIVERGENCE * k),
                # Each of the k (k + 3) / 2 numbers that T rows estimate adds 1 / 8T, on average.
                "chance": k * (k + 3) / 16 / models["series/rows"],
            }
        return prepared

    def compare(self, left: Arrays, right: Arrays) -> Array:
        total = left["norms"][:, None] + right["norms"] - 2 * left["vectors"] @ right["vectors"].T
        if self.background:
            B = divergences(left["packed"], left["log_det"], right["packed"], right["log_det"])
            B = namespace(B).maximum(B - left["chance"][:, None] - right["chance"], 0)
            total += LEVELS_WEIGHT * B / (B + right["halfway"])
        return total

    def pair_bytes(self, prepared: Arrays) -> int:
        return 4 * 8 + (pair_bytes(prepared["packed"]) if self.background else 0)

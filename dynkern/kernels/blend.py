"""The default kernel, and its form as a plain inner product."""

from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import Array, Arrays, slices
from dynkern.kernels.base import DivergenceKernel, Kernel, Sketch
from dynkern.linalg.gaussians import divergences, log_determinants, pair_bytes, unpack
from dynkern.linalg.spectra import root
from dynkern.models.tangent import REFERENCE_VERSION, is_of_frames, tangents

BATCH_MODELS = 256  # models unpacked at a time


@dataclass(frozen=True, kw_only=True)
class BlendKernel(DivergenceKernel):
    """K = ∫ √(p p') between Gaussians over tuples of texture, flow and place."""

    name = "blend"
    advice = "The default, and the most accurate on most footage."

    @property
    def models(self) -> tuple[str, ...]:
        return ("blend",)

    @property
    def needs(self) -> tuple[str, ...]:
        return ("blend/gaussian",)

    @property
    def sketch(self) -> tuple[Sketch, ...]:
        return (Sketch("blend/gaussian", gaussian_sketches, f"sketches-{REFERENCE_VERSION}"),)

    def prepare(self, models: Arrays) -> Arrays:
        packed = models["blend/gaussian"]
        log_det = [
            log_determinants(unpack(packed[batch])[:, :-1, :-1])
            for batch in slices(len(packed), BATCH_MODELS)
        ]
        return {"packed": packed, "log_det": np.concatenate(log_det)}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        return divergences(left["packed"], left["log_det"], right["packed"], right["log_det"])

    def pair_bytes(self, prepared: Arrays) -> int:
        return pair_bytes(prepared["packed"])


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


def gaussian_sketches(gaussians: np.ndarray) -> np.ndarray:
    """Vectors in half precision, of the blend's packed Gaussians (N, n)."""
    convert = tangents if is_of_frames(gaussians) else _roots
    found, largest = np.empty(gaussians.shape, np.float16), np.finfo(np.float16).max
    for batch in slices(len(gaussians), BATCH_MODELS):
        found[batch] = convert(gaussians[batch]).clip(-largest, largest)
    return found


def _roots(gaussians: np.ndarray) -> np.ndarray:
    """Features have no known spread, and so no good reference. μ and Σ^½ share their unit."""
    B = unpack(gaussians)
    B[:, :-1, :-1] = root(B[:, :-1, :-1])
    B[:, -1] /= 2**0.5
    rows, columns = np.tril_indices(B.shape[-1])
    return B[:, rows, columns] * np.where(rows == columns, 1, 2**0.5)

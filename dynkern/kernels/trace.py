"""The trace kernel: the expected, discounted sum of products of two clips' frames."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from dynkern.basics.arrays import Array, Arrays, namespace
from dynkern.kernels.arma import PixelTrajectoryKernel
from dynkern.linalg import tiles


@dataclass(frozen=True, kw_only=True)
class Trace(PixelTrajectoryKernel):
    """k = Σ γᵗ E y[t]ᵀ W y'[t] = ⟨X, CᵀWC'⟩ + background + √(r r') tr W / (1-γ)."""

    name = "trace"
    advice = "The same scene from the same camera. On patches: the same motion anywhere."
    patch_defaults: ClassVar[dict[str, Any]] = {
        "lambda_": 0.1,
        "noise": "independent",
        "start": "stationary",
        "normalize": True,
    }

    def prepare_view(self, model: Arrays) -> Arrays:
        prepared = self.dynamics(model) | self.outputs(model["C"].mT)
        if self.noise == "shared":
            total = model["C"].shape[1] if self.weight is None else sum(self.weight)
            prepared["grain"] = np.sqrt(model["r"] * total / (1 - self.gamma))
        if self.background:
            prepared |= self._background(model, prepared["x0"])
        return prepared

    def _background(self, model: Arrays, x0: np.ndarray) -> Arrays:
        """Vectors b and u for which the background adds `bᵀu' + uᵀb'`.

        This equals one more constant state, but keeps the largest term out of float32, where
        its rounding would swamp the distance between clips of one scene.
        """
        resolvent = np.eye(x0.shape[1]) - self.gamma * model["A"]
        summed = np.linalg.solve(resolvent, x0[..., None])  # Σ γᵗ x[t]
        motion = (model["C"] @ summed.astype(model["C"].dtype))[..., 0]
        b = model["mean"].astype(np.float64)
        return {"b": self.weighted(b), "u": self.weighted(motion + b / (2 - 2 * self.gamma))}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        if self.is_plain(left):
            k = self.traces(left, right, tiles.products(left["Ct"], right["Ct"]))
        else:
            k = tiles.inner(*self.moments_and_overlap(left, right))
        if self.noise == "shared":
            k += left["grain"][:, None] * right["grain"]
        if self.background:
            k += left["b"] @ right["u"].T + left["u"] @ right["b"].T
        return k

    def pair_bytes(self, prepared: Arrays) -> int:
        Ct = prepared["Ct"]
        if self.is_plain(prepared) and namespace(Ct) is np:  # only the product is held
            return Ct.itemsize * Ct.shape[1] ** 2 + 100
        return super().pair_bytes(prepared)

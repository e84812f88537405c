"""The trace kernel between systems that are linear in the feature space of a base kernel κ."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from dynkern.basics.arrays import Array, Arrays, namespace, stack, take
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.wording import Option
from dynkern.kernels.arma import TrajectoryKernel
from dynkern.linalg import tiles
from dynkern.linalg.arma import fit_arma
from dynkern.linalg.spectra import whitener
from dynkern.models.pixels import arma_arrays


@dataclass(frozen=True, kw_only=True)
class Nonlinear(TrajectoryKernel):
    """Each clip is refitted on the span of a few landmark frames Y in feature space.

    Then `C = Φ(Y) α` and `G = αᵀ κ(Y, Y') α'`. Frames are rebuilt from the stored states, as
    `b + C x[t]`. The RBF is `exp(-mean (y - y')² / 2 width²)`, with `width` in grey levels 0..1.
    """

    name = "nonlinear"
    advice = "As trace, when near frames should count and far ones should all count alike."
    parts = ("C", "mean", "states", "follows")
    patch_defaults: ClassVar[dict[str, Any]] = {"noise": "independent", "normalize": True}

    lambda_: float = 0.1
    start: str = "stationary"
    base: str = "rbf"
    width: float = 0.2
    landmarks: int = 24

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice(Option("base"), self.base, ("rbf", "linear"))
        if self.base == "linear" and self.width != Nonlinear.width:
            raise UsageError(
                "A linear base has no use for ",
                Option("width"),
                ". Drop it, or use ",
                Option("base", "rbf"),
                ".",
            )
        check_range(Option("width"), self.width, 1e-6, 1e9)
        check_range(Option("landmarks"), self.landmarks, 2, 256)

    def prepare_view(self, model: Arrays) -> Arrays:
        lifted = stack([self._lift(take(model, i)) for i in range(len(model["C"]))])
        Ct = np.concatenate([model["mean"][:, None], model["C"].mT], axis=1)
        Ct = np.ascontiguousarray(Ct, np.float64)  # α magnifies rounding
        level = np.full(len(Ct), float(self.background and self.view == "pixels"))
        points = lifted["points"]
        norms = np.einsum("ila,iab,ilb->il", points, Ct @ Ct.mT, points)
        frames = {"Ct": Ct, "points": points, "norms": norms, "alpha": lifted["alpha"]}
        return frames | self.dynamics(_view(lifted), level)

    def _lift(self, model: Arrays) -> Arrays:
        """Fit one clip in feature space. `points` are its landmarks on the basis [b C]."""
        X, order = model["states"].astype(np.float64), model["C"].shape[1]
        basis = np.column_stack([model["mean"], model["C"]]).astype(np.float64)
        frames = np.column_stack([np.ones(len(X)), X])
        chosen = np.linspace(0, len(X) - 1, self.landmarks).round().astype(int)
        images = frames @ (basis.T @ basis)
        norms = np.einsum("ta,ta->t", images, frames)
        K = self._base(images @ frames[chosen].T, norms[:, None] + norms[chosen], len(basis))
        white = whitener(K[chosen], tolerance=1e-10)
        centered = self.view == "patches" or model["mean"].any()
        arma, _ = fit_arma(K @ white.T, model["follows"] > 0, order, center=bool(centered))
        C = np.pad(arma.C, ((0, 0), (0, order - arma.order)))
        alpha = np.column_stack([arma.mean, C]).T @ white
        return arma_arrays(arma, "lifted", order) | {"points": frames[chosen], "alpha": alpha}

    def _base(self, products: Array, norms: Array, pixels: int) -> Array:
        """κ, from `yᵀy'` and `yᵀy + y'ᵀy'`."""
        if self.base == "linear":
            return products
        xp = namespace(products)
        return xp.exp(xp.minimum(products - norms / 2, 0) / (pixels * self.width**2))

    def compare(self, left: Arrays, right: Arrays) -> Array:
        overlap = tiles.products(left["Ct"], right["Ct"])
        products = tiles.sandwich(left["points"], overlap, right["points"])
        norms = left["norms"][:, :, None, None] + right["norms"]
        K = self._base(products, norms, left["Ct"].shape[2])
        G = tiles.sandwich(left["alpha"], K, right["alpha"])
        return self.traces(left, right, G)

    def pair_bytes(self, prepared: Arrays) -> int:
        return super().pair_bytes(prepared) + 4 * 8 * self.landmarks**2


def _view(lifted: Arrays) -> Arrays:
    return {name.removeprefix("lifted/"): array for name, array in lifted.items()}

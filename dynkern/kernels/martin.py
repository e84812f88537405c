"""Martin's distance, from the angles between observability subspaces, and the cepstral kernel."""

import math
from dataclasses import dataclass

import numpy as np

from dynkern.basics.arrays import Array, Arrays, namespace
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import MAX_ORDER, check_range
from dynkern.basics.wording import Option
from dynkern.kernels.arma import (
    MAX_RATE,
    ArmaKernel,
    WeightedKernel,
    check_rate,
    spectral_radius,
)
from dynkern.kernels.base import DivergenceKernel
from dynkern.linalg import tiles
from dynkern.linalg.arma import MAX_RADIUS
from dynkern.linalg.spectra import whitener

# -ln cos²θ charged for a state that the other clip lacks. Unrelated clips average about 6 to 10
# a state, so a clip of low order is far from all others instead of near.
UNMATCHED_STATE_COST = 16.0
MAX_POLE_SIZE = 0.9995  # Up to this, the doubling steps for MAX_RADIUS still give the full sum.


@dataclass(frozen=True, kw_only=True)
class Martin(WeightedKernel, DivergenceKernel):
    """K = ∏ cos²θ = det(M₁⁻¹ M M₂⁻¹ Mᵀ), where M = AᵀMA' + CᵀWC'."""

    name = "martin"
    advice = "The same motion in the same place, whatever the background and the first frame."
    definite = False  # except among clips of one order
    parts = ("A", "C")

    def prepare_view(self, model: Arrays) -> Arrays:
        if (radius := spectral_radius(model["A"])) > MAX_POLE_SIZE:
            raise UsageError(
                f"A clip has a pole of size {radius:.6g}, and the martin kernel needs responses "
                "that die away. Choose another kernel, or fit a new store with ",
                Option("stabilize", "unstable"),
                ".",
            )
        Ct = np.ascontiguousarray(self.weighted(model["C"].mT))
        if self.view == "pixels" and Ct.shape[2] < MAX_ORDER:  # few outputs make M ill-conditioned
            Ct = Ct.astype(np.float64)
        powers = tiles.doubling_powers(model["A"].mT, MAX_RADIUS)
        exact = Ct.astype(np.float64)
        white = whitener(tiles.solve_own(powers, exact @ exact.mT), tolerance=1e-12)
        return {"Ct": Ct, "powers": powers, "white": white, "rank": white.any(axis=2).sum(axis=1)}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        xp = namespace(left["Ct"])
        M = tiles.solve(left["powers"], tiles.products(left["Ct"], right["Ct"]), right["powers"])
        # The singular values of N are the cosines.
        N = tiles.matrices(tiles.sandwich(left["white"], M, right["white"]))
        rank, other = left["rank"][:, None], right["rank"]
        size = min(N.shape[2:])
        divergence = -2 * xp.linalg.slogdet(N[:, :, :size, :size])[1]
        uneven = (rank != size) | (other != size)
        if uneven.any():
            matched = xp.minimum(rank, other)[uneven]
            cosines = xp.linalg.svd(N[uneven], compute_uv=False)
            cosines = xp.where(xp.arange(size) < matched[:, None], cosines, 1)
            divergence[uneven] = -2 * xp.log(xp.maximum(cosines, 1e-150)).sum(axis=1)
        # Motions in disjoint places are orthogonal, and no farther than wholly unmatched ones.
        total = divergence + UNMATCHED_STATE_COST * abs(rank - other)
        return xp.minimum(total, UNMATCHED_STATE_COST * xp.maximum(rank, other))


@dataclass(frozen=True, kw_only=True)
class Cepstral(ArmaKernel):
    """k = Σ n γⁿ c[n] c'[n] = -Σᵢⱼ ln(1 - γ pᵢ p'ⱼ), over the poles of the two systems."""

    name = "cepstral"
    advice = "Rhythm alone: frequencies and damping, with no regard to looks or place."
    parts = ("A",)

    lambda_: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(Option("lambda_"), self.lambda_, 0, MAX_RATE)

    def prepare_view(self, model: Arrays) -> Arrays:
        poles = np.linalg.eigvals(model["A"]).astype(complex)
        if (radius := np.abs(poles).max(initial=0.0)) > MAX_POLE_SIZE:
            check_rate(model["A"], self.lambda_, 2 * math.log(radius) + 1e-9)
        return {"poles": poles * math.exp(-self.lambda_ / 2)}

    def compare(self, left: Arrays, right: Arrays) -> Array:
        xp = namespace(left["poles"])
        # Poles come in conjugate pairs, so the phases cancel. One logarithm serves n factors.
        factors = 1 - tiles.outer(left["poles"], right["poles"])
        return -xp.log(abs(factors.prod(axis=1))).sum(axis=2)

    def pair_bytes(self, prepared: Arrays) -> int:
        return 2 * 16 * prepared["poles"].shape[1] ** 2

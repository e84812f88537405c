"""What the kernels on ARMA models share: a view, pixel weights, and discounted trajectories."""

import math
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from dynkern.basics.arrays import Array, Arrays, namespace
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import MAX_ORDER, check_choice, check_range
from dynkern.basics.wording import Option
from dynkern.kernels.base import Kernel
from dynkern.linalg import tiles
from dynkern.linalg.arma import noise_gains
from dynkern.linalg.spectra import root

MIN_RATE, MAX_RATE = 1e-4, 100.0


@dataclass(frozen=True, kw_only=True)
class ArmaKernel(Kernel):
    """A kernel on the model of the whole frame (`pixels`) or of its small `patches`."""

    parts: ClassVar[tuple[str, ...]]  # of the model, that `prepare_view` reads
    patch_defaults: ClassVar[dict[str, Any]] = {}

    view: str = "pixels"

    def __post_init__(self) -> None:
        check_choice(Option("view"), self.view, ("pixels", "patches"))

    @property
    def models(self) -> tuple[str, ...]:
        return (self.view,)

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(f"{self.view}/{part}" for part in self.parts)

    def prepare(self, models: Arrays) -> Arrays:
        return self.prepare_view({part: models[f"{self.view}/{part}"] for part in self.parts})

    def prepare_view(self, model: Arrays) -> Arrays:
        raise NotImplementedError

    def pair_bytes(self, prepared: Arrays) -> int:
        return 6 * 8 * prepared["Ct"].shape[1] ** 2


@dataclass(frozen=True, kw_only=True)
class WeightedKernel(ArmaKernel):
    """Frames meet through `yᵀ W y'`, where W is diagonal with entries `weight`."""

    weight: tuple[float, ...] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weight is not None and self.view == "patches":
            raise UsageError(
                "Patches have no place in the frame. Drop ",
                Option("weight"),
                " or ",
                Option("view"),
                ".",
            )

    def weighted(self, vectors: np.ndarray) -> np.ndarray:
        """W^½ applied along the last axis."""
        if self.weight is None:
            return vectors
        return vectors * np.sqrt(self.weight).astype(vectors.dtype)


@dataclass(frozen=True, kw_only=True)
class TrajectoryKernel(ArmaKernel):
    """A kernel built on the cross moment of two systems' states, with γ = exp(-λ):

        X = Σ γᵗ E x[t] x'[t]ᵀ = γ A X A'ᵀ + x₀x₀'ᵀ + γ/(1-γ) Q^½ G Q'^½,    G = CᵀC'

    Independent noise drops the last term. A stationary start has `P^½ G P'^½` for `x₀x₀'ᵀ`.
    """

    parts: ClassVar[tuple[str, ...]] = ("A", "C", "x0", "Q", "P", "r", "mean")

    lambda_: float = 0.9
    noise: str = "shared"
    start: str = "first"
    background: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lambda_ <= 0:
            raise UsageError(
                "The sum over time diverges at ",
                Option("lambda_", self.lambda_),
                f". The least that works is {MIN_RATE:g}.",
            )
        check_range(Option("lambda_"), self.lambda_, MIN_RATE, MAX_RATE)
        check_choice(Option("noise"), self.noise, ("shared", "independent"))
        check_choice(Option("start"), self.start, ("first", "stationary"))
        if self.view == "patches" and not self.background:
            raise UsageError(
                "Patches have no background. Drop ",
                Option("background", False),
                " or ",
                Option("view"),
                ".",
            )

    @property
    def gamma(self) -> float:
        return math.exp(-self.lambda_)

    def dynamics(self, model: Arrays, level: np.ndarray | None = None) -> Arrays:
        """What `moments` needs. With `level` (N,), a first state stays at that value."""
        A, x0 = model["A"], model["x0"] * (self.start == "first")
        # The doubling stops after enough steps for a stable model, and after 128 terms at least.
        growth = 2 * math.log(max(spectral_radius(A), 1))
        check_rate(A, self.lambda_, min(2 * growth, growth + 0.2))
        roots = {}
        if self.noise == "shared":
            roots["noise"] = self.factor(model, "Q") * math.sqrt(self.gamma / (1 - self.gamma))
        if self.start == "stationary":
            roots["spread"] = self.factor(model, "P")
        if level is not None:
            pad = ((0, 0), (1, 0), (1, 0))
            A, x0 = np.pad(A, pad), np.column_stack([level, x0])
            A[:, 0, 0] = 1
            roots = {name: np.pad(S, pad) for name, S in roots.items()}
        decay = math.sqrt(self.gamma)
        return {"powers": tiles.doubling_powers(decay * A, decay), "x0": x0, **roots}

    def factor(self, model: Arrays, covariance: str) -> np.ndarray:
        """F with FFᵀ equal to the model's Q or P."""
        return root(model[covariance])

    def moments(self, left: Arrays, right: Arrays, G: Array) -> Array:
        """The tile of X."""
        return tiles.cross_moments(_systems(left), G, _systems(right))

    def traces(self, left: Arrays, right: Arrays, G: Array) -> Array:
        """⟨X, G⟩ for each pair."""
        return tiles.traces(_systems(left), G, _systems(right))

    def own_moments(self, prepared: Arrays) -> np.ndarray:
        """X of each model against itself, where G is the identity on the moving states."""
        U = prepared["x0"][:, :, None] * prepared["x0"][:, None]
        for name in ("noise", "spread"):
            if name in prepared:
                U = U + prepared[name] @ prepared[name].mT
        return tiles.solve_own(prepared["powers"], U)


@dataclass(frozen=True, kw_only=True)
class PixelTrajectoryKernel(TrajectoryKernel, WeightedKernel):
    """A trajectory kernel whose outputs are the frames themselves."""

    def outputs(self, Ct: np.ndarray) -> Arrays:
        # Float32 halves the cost of a long product. A short one is cheap, and often ill-posed.
        Ct = np.ascontiguousarray(Ct, np.float32 if Ct.shape[2] > 128 else np.float64)
        return {"Ct": Ct} if self.weight is None else {"Ct": Ct, "WCt": self.weighted(Ct)}

    def moments_and_overlap(self, left: Arrays, right: Arrays) -> tuple[Array, Array]:
        """The tiles of X and of `CᵀWC'`. The noise that drives X is not weighted."""
        G = tiles.products(left["Ct"], right["Ct"])
        narrow = self._is_narrow(left["Ct"].shape[2])
        X = _moments_by_gains(left, right) if narrow else self.moments(left, right, G)
        return X, G if self.weight is None else tiles.products(left["WCt"], right["WCt"])

    def is_plain(self, prepared: Arrays) -> bool:
        """Does the one product CᵀC' both drive X and measure it?"""
        return self.weight is None and not self._is_narrow(prepared["Ct"].shape[2])

    def factor(self, model: Arrays, covariance: str) -> np.ndarray:
        if self._is_narrow(model["C"].shape[1]):
            return noise_gains(model["A"], model["C"], model[covariance])
        return super().factor(model, covariance)

    def _is_narrow(self, outputs: int) -> bool:
        """May either side have more states than outputs? Then G does not tie their noises."""
        return self.view == "pixels" and outputs < MAX_ORDER


def spectral_radius(A: np.ndarray) -> float:
    """The greatest in a stack."""
    return float(np.abs(np.linalg.eigvals(A)).max(initial=0.0))


def check_rate(A: np.ndarray, lambda_: float, least: float) -> None:
    """Refuse a discount that is too weak for models that were not stabilised."""
    if lambda_ < least:
        raise UsageError(
            f"A clip has a pole of size {spectral_radius(A):.6g}, so its sum over time diverges, "
            "or nearly, at ",
            Option("lambda_", lambda_),
            ". That clip needs ",
            Option("lambda_", math.ceil(least * 1e4) / 1e4),
            " or more. Or fit a new store with ",
            Option("stabilize", "unstable"),
            ".",
        )


def _moments_by_gains(left: Arrays, right: Arrays) -> Array:
    U = tiles.outer(left["x0"], right["x0"])
    for name in sorted(left.keys() & {"noise", "spread"}):
        shared = min(left[name].shape[2], right[name].shape[2])
        U += tiles.products(left[name][:, :, :shared], right[name][:, :, :shared])
    return tiles.solve(left["powers"], U, right["powers"])


def _systems(prepared: Arrays) -> tiles.Systems:
    powers = prepared["powers"]
    roots = [prepared[name][:, None] for name in ("noise", "spread") if name in prepared]
    none = powers[:, :0]
    return tiles.Systems(prepared["x0"], namespace(powers).concatenate([none, *roots], 1), powers)

"""The Binet-Cauchy kernels of higher order: compound, determinant and Fredholm.

Each is a symmetric function of μ, the eigenvalues of `X (CᵀWC')ᵀ`. Their values underflow, so a
raw value is the complex logarithm `ln|k| + iπ [k < 0]`.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from dynkern.basics.arrays import Array, Arrays, namespace, to_host
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import MAX_ORDER, check_range
from dynkern.basics.wording import Option
from dynkern.kernels.arma import PixelTrajectoryKernel
from dynkern.linalg import tiles
from dynkern.linalg.spectra import elementary_symmetric, spectrum, whitener

LOG_FLOOR = math.log(1e-300)  # under the normalised |k|, so that distances are finite
LOG_ZERO = -1e9  # stands for ln 0, and keeps sums and differences finite
TINY = 1e-300


@dataclass(frozen=True, kw_only=True)
class BinetCauchyKernel(PixelTrajectoryKernel):
    dtype = np.complex128
    patch_defaults: ClassVar[dict[str, Any]] = {"start": "stationary"}

    lambda_: float = 0.1  # at the trace kernel's 0.9, the first frame leaves little to the rest

    def least_rank(self, outputs: np.ndarray) -> np.ndarray:
        """The rank that X needs for the kernel to mean anything, given the rank of C."""
        return np.zeros_like(outputs)

    def prepare_view(self, model: Arrays) -> Arrays:
        Ct, level = model["C"].mT, None
        if self.background and self.view == "pixels":
            level = np.linalg.norm(model["mean"].astype(np.float64), axis=1)
            direction = model["mean"] / np.where(level > 0, level, 1)[:, None]
            Ct = np.concatenate([direction[:, None], Ct], axis=1)
        prepared = self.dynamics(model, level) | self.outputs(Ct)
        return prepared | self._principal_axes(prepared)

    def _principal_axes(self, prepared: Arrays) -> Arrays:
        """Maps of X and G onto the axes that a model's trajectory truly spans.

        They leave μ as it is, but for a scale that gives each model unit trace against itself,
        and put the rank-deficient part last, as exact zeros.
        """
        Ct = prepared["Ct" if self.weight is None else "WCt"].astype(np.float64)
        overlap = Ct @ Ct.mT
        white = whitener(overlap, tolerance=1e-6)  # C is float32
        to_axes = white @ overlap
        energy, axes = spectrum(to_axes @ self.own_moments(prepared) @ to_axes.mT, 1e-12)
        rank = np.count_nonzero(energy, axis=1)
        silent = self.noise == "independent" and self.start == "first"
        if silent and (rank < self.least_rank(white.any(axis=2).sum(axis=1))).any():
            raise UsageError(
                f"Without shared noise, one trajectory spans too few states for the {self.name} "
                "kernel. Use ",
                Option("noise", "shared"),
                " or ",
                Option("start", "stationary"),
                ".",
            )
        trace = np.where(rank > 0, energy.sum(axis=1), 1)
        return {
            "for_X": axes @ to_axes / np.sqrt(trace)[:, None, None],
            "for_G": axes @ white,
            "log_scale": np.log(trace) / 2,
            "rank": rank,
        }

    def factors(self, left: Arrays, right: Arrays) -> tuple[Array, Array]:
        """Stacks (I, J, n, n') of X and G on the principal axes."""
        X, G = self.moments_and_overlap(left, right)
        X = tiles.sandwich(left["for_X"], X, right["for_X"])
        G = tiles.sandwich(left["for_G"], G, right["for_G"])
        return tiles.matrices(X), tiles.matrices(G)

    def eigenvalues(self, left: Arrays, right: Arrays) -> Array:
        X, G = self.factors(left, right)
        # CuPy solves a stack one matrix at a time, which is slower than the host.
        return namespace(X).asarray(np.linalg.eigvals(to_host(X @ G.swapaxes(2, 3))))

    def values(self, raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        size = _log_cosine(raw, own, other) if self.normalize else raw.real
        if size.max(initial=0) > -LOG_FLOOR:
            raise UsageError(
                f"The {self.name} kernel overflows on these clips. Use ",
                Option("normalize", True),
                ".",
            )
        return np.exp(size) * np.cos(raw.imag)

    def distances(self, raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.sqrt(abs(np.maximum(_log_cosine(raw, own, other), LOG_FLOOR)))


def _log_cosine(raw: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
    cosine = np.minimum(raw.real - (own.real + other.real) / 2, 0)
    return np.where(raw.real > LOG_ZERO, cosine, LOG_ZERO)


def _logarithm(sign: Array, size: Array, defined: Array) -> Array:
    xp = namespace(size)
    return xp.where(defined & (sign != 0), size, LOG_ZERO) + 1j * math.pi * (sign < 0)


@dataclass(frozen=True, kw_only=True)
class Compound(BinetCauchyKernel):
    """k = e_q(μ), the trace of the compound matrix of order q."""

    name = "compound"
    advice = "Between trace (q = 1) and determinant: q patterns of motion must agree at once."

    q: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(Option("q"), self.q, 1, MAX_ORDER + 1)

    def least_rank(self, outputs: np.ndarray) -> np.ndarray:
        return np.minimum(outputs, self.q)

    def prepare_view(self, model: Arrays) -> Arrays:
        prepared = super().prepare_view(model)
        states = prepared["Ct"].shape[1]
        if self.q > states:
            raise UsageError(
                Option("q"), f" is {self.q}, but the models have {states} states. Lower it."
            )
        return prepared

    def compare(self, left: Arrays, right: Arrays) -> Array:
        mu = self.eigenvalues(left, right)
        xp = namespace(mu)
        # In units of the q largest, the leading product is 1 and cannot underflow.
        unit = xp.log(xp.maximum(xp.sort(abs(mu))[..., -self.q :], 1e-30)).mean(axis=2)
        e = elementary_symmetric(mu / xp.exp(unit)[..., None], self.q)[..., self.q].real
        unit += left["log_scale"][:, None] + right["log_scale"]
        defined = xp.minimum(left["rank"][:, None], right["rank"]) >= self.q
        return _logarithm(e, xp.log(abs(e) + TINY) + self.q * unit, defined)


@dataclass(frozen=True, kw_only=True)
class Determinant(BinetCauchyKernel):
    """k = ∏ μ = det X · det G, between clips of equal order, and 0 between others."""

    name = "determinant"
    advice = "The strictest: every pattern of motion must agree. Clips of one order only."

    def least_rank(self, outputs: np.ndarray) -> np.ndarray:
        return outputs

    def compare(self, left: Arrays, right: Arrays) -> Array:
        X, G = self.factors(left, right)
        xp = namespace(X)
        size, rank = min(X.shape[2:]), left["rank"][:, None]
        padding = xp.eye(size) * (xp.arange(size) >= rank)[:, None, None]
        sign_X, log_X = xp.linalg.slogdet(X[:, :, :size, :size] + padding)
        sign_G, log_G = xp.linalg.slogdet(G[:, :, :size, :size] + padding)
        scale = rank * (left["log_scale"][:, None] + right["log_scale"])
        return _logarithm(sign_X * sign_G, log_X + log_G + scale, rank == right["rank"])


@dataclass(frozen=True, kw_only=True)
class Fredholm(BinetCauchyKernel):
    """k = Σ_{q≥1} s^q / q! · e_q(μ), with each model scaled to unit trace against itself."""

    name = "fredholm"
    advice = "All compound orders at once; a larger s gives the higher ones more weight."
    patch_defaults: ClassVar[dict[str, Any]] = {"start": "stationary", "background": True, "s": 100}

    background: bool = False  # it would take nearly all of the unit trace
    s: float = 1e5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(Option("s"), self.s, 1e-6, 1e6)

    def compare(self, left: Arrays, right: Arrays) -> Array:
        mu = self.eigenvalues(left, right)
        xp, n = namespace(mu), mu.shape[2]
        # Part of q! goes into μ, which keeps e_q within range at the largest order and s.
        weights = xp.asarray([n**q / math.factorial(q) for q in range(1, n + 1)])
        k = elementary_symmetric(mu * (self.s / n), n)[..., 1:].real @ weights
        defined = xp.minimum(left["rank"][:, None], right["rank"]) > 0
        return _logarithm(k, xp.log(abs(k) + TINY), defined)

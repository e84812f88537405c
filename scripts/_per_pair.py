"""Each kernel at its defaults, one pair at a time in float64: what the tiles are measured against.

Work that concerns one model is done beforehand, as any careful loop would do it. Each function
returns a pair's raw value, in the form that the product's kernel of that name uses.
"""

import math
from collections.abc import Callable
from types import SimpleNamespace as Model

import numpy as np
from scipy import linalg

from dynkern.basics.arrays import Arrays
from dynkern.kernels.table import make_kernel
from dynkern.linalg.gaussians import unpack
from dynkern.linalg.spectra import root

Pair = Callable[[Model, Model], float]


def stein(S: np.ndarray, T_inverse: np.ndarray, U: np.ndarray) -> np.ndarray:
    """X = S X T + U, as the Sylvester equation -S X + X T⁻¹ = U T⁻¹."""
    return linalg.solve_sylvester(-S, T_inverse, U @ T_inverse)


def system(arrays: Arrays, gamma: float, background: bool) -> Model:
    A, C, x0, Q, b = (
        arrays[f"pixels/{name}"].astype(float) for name in ("A", "C", "x0", "Q", "mean")
    )
    noise = root(Q) * math.sqrt(gamma / (1 - gamma)) if gamma < 1 else Q
    if background:
        A, noise = linalg.block_diag(A, 1), linalg.block_diag(noise, 0)
        C, x0 = np.column_stack([C, b]), np.append(x0, 1)
    S = math.sqrt(gamma) * A
    return Model(S=S, inverse=linalg.inv(S), C=C, x0=x0, noise=noise, r=arrays["pixels/r"])


def moment(a: Model, b: Model, G: np.ndarray) -> np.ndarray:
    return stein(a.S, b.inverse.T, np.outer(a.x0, b.x0) + a.noise @ G @ b.noise)


def trace(a: Model, b: Model) -> float:
    G = a.C.T @ b.C
    return np.vdot(moment(a, b, G), G) + math.sqrt(a.r * b.r) * len(a.C) / (1 - math.exp(-0.9))


def observed(arrays: Arrays) -> Model:
    a = system(arrays, 1.0, background=False)
    a.own = np.linalg.slogdet(stein(a.S.T, a.inverse, a.C.T @ a.C))[1]
    return a


def martin(a: Model, b: Model) -> float:
    return a.own + b.own - 2 * np.linalg.slogdet(stein(a.S.T, b.inverse, a.C.T @ b.C))[1]


def cepstral(a: Model, b: Model) -> float:
    return -np.log(1 - np.outer(a.poles, b.poles)).sum().real


def product(a: Model, b: Model) -> np.ndarray:
    G = a.C.T @ b.C
    return moment(a, b, G) @ G.T


def determinant(a: Model, b: Model) -> float:
    return np.linalg.slogdet(product(a, b))[1]


def compound(a: Model, b: Model) -> float:
    return math.log(abs(np.poly(linalg.eigvals(product(a, b)))[3]))


def scaled(arrays: Arrays) -> Model:
    a = system(arrays, math.exp(-0.1), background=False)
    a.scale = math.sqrt(np.trace(product(a, a)))
    return a


def fredholm(a: Model, b: Model) -> float:
    e = np.poly(linalg.eigvals(product(a, b)) * (-1e5 / (a.scale * b.scale))).real
    return math.log(abs(sum(e[q] / math.factorial(q) for q in range(1, len(e)))))


def lifted(arrays: Arrays) -> Model:
    one = {name: array[None] for name, array in arrays.items()}
    a = Model(**{name: array[0] for name, array in make_kernel("nonlinear").prepare(one).items()})
    a.S, a.inverse = a.powers[0], linalg.inv(a.powers[0])
    return a


def nonlinear(a: Model, b: Model) -> float:
    squared = a.norms[:, None] + b.norms - 2 * a.points @ (a.Ct @ b.Ct.T) @ b.points.T
    G = a.alpha @ np.exp(-squared / (2 * a.Ct.shape[1] * 0.2**2)) @ b.alpha.T
    U = np.outer(a.x0, b.x0) + a.noise @ G @ b.noise + a.spread @ G @ b.spread
    return np.vdot(stein(a.S, b.inverse.T, U), G)


def gaussians(means: np.ndarray, covariances: np.ndarray) -> Model:
    covariances = covariances.astype(float)
    own = np.linalg.slogdet(covariances)[1].sum()
    return Model(means=means.astype(float), covariances=covariances, own=own)


def bhattacharyya(a: Model, b: Model) -> float:
    total = -(a.own + b.own) / 4
    for gap, S in zip(a.means - b.means, (a.covariances + b.covariances) / 2, strict=True):
        factor = linalg.cho_factor(S)
        total += gap @ linalg.cho_solve(factor, gap) / 8 + np.log(factor[0].diagonal()).sum()
    return total


def blended(arrays: Arrays) -> Model:
    bordered = unpack(arrays["blend/gaussian"])[None]
    return gaussians(bordered[:, -1, :-1], bordered[:, :-1, :-1])


LOOPS: dict[str, tuple[Callable[[Arrays], Model], Pair]] = {
    "trace": (lambda m: system(m, math.exp(-0.9), background=True), trace),
    "martin": (observed, martin),
    "bhattacharyya": (lambda m: gaussians(m["bag/mean"], m["bag/covariance"]), bhattacharyya),
    "blend": (blended, bhattacharyya),
    "cepstral": (lambda m: Model(poles=linalg.eigvals(m["pixels/A"])), cepstral),
    "determinant": (lambda m: system(m, math.exp(-0.1), background=True), determinant),
    "compound": (lambda m: system(m, math.exp(-0.1), background=True), compound),
    "fredholm": (scaled, fredholm),
    "nonlinear": (lifted, nonlinear),
}

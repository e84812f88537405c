"""Nonlinear dynamics, as linear systems in the feature space of a base kernel κ."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory.features import BaseKernel, evaluate, same_kappa
from dynkern.theory.systems._system import System
from dynkern.theory.systems._trace import trace_kernel

RESOLUTION = 1e-10  # Weaker directions of a basis are dropped, as they would amplify rounding in κ.


@dataclass(frozen=True, eq=False, repr=False)
class FeatureSystem:
    """Φ(y[t+1]) ≈ A Φ(y[t]), with A confined to the span of Φ(basis). Build one with `fit`."""

    system: System  # its outputs are coordinates along the orthonormal axes Φ(basis) α
    basis: np.ndarray
    alpha: np.ndarray
    first: np.ndarray  # (1, d), the first observation
    kappa: BaseKernel

    @classmethod
    def fit(
        cls,
        Y: ArrayLike,
        *,
        kappa: BaseKernel,
        basis: ArrayLike | None = None,
        order: int | None = None,
        center: bool = False,
    ) -> Self:
        """Fit observations Y (T, d) by least squares in feature space.

        A basis as large as Y fits any sequence exactly, so limit the basis or the order.

        kappa: the base kernel.
        basis: vectors (k, d), which systems may share. The default is Y itself.
        order: the number of states, from kernel PCA. By default the system is fully observable.
        center: whether the mean in feature space is taken out as a background.
        """
        Y = check.rows("Y", Y)
        basis = Y if basis is None else check.rows("basis", basis, Y.shape[1])
        check.side("The size of the basis", len(basis))
        K = evaluate(kappa, basis, basis)
        values, vectors = check.eigenpairs(K, floor=RESOLUTION * K.diagonal().max())
        if not len(values):
            raise UsageError("The basis spans nothing in feature space. Choose other vectors.")
        alpha = vectors / np.sqrt(values)
        Z = evaluate(kappa, Y, basis) @ alpha
        order = len(values) if order is None else order
        system = System.fit(Z, order=order, center=center, delays=False)
        return cls(system, basis, alpha, Y[:1], kappa)

    def coordinates(self, Y: ArrayLike) -> np.ndarray:
        """Φ(Y) projected on the basis, as outputs of `system`."""
        return evaluate(self.kappa, check.rows("Y", Y), self.basis) @ self.alpha


def linearize(a: FeatureSystem, b: FeatureSystem) -> tuple[System, System]:
    """Both systems with outputs in one space, ready for any kernel on linear systems."""
    cross = overlap(a, b)
    rest = check.root(np.eye(cross.shape[1]) - cross.T @ cross)
    left = np.eye(sum(cross.shape), len(cross))
    return embed(a.system, left), embed(b.system, np.vstack([cross, rest]))


def nonlinear_kernel(
    a: FeatureSystem,
    b: FeatureSystem,
    *,
    lambda_: float = 0.9,
    horizon: float | None = None,
    method: str = "auto",
    W: None = None,
    noise: str = "shared",
    coupling: str = "output",
    start: str | ArrayLike = "first",
    background: bool = True,
) -> float:
    """The trace kernel in feature space.

    From the first observation on a shared basis, the term for t = 0 is all of κ(y₀, y₀'),
    including what lies outside the basis.

    lambda_, horizon, method, noise, coupling, start, background: as in `trace_kernel`.
    W: must be None. Weights belong in kappa.
    """
    if W is not None:
        raise UsageError("A feature space has no axes for W to weight. Put the weights in kappa.")
    value = trace_kernel(
        *linearize(a, b),
        lambda_=lambda_,
        horizon=horizon,
        method=method,
        noise=noise,
        coupling=coupling,
        start=start,
        background=background,
    )
    if isinstance(start, str) and start == "first":
        (X, x), (Y, y) = remainder(a), remainder(b)
        value += float(x @ evaluate(a.kappa, X, Y) @ y)
    return value


def remainder(model: FeatureSystem) -> tuple[np.ndarray, np.ndarray]:
    """Points and their coefficients that expand the part of Φ(y₀) outside the basis."""
    inside = model.alpha @ model.coordinates(model.first)[0]
    return np.vstack([model.first, model.basis]), np.append(1, -inside)


def overlap(a: FeatureSystem, b: FeatureSystem) -> np.ndarray:
    check.instances(FeatureSystem, a, b)
    same_kappa(a.kappa, b.kappa)
    return a.alpha.T @ evaluate(a.kappa, a.basis, b.basis) @ b.alpha


def embed(system: System, E: np.ndarray) -> System:
    """The system with its outputs carried by the isometry E, and the same noise energy."""
    R = system.R.sum() / len(E)
    return System(
        system.A, x0=system.x0, C=E @ system.C, Q=system.Q, R=R, b=E @ system.b, P=system.P
    )

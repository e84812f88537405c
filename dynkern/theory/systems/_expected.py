"""Equation 15 with noise: the expected determinant of X = Σₜ γᵗ y[t] y'[t]ᵀ, exactly.

Both systems and their output noises form one state, s[t+1] = F s[t] + noise, and each entry of X
is a quadratic form in it. So ln E exp Σ θᵢⱼXᵢⱼ, given s[0], is s[0]ᵀ S(θ) s[0] + c(θ), where S
follows a Riccati equation. Taking the θᵢⱼ as products of anticommuting numbers makes each term of
these series stand for one minor of X, and the terms of E exp are the expected minors.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_range
from dynkern.linalg.sylvester import doubling
from dynkern.theory import _checks as check
from dynkern.theory.systems._pairs import CouplingOptions, cross_moment, stationary, with_background
from dynkern.theory.systems._system import System, check_comparable

MAX_OUTPUTS, MAX_STATES = 6, 30  # the work grows ninefold with each output


def expected_determinant_kernel(
    a: System,
    b: System,
    *,
    lambda_: float = 0.9,
    noise: str = "shared",
    coupling: str = "output",
    start: str = "first",
    background: bool = True,
) -> float:
    """E det Σₜ exp(-λt) y[t] y'[t]ᵀ, over the noise of both states and outputs: equation 15.

    It takes discrete systems of up to 6 outputs. `determinant_kernel` takes any, and is the
    determinant of the expectation. The two agree without noise, and for one output.

    lambda_, noise, coupling, background: as in `trace_kernel`.
    start: "first" starts at x0, and "stationary" at a Gaussian draw that both systems share.
    """
    check_comparable(a, b)
    if a.continuous:
        raise UsageError("Continuous systems have no noise to average. Use determinant_kernel.")
    check_range("The number of outputs", a.outputs, 1, MAX_OUTPUTS)
    check_range("The order", max(a.order, b.order), 0, MAX_STATES)
    check.choice("start", start, ("first", "stationary"))
    joint = join(a, b, CouplingOptions(noise, coupling, start, background))
    check.converges(check.nonnegative("lambda_", lambda_), 0.0)
    gamma = check.discount(lambda_, joint.F, joint.F)

    step, outset = GaussianAverage(joint.noise), GaussianAverage(joint.spread)
    cumulants: dict[Minor, float] = {}
    moments: dict[Minor, float] = {}
    for minor in minors(a.outputs):
        size = len(minor.rows)
        decay = gamma**size
        U = joint.F.T @ step.from_smaller(minor) @ joint.F
        if size == 1:
            entry = np.outer(joint.left[minor.rows], joint.right[minor.columns])
            U += (entry + entry.T) / 2
        S = doubling(decay * joint.F.T, joint.F, U)
        c = step.add(minor, decay * S) / (1 - decay) + outset.add(minor, S)
        cumulants[minor] = c + joint.mean @ outset.T[minor] @ joint.mean
        moments[minor] = cumulants[minor] + sum(
            sign * len(part.rows) / size * cumulants[part] * moments[rest]
            for sign, part, rest in splits(minor)
        )
    return float(check.finite(np.asarray(moments[minor])))


class JointSystem(NamedTuple):
    """s[t+1] = F s[t] + N(0, noise) from s[0] ~ N(mean, spread); y = left s and y' = right s."""

    F: np.ndarray
    noise: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    left: np.ndarray
    right: np.ndarray


def join(a: System, b: System, options: CouplingOptions) -> JointSystem:
    """The state is x and x', each with its background, then w and w'."""
    x, y, start = options.start_moments(a, b)
    (A, C, x), (B, D, y) = (with_background(*one, options.background) for one in [(a, x), (b, y)])
    m, shared = a.outputs, options.noise == "shared"
    roots = [check.root(check.whole(system.R)) for system in (a, b)]
    output_noise_root = np.vstack(roots) if shared else block_diag(*roots)
    moving = np.r_[: a.order, len(A) : len(A) + b.order]

    def covariance(own: np.ndarray, cross: np.ndarray, other: np.ndarray) -> np.ndarray:
        states = np.zeros((len(A) + len(B),) * 2)
        states[np.ix_(moving, moving)] = np.block([[own, cross], [cross.T, other]])
        return block_diag(states, output_noise_root @ output_noise_root.T)

    H = cross_moment(a, a.Q, b, b.Q, options.coupling) if shared else 0 * start
    P, P2 = (0 * one.Q if options.start == "first" else stationary(one) for one in (a, b))
    outputs = np.hstack([block_diag(C, D), np.eye(2 * m)])
    return JointSystem(
        F=block_diag(A, B, np.zeros((2 * m, 2 * m))),
        noise=covariance(a.Q, H, b.Q),
        mean=np.concatenate([x, y, np.zeros(2 * m)]),
        spread=covariance(P, start, P2),
        left=outputs[:m],
        right=outputs[m:],
    )


class Minor(NamedTuple):
    rows: tuple[int, ...]
    columns: tuple[int, ...]


@dataclass
class GaussianAverage:
    """ln E exp (s + v)ᵀ S (s + v) = sᵀ T s - ½ ln det(I - 2NS) for v ~ N(0, N), term by term.

    T = S + 2 S N T, so each term of T needs only those of smaller minors.
    """

    N: np.ndarray
    T: dict[Minor, np.ndarray] = field(default_factory=dict)
    SN: dict[Minor, np.ndarray] = field(default_factory=dict)

    def from_smaller(self, minor: Minor) -> np.ndarray:
        terms = (2 * sign * self.SN[part] @ self.T[rest] for sign, part, rest in splits(minor))
        return sum(terms, np.zeros_like(self.N))

    def add(self, minor: Minor, S: np.ndarray) -> float:
        """Take in this minor's term of S, and return its term of the logarithm."""
        self.T[minor], self.SN[minor] = S + self.from_smaller(minor), S @ self.N
        mixed = sum(
            sign * len(part.rows) * np.vdot(self.N @ self.SN[part], self.T[rest])
            for sign, part, rest in splits(minor)
        )
        return float(np.trace(self.SN[minor]) + 2 * mixed / len(minor.rows))


def minors(side: int) -> Iterator[Minor]:
    """All of a square matrix, from its entries up to the whole."""
    for size in range(1, side + 1):
        for rows, columns in product(combinations(range(side), size), repeat=2):
            yield Minor(rows, columns)


def splits(minor: Minor) -> Iterator[tuple[float, Minor, Minor]]:
    """Each smaller minor with its complement, and their sign in Laplace's expansion."""
    for size in range(1, len(minor.rows)):
        for rows, columns in product(halves(minor.rows, size), halves(minor.columns, size)):
            part, rest = Minor(rows.chosen, columns.chosen), Minor(rows.rest, columns.rest)
            yield rows.sign * columns.sign, part, rest


class Halves(NamedTuple):
    sign: int
    chosen: tuple[int, ...]
    rest: tuple[int, ...]


def halves(indices: tuple[int, ...], size: int) -> Iterator[Halves]:
    for chosen in combinations(indices, size):
        sign = (-1) ** sum(map(indices.index, chosen))
        yield Halves(sign, chosen, tuple(i for i in indices if i not in chosen))

"""Martin's kernel on cepstra, in closed form over poles and zeros."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check
from dynkern.theory.systems._system import System


class PoleZero:
    """The transfer function ∏(1 - zeros/z) / ∏(1 - poles/z) of a real filter, without its gain.

    A zero outside the unit circle is reflected into it, which keeps the shape of the spectrum.
    """

    def __init__(self, poles: ArrayLike, zeros: ArrayLike = ()) -> None:
        self.poles = check.array("poles", poles, None, dtype=complex)
        self.zeros = check.array("zeros", zeros, None, dtype=complex)
        check.side("The number of poles and zeros", len(self.poles) + len(self.zeros), low=0)
        for roots in (self.poles, self.zeros):
            gaps = np.abs(roots[:, None] - roots.conj()).min(axis=1, initial=np.inf)
            if (gaps > 1e-9 * np.abs(roots)).any():
                raise UsageError("A complex pole or zero stands alone. Add its conjugate.")
        outside = np.abs(self.zeros) > 1
        self.zeros[outside] = 1 / self.zeros[outside].conj()

    @classmethod
    def from_filter(cls, numerator: ArrayLike, denominator: ArrayLike) -> Self:
        """From coefficients in powers of 1/z, as scipy.signal.lfilter takes them."""
        b = check.array("numerator", numerator, None)
        a = check.array("denominator", denominator, None)
        check.side("The number of coefficients", len(a) + len(b))
        if not (a.any() and b.any()):
            raise UsageError("A polynomial of the filter is 0. Give it a non-zero coefficient.")
        return cls(np.roots(a), np.roots(b))

    def cepstrum(self, count: int) -> np.ndarray:
        """c[1..count] of the log power spectrum: c[n] = (Σ polesⁿ - Σ zerosⁿ) / n."""
        n = np.arange(1, check.integer("count", count, 1, 10**6) + 1)
        terms = (sign * root**n for root, sign in zip(*signed_roots(self), strict=True))
        with np.errstate(over="ignore", invalid="ignore"):
            return check.finite(sum(terms, np.zeros(count)).real / n, "Ask for fewer terms.")


def cepstral_kernel(a: PoleZero | System, b: PoleZero | System, *, lambda_: float = 0.0) -> float:
    """Σₙ exp(-λn) n c[n] c'[n]. A System stands for its poles, the eigenvalues of A.

    lambda_: the rate λ. A positive one admits unstable poles.
    """
    (p, signs), (p2, signs2) = signed_roots(a), signed_roots(b)
    products = np.outer(p, p2)
    lambda_ = check.nonnegative("lambda_", lambda_)
    if products.any():
        check.converges(lambda_, math.log(np.abs(products).max()))
    return float(-signs @ np.log(np.abs(1 - math.exp(-lambda_) * products)) @ signs2)


def cepstral_distance(a: PoleZero | System, b: PoleZero | System, *, lambda_: float = 0.0) -> float:
    """√(Σₙ exp(-λn) n (c[n] - c'[n])²): Martin's distance, for one output and no zeros.

    lambda_: as in `cepstral_kernel`.
    """
    a, b = sorted((a, b), key=lambda item: -np.abs(signed_roots(item)[0]).max(initial=0.0))
    own, other, cross = (cepstral_kernel(*two, lambda_=lambda_) for two in [(a, a), (b, b), (a, b)])
    return math.sqrt(max(own + other - 2 * cross, 0))


def signed_roots(item: PoleZero | System) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(item, System):
        if item.continuous:
            raise UsageError("A continuous system has no cepstrum. Sample it by expm(A).")
        return item.poles, np.ones(item.order)
    check.instances(PoleZero, item)
    signs = np.repeat([1.0, -1.0], [len(item.poles), len(item.zeros)])
    return np.concatenate([item.poles, item.zeros]), signs

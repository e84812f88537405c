"""Determinants and traces of compounds, as a sign and a logarithm."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_range
from dynkern.theory import _checks as check

MAX_EIGENVALUES = 1000  # With more, binom(n, n / 2) would exceed the largest float.


class SignedLog(NamedTuple):
    """sign · exp(log), for values that may leave the range of floats. `float()` converts it."""

    sign: float
    log: float

    def __float__(self) -> float:
        try:
            return self.sign * math.exp(self.log)
        except OverflowError:
            raise UsageError(
                f"The value exp({self.log:.6g}) overflows. Use its sign and log, or normalize."
            ) from None

    @classmethod
    def of(cls, value: "float | SignedLog") -> "SignedLog":
        if isinstance(value, SignedLog):
            return value
        return cls(math.copysign(1, value), math.log(abs(value))) if value else ZERO


ZERO = SignedLog(0.0, -math.inf)


def determinant(*factors: np.ndarray) -> SignedLog:
    signs, logs = np.linalg.slogdet(np.stack(factors))
    return SignedLog(float(signs.prod()), float(logs.sum()))


def compound_trace(X: np.ndarray, q: int) -> SignedLog:
    """tr C_q(X), which is 0 for q above the side of X."""
    if q == len(X):
        return determinant(X)
    scaled, logs = graded_traces(X)
    if q > len(scaled):
        return ZERO
    sign, log = SignedLog.of(scaled[q - 1])
    return SignedLog(sign, float(log + logs[q - 1]))


def fredholm(X: np.ndarray, s: float) -> SignedLog:
    """Σ_{q≥1} s^q / q! · tr C_q(X)."""
    scaled, logs = graded_traces(X)
    if not scaled.any():
        return ZERO
    q = np.arange(1, len(scaled) + 1)
    log, sign = logsumexp(logs + q * math.log(s) - gammaln(q + 1), b=scaled, return_sign=True)
    return SignedLog(float(sign), float(log))


def graded_traces(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """tr C_q(X) = scaled[q - 1] · exp(logs[q - 1]), up to the count of non-zero eigenvalues.

    This is the recurrence of `elementary_symmetric` with e_q in units of its largest term, the
    product of the q largest eigenvalues, so that no order underflows.
    """
    check_range("The side of the matrix whose compounds are traced", len(X), 0, MAX_EIGENVALUES)
    mu = np.linalg.eigvals(check.finite(X))
    mu = mu[np.argsort(-np.abs(mu))][: np.count_nonzero(mu)]
    sizes = np.abs(mu)
    e = np.zeros(len(mu) + 1, dtype=mu.dtype)
    e[0] = 1
    for count, value in enumerate(mu, start=1):
        e[1 : count + 1] += value / sizes[:count] * e[:count]
    return e[1:].real, np.cumsum(np.log(sizes))

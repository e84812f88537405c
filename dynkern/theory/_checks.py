"""Checks on what callers pass in, the limits of size, and arithmetic on the weights they give."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_range
from dynkern.linalg.sylvester import AnyMatrix, convergence_rate

MAX_SIDE = 5_000  # The most states, vertices or vectors, since a square matrix of them is formed.
MAX_VALUE = 1e150  # The square of a larger number could overflow.
MARGIN = 1e-12  # Eigenvalues are rounded, so a rate this close to 1 counts as 1.


def array(name: str, value: Any, *shape: int | None, dtype: type = float) -> np.ndarray:
    """A finite copy of `value`. None in `shape` stands for any length."""
    result = numbers(name, value, dtype)
    if result.ndim != len(shape) or any(
        want not in (None, have) for want, have in zip(shape, result.shape, strict=True)
    ):
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        raise UsageError(f"{name} has shape {result.shape}. Give one of shape ({wanted}).")
    return result


def numbers(name: str, value: Any, dtype: type = float) -> np.ndarray:
    try:
        result = np.asarray(value.toarray() if sparse.issparse(value) else value)
        if result.dtype.kind == "c" and dtype is float:
            raise UsageError("complex")
        result = result.astype(dtype)
    except (TypeError, ValueError):
        kind = "real numbers" if dtype is float else "numbers"
        raise UsageError(f"{name} is not an array of {kind}. Give a rectangular one.") from None
    largest = np.abs(result).max(initial=0.0)
    if not math.isfinite(largest):
        raise UsageError(f"{name} holds None, NaN or infinity. Remove or replace those values.")
    if largest > MAX_VALUE:
        raise UsageError(f"{name} holds {largest:.3g}, too large to square. Scale the input down.")
    return result


def rows(name: str, value: Any, width: int | None = None) -> np.ndarray:
    """At least one vector, each a row. A flat sequence holds vectors of length 1."""
    result = numbers(name, value)
    result = array(name, result[:, None] if result.ndim == 1 else result, None, width)
    if result.size == 0:
        raise UsageError(f"{name} is empty. Give at least one vector.")
    return result


def square(name: str, value: Any) -> AnyMatrix:
    """A square matrix, which stays sparse if it was."""
    matrix = value if sparse.issparse(value) else array(name, value, None, None)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise UsageError(f"{name} has shape {matrix.shape}. Give a square matrix.")
    side(f"The side of {name}", matrix.shape[0], low=0)
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix, copy=True)
        matrix.data = numbers(name, matrix.data)
    return matrix


def weight(name: str, value: Any, size: int) -> np.ndarray:
    """A positive semi-definite matrix, given whole, as its diagonal or as a multiple of I.

    The last two come back as the diagonal. None is the identity.
    """
    W = numbers(name, 1 if value is None else value)
    W = np.full(size, W) if W.ndim == 0 else array(name, W, *[size] * min(W.ndim, 2))
    slack = 1e-9 * np.abs(W).max(initial=0.0)
    if W.ndim == 2 and (np.abs(W - W.T) > slack).any():
        raise UsageError(f"{name} is not symmetric. Give a positive semi-definite matrix.")
    lowest = (W if W.ndim == 1 else np.linalg.eigvalsh(W)).min(initial=0.0)
    if lowest < -slack * (size if W.ndim == 2 else 0):
        raise UsageError(
            f"{name} has the eigenvalue {lowest:.3g}. Give a positive semi-definite matrix."
        )
    return W


def weigh(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    """W X, for a W from `weight`."""
    return W[:, None] * X if W.ndim == 1 else W @ X


def whole(W: np.ndarray) -> np.ndarray:
    """The full matrix, for a W from `weight`."""
    return np.diag(W) if W.ndim == 1 else W


def side(what: str, size: int, low: int = 1) -> None:
    check_range(what, size, low, MAX_SIDE)


def integer(name: str, value: Any, low: int, high: int = 10**9) -> int:
    if not isinstance(value, Integral):
        raise UsageError(f"{name} is {value!r}. Give an integer.")
    check_range(name, int(value), low, high)
    return int(value)


def nonnegative(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise UsageError(f"{name} is {value!r}. Give a finite number, 0 or more.")
    return float(value)


def positive(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise UsageError(f"{name} is {value!r}. Give a finite number above 0.")
    return float(value)


def choice(name: str, value: Any, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"{name} is {value!r}. Choose from {', '.join(choices)}.")


def instances(kind: type, *values: Any) -> None:
    for value in values:
        if not isinstance(value, kind):
            raise UsageError(
                f"Got {type(value).__name__} in place of {kind.__name__}. "
                f"Build a {kind.__name__} from it first."
            )


def finite(value: np.ndarray, remedy: str = "Scale the input down.") -> np.ndarray:
    if not np.isfinite(value).all():
        raise UsageError(f"The result overflows. {remedy}")
    return value


def converges(lambda_: float, least: float) -> None:
    """Refuse a rate λ that is not above `least`."""
    if lambda_ <= least + MARGIN:
        # Rounded up, so that any rate above the printed one works.
        shown = math.ceil((least - MARGIN) * 1e6) / 1e6
        raise UsageError(
            f"The kernel diverges at lambda_={lambda_:g}. Choose lambda_ above {shown:.10g}."
        )


def discount(lambda_: float, S: AnyMatrix, T: AnyMatrix) -> float:
    """Return γ = exp(-λ), after checking that Σ γᵗ Sᵗ U Tᵗ converges."""
    lambda_ = nonnegative("lambda_", lambda_)
    rate = convergence_rate(S, T, enough=math.exp(min(lambda_, 700) - 2 * MARGIN))
    if rate > 0:
        converges(lambda_, math.log(rate))
    return math.exp(-lambda_)


def eigenpairs(K: np.ndarray, floor: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues that exceed both `floor` and rounding error, largest first, with vectors."""
    values, vectors = np.linalg.eigh(K)
    rounding = len(K) * np.finfo(float).eps * values.max(initial=0.0)
    keep = np.flatnonzero(values > max(floor, rounding))[::-1]
    return values[keep], vectors[:, keep]


def root(K: np.ndarray) -> np.ndarray:
    """The symmetric square root of a matrix, or of a diagonal."""
    if K.ndim == 1:
        return np.sqrt(K)
    values, vectors = eigenpairs(K)
    return (vectors * np.sqrt(values)) @ vectors.T

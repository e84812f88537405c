"""Binet-Cauchy over other number systems, in exact arithmetic.

C_q(AᵀB) = C_q(A)ᵀ C_q(B) rests on terms cancelling. It holds for every q in a commutative ring,
but in a semiring, which cannot subtract, for q = 1 alone. Matrices are sequences of rows.
"""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations
from typing import Any

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check

__all__ = [
    "BOOLEAN",
    "FRACTIONS",
    "INTEGERS",
    "MAX_PLUS",
    "Semiring",
    "compound",
    "compound_kernel",
    "product",
    "residues",
]

GivenRows = Iterable[Iterable[Any]]
RingMatrix = list[list[Any]]

MAX_OPERATIONS = 10**8


@dataclass(frozen=True)
class Semiring:
    """A commutative semiring, or a ring if it has `negate`. `element` converts a given entry."""

    add: Callable[[Any, Any], Any]
    multiply: Callable[[Any, Any], Any]
    zero: Any
    one: Any
    negate: Callable[[Any], Any] | None = None
    element: Callable[[Any], Any] | None = None

    def dot(self, left: Iterable[Any], right: Iterable[Any]) -> Any:
        return reduce(self.add, map(self.multiply, left, right), self.zero)


def _fraction(value: Any) -> Fraction:
    # A Fraction would keep NumPy's integers, which overflow silently.
    return Fraction(*map(int, Fraction(value).as_integer_ratio()))


def _modulo(modulus: int, operation: Callable[..., int], *values: int) -> int:
    return operation(*values) % modulus


INTEGERS = Semiring(operator.add, operator.mul, 0, 1, operator.neg, operator.index)
FRACTIONS = Semiring(operator.add, operator.mul, Fraction(0), Fraction(1), operator.neg, _fraction)
MAX_PLUS = Semiring(max, operator.add, -math.inf, 0.0, element=float)
BOOLEAN = Semiring(operator.or_, operator.and_, False, True, element=bool)


def residues(modulus: int) -> Semiring:
    """The ring of integers modulo `modulus`, which need not be prime."""
    wrap = partial(partial, _modulo, check.integer("modulus", modulus, 2, 2**256))
    add, multiply, negate = wrap(operator.add), wrap(operator.mul), wrap(operator.neg)
    return Semiring(add, multiply, 0, 1, negate, wrap(operator.index))


def product(A: GivenRows, B: GivenRows, *, ring: Semiring) -> RingMatrix:
    """AᵀB, in the number system `ring`."""
    A, B = _table("A", A, ring), _table("B", B, ring)
    if len(A) != len(B):
        raise UsageError(f"A has {len(A)} rows and B has {len(B)}. Give equal numbers of rows.")
    _afford(len(A) * len(A[0]) * len(B[0]))
    return [[ring.dot(a, b) for b in zip(*B, strict=True)] for a in zip(*A, strict=True)]


def compound(A: GivenRows, q: int, *, ring: Semiring) -> RingMatrix:
    """C_q(A): every q × q minor in `ring`, with rows and columns in lexicographic order."""
    A = _table("A", A, ring)
    m, n = len(A), len(A[0])
    if _order(q, min(m, n), ring) == 1:
        return A
    _afford(math.comb(m, q) * math.comb(n, q) * q**4)
    return [
        [
            _traces([[A[i][j] for j in columns] for i in rows], ring)[q]
            for columns in combinations(range(n), q)
        ]
        for rows in combinations(range(m), q)
    ]


def compound_kernel(A: GivenRows, B: GivenRows, *, q: int, ring: Semiring) -> Any:
    """tr C_q(AᵀB) in `ring`, without listing minors. A semiring allows only q = 1."""
    X = product(A, B, ring=ring)
    if len(X) != len(X[0]):
        raise UsageError(f"A has {len(X)} columns and B has {len(X[0])}. Give equal shapes.")
    if _order(q, len(X), ring) == 1:
        return reduce(ring.add, (row[i] for i, row in enumerate(X)))
    _afford(len(X) ** 4)
    return _traces(X, ring)[q]


def _traces(X: RingMatrix, ring: Semiring) -> list[Any]:
    """tr C_q(X) for q = 0..n: the coefficients of det(I + zX).

    Berkowitz's method never divides. Bordering Y with a column c, a row r and a corner d
    multiplies the determinant by the series 1 + dz - Σₖ r (-Y)ᵏ c z^(k+2).
    """
    assert ring.negate is not None
    e = [ring.one]
    for size, row in enumerate(X):
        series, column = [ring.one, row[size]], [above[size] for above in X[:size]]
        for _ in range(size):
            column = [ring.negate(entry) for entry in column]
            series.append(ring.dot(row[:size], column))
            column = [ring.dot(above[:size], column) for above in X[:size]]
        e = [ring.dot(e, series[degree::-1]) for degree in range(size + 2)]
    return e


def _order(q: int, highest: int, ring: Semiring) -> int:
    if check.integer("q", q, 1, highest) > 1 and ring.negate is None:
        raise UsageError(
            f"The Binet-Cauchy theorem needs subtraction for q={q}, and a semiring has none. "
            "Use q=1, or a ring such as INTEGERS."
        )
    return q


def _table(name: str, rows: GivenRows, ring: Semiring) -> RingMatrix:
    check.instances(Semiring, ring)
    try:
        table = [list(map(ring.element, row) if ring.element else row) for row in rows]
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"{name} does not suit the ring: {error}. Convert its entries.") from None
    if not table or not table[0] or any(len(row) != len(table[0]) for row in table):
        raise UsageError(f"{name} is empty or ragged. Give rows of one length.")
    return table


def _afford(operations: int) -> None:
    if operations > MAX_OPERATIONS:
        raise UsageError(
            f"This needs more than {MAX_OPERATIONS:,} exact operations. "
            "Use smaller matrices, or floating point in dynkern.theory.matrices."
        )

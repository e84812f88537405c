"""Series with one term for each minor of a matrix, which multiply as in Laplace's expansion."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

import numpy as np


class Minor(NamedTuple):
    rows: tuple[int, ...]
    columns: tuple[int, ...]


@dataclass
class Average:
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

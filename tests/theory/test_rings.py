from fractions import Fraction
from itertools import combinations, permutations
from math import prod

import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.theory import rings

A, B = np.random.default_rng(0).integers(-(10**9), 10**9, size=(2, 5, 4))


def leibniz(X):
    return sum(
        (-1) ** sum(i > j for i, j in combinations(order, 2))
        * prod(row[j] for row, j in zip(X, order, strict=True))
        for order in permutations(range(len(X)))
    )


@pytest.mark.parametrize("q", [1, 2, 3, 4])
@pytest.mark.parametrize("ring", [rings.INTEGERS, rings.FRACTIONS, rings.residues(12)])
def test_binet_cauchy_holds_exactly_in_rings(ring, q):
    left = A.astype(object) * Fraction(1, 7) if ring is rings.FRACTIONS else A
    minors = rings.compound(left, q, ring=ring)
    exact = np.array(left, dtype=object)
    assert minors == [
        [ring.element(leibniz(exact[np.ix_(i, j)])) for j in combinations(range(4), q)]
        for i in combinations(range(5), q)
    ]
    whole = rings.compound(rings.product(left, B, ring=ring), q, ring=ring)
    assert whole == rings.product(minors, rings.compound(B, q, ring=ring), ring=ring)
    trace = ring.element(sum(row[i] for i, row in enumerate(whole)))
    assert rings.compound_kernel(left, B, q=q, ring=ring) == trace


def test_fractions_made_from_numpy_integers_do_not_wrap_round():
    big = np.array([[2**62]])
    assert rings.product(big, big, ring=rings.FRACTIONS) == [[2**124]]


def test_semirings_work_at_order_one():
    assert rings.compound_kernel(A, B, q=1, ring=rings.MAX_PLUS) == (A + B).max()
    meets = (A > 0).T @ (B > 0)
    assert rings.product(A > 0, B > 0, ring=rings.BOOLEAN) == meets.tolist()


def test_the_theorem_fails_in_max_plus_at_order_two_and_is_refused():
    def permanent(X):
        return max(X[0][0] + X[1][1], X[0][1] + X[1][0])

    X = [[1, 1], [0, 0]]
    assert permanent(rings.product(X, X, ring=rings.MAX_PLUS)) != permanent(X) + permanent(X)
    with pytest.raises(UsageError, match=r"needs subtraction.*Use q=1"):
        rings.compound(X, 2, ring=rings.MAX_PLUS)


@pytest.mark.parametrize(
    ("rows", "message"),
    [([[0.5]], "does not suit"), ([[1], [1, 2]], "ragged"), (np.eye(30, dtype=int), "smaller")],
)
def test_refusals_name_the_remedy(rows, message):
    with pytest.raises(UsageError, match=message):
        rings.compound(rows, max(len(rows) // 2, 1), ring=rings.INTEGERS)

from fractions import Fraction
from itertools import combinations
from math import prod

import numpy as np
import pytest

from dynkern.linalg.spectra import elementary_symmetric


def principal_minors(A, q):
    return sum(np.linalg.det(A[np.ix_(rows, rows)]) for rows in combinations(range(len(A)), q))


def newton(mu, q):
    p = [np.sum(mu**j) for j in range(q + 1)]
    e = [1.0]
    for k in range(1, q + 1):
        e.append(sum((-1) ** (j + 1) * e[k - j] * p[j] for j in range(1, k + 1)) / k)
    return e[q]


def test_stacked_eigenvalues_give_the_sums_of_principal_minors():
    A = np.random.default_rng(0).normal(size=(2, 3, 5, 5))
    e = elementary_symmetric(np.linalg.eigvals(A), 5)
    assert e.shape == (2, 3, 6)
    for index in np.ndindex(2, 3):
        assert e[index] == pytest.approx([principal_minors(A[index], q) for q in range(6)])


def test_degrees_above_the_size_are_zero():
    assert elementary_symmetric(np.array([2, 3]), 4).tolist() == [1, 5, 6, 0, 0]
    assert elementary_symmetric(np.zeros(0), 1).tolist() == [1, 0]


def test_the_recursion_needs_traces_where_the_paper_prints_power_sums():
    mu = np.array([1.0, 2.0, 3.0])
    p = [np.sum(mu**j) for j in range(3)]
    printed = (p[1] * p[1] - p[0] * p[2]) / 2
    assert elementary_symmetric(mu, 2)[2] == newton(mu, 2) == 11
    assert printed == -3


def test_graded_eigenvalues_keep_the_digits_that_newton_loses():
    mu = 100.0 ** -np.arange(10)
    exact = float(sum(prod(map(Fraction, chosen)) for chosen in combinations(mu, 6)))
    assert elementary_symmetric(mu, 6)[6] / exact == pytest.approx(1, rel=1e-14)
    assert abs(newton(mu, 6) / exact - 1) > 0.5

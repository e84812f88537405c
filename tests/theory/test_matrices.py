from itertools import combinations
from math import factorial, log

import numpy as np
import pytest
from scipy.integrate import dblquad

from dynkern.basics.errors import UsageError
from dynkern.theory import matrices, operators
from dynkern.theory.matrices import compound

rng = np.random.default_rng(0)
A, B = rng.normal(size=(2, 5, 4))
S, T = np.cov(rng.normal(size=(4, 9))), np.cov(rng.normal(size=(5, 9)))
X = S @ A.T @ T @ B


def test_a_compound_lists_the_minors_in_order():
    assert compound([[1, 2, 3], [4, 5, 7]], 2) == pytest.approx(np.array([[-3, -5, -1]]))


@pytest.mark.parametrize("q", [1, 2, 3, 4])
def test_binet_cauchy_and_its_kernels_against_explicit_minors(q):
    assert compound(A.T @ B, q) == pytest.approx(compound(A, q).T @ compound(B, q))
    minors = compound(X, q)
    assert float(matrices.compound_kernel(A, B, q=q, S=S, T=T)) == pytest.approx(np.trace(minors))
    for flip in (np.ones(4), np.array([-1, 1, 1, 1])):
        franke = matrices.determinant_kernel(A, B * flip, q=q, S=S, T=T)
        assert franke == pytest.approx(tuple(np.linalg.slogdet(compound(X * flip, q))))


def test_trace_and_fredholm_kernels_against_their_definitions():
    assert matrices.trace_kernel(A, B, S=S, T=T) == pytest.approx(np.trace(X))
    series = sum(0.7**q / factorial(q) * np.trace(compound(X, q)) for q in range(1, 5))
    assert float(matrices.fredholm_kernel(A, B, s=0.7, S=S, T=T)) == pytest.approx(series)


def test_wide_matrices_and_short_forms_of_weights():
    value = matrices.compound_kernel(A.T, B.T, q=2, S=[1, 2, 3, 4, 5], T=2)
    assert float(value) == pytest.approx(np.trace(compound(np.diag(range(1, 6)) @ A @ B.T * 2, 2)))
    assert float(matrices.compound_kernel(A.T, B.T, q=5)) == 0


def test_values_beyond_the_range_of_floats_keep_their_logarithm():
    plain = matrices.compound_kernel(A, B, q=3)
    tiny = matrices.compound_kernel(1e-100 * A, 1e-100 * B, q=3)
    assert tiny == pytest.approx((plain.sign, plain.log - 600 * log(10)))
    with pytest.raises(UsageError, match="sign and log"):
        float(matrices.determinant_kernel(1e100 * A, 1e100 * B))


def test_the_composition_formula_against_an_integral_over_ordered_pairs():
    def k_A(y, x):
        return np.exp(x * y)

    def k_B(y, z):
        return np.cos(3 * y * z + y)

    def integrand(upper, lower):
        y = [lower, upper]
        return operators.compound(k_A, y, x) * operators.compound(k_B, y, z)

    x, z = [0.1, 0.8], [0.3, 0.9]
    composed = operators.compose(k_A, k_B, operators.Grid.gauss_legendre(0, 2, 20))
    expected, _ = dblquad(integrand, 0, 2, lambda lower: lower, 2)
    assert operators.compound(composed, x, z) == pytest.approx(expected)


def test_compound_traces_of_an_operator_against_its_known_spectrum():
    grid = operators.Grid.gauss_legendre(0, 1, 150)
    brownian = operators.discretize(np.minimum, grid, grid)
    squares = ((np.arange(60) + 0.5) * np.pi) ** -4
    expected = sum(one * other for one, other in combinations(squares, 2))
    value = matrices.compound_kernel(brownian, brownian, q=2)
    assert float(value) == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compound(A, 5), "from 1 to 4"),
        (lambda: compound(A, 1.5), "integer"),
        (lambda: compound(np.eye(40), 20), "Use compound_kernel"),
        (lambda: matrices.trace_kernel(A, B.T), r"shape \(5, 4\)"),
        (lambda: matrices.trace_kernel(A, B * 1j), "real numbers"),
        (lambda: matrices.trace_kernel([[1], [1, 2]], B), "rectangular"),
        (lambda: matrices.trace_kernel(A, B, S=-S), "positive semi-definite"),
        (lambda: matrices.trace_kernel(A, B, S=np.triu(S)), "not symmetric"),
        (lambda: matrices.determinant_kernel(A.T, B.T), "Transpose"),
        (lambda: matrices.compound_kernel(1e200 * A, 1e200 * B, q=2), "Scale the input"),
        (lambda: matrices.fredholm_kernel(A, B, s=0), "above 0"),
        (lambda: operators.compound(np.minimum, [1, 0], [0, 1]), "Sort"),
        (lambda: operators.Grid([0, 1], [1, -1]), "positive weights"),
    ],
)
def test_refusals_name_the_remedy(call, message):
    with pytest.raises(UsageError, match=message):
        call()

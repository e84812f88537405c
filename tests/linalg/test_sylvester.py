import numpy as np
import pytest
from scipy import sparse

from dynkern.basics.errors import UsageError
from dynkern.linalg.sylvester import SOLVERS, spectral_radius
from dynkern.theory.sylvester import solve_sylvester

every_method = pytest.mark.parametrize("method", ["auto", *SOLVERS])


def kronecker(S, T, U):
    return np.linalg.solve(np.eye(U.size) - np.kron(S, T.T), U.ravel()).reshape(U.shape)


@every_method
@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix, sparse.csr_array])
def test_every_solver_agrees_with_the_kronecker_system(method, symmetric, form):
    rng = np.random.default_rng(0)
    S, T, U = rng.normal(size=(7, 7)), rng.normal(size=(4, 4)), rng.normal(size=(7, 4))
    if symmetric:
        S, T = S + S.T, T + T.T
    S *= 0.9 / (spectral_radius(S) * spectral_radius(T))
    M = solve_sylvester(form(S), form(T), U, method=method)
    assert pytest.approx(kronecker(S, T, U), abs=1e-8) == M


@every_method
def test_defective_matrices_of_very_unequal_size_are_solved(method):
    jordan = 0.9 * np.eye(4) + np.eye(4, k=1)
    S, T, U = 1e6 * jordan, 1e-6 * jordan.T, np.ones((4, 4))
    assert solve_sylvester(S, T, U, method=method) == pytest.approx(kronecker(S, T, U), rel=1e-6)


@every_method
def test_zero_and_empty_equations(method):
    U = np.arange(6.0).reshape(2, 3)
    assert solve_sylvester(np.zeros((2, 2)), 5 * np.eye(3), U, method=method) == pytest.approx(U)
    assert solve_sylvester(np.zeros((0, 0)), np.eye(3), U[:0], method=method).shape == (0, 3)


def test_the_radius_of_large_sparse_graphs():
    path = sparse.diags_array([np.ones(299)] * 2, offsets=[1, -1]).tocsr()
    assert spectral_radius(path) == pytest.approx(2 * np.cos(np.pi / 301), rel=1e-9)
    assert spectral_radius(sparse.triu(path).tocsr()) == 0


@pytest.mark.parametrize(
    ("S", "T", "U", "method", "message"),
    [
        ([[2]], [[2]], [[1]], "auto", "multiply to 4.*less than 0.25"),
        ([[1]], [[1]], [[1]], "krylov", "diverges"),
        ([[0.99999]], [[1]], [[1]], "fixed-point", "did not converge.*direct"),
        ([[0.5]], [[1]], [[1]], "magic", "Choose from auto, direct"),
        ([[0.5, 0]], [[1]], [[1]], "auto", "square"),
        ([[0.5]], [[1]], [[1, 2]], "auto", r"shape \(1, 1\)"),
        (sparse.csr_array([[np.nan]]), [[1]], [[1]], "auto", "NaN"),
        (sparse.eye_array(10**6), [[1]], [[1]], "auto", "to 5,000"),
    ],
)
def test_refusals_name_the_remedy(S, T, U, method, message):
    with pytest.raises(UsageError, match=message):
        solve_sylvester(S, T, U, method=method)

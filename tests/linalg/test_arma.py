import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles

from dynkern.linalg.arma import fit_arma
from tests.support import wave


def steps(count):
    return np.arange(count) > 0


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("frames", [30, 300])  # fewer and more than there are pixels
def test_agrees_with_a_full_svd(frames, center):
    Y = wave(frames=frames).reshape(frames, -1).astype(float)
    model, X = fit_arma(Y, steps(frames), 5, center)
    centred = Y - center * Y.mean(axis=0)
    U, s, Vt = np.linalg.svd(centred, full_matrices=False)
    assert subspace_angles(model.C, Vt[:5].T).max() < 1e-6
    np.testing.assert_allclose(model.C.T @ model.C, np.eye(5), atol=1e-9)
    np.testing.assert_allclose(X @ model.C.T, (U * s)[:, :5] @ Vt[:5], atol=1e-8)
    assert model.r == pytest.approx((s[5:] ** 2).sum() / Y.size)


def test_recovers_a_known_system():
    random = np.random.default_rng(0)
    A = 0.9 * np.array([[np.cos(0.4), -np.sin(0.4)], [np.sin(0.4), np.cos(0.4)]])
    C, x, states = np.linalg.qr(random.normal(size=(20, 2)))[0], np.zeros(2), []
    for _ in range(20_000):
        states.append(x := A @ x + random.normal(0, [1, 0.5]))
    model, _ = fit_arma(np.array(states) @ C.T + 3, steps(20_000), 2)
    change = C.T @ model.C
    np.testing.assert_allclose(change @ model.A @ change.T, A, atol=0.02)
    np.testing.assert_allclose(change @ model.Q @ change.T, np.diag([1, 0.25]), atol=0.03)


def test_dynamics_ignore_the_jumps_between_runs():
    t = np.concatenate([np.arange(20), np.arange(103, 123)])
    Y = np.column_stack([np.cos(0.3 * t), np.sin(0.3 * t), 0 * t])
    model, _ = fit_arma(Y, np.diff(t, prepend=-5) == 1, 2, center=False)
    np.testing.assert_allclose(np.sort(np.angle(np.linalg.eigvals(model.A))), [-0.3, 0.3])


def test_growth_is_stabilised():
    Y = 1.1 ** np.arange(30)[:, None] * np.ones(6)
    model, _ = fit_arma(Y, steps(30), 3, center=False)
    np.testing.assert_allclose(model.A, [[0.999]])


@given(st.integers(2, 12), st.integers(0, 6), st.floats(0, 1))
def test_rounding_never_becomes_a_state(frames, rank, level):
    random = np.random.default_rng(frames)
    Y = level + 0.1 * random.normal(size=(frames, rank)) @ random.normal(size=(rank, 50))
    model, _ = fit_arma(Y.astype(np.float32), steps(frames), 10)
    assert model.order == min(rank, frames - 1)

"""`System.fit` on processes whose poles are known."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.signal import lfilter

from dynkern.linalg.arma import fit_arma, stabilized
from dynkern.theory.systems import System, dirac_kernel
from tests.theory.examples import free_outputs


def conjugates(radius, angle):
    return [radius * np.exp(1j * angle), radius * np.exp(-1j * angle)]


def process(poles, zeros=(), seed=0, length=8000):
    white = np.random.default_rng(seed).normal(size=length)
    return lfilter(np.atleast_1d(np.poly(zeros)), np.poly(poles), white)


def farthest(system, poles):
    """The greatest gap between these poles and the fitted ones that are matched to them."""
    gaps = np.abs(np.subtract.outer(poles, system.poles))
    return gaps[linear_sum_assignment(gaps)].max()


RING, TWO_RINGS = conjugates(0.9, 0.6), conjugates(0.95, 0.4) + conjugates(0.8, 1.7)


@pytest.mark.parametrize(
    ("poles", "zeros"),
    [
        (RING, []),
        ([*RING, 0.5], []),
        (TWO_RINGS, []),
        (RING, [-0.5]),
        (RING, [0.8]),
        (RING, conjugates(0.7, 2)),
        (TWO_RINGS, [0.5, -0.6]),
    ],
)
def test_the_poles_of_ar_and_arma_processes(poles, zeros):
    system = System.fit(5 + process(poles, zeros), order=len(poles))
    assert (system.order, system.outputs) == (len(poles), 1)
    assert farthest(system, poles) < 0.03


def test_an_autoregression_is_fitted_by_least_squares():
    y = process(RING, length=300)
    weights, squares, *_ = np.linalg.lstsq(np.column_stack([y[1:-1], y[:-2]]), y[2:])
    system = System.fit(y, order=2, center=False)
    assert farthest(system, np.roots([1, *-weights])) < 1e-9
    assert (system.C @ system.Q @ system.C.T).item() == pytest.approx(squares.item() / 298)


@pytest.mark.parametrize("seed", range(8))
def test_too_high_an_order_is_kept_and_still_holds_the_poles_and_the_variance(seed):
    y = process(RING, seed=seed, length=2000)
    system = System.fit(y)
    assert system.order == 10
    assert farthest(system, RING) < 0.06
    assert dirac_kernel(system, system, tau=200, background=False) == pytest.approx(y.var(), 0.02)


def test_channels_of_any_unit_each_bring_their_poles():
    slow, quick = process(TWO_RINGS[:2]), process(TWO_RINGS[2:], seed=1)
    system = System.fit(np.column_stack([1000 * slow, slow + quick, 0 * slow]), order=4)
    assert farthest(system, TWO_RINGS) < 0.03


@pytest.mark.parametrize("noise", [0, 0.5])
def test_a_tone_in_noise_keeps_its_pitch_and_does_not_decay(noise):
    y = np.sin(0.3 * np.arange(1000)) + noise * np.random.default_rng(0).normal(size=1000)
    assert farthest(System.fit(y, order=2), conjugates(1, 0.3)) < 0.005


def test_a_series_without_noise_gets_its_own_order_and_is_played_again():
    t = np.arange(80)
    y = 0.97**t * np.cos(0.4 * t + 1) + 0.9**t
    system = System.fit(y, center=False)
    assert system.order == 3
    np.testing.assert_allclose(free_outputs(system, 80)[:, 0], y, atol=1e-8)


def test_no_window_spans_a_gap():
    t = np.concatenate([np.arange(30), np.arange(107, 137), np.arange(200, 203)])
    follows = np.diff(t, prepend=-5) == 1
    model, _ = fit_arma(np.sin(0.3 * t)[:, None], follows, 5, center=False, delays=True)
    np.testing.assert_allclose(np.sort(np.angle(np.linalg.eigvals(model.A))), [-0.3, 0.3])


@pytest.mark.parametrize("channels", [1, 3])
def test_short_and_odd_series_get_fewer_states(channels):
    random = np.random.default_rng(0)
    for length in range(2, 32):
        spike = np.eye(length, channels, -(length - 1))
        for Y in (random.normal(size=(length, channels)), spike, spike[::-1], 0 * spike + 1):
            system = System.fit(Y, order=10)
            assert system.order < length
            assert np.abs(system.poles).max(initial=0) < 1


def test_a_first_order_process_gets_delays_only_when_an_order_is_asked_for():
    Y = np.column_stack([process([0.9], length=300), process([-0.5], seed=1, length=300)])
    assert (System.fit(Y).order, System.fit(Y, order=6).order) == (2, 6)


def test_without_delays_the_order_is_at_most_the_channels():
    assert System.fit(process(RING, length=100), delays=False).order == 1


@pytest.mark.parametrize(
    ("stabilize", "growing", "steady"),
    [("all", 0.999, 0.8 * 0.999 / 1.05), ("unstable", 0.999, 0.8), ("none", 1.05, 0.8)],
)
def test_which_poles_stabilising_moves(stabilize, growing, steady):
    t = np.arange(40)
    y = 1.05**t * np.sin(0.3 * t) + 0.8**t * np.cos(1.1 * t)
    system = System.fit(y, order=4, center=False, stabilize=stabilize)
    assert farthest(system, conjugates(growing, 0.3) + conjugates(steady, 1.1)) < 1e-8


def test_a_repeated_unstable_pole_is_moved_too():
    A = stabilized(np.array([[1, 1, 0], [0, 1, 2], [0, 0, -0.5]]), "unstable")
    np.testing.assert_allclose(np.sort(np.linalg.eigvals(A)), [-0.5, 0.999, 0.999])

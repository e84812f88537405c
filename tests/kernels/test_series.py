"""The series kernel sees dynamics, whatever the phase and the length."""

import numpy as np
import pytest
from scipy.signal import lfilter, sawtooth

import dynkern
from dynkern.models import series

GROUPS = np.repeat(range(3), 8)


def distances(arrays, **options):
    clips = dynkern.Collection.from_arrays(arrays, models=["series"])
    return clips.gram(distance=True, **options).matrix


def recognised(make, **options):
    """The share of 24 series of three kinds, and of many lengths, whose nearest is of its kind."""
    random = np.random.default_rng(0)
    D = distances([make(kind, random.integers(80, 400), random) for kind in GROUPS], **options)
    np.fill_diagonal(D, np.inf)
    return np.mean(GROUPS[D.argmin(axis=1)] == GROUPS)


def tone(pitch, length, random, channels=1, noise=0.5):
    angles = 2 * np.pi * (pitch * np.arange(length)[:, None] + random.random(channels))
    return np.sin(angles) + noise * random.normal(size=angles.shape)


def drift(pole, length, random, channels=1):
    return lfilter([1], [1, -pole], random.normal(size=(length, channels)), axis=0)


PITCHES = 0.05, 0.06, 0.07
KINDS = {
    "pitch": lambda k, T, r: tone(PITCHES[k], T, r),
    "pitch, at any level and loudness": lambda k, T, r: (
        10 ** r.uniform(-1, 1) * tone(PITCHES[k], T, r) + 10 * r.normal()
    ),
    "pitch, in many channels": lambda k, T, r: tone(PITCHES[k], T, r, channels=300, noise=1),
    "pitch, in a quiet channel": lambda k, T, r: np.hstack(
        [tone(PITCHES[k], T, r), 100 * r.normal(size=(T, 5))]
    ),
    "pitch, slow and long": lambda k, T, r: tone(PITCHES[k] / 10, 1200 + 2 * T, r),
    "which channel is quick": lambda k, T, r: np.hstack(
        [tone(0.05 + 0.1 * (channel == k), T, r) for channel in range(3)]
    ),
    "which channel leads": lambda k, T, r: (
        np.sin(0.3 * np.arange(T)[:, None] + 7 * r.random() + [0, k - 1]) + r.normal(0, 0.2, (T, 2))
    ),
    "memory": lambda k, T, r: drift((-0.3, 0.4, 0.9)[k], T, r),
    "waveform": lambda k, T, r: sawtooth(0.3 * np.arange(T) + 7 * r.random(), k / 2)[:, None],
    "level": lambda k, T, r: drift(0.5, T, r, 4) + 2 * k,
    "spread, in a tiny unit": lambda k, T, r: drift(0.5, T, r) * 1e-9 * 2**k,
}


@pytest.mark.parametrize("difference", KINDS)
def test_kinds_are_told_apart_by_default(difference):
    assert recognised(KINDS[difference]) >= 0.95


def test_shuffled_rows_are_far_and_another_stretch_is_near():
    random = np.random.default_rng(0)
    y = tone(0.05, 500, random, channels=3)
    D = distances([y[:200], random.permutation(y[:200]), y[213:]])
    assert D[0, 1] > 5 * D[0, 2] > 0


def test_without_the_background_no_level_or_unit_counts():
    y = drift(0.8, 200, np.random.default_rng(0), channels=2)
    arrays = [y, y * [3, 0.01] + [5, -2]]
    assert distances(arrays)[0, 1] > 0.4
    assert distances(arrays, background=False)[0, 1] < 0.01


def test_odd_series_are_at_finite_distances():
    y = drift(0.8, 50, np.random.default_rng(0), channels=2)
    D = distances([y, y[:2], 0 * y, 0 * y + 1e9, y * [1, 0], y[:, [0, 0]], 1e14 * y])
    assert np.isfinite(D).all()
    assert (D + np.eye(len(D)) > 0.3).all()


def test_bands_hold_the_spectrum_of_a_known_process():
    y = drift(0.7, 30_000, np.random.default_rng(0))
    pitches = np.linspace(0, 0.5, 2049)
    exact = series.band_roots(1 / np.abs(1 - 0.7 * np.exp(2j * np.pi * pitches)) ** 2, 8)
    found = series.dynamics(y, np.arange(len(y)) > 0)[:8] * 3**0.5
    np.testing.assert_allclose(found, exact, atol=0.01)


def test_the_order_of_runs_does_not_matter():
    y = drift(0.9, 120, np.random.default_rng(0), channels=2)
    follows = np.arange(120) % 40 > 0
    np.testing.assert_allclose(
        series.dynamics(np.roll(y, 40, axis=0), follows), series.dynamics(y, follows), atol=1e-12
    )


def test_a_long_scalar_series_is_stored_with_its_order_and_poles():
    poles = 0.95 * np.exp([0.1j, -0.1j])
    y = lfilter([1, 0.5], np.poly(poles), np.random.default_rng(0).normal(size=20_000))
    clips = dynkern.Collection.from_arrays({"y": y}, order=2)
    assert clips.list_clips()[0]["order"] == 2
    np.testing.assert_allclose(np.sort(clips.model("y").poles), np.sort(poles), atol=0.01)
    assert len(dynkern.Collection.from_arrays({"y": y}, delays=False).model("y").A) == 1


def test_past_the_size_of_a_matrix_questions_go_by_a_shortlist(monkeypatch):
    random, kinds = np.random.default_rng(0), np.arange(150) % 3
    arrays = [tone(0.05 * (1 + kind), random.integers(80, 160), random) for kind in kinds]
    clips = dynkern.Collection.from_arrays(arrays, models=["series"])
    exact = [row["clip"] for row in clips.search(arrays[0] + 0.5)]
    monkeypatch.setattr("dynkern.neighbors.space.MAX_DENSE_CLIPS", 100)
    monkeypatch.setattr("dynkern.compute.matrices.MAX_DENSE_CLIPS", 100)
    assert [row["clip"] for row in clips.search(arrays[0] + 0.5)] == exact
    found = [row["cluster"] for row in clips.cluster(clusters=3)]
    assert len(set(zip(found, kinds, strict=True))) == len(set(found)) == 3
    assert len(clips.embed()) == len(clips.outliers()) == 150

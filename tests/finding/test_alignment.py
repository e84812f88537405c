import numpy as np
import pytest
from scipy.fft import dctn

from dynkern.copies.clipwise.agreement import _spectrum
from dynkern.copies.clipwise.alignment import align, overlay, promise
from dynkern.copies.clipwise.framing import best_framing
from dynkern.copies.clipwise.groups import Groups
from dynkern.copies.clipwise.lags import Lags
from dynkern.copies.clipwise.tracks import Track
from dynkern.copies.settings import COPY_DISTANCE
from dynkern.models.track import fit_track
from tests.finding.scenes import EDITS, noisy, resized, scene, track

COPY = 1 - COPY_DISTANCE


def test_a_track_restores_feature_vectors_to_half_a_level():
    rows = np.random.default_rng(0).normal(1000, 2, (30, 5))
    stored = fit_track(rows)
    restored = stored["track/frames"] * stored["track/scale"] + stored["track/mean"]
    assert np.abs(restored - rows).max() < 0.51 * stored["track/scale"]


def test_correlations_by_votes_are_those_of_shifted_slices():
    a, b = track(scene(0, 40)).outline, track(scene(1, 25)).outline
    lags = Lags(a, b, 0.5)
    A, B = a.change.astype(float), b.change.astype(float)
    for shift in (0, 4, 15):
        part = A[shift : shift + len(B)]
        expected = np.vdot(part, B) / np.linalg.norm(part) / np.linalg.norm(B)
        found = lags.correlations([a.change], b.change)[0, lags.together + shift]
        assert found == pytest.approx(expected, abs=1e-5)
        assert lags.seconds(lags.together + shift) == pytest.approx(shift / 25)


def test_the_spectrum_is_scipys_cosine_transform():
    frames = np.random.default_rng(0).random((9, 6, 8))
    expected = dctn(frames, norm="ortho")[1:]
    expected[:, 0, 0] = 0
    np.testing.assert_allclose(_spectrum(frames), expected, atol=1e-12)


def test_a_crop_is_measured_from_either_side():
    whole = scene(0, 12)
    part = resized(whole[:, 2:21, 6:30])
    whole, part = (frames - frames.mean(axis=0) for frames in (whole, part))
    _, inner = best_framing(whole, part)
    np.testing.assert_allclose(
        inner.down + inner.across, [2 / 24, 21 / 24, 6 / 32, 30 / 32], atol=0.02
    )
    _, outer = best_framing(part, whole)
    np.testing.assert_allclose(
        outer.down + outer.across, [-2 / 19, 22 / 19, -6 / 24, 26 / 24], atol=0.03
    )


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_copy_matches_at_its_lag(edit):
    original, copy = track(scene(3)), track(EDITS[edit](scene(3)))
    lag = 0.6 if edit == "trimmed" else 0.0
    for found, sign in ((align(original, copy, 0.5), 1), (align(copy, original, 0.5), -1)):
        assert found.match > COPY
        assert found.lag == pytest.approx(sign * lag)
        assert found.mirrored == (edit == "mirrored")
    assert promise(original.outline, copy.outline, 0.5) > 0.7


def test_a_copy_at_another_rate_is_aligned_by_the_clock():
    found = align(track(scene(3, 100)), track(scene(3, 30, start=1.2, rate=15), rate=15), 0.5)
    assert found.match > COPY
    assert found.lag == pytest.approx(1.2, abs=0.04)


def test_runs_with_gaps_between_them_are_aligned():
    frames, kept = scene(3, 200), np.r_[0:40, 80:120, 160:200]
    found = align(track(frames[kept], times=kept / 25), track(frames[70:130]), 0.5)
    assert found.match > 0.95
    assert found.lag == pytest.approx(70 / 25)


def sampled(film, starts, offset=0.0):
    frames = np.concatenate([scene(film, 40, start=offset + start / 25) for start in starts])
    return track(frames, times=np.add.outer(starts, np.arange(40)).ravel() / 25)


def test_samples_of_long_files_match_only_if_they_meet_throughout():
    starts = np.array([0, 1, 2, 3, 4]) * 10**6
    film = sampled(3, starts)
    found = align(film, sampled(3, starts, offset=1.0), 0.55)
    assert (found.match > COPY, found.lag) == (True, pytest.approx(1.0))
    episode = sampled(4, np.append(0, starts[1:] + 1000 * np.arange(1, 5)))
    episode.frames[:40] = film.frames[:40]  # the same titles
    assert align(film, episode, 0.55).match < 0.3


def test_other_takes_of_one_camera_do_not_match():
    takes = [track(scene(seed)) for seed in range(6)]
    assert max(align(a, b, 0.5).match for a in takes for b in takes if a is not b) < 0.3


def test_one_animation_over_different_scenes_does_not_match():
    assert align(track(scene(3, ground=1)), track(scene(3, ground=2)), 0.5).match < 0.4


def test_a_ticking_clock_alone_does_not_match():
    first, second = (noisy(scene(0, spots=0), seed) for seed in (1, 2))
    first[:, 2, 2] = second[:, 2, 2] = np.repeat(np.random.default_rng(0).random(10), 5)
    assert align(track(first), track(second), 0.5).match < 0.5


@pytest.mark.parametrize("frames", [np.zeros((30, 24, 32)), scene(0, spots=0), scene(0, 2)])
def test_still_or_very_short_clips_match_nothing(frames):
    for other in (frames, scene(0)):
        assert align(track(frames), track(other), 0.5).match == 0
        assert align(track(other), track(frames), 0.5).match == 0


def test_a_calm_stretch_is_placed_by_its_looks():
    grounds = [scene(0, 1, spots=0, ground=ground)[0] for ground in (1, 2)]
    dusk = np.linspace(0, 0.2, 500, dtype=np.float32)[:, None, None]
    film = grounds[0] * (1 - dusk) + grounds[1] * dusk
    _, found = overlay(track(film), track(noisy(film[300:350])), 0.2)
    assert found.lag == pytest.approx(12, abs=0.3)
    assert overlay(track(film), track(scene(0, spots=0, ground=3)), 0.2) is None


def test_joined_tracks_hold_each_frame_once():
    whole = track(scene(0, 60))
    parts = [Track(whole.frames[s], whole.times[s], whole.step) for s in (slice(40), slice(20, 60))]
    np.testing.assert_array_equal(Track.joined(parts).frames, whole.frames)


def test_a_group_never_holds_two_clips_that_overlap():
    groups = Groups(np.array([[0, 2], [0, 2], [2, 3], [3, 4]]))
    for pair in [(0, 2), (2, 1), (1, 3), (3, 0)]:
        groups.join(*pair)
    assert groups.all() == [[0, 2], [1, 3]]

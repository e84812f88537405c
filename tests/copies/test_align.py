import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

from dynkern.copies.align.find import shared
from dynkern.copies.stretch import WHOLE
from dynkern.video.geometry import ORIENTATIONS
from tests.copies.films import RATE, black, film, painted, times, track, track_of

TIGHT = 0.3  # seconds, at a cut
ORIGINAL = track(film(1, 10))
PIECE = film(1, 4, start=3.3)

EDITS = {
    "noisy": lambda X: X + np.random.default_rng(0).normal(0, 0.04, X.shape),
    "graded": lambda X: 1.1 * X**0.6 - 0.1,
    "logo": lambda X: painted(X, slice(2, 9), slice(3, 16)),
    "caption": lambda X: painted(X, slice(29, 33), slice(16, 48), slice(30, 70)),
    "border": lambda X: np.pad(X, ((0, 0), (5, 5), (8, 8)), constant_values=0.9),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_excerpt_is_placed_whole(edit):
    [found] = shared(track(EDITS[edit](PIECE)), ORIGINAL)
    assert_allclose(times([found]), [[0, 4, 3.3, 7.3]], atol=0.06)
    assert found.match > 0.7
    assert (found.speed, found.mirrored, found.turn) == (pytest.approx(1), False, 0)


@pytest.mark.parametrize("speed", [0.75, 0.96, 1.17, 1.5])
def test_any_speed_is_measured(speed):
    [found] = shared(track(film(1, 5, start=1, speed=speed)), ORIGINAL)
    assert found.speed == pytest.approx(speed, abs=0.01)
    assert_allclose(times([found]), [[0, 5, 1, 1 + 5 * speed]], atol=0.06)


@pytest.mark.parametrize("rate", [5, 60])
def test_any_rate_is_the_same_footage(rate):
    [found] = shared(track(film(1, 5, start=2, rate=rate), rate=rate), ORIGINAL)
    assert_allclose(times([found]), [[0, 5, 2, 7]], atol=0.25)
    assert found.match > 0.7


@pytest.mark.parametrize(("mirrored", "turn"), ORIENTATIONS)
def test_a_mirror_a_turn_and_a_crop_are_told_from_either_side(mirrored, turn):
    cropped = PIECE[:, :, 8:44]
    copy = track(np.rot90(cropped[..., ::-1] if mirrored else cropped, -turn // 90, (1, 2)))
    for found in shared(copy, ORIGINAL)[0], shared(ORIGINAL, copy)[0].swapped():
        assert (found.mirrored, found.turn, found.crop) == (mirrored, turn, WHOLE)
        assert_allclose(found.other_crop, [8 / 64, 0, 44 / 64, 1], atol=0.02)


def test_an_upright_crop_is_found():
    [found] = shared(track(PIECE[:, :, 24:44]), ORIGINAL)
    assert_allclose(found.other_crop, [24 / 64, 0, 44 / 64, 1], atol=0.02)


def test_a_recut_gives_each_piece_with_tight_ends():
    recut = track(film(1, 3, start=6.5), film(2, 2), film(1, 3, start=0.5))
    assert_allclose(
        times(shared(recut, ORIGINAL)), [[0, 3, 6.5, 9.5], [5, 8, 0.5, 3.5]], atol=TIGHT
    )


def test_dropped_frames_leave_neither_a_hole_nor_an_overlap():
    found = times(shared(track(film(1, 6), film(1, 3.7, start=6.3)), ORIGINAL))
    assert_allclose(found, [[0, 6, 0, 6], [6, 9.7, 6.3, 10]], atol=TIGHT)


def test_two_seconds_of_another_take_break_the_stretch():
    version = track(film(1, 4), film(2, 2, ground=1), film(1, 4, start=6))
    assert_allclose(times(shared(version, ORIGINAL)), [[0, 4, 0, 4], [6, 10, 6, 10]], atol=TIGHT)


@pytest.mark.parametrize("row", [16, 30])
def test_a_small_thing_that_crosses_a_still_scene_breaks_the_stretch(row):
    quiet = film(1, 8, spots=0)
    crossed = quiet.copy()
    for frame in range(2 * RATE):
        crossed[3 * RATE + frame, row : row + 4, frame + 4 : frame + 8] = 1
    found = shared(track(crossed), track(quiet), idle=True)
    assert_allclose(times(found), [[0, 3, 0, 3], [5, 8, 5, 8]], atol=TIGHT)
    assert [stretch.moving for stretch in found] == [0, 0]


def test_a_still_picture_counts_only_when_asked_for():
    still, again = track(film(1, 6, spots=0)), track(film(1, 6, spots=0), noise=0.02)
    assert shared(still, again) == []
    assert_allclose(times(shared(still, again, idle=True)), [[0, 6, 0, 6]])
    assert shared(still, track(film(2, 6, spots=0)), idle=True) == []


def test_black_is_bridged_within_a_stretch_but_is_none_itself():
    parts = black(2), film(1, 3), black(3), film(2, 3)
    a, b = track(*parts, noise=0), track(*(0.9 * part for part in parts), noise=0)
    assert_allclose(times(shared(a, b)), [[2, 11, 2, 11]], atol=TIGHT)
    assert_allclose(times(shared(a, b, idle=True)), [[0, 11, 0, 11]], atol=0.01)
    assert shared(a, track(black(2), film(3, 3), noise=0), idle=True) == []


def test_a_graded_copy_runs_on_through_a_long_black():
    parts = film(1, 3), black(8), film(2, 3)
    graded = track(*(0.15 + 0.6 * part**0.7 for part in parts), noise=0)
    assert_allclose(times(shared(track(*parts, noise=0), graded)), [[0, 14, 0, 14]], atol=0.01)


def test_a_very_noisy_copy_runs_on_through_a_pause():
    parts = film(1, 3), film(2, 6, spots=0), film(3, 3)
    found = shared(track(*parts), track(*parts, noise=0.1))
    assert_allclose(times(found), [[0, 12, 0, 12]], atol=0.06)


def _fade(frames):
    return frames * np.linspace(0, 3, len(frames)).clip(0, 1)[:, None, None]


def _clock(frames):
    frames[:, 2:5, 2:5] = np.repeat(np.random.default_rng(0).random(20), 5)[:, None, None]
    return frames


LOOK_ALIKES = {
    "takes": lambda n: film(n, 4, ground=0),
    "fades": lambda n: _fade(film(0, 4, spots=0) + 1e-3 * n),
    "clocks": lambda n: _clock(film(0, 4, spots=0) + 1e-3 * n),
    "one animation over two scenes": lambda n: film(1, 4, ground=n, spots=3),
}


@pytest.mark.parametrize("kind", LOOK_ALIKES)
def test_look_alikes_share_nothing(kind):
    assert shared(*(track(LOOK_ALIKES[kind](n)) for n in (1, 2))) == []


def test_a_clip_of_one_second_is_placed():
    [found] = shared(track(film(1, 1, start=4.1)), ORIGINAL)
    assert_allclose(times([found]), [[0, 1, 4.1, 5.1]], atol=0.06)


def test_a_gap_never_counts_as_agreement():
    kept = np.r_[0:100, 150:250]
    sampled = track_of(film(1, 10)[kept], kept / RATE)
    assert_allclose(times(shared(sampled, ORIGINAL)), [[0, 4, 0, 4], [6, 10, 6, 10]], atol=TIGHT)


@pytest.mark.parametrize("features", [3, 12, 100])
def test_copies_of_feature_vectors_are_found(features):
    random = np.random.default_rng(features)
    rows, others = 1000 + random.normal(size=(2, 300, features))
    whole, part, other = (
        track_of(X, np.arange(len(X)) / RATE) for X in (rows, rows[71:190], others)
    )
    assert_allclose(times(shared(part, whole)), [[0, 4.76, 2.84, 7.6]], atol=0.06)
    assert shared(other, whole) == []


@pytest.mark.parametrize("frames", [1, 2, 9])
def test_the_shortest_tracks_match_no_other_footage(frames):
    brief = track(film(2, frames / RATE))
    assert shared(brief, ORIGINAL, idle=True) == shared(ORIGINAL, brief, idle=True) == []


@pytest.mark.parametrize("cut", [3.0, 3.04, 3.08, 3.2])
def test_around_a_removed_scene_the_stretches_meet_within_a_frame(cut):
    shortened = track(film(1, cut), film(1, 3, start=7))
    for found in shared(shortened, ORIGINAL), [s.swapped() for s in shared(ORIGINAL, shortened)]:
        assert_allclose(times(found), [[0, cut, 0, cut], [cut, cut + 3, 7, 10]], atol=1 / RATE)
        assert found[0].end == pytest.approx(found[1].start)


def test_no_stretch_reaches_past_the_end_of_a_track():
    clip = film(1, 3.02)
    found = times(shared(track(clip, clip[-1:], clip[-1:], clip), track(clip)))
    assert_allclose(found, [[0, 3.04, 0, 3.04], [3.12, 6.16, 0, 3.04]], atol=0.1)
    assert 0 <= found[:, 2:].min() <= found[:, 2:].max() <= 3.04 + 1e-9


def _on_black(shape, places):
    frames = black(len(places) / RATE).astype(np.uint8)
    for frame, place in zip(frames, places, strict=True):
        cv2.putText(frame, shape, [round(x) for x in place], cv2.FONT_HERSHEY_PLAIN, 0.6, 200)
    return frames / np.float32(255)


def test_different_small_things_on_black_are_not_copies():
    ones, noughts = (_on_black(shape, [(30, 20)] * 50) for shape in "xo")
    assert shared(track(ones, noise=0), track(noughts, noise=0), idle=True) == []
    assert len(shared(track(ones, noise=0), track(ones, noise=0.002), idle=True)) == 1
    t = np.arange(8 * RATE)[:, None] / RATE
    paths = ([28, 20] + [22, 11] * np.sin(t * pace) for pace in ([1, 1.7], [1.2, 1.1]))
    assert shared(*(track(_on_black("o", path), noise=0) for path in paths), idle=True) == []

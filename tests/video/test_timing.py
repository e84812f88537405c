from types import SimpleNamespace

import numpy as np
import pytest

from dynkern.basics.errors import InputError
from dynkern.video.frames import Frame
from dynkern.video.timing import clocked, thinned
from tests.video.footage import AWKWARD, REFERENCE, drifting, encode, read


def kept(times, fps=None):
    frames = (SimpleNamespace(time=time, index=index) for index, time in enumerate(times))
    return [frame.index for frame in thinned(frames, fps)]


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([5, 5.1, 5.4], [0, 0.1, 0.4]),
        ([None, None, None], [0, 0.1, 0.2]),
        ([0, 0.1, None, None, 0.4, 0.7], [0, 0.1, 0.2, 0.3, 0.4, 0.7]),
        ([7, 8, 2, 2.3], [0, 1, 1.1, 1.4]),
        ([3, 3, 3, 3.5], [0, 0.1, 0.2, 0.5]),
    ],
)
def test_the_clock_starts_at_zero_and_only_goes_forward(stamps, times):
    frames = (Frame(np.nan if stamp is None else stamp, np.zeros(1).view) for stamp in stamps)
    assert [frame.time for frame in clocked(frames, 10)] == pytest.approx(times)


@pytest.mark.parametrize(
    ("rate", "every"), [(1, 1), (24, 1), (30, 1), (48, 2), (59.94, 2), (120, 4), (1000, 32)]
)
def test_fast_video_keeps_every_kth_frame(rate, every):
    milliseconds = np.round(np.arange(200) / rate, 3)
    assert kept(milliseconds) == list(range(0, 200, every))


def test_jitter_costs_no_frame():
    times = np.cumsum(np.random.default_rng(0).uniform(0.024, 0.044, 500))
    assert kept(times) == list(range(500))


@pytest.mark.parametrize(("rate", "fps"), [(25, 10), (30, 24), (29.97, 15), (60, 50), (25, 0.5)])
def test_fps_takes_the_frames_nearest_its_grid(rate, fps):
    times = np.arange(1000) / rate
    chosen = times[kept(times, fps)]
    assert len(chosen) == pytest.approx(1000 * fps / rate, abs=1)
    assert np.abs(chosen - np.arange(len(chosen)) / fps).max() <= 0.51 / rate


def test_times_differ_when_printed():
    times = np.arange(2000) / 1400
    printed = [f"{time:.3f}" for time in times[kept(times, 1000)]]
    assert len(set(printed)) == len(printed) > 1300


def test_fps_below_and_above_the_files_rate():
    (own,), _ = read(REFERENCE)
    (slow,), notices = read(REFERENCE, fps=5)
    np.testing.assert_array_equal(slow.frames, own.frames[::5])
    assert (slow.rate, slow.follows.sum(), notices) == (5, 11, [])
    (fast,), (notice,) = read(REFERENCE, fps=60)
    np.testing.assert_array_equal(fast.frames, own.frames)
    assert "only 25 frames a second" in notice


def test_skipped_frames_keep_their_place_in_time():
    (own,), _ = read(REFERENCE)
    (clip,), _ = read(REFERENCE, skip_frames=10)
    np.testing.assert_array_equal(clip.frames, own.frames[10:])
    assert clip.start == pytest.approx(0.4)


@pytest.mark.parametrize("split", ["file", "windows", "shots", "random"])
@pytest.mark.parametrize("setting", [{"skip_frames": 59}, {"skip_frames": 99}, {"fps": 0.1}])
def test_a_setting_that_leaves_too_little_is_named(split, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        read(REFERENCE, split=split, **setting)


def test_a_frame_after_a_gap_does_not_follow(tmp_path):
    stamps = np.r_[0:800:40, 5000:5800:40]
    (clip,), notices = read(encode(tmp_path / "a.mkv", drifting(40), stamps=stamps))
    np.testing.assert_allclose(clip.times, stamps / 1000)
    assert (np.flatnonzero(~clip.follows).tolist(), clip.rate, notices) == ([0, 20], 25, [])


def test_a_window_in_the_slow_part_has_its_own_rate():
    clips, _ = read(AWKWARD / "vfr_dropped.mp4", split="windows", clip_frames=10)
    assert [clip.rate for clip in clips] == pytest.approx([25, 25, 25, 25 / 3])
    assert clips[-1].follows[1:].all()


def test_a_bare_stream_runs_at_the_rate_it_states(tmp_path):
    (clip,), _ = read(encode(tmp_path / "a.h264", drifting(60), rate=60))
    assert (len(clip.frames), clip.rate) == (30, pytest.approx(30))

import shutil
import tracemalloc

import numpy as np
import pytest

from dynkern.basics.errors import InputError
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source
from tests.video.footage import REFERENCE, counter, drifting, encode, read, save


def indices(clip):
    return clip.frames[:, 0].astype(int).tolist()


def test_a_file_within_the_bound_keeps_every_frame(tmp_path):
    (clip,), notices = read(counter(tmp_path, 600))
    assert indices(clip) == list(range(600))
    assert clip.follows.tolist() == [False] + [True] * 599
    assert (clip.whole, clip.start, clip.end, notices) == (True, 0, pytest.approx(24), [])


@pytest.mark.parametrize("length", [601, 1500, 7777])
def test_a_long_file_is_sampled_in_spread_runs(tmp_path, length):
    frames = np.broadcast_to(np.arange(length)[:, None, None], (length, 8, 8)) / length
    (clip,), notices = read(save(tmp_path, frames), size=(8, 8))
    kept = np.rint(clip.frames[:, 0, 0] * length)
    assert 560 < len(kept) <= 600
    assert (kept[0], kept[-1]) == (0, length - 1)
    np.testing.assert_array_equal(clip.follows[1:], np.diff(kept) == 1)
    np.testing.assert_allclose(clip.times, kept / 25)
    assert np.histogram(kept, 5, (0, length))[0].min() >= 70
    assert (clip.sampled, notices) == (True, [])


@pytest.mark.parametrize(
    ("stride", "starts"), [(None, [0, 30, 60]), (35, [0, 35, 70]), (20, [0, 20, 40, 60])]
)
def test_windows_are_whole(tmp_path, stride, starts):
    clips, notices = read(counter(tmp_path, 100), split="windows", clip_frames=30, stride=stride)
    assert [indices(clip) for clip in clips] == [list(range(s, s + 30)) for s in starts]
    spans = [(clip.start, clip.end) for clip in clips]
    np.testing.assert_allclose(spans, [(s / 25, (s + 30) / 25) for s in starts])
    assert not notices
    assert not any(clip.whole for clip in clips)


@pytest.mark.parametrize("split", ["windows", "random"])
def test_a_file_shorter_than_a_window_is_one_clip(split):
    (clip,), (notice,) = read(REFERENCE, split=split)
    assert (len(clip.frames), clip.whole) == (60, True)
    assert "kept as one clip" in notice


def test_random_clips_depend_on_seed_and_content_alone(tmp_path):
    def starts(path, **settings):
        clips, _ = read(path, split="random", clip_frames=20, **settings)
        assert all(indices(c) == list(range(indices(c)[0], indices(c)[0] + 20)) for c in clips)
        return [indices(clip)[0] for clip in clips]

    path = counter(tmp_path, 300)
    chosen = starts(path, count=7)
    assert len(set(chosen)) == 7
    assert starts(shutil.copy(path, tmp_path / "copy.npy"), count=7) == chosen
    assert starts(path, count=7, seed=1) != chosen
    assert starts(path, count=1000) == list(range(281))


def test_random_clips_of_thinned_video_are_as_many_as_asked(tmp_path):
    path = encode(tmp_path / "a.mp4", drifting(120), rate=60)
    clips, notices = read(path, split="random", clip_frames=50, count=12)
    assert [len(clip.frames) for clip in clips] == [50] * 11
    assert "only 11" in notices[0]


def test_shots_begin_at_the_cuts(tmp_path):
    lengths = [30, 45, 14, 5]  # the last is too short to stand alone
    ranges = [(40, 120), (150, 250), (40, 100), (160, 250)]
    parts = [drifting(n, 48, 64, n, *levels) for n, levels in zip(lengths, ranges, strict=True)]
    clips, _ = read(encode(tmp_path / "a.mp4", np.concatenate(parts)), split="shots")
    assert [len(clip.frames) for clip in clips] == [30, 45, 19]
    np.testing.assert_allclose([clip.start for clip in clips], [0, 1.2, 3])
    assert not any(clip.whole for clip in clips)


def test_one_long_shot_is_bounded_and_whole(tmp_path):
    (clip,), _ = read(save(tmp_path, drifting(800, 16, 16)), split="shots")
    assert (len(clip.frames), clip.whole, clip.end) == (600, True, pytest.approx(32))


def test_feature_vectors_have_no_shots(tmp_path):
    with pytest.raises(InputError, match="Use split='windows'"):
        read(counter(tmp_path, 50), split="shots")


@pytest.mark.parametrize("split", ["file", "windows", "random"])
def test_memory_does_not_grow_with_length(tmp_path, split):
    def peak(length):
        path = save(tmp_path, np.full((length, 8, 8), 99, np.uint8))
        tracemalloc.start()
        for _ in Reading(Source.at(str(path)), FitSettings(split=split)).clips():
            pass
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    assert peak(3000) < 1.2 * peak(700)


def test_a_fade_through_black_ends_a_shot(tmp_path):
    light = np.abs(np.linspace(-3, 3, 121)).clip(0, 1)[:, None, None]
    clips, _ = read(save(tmp_path, (drifting(121) * light).astype(np.uint8)), split="shots")
    assert [len(clip.frames) for clip in clips] == pytest.approx([60, 61], abs=2)

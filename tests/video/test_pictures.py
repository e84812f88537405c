"""Shrinking, bars, thumbnails, previews and writing."""

import av
import cv2
import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.video.clip import PREVIEW_FRAMES
from dynkern.video.frames import Frame
from dynkern.video.writing import write_video
from tests.video.footage import AWKWARD, drifting, encode, error, read, save


def image(data):
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)


def barred(frames, rows, columns):
    return np.pad(frames, ((0, 0), (rows, rows), (columns, columns)))


@pytest.mark.parametrize("size", [(1280, 720), (720, 1280), (1921, 1081), (333, 251)])
def test_shrinking_is_close_to_the_mean_over_each_area(size):
    coarse = np.random.default_rng(0).integers(0, 255, (30, 40), np.uint8)
    picture = cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)
    exact = cv2.resize(picture.astype(float), (64, 48), interpolation=cv2.INTER_AREA)
    assert error(Frame(0, picture.view).grey((64, 48)) / 255, exact) < 3


@pytest.mark.parametrize(("rows", "columns"), [(13, 0), (0, 50), (8, 10)])
def test_bars_are_cropped_exactly(tmp_path, rows, columns):
    frames = drifting(50)
    path = encode(tmp_path / "a.mp4", barred(frames, rows, columns))
    (clip,), _ = read(path)
    assert clip.resolution == image(clip.thumbnail).shape[1::-1] == (64, 48)
    assert error(clip.frames, frames) < 2.5
    assert read(path, crop=False)[0][0].resolution == (64 + 2 * columns, 48 + 2 * rows)


def test_bars_are_found_behind_a_fade_a_subtitle_and_a_dark_sky(tmp_path):
    frames = drifting(90) * np.linspace(-0.5, 1, 90).clip(0)[:, None, None]
    frames[:, :15] = 0
    frames = barred(frames.astype(np.uint8), 12, 0)
    frames[:, -9:-6, 24:40] = 255
    assert read(save(tmp_path, frames))[0][0].resolution == (64, 48)


def test_cropping_ends_when_the_picture_fills_the_frame(tmp_path):
    later = drifting(40, seed=1)
    frames = np.concatenate([barred(drifting(60, width=24), 0, 20), later])
    clips, _ = read(save(tmp_path, frames), split="windows", clip_frames=20)
    assert error(clips[-1].frames, later[20:]) < 0.01
    assert clips[0].frames.min() > 0.2


def dark_scenes():
    y, x = np.mgrid[:48, :64]
    time = np.arange(40)[:, None, None]
    texture = drifting(40)
    return {
        "black": 0 * texture,
        "ball": texture * (np.hypot(x - 12 - time, y - 24) < 10),
        "standing figure": texture * (np.hypot((x - 32) / 11, (y - 24) / 22) < 1),
        "night sky": texture * (y > 30),
        "dim": texture // 8,
        "credits": 255 * ((y + time) % 8 < 3) * (abs(x - 32) < 20) * (x % 3 > 0),
        "vignette": texture * np.exp(-((np.hypot(x - 32, y - 24) / 14) ** 2)),
    }


@pytest.mark.parametrize("name", dark_scenes())
def test_a_dark_background_is_no_bar(tmp_path, name):
    (clip,), _ = read(save(tmp_path, dark_scenes()[name].astype(np.uint8)))
    assert clip.resolution == (64, 48)


@pytest.mark.parametrize(("height", "width"), [(180, 320), (320, 180)])
def test_pictures_keep_colour_and_shape_within_their_budget(tmp_path, height, width):
    frames = np.random.default_rng(0).integers(0, 100, (8, height, width, 3), np.uint8)
    frames[..., 0] += 150
    (clip,), _ = read(encode(tmp_path / "a.mp4", frames))
    thumbnail, preview = image(clip.thumbnail), image(clip.preview)
    assert thumbnail.shape == (height * 0.4, width * 0.4, 3)
    assert preview.shape == (height * 0.3, width * 0.3 * PREVIEW_FRAMES, 3)
    for picture in thumbnail, preview:
        assert picture.mean(axis=(0, 1)) == pytest.approx([50, 50, 200], abs=8)
    assert len(clip.thumbnail) <= 3600
    assert len(clip.preview) <= 9000


def test_wide_pixels_are_shown_wide():
    (clip,), _ = read(AWKWARD / "anamorphic.mp4")
    assert image(clip.thumbnail).shape == (64, 96, 3)


def test_the_preview_plays_the_middle_in_real_time(tmp_path):
    frames = np.broadcast_to(np.arange(50, 251, dtype=np.uint8)[:, None, None], (201, 16, 16))
    (clip,), _ = read(save(tmp_path, frames))
    levels = image(clip.preview).reshape(16, PREVIEW_FRAMES, 16).mean(axis=(0, 2))
    assert levels == pytest.approx(150 + 2.5 * (np.arange(PREVIEW_FRAMES) - 5.5), abs=1.3)


def test_the_thumbnail_is_not_a_blank_frame(tmp_path):
    frames = np.concatenate([np.zeros((40, 48, 64), np.uint8), drifting(10)])
    assert image(read(save(tmp_path, frames))[0][0].thumbnail).mean() > 100


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".webm", ".GIF"])
@pytest.mark.parametrize("shape", [(48, 64), (35, 51)])
def test_written_video_plays_back(tmp_path, suffix, shape, capfd):
    frames, path = drifting(12, *shape, low=0, high=255), tmp_path / f"a:%d{suffix}"
    write_video(path, iter(frames), 12.5)
    with av.open(path) as container:
        decoded = list(container.decode(video=0))
    pixels = np.stack([frame.to_ndarray(format="rgb24") for frame in decoded])
    assert error(pixels[:, : shape[0], : shape[1], 1] / 255, frames) < 3
    assert [frame.time for frame in decoded] == pytest.approx(np.arange(12) / 12.5)
    assert (list(tmp_path.iterdir()), *capfd.readouterr()) == ([path], "", "")


def test_a_failed_write_leaves_nothing(tmp_path):
    def frames():
        yield from drifting(3)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_video(tmp_path / "a.mp4", frames(), 25)
    with pytest.raises(UsageError, match=r"Use \.mp4"):
        write_video(tmp_path / "a.png", drifting(3), 25)
    assert not list(tmp_path.iterdir())

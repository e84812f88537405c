"""Sources without a clock: .npy files and numbered pictures."""

import os

import numpy as np
import pytest

from dynkern.basics.errors import InputError
from tests.video.footage import drifting, error, pictures, read, save

FRAMES = drifting(12)


@pytest.mark.parametrize(
    "array",
    [
        FRAMES,
        FRAMES[..., None],
        np.stack([FRAMES] * 3, axis=-1),
        np.stack([FRAMES] * 3 + [0 * FRAMES], axis=-1),
        np.asfortranarray(FRAMES),
        FRAMES.astype(np.int64),
        FRAMES.astype(">u2") * 257,
        np.round(FRAMES * (4095 / 255)).astype(np.int16),
        FRAMES.astype(np.float16),
        FRAMES / 255,
    ],
)
def test_every_layout_gives_the_same_frames(tmp_path, array):
    (clip,), _ = read(save(tmp_path, array))
    assert error(clip.frames, FRAMES) < 0.03
    assert (clip.frames.dtype, clip.reader, clip.rate) == (np.float32, "npy", 25)


def test_floats_keep_their_precision_and_colour_is_rgb(tmp_path):
    faint = 0.5 + 1e-4 * np.random.default_rng(0).random((5, 48, 64, 3))
    faint[..., 0] += 0.25
    (clip,), _ = read(save(tmp_path, faint))
    np.testing.assert_allclose(clip.frames, faint @ [0.299, 0.587, 0.114], atol=1e-6)


def test_values_on_no_usual_scale_are_stretched(tmp_path):
    (clip,), _ = read(save(tmp_path, FRAMES * 100.0 - 9000))
    np.testing.assert_allclose(clip.frames, (FRAMES - 60) / 160, atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.int32])
def test_feature_vectors_are_kept_as_they_are(tmp_path, dtype):
    vectors = np.arange(90).reshape(30, 3).astype(dtype)
    (clip,), _ = read(save(tmp_path, vectors), fps=100)
    np.testing.assert_array_equal(clip.frames, vectors)
    assert (clip.rate, clip.thumbnail, clip.preview) == (100, b"", b"")


@pytest.mark.parametrize(
    ("array", "reason"),
    [
        (np.zeros(()), r"shape \(\)"),
        (np.zeros((0, 8, 8)), "at least 2"),
        (np.zeros((48, 64, 3)), "Save frames as"),
        (np.zeros((9, 3, 8, 8)), "Save frames as"),
        (np.zeros((2, 5000)), "5,000 features"),
        (np.zeros((9, 3), complex), "complex128"),
        (np.array([[{}], [{}]]), "Python objects"),
        (np.array([[0], [1], [np.nan]]), "NaN or infinity, first at index 2"),
        (np.full((3, 8, 8), np.inf), "NaN or infinity"),
        (np.full((3, 2), 1e200), "Scale them down"),
    ],
)
def test_a_wrong_array_is_explained(tmp_path, array, reason):
    with pytest.raises(InputError, match=reason):
        read(save(tmp_path, array))


@pytest.mark.parametrize("size", [8, 40, 500])
def test_a_cut_array_is_explained(tmp_path, size):
    os.truncate(path := save(tmp_path, FRAMES), size)
    with pytest.raises(InputError, match="cut short"):
        read(path)


@pytest.mark.parametrize("name", ["{}.png", "f_{:04}_cam2.BMP", "take1.{}.tif", "{}.pgm"])
def test_numbered_pictures_are_read_in_order_of_number(tmp_path, name):
    (clip,), notices = read(pictures(tmp_path, FRAMES, name))
    assert error(clip.frames, FRAMES) < 0.01
    assert (clip.reader, notices) == ("images", [])


def test_deep_pictures_keep_their_depth(tmp_path):
    deep = FRAMES.astype(np.uint16) + 30_000
    np.testing.assert_allclose(read(pictures(tmp_path, deep))[0][0].frames, deep / 65535, 1e-6)


def test_a_broken_picture_costs_one_frame(tmp_path, capfd):
    os.truncate(pictures(tmp_path, FRAMES) / "5.png", 100)
    (clip,), (notice,) = read(tmp_path)
    assert error(clip.frames, np.delete(FRAMES, 4, axis=0)) < 0.01
    assert np.flatnonzero(~clip.follows).tolist() == [0, 4]
    assert "11 frames were recovered" in notice
    assert capfd.readouterr() == ("", "")


def test_pictures_of_different_sizes_are_not_a_video(tmp_path):
    with pytest.raises(InputError, match="different sizes"):
        read(pictures(tmp_path, [FRAMES[0], FRAMES[0].T.copy()]))


def test_a_table_or_a_single_column_is_a_series(tmp_path):
    values = np.arange(9.0) ** 2
    (table := tmp_path / "a.CSV").write_text("height\n" + "\n".join(map(str, values)))
    for path in table, save(tmp_path, values):
        np.testing.assert_array_equal(read(path)[0][0].frames, values[:, None])

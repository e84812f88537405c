"""What a fit says before, while and after it works, and what it does about files that moved."""

import logging
import shutil
from pathlib import Path

import numpy as np
import pytest

import dynkern
from dynkern.fitting import forecast
from dynkern.linalg import compiled
from dynkern.video.source import Source
from tests.video.footage import drifting, encode


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_long_files_get_one_notice_of_what_is_sampled(here, cli):
    for name, length in ("a", 700), ("b", 30), ("c", 601):
        np.save(name, drifting(length, 16, 16))
    notice, _ = cli("fit", ".", "--models", "pixels,footage", "--jobs", 1).err.splitlines()
    assert "The motion of 2 long files (./a.npy, ./c.npy) was sampled" in notice
    assert "still covers every frame" in notice
    assert "--split" not in notice


def test_a_long_fit_is_announced_with_its_hours(here, cli):
    for number in range(3):
        encode(f"{number}.mp4", drifting(6, seed=number), stamps=np.arange(6) * 360_000)
    notice, _ = cli("fit", ".", "--models", "pictures", "--jobs", 1).err.splitlines()
    assert "about 1.5 hours of video in 3 files, which should take under a minute" in notice
    assert "`dynkern duplicates --quick`" in notice


def test_a_sample_stands_for_all_the_files(here):
    sizes = np.random.default_rng(0).lognormal(5, 2, 200).astype(int)
    for number, size in enumerate(sizes):
        Path(str(number)).write_bytes(bytes(int(size)))
    weights = forecast._sample([Source.at(str(number)) for number in range(200)])
    assert len(weights) <= forecast.SAMPLED_FILES
    total = sum(weight * sizes[int(source.name)] for source, weight in weights.items())
    assert total == pytest.approx(sizes.sum(), rel=0.01)


def test_compiling_is_mentioned_once(caplog, monkeypatch):
    monkeypatch.setattr(compiled, "COMPILING", "Compiling.")
    loop = compiled.compiled(lambda x: x + 1)
    loop.dispatcher = loop._jit(cache=False)
    with caplog.at_level(logging.INFO, "dynkern"):
        assert (loop(1), loop(1.5)) == (2, 2.5)
    assert caplog.messages == ["Compiling."]


def test_a_renamed_folder_is_followed_and_not_decoded_again(waves, cli, monkeypatch):
    before = dynkern.gram().matrix
    Path("clips").rename("moved")
    monkeypatch.setattr("dynkern.fitting.run.fit_file", None)
    notice, summary = cli("fit", "moved").err.splitlines()
    assert "Followed 12 moved files" in notice
    assert "12 files already stored" in summary
    assert all(row["clip"].startswith("moved") for row in dynkern.list_clips())
    np.testing.assert_array_equal(dynkern.gram().matrix, before)


def test_a_copy_is_no_move_and_nor_is_a_disk_that_is_unplugged(waves, cli):
    shutil.copy("clips/down/0.npy", "copy.npy")
    shutil.copy("clips/down/1.npy", "backup.npy")
    assert dynkern.fit("copy.npy", jobs=1).files == 1
    Path("clips").rename("elsewhere")
    Path("clips").mkdir()  # as an empty mount point
    assert "out of reach" in cli("fit", "backup.npy", "--jobs", 1).err
    assert len(dynkern.list_clips()) == 14

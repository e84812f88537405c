"""The answer is about the files as they are now."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import dynkern
from tests.duplicates.films import by_name, film, fit, outline, save

GROUPS = {"best": {"cut": "part", "small": "same"}, "a": {"b": "same"}}
MISHAPS = {
    "renamed": lambda path: path.rename(path.with_name("renamed.npy")),
    "deleted": Path.unlink,
    "truncated": lambda path: os.truncate(path, 5000),
    "overwritten": lambda path: np.save(path, film(9, 2)),
}


def test_each_file_has_its_path_and_size_and_the_room_is_summed(home, cli):
    result = cli("duplicates")
    assert (result.status, outline(result.rows)) == (0, GROUPS)
    assert all(int(row["bytes"]) == Path(row["path"]).stat().st_size for row in result.rows)
    same, part = 125 * 32 * 24 + 50 * 48 * 36 + 2 * 128, 75 * 48 * 36 + 128
    assert f"{same / 1e3:.1f} kB in `same` files, and {part / 1e3:.1f} kB in `part`" in result.err


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_stale_record_is_left_out_with_a_notice(home, cli, mishap):
    MISHAPS[mishap](home / "videos/pair/a.npy")
    result = cli("duplicates")
    assert outline(result.rows) == {"best": GROUPS["best"]}
    assert "Left out 1 file" in result.err
    assert "pair/a.npy" in result.err


def test_the_next_best_takes_the_place_of_one_that_is_overwritten(home):
    MISHAPS["overwritten"](home / "videos/best.npy")
    assert outline(dynkern.duplicates()) == {"small": {"cut": "part"}, "a": {"b": "same"}}


def test_a_folder_that_became_a_link_counts_once(home, cli):
    shutil.copytree("videos/pair", "videos/backup")
    dynkern.fit("videos", jobs=1)
    shutil.rmtree("videos/backup")
    Path("videos/backup").symlink_to("pair")
    result = cli("duplicates")
    assert (outline(result.rows), len(result.rows)) == (GROUPS, 5)
    assert by_name(result.rows)["a"]["clip"] == "videos/pair/a.npy"
    assert "Left out 2 files counted already" in result.err


def test_a_hard_link_is_no_copy_and_its_file_is_the_one_to_keep(home):
    os.link("videos/alone.npy", "videos/link.npy")
    os.link("videos/pair/b.npy", "videos/pair/c.npy")
    dynkern.fit("videos", jobs=1)
    assert outline(dynkern.duplicates()) == {"best": GROUPS["best"], "b": {"a": "same"}}


def test_with_no_file_in_reach_the_records_answer_and_nothing_moves(home, cli):
    before = dynkern.duplicates()
    dynkern.export("all.h5")
    shutil.rmtree("videos")
    records = dynkern.duplicates(store="all.h5")
    unsaid = {"note": "", "own": ""}
    assert [row | unsaid for row in records] == [row | unsaid for row in before]
    marked = {row["clip"] for row in records if row["own"] == "unverified"}
    assert marked == {row["clip"] for row in records if "unverified" in row["note"]}
    assert marked == {"videos/old/cut.npy", "videos/old/small.npy"}  # but not the identical one
    result = cli("duplicates", "--move-to", "spare")
    assert (result.status, Path("spare").exists()) == (3, False)
    assert "from its records" in result.err


def test_a_change_that_the_fingerprint_misses_is_seen(tmp_path, monkeypatch):
    monkeypatch.setattr("dynkern.video.source.MAX_WHOLE_BYTES", 0)
    monkeypatch.setattr("dynkern.video.source.BLOCK_BYTES", 16)
    frames = film(4, 3)
    edited = frames.copy()
    edited[2, 3, 4] ^= 1
    folder = save(tmp_path / "videos", {"a": frames, "b": frames, "c": edited})
    store = fit(folder, tmp_path / "store")
    rows = by_name(dynkern.duplicates(store=store))
    assert ["identical" in rows[name]["note"] for name in "bc"] == [True, False]
    dates = (folder / "a.npy").stat()
    np.save(folder / "a.npy", edited)
    os.utime(folder / "a.npy", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    assert by_name(dynkern.duplicates(store=store)).keys() == {"b", "c"}

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from dynkern.video.source import Source
from dynkern.video.walk import exists, find_sources
from tests.video.footage import AWKWARD, REFERENCE, drifting, error, pictures, read

FRAMES = drifting(10)


def fingerprint(path):
    return Source.at(str(path)).fingerprint


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(*names, original=REFERENCE):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, name)


def names(*paths):
    sources, skipped = find_sources(paths)
    assert skipped == []
    return [source.name for source in sources]


def test_names_stay_as_given_and_a_file_counts_once(tmp_path):
    put("v/a.mp4", "v/deep/b.MOV")
    Path("v/0-link.mp4").symlink_to("a.mp4")
    sources, _ = find_sources(["./v/", "v/a.mp4", str(tmp_path / "v"), "v/deep"])
    assert [source.name for source in sources] == ["./v/a.mp4", "./v/deep/b.MOV"]
    assert sources[0].path == str(tmp_path.resolve() / "v" / "a.mp4")


def test_links_are_followed_but_not_round_or_up():
    put("v/a.mp4", "elsewhere/b.mp4", "private/c.mp4")
    for link, target in [("v/up", ".."), ("v/out", "../elsewhere"), ("elsewhere/back", "../v")]:
        Path(link).symlink_to(target)
    assert names("v") == ["v/a.mp4", "v/out/b.mp4"]


def test_what_is_no_video_is_passed_over_in_a_folder_and_tried_by_name():
    put("v/a.mp4", "v/.b.mp4", "v/.trash/c.mp4", "v/s/d.mp4", "v/s/segments/store.json", "v/e.m4a")
    put("v/labels.csv", "v/README", "v/code.ts", "v/._a.mp4", original=AWKWARD / "notes.txt")
    put("v/embedding.png", "v/fig1.jpg", "v/fig2.jpg", original=AWKWARD / "still.jpg")
    np.save("v/matrix.npy", np.eye(12))
    np.save("v/labels.npy", np.arange(12))
    np.save("v/features.npy", np.zeros((12, 123)))
    assert names("v") == ["v/a.mp4", "v/features.npy"]
    tried = ["v/labels.csv", "v/.b.mp4", "v/matrix.npy"]
    assert names(*tried, "v/._a.mp4") == tried


@pytest.mark.parametrize("suffix", ["", ".jpg", ".bak"])
def test_videos_are_known_by_their_content(suffix):
    others = {"empty.mp4", "html_error_page.mp4", "manifest.csv", "notes.txt", "still.jpg"}
    for index, original in enumerate(sorted(AWKWARD.iterdir())):
        if original.name not in others:
            put(f"v/{index}{suffix}", original=original)
    assert len(names("v")) == len(list(Path("v").iterdir())) > 35


def test_what_cannot_be_used_is_named_with_its_reason():
    put("v/a.mp4")
    Path("empty").mkdir()
    os.mkfifo("v/pipe.mp4")
    Path("v/broken.mp4").symlink_to("gone")
    Path("v/loop.mp4").symlink_to("loop.mp4")
    sources, skipped = find_sources(["v", "empty", "missing", "v/pipe.mp4", "", "x" * 999])
    expected = {
        "v/pipe.mp4": "named pipe",
        "v/broken.mp4": "leads nowhere",
        "v/loop.mp4": "leads nowhere",
        "empty": "holds no video",
        "missing": "does not exist",
        "": "not a file name",
        "x" * 999: "too long",
    }
    assert [source.name for source in sources] == ["v/a.mp4"]
    assert [name for name, _ in skipped] == list(expected)
    assert all(expected[name] in reason for name, reason in skipped)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may read anything")
def test_an_unreadable_folder_is_reported():
    put("v/a.mp4", "v/locked/b.mp4")
    Path("v/locked").chmod(0)
    sources, skipped = find_sources(["v"])
    Path("v/locked").chmod(0o700)
    assert (len(sources), skipped) == (1, [("v/locked", "cannot be read: Permission denied.")])


def test_a_folder_of_frames_is_one_source():
    pictures(Path("set/walk"), FRAMES, "img{:03}.jpg")
    pictures(Path("set/walk"), FRAMES[:2], "mask{}.png")
    assert names("set") == names("set/walk/") == ["set/walk"]
    assert find_sources(["set"])[0][0].fingerprint == fingerprint("set/walk")


def test_several_sequences_in_a_folder_are_named_by_pattern():
    pictures(Path("v"), FRAMES, "cam1_{}.png")
    pictures(Path("v"), FRAMES[::-1], "cam2_{}.png")
    sources, _ = find_sources(["v", "v/cam2_*.png"])
    assert [source.name for source in sources] == ["v/cam1_*.png", "v/cam2_*.png"]
    assert error(read(sources[1].path)[0][0].frames, FRAMES[::-1]) < 0.01
    assert exists(sources[1].path)
    assert not exists("v/cam3_*.png")


def test_photographs_and_thumbnails_are_not_footage():
    put(*(f"v/clip{index}.mp4" for index in range(1, 11)))
    pictures(Path("v"), FRAMES, "clip{}.jpg")
    pictures(Path("v"), FRAMES, "t{}.jpg")
    pictures(Path("v/thumbnails"), FRAMES)
    pictures(Path("v/holiday"), FRAMES, "IMG_{:04}.JPG")
    assert {Path(name).suffix for name in names("v")} == {".mp4"}
    assert names("v/holiday") == ["v/holiday"]  # a time lapse, for one who points at it


def test_numbered_pictures_are_frames_only_if_they_follow_one_another(caplog):
    photographs = [drifting(1, seed=seed)[0] for seed in range(14)]
    pictures(Path("v/wedding"), photographs, "Wedding {}.jpg")
    pictures(Path("v/steady"), drifting(14), "Wedding {}.jpg")
    pictures(Path("v/quick"), drifting(42)[::3], "Wedding {}.jpg")
    assert find_sources(["v"])[1] == []
    assert names("v") == ["v/quick", "v/steady"]
    assert find_sources(["v/wedding"])[0] == []
    assert {message.split('"')[1] for message in caplog.messages} == {"v/wedding/Wedding *.jpg"}
    assert names("v/wedding/Wedding *.jpg") == ["v/wedding/Wedding *.jpg"]


@pytest.mark.parametrize("size", [5000, 3_000_000])
def test_a_fingerprint_follows_content_and_not_place_or_date(size):
    content = np.random.default_rng(0).bytes(size)
    Path("a").write_bytes(content)
    Path("b").write_bytes(content)
    os.utime("a", (1, 1))
    assert fingerprint("a") == fingerprint("b")
    quarter = size // 4
    Path("a").write_bytes(content[:quarter] + bytes(quarter) + content[2 * quarter :])
    os.utime("a", (1, 1))
    assert fingerprint("a") != fingerprint("b")


def test_the_fingerprint_of_frames_sees_one_more():
    before = fingerprint(str(pictures(Path("v"), FRAMES[:9])))
    assert fingerprint(shutil.copytree("v", "w")) == before
    assert fingerprint(str(pictures(Path("v"), FRAMES))) != before


def test_wildcards_that_no_shell_expanded_are_expanded():
    Path("[set]").mkdir()
    for name in "a.mp4", "b.mp4", "c.avi":
        Path("[set]", name).write_bytes(b"x")
    found, skipped = find_sources(["[set]/*.mp4", "[set]/?.mov"])
    assert [Path(source.name).name for source in found] == ["a.mp4", "b.mp4"]
    assert skipped == [("[set]/?.mov", "does not exist. Check the name.")]

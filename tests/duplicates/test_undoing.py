"""Moves can be undone after what people do to a spare folder, and whatever runs beside them."""

import csv
import errno
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest

import dynkern
from dynkern.api.duplicates import duplicate_files
from dynkern.basics.progress import log
from dynkern.basics.wording import Message, Option
from dynkern.compute.resources import Resources
from dynkern.copies.move import aside, files
from dynkern.copies.move.lists import set_aside
from dynkern.io.file_list import read_file_list
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from tests.duplicates.disks import contents, failing, on_disk, stored
from tests.duplicates.films import film, fit


def spare_pair():
    """The store's clips, and the two identical files as a spare and its keep."""
    clips = Clips.read(DiskStore.at(None))
    copies = [m.copy for group in duplicate_files(clips, Resources(1)) for m in group.members]
    keep, copy = (next(c for c in copies if c.name.endswith(f"pair/{n}.npy")) for n in "ab")
    return clips, aside.Spare(copy, keep)


@pytest.fixture
def moved(home):
    """The contents of `videos` before `pair/b.npy` went to `spare`."""
    before = contents("videos")
    assert dynkern.duplicates(move_to="spare", max_distance=0).skipped == {}
    assert list(contents("spare")) == ["pair/b.npy"]
    return before


def the_list(folder="spare"):
    [path] = Path(folder).glob("dynkern-moves-*.csv")
    return path


def save_again(path, change=list, encoding="utf-8", **dialect):
    with path.open(encoding="utf-8", newline="") as file:
        rows = change(list(csv.reader(file)))
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def without_digests(rows):
    return [row[:3] for row in rows]


@pytest.mark.parametrize("name", ["renamed", "elsewhere/videos", "pair"])
def test_a_renamed_spare_folder_is_still_set_aside_and_restores(moved, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path("spare").rename(name)
    assert set_aside([path := str(Path(name, "pair/b.npy").resolve())]) == {path}
    assert (len(dynkern.restore(name)), contents("videos"), stored()) == (1, moved, on_disk())
    again = dynkern.restore(name)
    assert (again, again.skipped) == ([], {})


def test_a_discarded_copy_never_replaces_the_kept_one(moved):
    Path("spare").rename("a")  # which sorts first, and so would win the tie
    fit("a", "dynkern.store")
    assert dynkern.duplicates(move_to="more", max_distance=0) == []
    assert Path("videos/pair/a.npy").exists()


SAVED = {
    "semicolons": {"delimiter": ";", "encoding": "utf-8-sig"},
    "tabs and quotes": {"delimiter": "\t", "quoting": csv.QUOTE_ALL},
    "a title": {"change": lambda rows: [["My moves", ""], [], *rows, ["", ""]]},
    "other columns": {"change": lambda rows: [["note", *row[::-1], ""] for row in rows]},
    "capitals": {"change": lambda rows: [[f" {c.title()} " for c in rows[0]], *rows[1:]]},
    "by 0.2": {"change": without_digests},
}


@pytest.mark.parametrize("how", SAVED)
def test_a_list_restores_as_a_spreadsheet_saves_it(moved, how):
    save_again(the_list(), **SAVED[how])
    Path("spare").rename("renamed")
    assert (dynkern.restore("renamed").skipped, contents("videos")) == ({}, moved)


def test_a_list_that_was_saved_among_the_videos_still_finds_its_files(moved):
    listed = the_list().rename("videos/dynkern-moves-saved.csv")
    assert (len(dynkern.restore(listed)), contents("videos")) == (1, moved)
    assert set_aside([str(Path("videos/pair/b.npy").resolve())]) == set()


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_list_in_another_encoding_asks_for_utf_8_and_keeps_its_files_aside(home, cli, encoding):
    Path("videos/pair/b.npy").rename("videos/pair/bé.npy")
    dynkern.relocate("videos/pair/b.npy", "videos/pair/bé.npy")
    dynkern.duplicates(move_to="spare", max_distance=0)
    save_again(the_list(), encoding=encoding)
    assert set_aside([path := str(home / "spare/pair/bé.npy")]) == {path}
    result = cli("restore", "spare")
    assert (result.status != 0, "CSV UTF-8" in result.err) == (True, True)


@pytest.mark.parametrize("change", [list, without_digests])
def test_another_video_is_not_restored_under_the_old_name(moved, change):
    save_again(the_list(), change)
    np.save("spare/pair/b.npy", film(8, 2))
    [reason] = dynkern.restore("spare").skipped.values()
    assert ("is not the file" in reason, Path("videos/pair/b.npy").exists()) == (True, False)


def test_a_later_list_outranks_an_old_one_without_digests(moved, home):
    save_again(old := the_list(), without_digests)
    later = old.with_name("dynkern-moves-9999.csv")
    later.write_text(old.read_text().replace("videos/pair/b", "videos/pair/c"))
    assert dynkern.restore(old, store="none") == []
    assert dynkern.restore(later, store="none")[0]["to"] == str(home / "videos/pair/c.npy")


def test_a_folder_that_is_gone_is_named(moved, home, cli):
    Path("videos/pair").rename("videos/renamed")
    result = cli("restore", "spare")
    assert (result.status, f"{home / 'videos/pair'} is gone" in result.err) == (3, True)
    assert not Path("videos/pair").exists()


def test_an_emptied_folder_is_made_again(home, cli):
    dynkern.duplicates(move_to="spare", parts=True)
    Path("videos/old").rmdir()
    result = cli("restore", "spare")
    assert (result.status, len(contents("videos/old")), "made again" in result.err) == (0, 2, True)


def test_a_disk_that_refuses_modes_takes_the_file_and_says_so(home, other_disk, cli, monkeypatch):
    Path("videos/pair/b.npy").chmod(0o700)
    for name in "ab":  # or the older would be kept
        os.utime(f"videos/pair/{name}.npy", (1e9, 1e9))
    monkeypatch.setattr(os, "chmod", lambda *_, **__: failing(errno.EPERM)())
    result = cli("duplicates", "--move-to", "spare", "--max-distance", 0)
    assert (result.status, "did not keep the permissions of 1 file" in result.err) == (0, True)
    assert Path("spare/pair/b.npy").stat().st_mtime == 1e9


def test_another_disk_gets_the_owner_and_the_mode(tmp_path, other_disk):
    (origin := tmp_path / "videos/a").parent.mkdir()
    origin.write_text("a")
    origin.chmod(0o640)
    with suppress(PermissionError):  # only root can give a file away, or keep its owner
        os.chown(origin, 1234, 4321)
    old = origin.stat()
    assert files.move_file(origin, tmp_path / "a") == []
    new = (tmp_path / "a").stat()
    assert (new.st_uid, new.st_gid, new.st_mode) == (old.st_uid, old.st_gid, old.st_mode)


def test_each_windows_drive_has_a_root_of_its_own():
    paths = ["C:/films/a/1.mp4", "c:/films/b/2.mp4", "D:/3.mp4", "//nas/share/x/4.mp4"]
    roots = aside.roots_by_drive(map(PureWindowsPath, paths))
    assert list(roots.values()) == list(map(PureWindowsPath, ["C:/films", "D:/", "//nas/share/x"]))


@pytest.mark.parametrize("twin", [os.link, shutil.copyfile])
def test_a_file_under_both_names_ends_up_under_its_own(moved, twin):
    twin("spare/pair/b.npy", "videos/pair/b.npy")
    assert dynkern.restore("spare").skipped == {}
    assert (contents("videos"), contents("spare"), stored()) == (moved, {}, on_disk())


@pytest.mark.parametrize("link", ["pair", "pair/b.npy"])
def test_a_link_to_the_spare_file_is_not_taken_for_a_second_copy(moved, home, link):
    if link == "pair":
        Path("videos/pair").rename("old")
    Path("videos", link).symlink_to(home / "spare" / link)
    assert len(dynkern.restore("spare").skipped) == 1
    assert contents("spare") == {"pair/b.npy": moved["pair/b.npy"]}


def test_two_restores_at_once_both_end_cleanly(moved, other_disk):
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(dynkern.restore, ["spare", "spare"])
    assert (len(one + other), one.skipped, other.skipped) == (1, {}, {})
    assert (contents("videos"), stored()) == (moved, on_disk())


@pytest.mark.parametrize("can_lock", [True, False])
def test_two_runs_with_opposite_lists_leave_a_copy(home, monkeypatch, can_lock):
    clips, spare = spare_pair()
    both_checked = threading.Barrier(2)

    def meet_then_move(origin, target, move_file=files.move_file):
        if "videos" in origin.parts:
            with suppress(threading.BrokenBarrierError):
                both_checked.wait(0.3)
        return move_file(origin, target)

    monkeypatch.setattr(files, "move_file", meet_then_move)
    if not can_lock:
        monkeypatch.setattr(files, "locked", lambda *_: nullcontext())
    with ThreadPoolExecutor(2) as pool:
        lists, folders = [[spare], [aside.Spare(*spare[::-1])]], [home / "one", home / "two"]
        stayed = sum(map(len, pool.map(aside.move_aside, [clips] * 2, lists, folders)))
    assert len(contents("videos/pair")) == stayed
    assert stayed == 1 or (stayed == 2 and not can_lock)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffpath,keep\r\nvideos/pair/b.npy,videos/pair/a.npy\r\n",
        "Copies;\n;\nKeep; Path \nvideos/pair/a.npy;{home}/videos/pair/b.npy\n;\n",
        "sep=|\npath|x\nvideos\\pair\\B.npy|\n",
        "path\n../videos/pair/b.npy\n",
        "./videos/pair/b.npy\n",
    ],
)
def test_a_list_of_files_is_read_as_people_save_it(home, text):
    (listed := home / "downloads/copies.csv").parent.mkdir()
    listed.write_text(text.format(home=home), encoding="utf-8")
    sources = Clips.read(DiskStore.at(None)).sources
    found = read_file_list(listed, sources)
    assert ([sources.name(f) for f in found.files], found.unknown) == (["videos/pair/b.npy"], {})


def test_a_list_of_files_names_what_it_cannot_use(home):
    sources = Clips.read(DiskStore.at(None)).sources
    Path("list.csv").write_text("path\nvideos/no, such.npy\n")
    assert list(read_file_list("list.csv", sources).unknown) == ["videos/no, such.npy"]
    Path("list.csv").write_text("keep,best\nvideos/pair/a.npy,videos/pair/b.npy\n")
    with pytest.raises(dynkern.InputError, match="no column named path"):
        read_file_list("list.csv", sources)


def test_a_notice_can_be_logged_though_its_name_is_not_utf_8(caplog):
    log.warning(Message("b\udce9.npy needs ", Option("parts", True)))
    [record] = caplog.records
    assert record.getMessage() == r"b\xe9.npy needs parts=True"
    assert record.msg.for_shell == "b\udce9.npy needs --parts"

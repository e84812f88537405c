"""Moving copies aside loses nothing, whatever goes wrong, and can be undone."""

import errno
import os
import shutil
from itertools import count
from pathlib import Path

import av
import numpy as np
import pytest

import dynkern
from dynkern.copies.move import aside, files
from tests.duplicates.disks import Killed, contents, failing, on_disk, stored
from tests.duplicates.films import (
    MODELS,
    RATE,
    encode,
    film,
    fit,
    outline,
    resized,
    save,
)

SAME = {"old/small.npy", "pair/b.npy"}


def test_same_files_move_with_their_folders_and_come_back(home, cli):
    before = contents("videos")
    result = cli("duplicates", "--move-to", "spare")
    assert (result.status, contents("spare")) == (0, {name: before[name] for name in SAME})
    assert contents("videos").keys() == before.keys() - SAME
    assert stored() == on_disk()
    assert outline(dynkern.duplicates()) == {"best": {"cut": "part"}}
    dynkern.duplicates(move_to="spare", parts=True)
    assert contents("spare").keys() == SAME | {"old/cut.npy"}
    result = cli("restore", "spare")
    assert (result.status, len(result.rows), contents("videos")) == (0, 3, before)
    assert stored() == on_disk()
    assert dynkern.restore("spare") == []


def test_nothing_is_overwritten_on_the_way_out_or_back(home):
    save(home / "spare", {"pair/b": film(7, 1)})
    before = contents("spare")["pair/b.npy"], contents("videos")["pair/b.npy"]
    dynkern.duplicates(move_to="spare")
    Path("videos/pair/b.npy").write_bytes(b"new")
    assert list(dynkern.restore("spare").skipped) == [str(home / "spare/pair/b (2).npy")]
    assert contents("spare") == dict(zip(["pair/b.npy", "pair/b (2).npy"], before, strict=True))
    assert Path("videos/pair/b.npy").read_bytes() == b"new"


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_file_that_changes_after_the_answer_stops_its_move(home, monkeypatch, name):
    def write_then_change(*arguments, write=aside.write_list):
        write(*arguments)
        np.save(f"videos/pair/{name}.npy", film(8, 2))

    monkeypatch.setattr(aside, "write_list", write_then_change)
    assert list(dynkern.duplicates(move_to="spare").skipped) == ["videos/pair/b.npy"]
    assert contents("spare").keys() == {"old/small.npy"}


def test_another_disk_gets_the_bytes_and_the_date(home, other_disk):
    for name in "ab":  # or the older would be kept
        os.utime(f"videos/pair/{name}.npy", (1e9, 1e9))
    before = contents("videos")
    assert dynkern.duplicates(move_to="spare").skipped == {}
    assert contents("spare") == {name: before[name] for name in SAME}
    assert Path("spare/pair/b.npy").stat().st_mtime == 1e9


@pytest.mark.parametrize("error", [errno.ENOSPC, None])
def test_a_full_or_faulty_disk_leaves_every_file_in_place(home, other_disk, monkeypatch, error):
    def copy_half(origin, target):
        Path(target).write_bytes(Path(origin).read_bytes()[:999])
        return error and failing(error)()

    before = contents("videos")
    monkeypatch.setattr(shutil, "copyfile", copy_half)
    assert len(dynkern.duplicates(move_to="spare").skipped) == 2
    assert (contents("videos"), stored()) == (before, on_disk())
    assert [path.suffix for path in Path("spare").rglob("*") if path.is_file()] == [".csv"]


def test_a_disk_without_links_still_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "link", failing(errno.EPERM))
    for name in "ab":
        (tmp_path / name).write_text(name)
    with pytest.raises(FileExistsError):
        files.move_file(tmp_path / "a", tmp_path / "b")
    files.move_file(tmp_path / "a", tmp_path / "c")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"b": "b", "c": "a"}


def test_a_read_only_disk_leaves_no_unlisted_copy(home, other_disk, monkeypatch):
    def unless_a_video(path, unlink=os.unlink, **keywords):
        (failing(errno.EROFS) if "videos" in Path(path).parts else unlink)(path, **keywords)

    before = contents("videos")
    monkeypatch.setattr(os, "unlink", unless_a_video)
    assert len(dynkern.duplicates(move_to="spare").skipped) == 2
    assert (contents("videos"), contents("spare")) == (before, {})


def test_a_series_moves_only_if_it_is_identical(tmp_path):
    rows = film(9, 8)[:, 12::6, 8::8].reshape(8 * RATE, -1) / 1
    folder = save(tmp_path / "series", {"a": rows, "b": rows, "louder": 4 * rows + 100})
    dynkern.fit(folder, store=tmp_path / "store", models=MODELS, jobs=1)
    table = dynkern.duplicates(store=tmp_path / "store", move_to=tmp_path / "spare")
    assert contents(tmp_path / "spare").keys() == {"b.npy"}
    assert ["other values" in why for why in table.skipped.values()] == [True]


def test_a_file_with_a_second_camera_stays(tmp_path):
    front, rear = tmp_path / "videos/front.mp4", tmp_path / "rear.mp4"
    encode(front, film(1, 3, size=(96, 72)))
    encode(tmp_path / "small.mp4", resized(film(1, 3, size=(96, 72)), (64, 48)))
    encode(rear, film(2, 3))
    with (
        av.open(tmp_path / "small.mp4") as first,
        av.open(rear) as second,
        av.open(tmp_path / "videos/both.mp4", "w") as both,
    ):
        tracks = [both.add_stream_from_template(file.streams.video[0]) for file in (first, second)]
        for file, track in zip((first, second), tracks, strict=True):
            for packet in filter(lambda packet: packet.size, file.demux()):
                packet.stream = track
                both.mux(packet)
    store = fit(tmp_path / "videos", tmp_path / "store")
    table = dynkern.duplicates(store=store, move_to=tmp_path / "spare")
    assert sorted(path.name for path in front.parent.iterdir()) == ["both.mp4", "front.mp4"]
    assert [(row["relation"], row["own"]) for row in table][1:] == [("overlap", "video track")]


def test_a_kill_at_any_step_is_undone_by_the_list(home, other_disk):
    before = contents("videos")
    for fatal in count():
        steps = count()

        def dying(call, steps=steps, fatal=fatal):
            """Once dead, the process changes nothing more, not even in a `finally`."""

            def step(*arguments, **keywords):
                if next(steps) >= fatal:
                    raise Killed
                return call(*arguments, **keywords)

            return step

        with pytest.MonkeyPatch.context() as patch:
            for name in ("link", "unlink", "replace"):
                patch.setattr(os, name, dying(getattr(os, name)))
            try:
                dynkern.duplicates(move_to=f"spare{fatal}", max_distance=0)
                break
            except Killed:
                pass
        if list(Path().glob(f"spare{fatal}/dynkern-moves-*")):
            assert dynkern.restore(f"spare{fatal}").skipped == {}
        assert contents(f"spare{fatal}") == {}
        assert list(Path().glob(f"[sv]*/**/{files.PARTIAL_COPY}")) == []
        assert (contents("videos"), stored()) == (before, on_disk())
    assert fatal > 4


def test_the_store_catches_up_with_moves_that_were_cut_short(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(aside, "follow_moves", lambda *_: False)
        dynkern.duplicates(move_to="spare")
    assert stored() != on_disk()
    dynkern.duplicates(move_to="spare")
    assert stored() == on_disk()


def test_odd_names_survive_the_list(home):
    odd = Path(os.fsdecode(b'videos/pair/x=,"\n\xff.npy'))
    Path("videos/pair/b.npy").rename(odd)
    dynkern.relocate("videos/pair/b.npy", odd)
    dynkern.duplicates(move_to="spare", max_distance=0)
    assert not odd.exists()
    dynkern.restore("spare")
    assert odd.exists()


def test_only_new_files_that_the_archive_can_replace_are_moved(home, cli):
    frames = film(3, 2)
    new = {"again": frames, "twin": frames, "small": resized(film(1, 5), (24, 18))}
    save(home / "videos", {"jerky": film(6, 3)[1::3].repeat(3, axis=0)})
    fit("videos/jerky.npy", "dynkern.store")
    new |= {"smooth": film(6, 3)}
    new |= {"sharper": film(2, 2, size=(96, 72)), "fresh1": film(5, 2), "fresh2": film(5, 2)}
    before = contents("videos")
    fit([save(home / "inbox", new), "videos/best.npy"], "new.store")
    result = cli(
        "duplicates", "--store", "new.store", "--against", "dynkern.store", "--move-to", "spare"
    )
    groups = {"alone": {"again": "same", "twin": "same"}, "a": {"sharper": "same"}}
    assert outline(result.rows) == groups | {"best": {"small": "same"}, "jerky": {"smooth": "same"}}
    assert contents("inbox").keys() == {"sharper.npy", "smooth.npy", "fresh1.npy", "fresh2.npy"}
    assert (result.status, contents("videos")) == (3, before)
    assert "sharper.npy is ahead of its best" in result.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--parts"], "Add --move-to"),
        (["--move-to", "spare", "--by", "clip"], "Drop --by clip"),
        (["--move-to", "videos/best.npy/below"], "No folder can be made"),
        (["--move-to", "dynkern.store/spare"], "lies in the store"),
        (["--move-to", "."], "apart from the videos"),
        (["--max-distance", "2"], "from 0 to 0.9"),
    ],
)
def test_a_wrong_request_moves_nothing(home, cli, arguments, words):
    before = contents(".")
    result = cli("duplicates", *arguments)
    assert (result.status != 0, words in result.err, contents(".")) == (True, True, before)

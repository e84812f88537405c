import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import dynkern
from dynkern.basics.errors import InputError, StoreError, UsageError
from dynkern.copies.align import history
from dynkern.copies.align.find import against
from dynkern.copies.index import table
from dynkern.copies.stored import StoredTracks
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from tests.copies.films import film

FILMS = {
    "a": film(1, 8),
    "b": film(2, 8),
    "reel": np.concatenate([film(2, 3, start=4)[..., ::-1], film(3, 2), film(1, 3, start=1)]),
}
SHARED = [("a", 1, 4, "reel", 5, 8), ("b", 4, 7, "reel", 0, 3)]


def rounded(rows):
    def plain(cell):
        return round(float(cell)) if str(cell)[0].isdigit() else Path(cell).stem

    return [
        tuple(None if cell in ("", None) else plain(cell) for cell in [*row.values()][:6])
        for row in rows
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    for name, frames in FILMS.items():
        np.save(folder / f"{name}.npy", frames)
    dynkern.fit(sorted(folder.iterdir()), store=folder / "store", models="footage", jobs=1)
    return folder


@pytest.fixture
def store(folder, tmp_path):
    return shutil.copytree(folder / "store", tmp_path / "store")


def test_the_command_lists_and_draws_the_stretches(cli, store, tmp_path):
    done = cli("overlaps", "--store", store, "-o", tmp_path / "bands.svg")
    assert done.out.startswith(
        "path,start,end,other,other_start,other_end,match,speed,mirrored,turn"
    )
    assert (done.status, rounded(done.rows)) == (0, SHARED)
    assert [row["mirrored"] for row in done.rows] == ["False", "True"]
    assert "3 files with 2 shared stretches" in (tmp_path / "bands.svg").read_text()


def test_a_stored_query_finds_the_others_but_not_itself(store, folder):
    found = dynkern.overlaps([folder / "reel.npy", folder / "missing.mp4"], store=store)
    assert rounded(found) == [("reel", 0, 3, "b", 4, 7), ("reel", 5, 8, "a", 1, 4)]
    assert [Path(name).name for name in found.skipped] == ["missing.mp4"]


def test_new_footage_is_traced_in_another_store(store):
    twice = np.concatenate([film(1, 3, start=5), film(7, 3), film(8, 2), film(7, 3)])
    new = dynkern.Collection.from_arrays({"new": twice}, models="footage")
    assert rounded(new.overlaps(against=store, repeats=True)) == [
        ("new", 0, 3, "a", 5, 8),
        ("new", 3, 6, "new", 8, 11),
    ]


def test_the_index_is_kept_and_may_be_damaged_deleted_or_unwritable(store, monkeypatch):
    def asked_again():
        (store / "cache" / f"{history.SEARCHES_CACHE}.npz").unlink()
        return dynkern.overlaps(store=store)

    first = dynkern.overlaps(store=store)
    with monkeypatch.context() as patch:
        patch.setattr(table, "_indexed", lambda *_, **__: pytest.fail("indexed again"))
        assert asked_again() == first
    [kept] = (store / "cache").glob("footage-*")
    sound = kept.read_bytes()
    zeroed = sound[:300_000] + bytes(len(sound) - 301_000) + sound[-1000:]  # the codes alone
    for damage in sound[:5000], bytes(len(sound)), zeroed:
        kept.write_bytes(damage)
        assert asked_again() == first
    shutil.rmtree(store / "cache")
    (store / "cache").touch()  # where no folder can be made
    assert dynkern.overlaps(store=store) == first


def test_the_index_is_kept_under_a_name_that_is_not_utf_8(store):
    store = store.rename(store.with_name(os.fsdecode(b"caf\xe9")))
    assert rounded(dynkern.overlaps(store=store)) == SHARED
    assert len(list(store.glob("cache/footage-*"))) == 1
    assert rounded(dynkern.overlaps({"new": FILMS["a"]}, store=store))[0][3:] == ("a", 0, 8)


def test_a_kept_index_forgets_a_removed_file(store, folder):
    dynkern.overlaps(store=store)
    dynkern.remove([str(folder / "a.npy")], store=store)
    assert rounded(dynkern.overlaps(store=store)) == SHARED[1:]


def test_a_store_of_format_1_answers_and_says_what_to_run(cli, tmp_path):
    old = shutil.copytree(Path(__file__).parents[1] / "data" / "format-1.store", tmp_path / "old")
    tracks, again = (StoredTracks(Clips.read(DiskStore.at(old)), quiet=True) for _ in range(2))
    found = {pair.first: pair for pair in against(tracks, again) if pair.first == pair.other}
    assert len(found) == len(tracks)
    done = cli("overlaps", "--store", old)
    assert done.status == 0
    assert f"for {len(tracks)} of the {len(tracks)} files" in done.err
    assert "dynkern fit --models footage" in done.err


def test_compare_tells_what_only_one_side_has():
    version = np.concatenate([film(1, 3), film(5, 2), film(1, 3, start=5), film(6, 1)])
    axes = Figure().add_subplot()
    assert rounded(dynkern.compare(FILMS["a"], version, ax=axes)) == [
        ("first", 0, 3, "second", 0, 3),
        ("first", 3, 5, None, None, None),
        (None, None, None, "second", 3, 5),
        ("first", 5, 8, "second", 5, 8),
        (None, None, None, "second", 8, 9),
    ]
    assert len(axes.patches) == 2


def test_compare_finds_nothing_in_two_takes_of_one_camera():
    found = dynkern.compare(film(1, 4, ground=0, spots=1), film(2, 4, ground=0, spots=1))
    assert rounded(found) == [("first", 0, 4, None, None, None), (None, None, None, "second", 0, 4)]


def test_compare_names_what_is_wrong(folder):
    with pytest.raises(InputError, match=r"missing\.mp4"):
        dynkern.compare(FILMS["a"], folder / "missing.mp4")
    with pytest.raises(UsageError, match="Name one of them"):
        dynkern.compare(folder, FILMS["a"])
    with pytest.raises(InputError, match="different kinds"):
        dynkern.compare(FILMS["a"], FILMS["a"][:, 0, :5])


@pytest.mark.parametrize("room", [2**20, 1])
def test_tracks_come_in_the_order_asked_for(store, room):
    tracks, order = StoredTracks(Clips.read(DiskStore.at(store))), [2, 0, 2, 1, 0]
    for found, number in zip(tracks.in_turn(order, room), order, strict=True):
        np.testing.assert_array_equal(found.frames, tracks[number].frames)


def test_tracks_are_read_ahead_only_where_there_is_room(store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy.store")
    tracks = StoredTracks(Clips.read(DiskStore.at(copy)))
    roomy, cramped = (tracks.in_turn([2, 0, 2, 1, 0], room) for room in (2**20, 1))
    assert next(roomy).seconds == next(cramped).seconds
    shutil.rmtree(copy)
    assert len(list(roomy)) == 4
    with pytest.raises(StoreError, match="There is no store"):
        next(cramped)

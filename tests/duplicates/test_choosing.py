"""The user's wishes, what lies beside a file, and the signs of an original choose what stays."""

import os
import shutil
from pathlib import Path

import pytest

import dynkern
from tests.duplicates.films import by_name, film, outline, save

A, B, SMALL = (Path(f"videos/{name}.npy") for name in ("pair/a", "pair/b", "old/small"))


def moved():
    return {path.stem for path in Path("spare").rglob("*.npy")}


def twins(**options):
    return dynkern.duplicates(max_distance=0, jobs=1, **options)


def test_paths_are_fitted_and_answered_alone(home, cli):
    save(home / "inbox", {"new": film(3, 2), "again": film(3, 2)})
    Path("inbox/broken.mp4").write_bytes(b"")
    result = cli("duplicates", "inbox", "--move-to", "spare", "--jobs", 1)
    assert (result.status, outline(result.rows)) == (3, {"again": {"new": "same"}})
    assert moved() == {"new"}
    assert "inbox/again.npy" in {row["clip"] for row in dynkern.list_clips()}


def test_a_protected_file_wins_a_tie_and_never_moves(home, cli):
    result = cli("duplicates", "--protect", B, "--protect", "videos/old", "--move-to", "spare")
    assert (result.status, moved()) == (0, {"a"})
    rows = by_name(result.rows)
    assert (rows["b"]["note"], rows["small"]["note"]) == ("protected", "smaller, protected")


def test_a_misspelt_protection_stops_everything(home, cli):
    result = cli("duplicates", "--protect", "vidoes", "--move-to", "spare")
    assert (result.status, "would protect nothing" in result.err, moved()) == (2, True, set())


def test_a_list_chooses_among_equals_and_each_file_is_checked(home, cli):
    names = A, "videos/best.npy", "videos/old/cut.npy", "videos/alone.npy", "videos/none.npy"
    Path("list.csv").write_text("path\n" + "".join(f"{name}\n" for name in names))
    result = cli("duplicates", "--from", "list.csv", "--move-to", "spare")
    assert (result.status, moved()) == (3, {"a"})
    for words in ("that its group keeps", "Add --parts", "no copy of another", "not among"):
        assert words in result.err


def test_no_list_makes_the_last_copy_go(home):
    Path("list.csv").write_text(f"path\n{A}\n{B}\n")
    for _ in range(2):
        twins(from_="list.csv", move_to="spare")
    assert (A.exists(), moved()) == (True, {"b"})


@pytest.mark.parametrize("name", ["b.en.srt", "b - English.srt", "B.JPG", "b.npy.xmp", "bM01.XML"])
def test_the_copy_with_a_sidecar_is_kept(home, name):
    B.with_name(name).write_text("beside")
    assert (twins()[0]["clip"], twins()[0]["note"]) == (str(B), "with sidecar")


def test_subtitles_in_a_folder_for_them_are_sidecars_too(home):
    (B.parent / "Subs").mkdir()
    (B.parent / "Subs/b.en.srt").write_text("beside")
    assert (twins()[0]["clip"], twins()[0]["note"]) == (str(B), "with sidecar")


def test_a_sidecar_of_another_file_does_not_count(home):
    shutil.copy("videos/alone.npy", "videos/pair/b.take2.npy")
    Path("videos/pair/b.take2.srt").write_text("beside")
    assert outline(twins()) == {"a": {"b": "same"}}


def test_copies_with_different_sidecars_both_stay(home):
    A.with_suffix(".srt").write_text("English")
    B.with_suffix(".srt").write_text("Deutsch")
    _, other = twins(move_to="spare")
    assert (other["own"], other["note"], moved()) == (
        "sidecar",
        "identical, has b.srt beside it",
        set(),
    )


def test_what_a_move_leaves_behind_is_named(home, caplog):
    for path in (A, B):
        path.with_suffix(".srt").write_text("the same")
    Path("favourites").mkdir()
    Path("favourites/link.npy").symlink_to(SMALL.absolute())
    dynkern.duplicates(move_to="spare", jobs=1)
    assert moved() == {"b", "small"}
    assert f"Moving {B} left {home / B.with_suffix('.srt')} behind" in caplog.text
    assert f"leads nowhere: {home / 'favourites/link.npy'}" in caplog.text


def test_in_a_tie_the_file_that_a_link_leads_to_is_kept(home):
    Path("videos/link.npy").symlink_to(B.absolute())
    assert outline(twins()) == {"b": {"a": "same"}}


def test_a_file_that_is_named_only_by_a_link_neither_moves_nor_wins_a_tie(home):
    save(home / "inbox", {"real": film(3, 2)})
    shutil.copy("inbox/real.npy", "elsewhere.npy")
    Path("inbox/link.npy").symlink_to("../elsewhere.npy")
    table = dynkern.duplicates("inbox", move_to="spare", jobs=1)
    assert (outline(table), moved()) == ({"real": {"link": "same"}}, set())
    assert "is a symbolic link" in table.skipped["inbox/link.npy"]


def test_in_a_tie_the_older_file_is_kept(home):
    os.utime(B, (1e9, 1e9))
    assert outline(twins()) == {"b": {"a": "same"}}


@pytest.mark.parametrize("name", ["a (1)", "a - Copy", "Copy of b", "a_copy"])
def test_in_a_tie_the_file_named_as_a_copy_goes(home, name):
    dynkern.relocate(A, A.rename(A.with_stem(name)))
    assert outline(twins()) == {"b": {name: "same"}}


@pytest.mark.parametrize(("parts", "gone"), [(False, {"cut2"}), (True, {"cut", "cut2"})])
def test_a_part_that_stays_is_the_keep_of_its_own_copies(home, parts, gone):
    shutil.copy2("videos/old/cut.npy", "videos/old/cut2.npy")
    table = dynkern.duplicates("videos", move_to="spare", parts=parts, jobs=1)
    assert moved() - {"b", "small"} == gone
    assert all(Path(row["keep"]).exists() for row in table if row["keep"])

"""Stores of every kind: split, of format 1, of feature vectors, and in memory."""

from dataclasses import replace

import numpy as np
import pytest

import dynkern
from dynkern.api.base import read_clips
from dynkern.api.duplicates import duplicate_files
from dynkern.compute.resources import Resources
from dynkern.compute.workers import Workers
from dynkern.copies.choose.disk import Links
from dynkern.copies.choose.judge import Judge
from dynkern.copies.choose.preferences import Preferences
from dynkern.copies.choose.relate import copy_pair
from dynkern.copies.verify.verifier import Verifier
from tests.duplicates.films import film, fit, joined, noisy, outline

FAST = {"size": (16, 12), "order": 3, "jobs": 1}
WINDOWS = {"split": "windows", "clip_frames": 50}


def collection(films, **settings):
    return dynkern.Collection.from_arrays(films, **FAST | settings)


def groups_of(table):
    numbers = sorted({row["group"] for row in table})
    return [{row["clip"] for row in table if row["group"] == number} for number in numbers]


def test_each_window_pairs_with_its_own_copy_alone_and_files_pair_as_wholes(caplog):
    films = {"film": film(1, 8), "other": film(2, 8), "late": noisy(film(2, 8)[5:])}
    clips = collection(films, **WINDOWS, stride=25)
    spans = [f"#t={start},{start + 2}" for start in range(6)]
    assert groups_of(clips.duplicates()) == [{f"late{span}", f"other{span}"} for span in spans]
    assert "by='file'" in caplog.text
    rows = clips.duplicates(by="file")
    assert {row["clip"]: row["seconds"] for row in rows} == {"other": 8, "late": 7.8}
    assert (rows[1]["relation"], rows[1]["path"], rows[1]["bytes"]) == ("same", None, None)


def test_windows_that_straddle_each_other_pair_up_without_a_chain():
    table = collection({"film": film(1, 8), "late": film(1, 8, start=1)}, **WINDOWS).duplicates()
    assert len(table) == 2 * table[-1]["group"] >= 6
    assert {row["relation"] for row in table} == {None, "overlap"}


def test_a_repeat_within_a_file_is_a_group_of_clips_but_not_of_files():
    clips = collection({"loop": joined(film(1, 4), film(2, 2), noisy(film(1, 4)))}, **WINDOWS)
    pairs = [{"loop#t=0,2", "loop#t=6,8"}, {"loop#t=2,4", "loop#t=8,10"}]
    assert (groups_of(clips.duplicates()), clips.duplicates(by="file")) == (pairs, [])


def test_the_strictest_setting_keeps_only_the_same_frames():
    clips = collection({"a": film(1, 2), "b": film(1, 2), "c": noisy(film(1, 2), 4)})
    rows = clips.duplicates(max_distance=0)
    assert [(row["clip"], row["distance"]) for row in rows] == [("a", 0), ("b", 0)]
    assert rows[1]["note"] == "same frames"
    assert groups_of(clips.duplicates(exact=True)) == groups_of(clips.duplicates()) == [set("abc")]
    with pytest.raises(dynkern.UsageError, match="no files to move"):
        clips.duplicates(move_to="spare")


def test_many_copies_form_one_group():
    films = {f"copy{n}": noisy(film(1, 2), seed=n) for n in range(8)}
    assert groups_of(collection(films).duplicates()) == [set(films)]


def test_feature_vectors_are_grouped():
    random = np.random.default_rng(0)
    walks = {f"walk{n}": random.normal(0, 50, (80, 40)).cumsum(axis=0) for n in range(5)}
    walks["copy"] = walks["walk2"][20:] + random.normal(0, 1, (60, 40))
    table = dynkern.Collection.from_arrays(walks, jobs=1).duplicates()
    assert outline(table) == {"walk2": {"copy": "part"}}


def test_one_clip_and_identical_clips_are_explained(home, cli):
    dynkern.remove(["videos/old", "videos/best.npy", "videos/alone.npy"])
    assert "All 2 clips are identical" in cli("duplicates").err
    dynkern.remove("videos/pair/a.npy")
    alone = cli("duplicates")
    assert (alone.status, alone.rows, "one clip" in alone.err) == (0, [], True)


def test_files_outside_a_subset_play_no_part(home):
    clips = read_clips(None)
    [group] = duplicate_files(clips.subset(clips.under("videos/old")), Resources(jobs=1))
    names = [member.copy.name for member in group.members]
    assert names == ["videos/old/small.npy", "videos/old/cut.npy"]
    assert group.copies[0].stretches[0].other_start == pytest.approx(1, abs=0.15)


def test_without_quality_it_answers_and_moves_only_identical_files(home, cli):
    fit("videos", "bare.store", models="blend,footage")
    result = cli("duplicates", "--store", "bare.store", "--move-to", "spare")
    assert outline(result.rows) == {"best": {"cut": "part", "small": "same"}, "a": {"b": "same"}}
    assert [path.name for path in (home / "spare").rglob("*.npy")] == ["b.npy"]
    assert (result.status, "Run `dynkern fit" in result.err) == (3, True)


@pytest.mark.parametrize(("gap", "ends_known"), [(2, True), (0, False)])
def test_footage_that_format_1_did_not_keep_is_never_taken_for_the_same(gap, ends_known):
    [group] = duplicate_files(read_clips(collection(dict.fromkeys("ab", film(1, 6)))), Resources())
    track = group.best.copy.track()
    track = replace(track, seen=abs(track.times - 3) >= gap / 2)
    a, b = (replace(m.copy, track=lambda: track, ends_known=ends_known) for m in group.members)
    pair = copy_pair(a, b, list, 0.7)
    with Workers() as workers:
        [verdict] = Judge(Verifier(workers, {}), Preferences(), Links([]), ()).verdicts([pair])
    assert (group.copies[0].relation, verdict.relation) == ("same", "overlap")
    assert verdict.own_seconds == gap

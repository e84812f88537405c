import numpy as np
import pytest

import dynkern
from dynkern.api.choices import read_clips
from dynkern.api.duplicates import duplicate_groups
from dynkern.api.matrices import distances
from dynkern.compute.resources import Resources
from dynkern.kernels.table import make_kernel
from tests.finding.conftest import fitted
from tests.finding.scenes import EDITS, noisy, scene, stem

COPIES, STILLS = {"take0", "large", *EDITS}, {"still0", "still1"}


def groups_of(table, key=stem):
    numbers = sorted({row["group"] for row in table})
    return [{key(row["clip"]) for row in table if row["group"] == number} for number in numbers]


def test_copies_are_grouped_under_the_best_and_nothing_else_is(library):
    table = dynkern.duplicates(store=library)
    assert groups_of(table) == [COPIES, STILLS]
    rows = {stem(row["clip"]): row for row in table}
    assert table[0] is rows["large"]
    assert [name for name, row in rows.items() if row["best"]] == ["large", "still0"]
    assert rows["large"]["note"] == "highest resolution"
    assert rows["trimmed"]["note"] == "smaller, shorter"
    assert rows["mirrored"]["note"] == "smaller, mirrored"
    assert (rows["still1"]["distance"], rows["still1"]["note"]) == (0, "same frames")
    assert all(0 < rows[edit]["distance"] < 0.3 for edit in EDITS)


def test_the_shortlist_finds_the_same_groups(library, as_large):
    assert groups_of(dynkern.duplicates(store=library)) == [COPIES, STILLS]
    assert groups_of(dynkern.duplicates(store=library, exact=True)) == [COPIES, STILLS]


def test_the_strictest_setting_keeps_only_the_same_frames(cli, library):
    result = cli("duplicates", "--store", library, "--max-distance", 0)
    assert groups_of(result.rows) == [STILLS]
    refused = cli("duplicates", "--store", library, "--max-distance", 2)
    assert (refused.status, "from 0 to 0.9" in refused.err) == (2, True)


def test_a_subset_is_grouped_from_distances_at_hand(library):
    clips, resources = read_clips(library), Resources(jobs=1)
    clips = clips.subset(np.flatnonzero([stem(name) != "large" for name in clips.names]))
    D = distances(clips, make_kernel("blend"), resources)
    groups = duplicate_groups(clips, resources, D)
    assert [{stem(clips.name(i)) for i in group} for group in groups] == [
        COPIES - {"large"},
        STILLS,
    ]
    assert stem(clips.name(groups[0][0])) in ("take0", "noisy")


def test_each_window_pairs_with_its_own_copy_alone(films):
    groups = groups_of(dynkern.duplicates(store=films), key=lambda name: name.rpartition("/")[2])
    spans = [f".npy#t={start},{start + 2}" for start in range(6)]
    assert groups == [{f"late{span}", f"other{span}"} for span in spans]


def test_windows_that_straddle_each_other_pair_up_without_a_chain(tmp_path):
    clips = {"film": scene(1, 200), "late": scene(1, 200, start=1)}
    store = fitted(tmp_path, clips, split="windows", clip_frames=50)
    table = dynkern.duplicates(store=store)
    assert len(table) == 2 * table[-1]["group"] >= 6
    assert all(group == {"film", "late"} for group in groups_of(table))


def test_more_copies_than_neighbours_form_one_group(tmp_path, as_large, monkeypatch):
    for name in ("BY_MOTION", "BY_MIRROR", "BY_STILL"):
        monkeypatch.setattr(f"dynkern.copies.clipwise.grouping.{name}", 1)
    kinds = {name: EDITS[name](scene(0)) for name in ("noisy", "trimmed", "logo")}
    clips = {
        f"{name}{n}": noisy(frames, n, 0.001) for name, frames in kinds.items() for n in range(3)
    }
    assert groups_of(dynkern.duplicates(store=fitted(tmp_path, clips))) == [set(clips)]


def test_feature_vectors_are_grouped_and_searched(tmp_path):
    random = np.random.default_rng(0)
    clips = {f"walk{n}": random.normal(0, 50, (80, 40)).cumsum(axis=0) for n in range(5)}
    clips["copy"] = clips["walk2"][20:] + random.normal(0, 1, (60, 40))
    store = fitted(tmp_path, clips)
    assert groups_of(dynkern.duplicates(store=store)) == [{"walk2", "copy"}]
    [row] = dynkern.search(tmp_path / "clips" / "copy.npy", store=store, k=1)
    assert (stem(row["clip"]), row["start"]) == ("walk2", pytest.approx(0.8))


def test_one_clip_and_identical_clips_are_explained(cli, twins, single):
    alone, alike = (cli("duplicates", "--store", store) for store in (single, twins))
    assert (alone.status, alone.rows) == (0, [])
    assert "one clip" in alone.err
    assert groups_of(alike.rows) == [{"a", "b", "c"}]
    assert "All 3 clips are identical" in alike.err

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

import dynkern
from dynkern.learn import leaks


def clouds(seed, frames=75):
    """Footage that never repeats itself."""
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(frames, 24, 32)), (4, 3, 3))
    return (0.5 + 0.15 * noise / noise.std()).clip(0, 1)


def collect(arrays, models="blend,footage", **settings):
    return dynkern.Collection.from_arrays(arrays, models=models, size=(32, 24), fps=25, **settings)


def named(caplog):
    return [message.strip() for message in caplog.messages if message.startswith("  ")]


FILES = {name: clouds(seed) for seed, name in enumerate("abcd")}
FILES |= {"copy": FILES["a"], "edit": 0.8 * FILES["b"][10:, :, ::-1]}
LABELS = list("xyxyxy")


@pytest.fixture(scope="module")
def clips():
    return collect(FILES)


def test_copies_that_cross_a_split_are_named(clips, caplog):
    clips.evaluate(LABELS, splits=["train"] * 4 + ["test", "val"])
    assert named(caplog) == [
        "a (train) and copy (test): exact copy",
        "b (train) and edit (val): shared footage",
    ]


def test_copies_within_a_group_are_no_leak(clips, caplog):
    clips.evaluate(LABELS, groups=[1, 2, 3, 3, 1, 4])
    assert named(caplog) == ["b (2) and edit (4): shared footage"]


def test_without_a_search_exact_copies_are_still_named(clips, caplog, monkeypatch):
    caplog.set_level("INFO", "dynkern")
    clips.evaluate(LABELS, find_copies=False)
    collect(FILES, models="blend").evaluate(LABELS)
    monkeypatch.setattr(leaks, "UNASKED_SECONDS", 10)
    clips.evaluate(LABELS)
    assert named(caplog) == ["a and copy: exact copy"] * 3
    assert "edited copies cannot be found" in caplog.text
    assert "find_copies=True" in caplog.text


def test_only_the_windows_that_hold_shared_footage_are_named(caplog):
    film = clouds(7, 225)
    clips = collect({"film": film, "cut": 0.9 * film[75:150]}, split="windows", clip_frames=75)
    clips.evaluate(list("xyxy"), splits=["train"] * 3 + ["test"])
    assert named(caplog) == [f"film#t=3,6 (train) and {clips.names[3]} (test): shared footage"]


def test_overlapping_windows_are_named(caplog):
    clips = collect({"film": clouds(7, 100)}, "blend", split="windows", clip_frames=40, stride=20)
    clips.evaluate(list("xyxy"), splits=["train", "train", "test", "test"])
    assert named(caplog) == [
        "film#t=0,1.6 (train) and film#t=1.6,3.2 (test): one recording: same file",
        "film#t=0,1.6 (train) and film#t=2.4,4 (test): one recording: same file",
        "film#t=0.8,2.4 (train) and film#t=1.6,3.2 (test): overlapping windows",
    ]


def pairs(table):
    return {(row["clip"], row["other"], row["reason"]) for row in table}


def test_leaks_are_a_table_and_a_group_that_crosses_a_split_is_one(clips):
    splits, groups = ["train"] * 3 + ["test"] * 3, [None, None, "actor", "actor", None, None]
    table = clips.evaluate(LABELS, splits=splits, groups=groups, leaks=True)
    assert table.columns == ("clip", "other", "split", "other_split", "reason")
    assert [tuple(row.values()) for row in table] == [
        ("a", "copy", "train", "test", "exact copy"),
        ("b", "edit", "train", "test", "shared footage"),
        ("c", "d", "train", "test", "same group"),
    ]


def recording(seed):
    """Slow clouds, with enough fine detail to be known again."""
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(75, 24, 32)), (6, 1, 1))
    return (0.5 + 0.15 * noise / noise.std()).clip(0, 1)


def test_pieces_of_one_recording_are_named_and_stay_on_one_side():
    arrays = {
        f"{n}{part}": piece
        for n in range(4)
        for part, piece in zip("abc", np.split(recording(n), 3), strict=True)
    }
    clips, labels = collect(arrays, "footage"), np.repeat(list("xxyy"), 3)
    found = clips.evaluate(labels, splits=["train", "test", "test"] * 4, leaks=True)
    assert pairs(found) == {
        (f"{n}a", f"{n}{part}", f"one recording: {reason}")
        for n in range(4)
        for part, reason in (("b", "consecutive"), ("c", "through other pieces"))
    }
    table = clips.split(labels, test=0.5)
    assert len({(row["path"][0], row["group"], row["split"]) for row in table}) == 4
    assert clips.evaluate(labels, splits=[row["split"] for row in table], leaks=True) == []


def test_one_view_is_a_leak_only_if_it_gives_the_label_away():
    random = np.random.default_rng(0)
    flicker = [recording(n // 2)[0] + random.normal(0, 0.05, (25, 24, 32)) for n in range(4)]
    clips = collect([frames.clip(0, 1) for frames in flicker], "footage")
    view = "one recording: same view"
    assert pairs(clips.evaluate(list("xxyy"), leaks=True)) == {("0", "1", view), ("2", "3", view)}
    assert clips.evaluate(list("xyxy"), leaks=True) == []


@pytest.mark.parametrize("splits", [None, ["train"] * 24 + ["test"] * 24])
def test_the_score_without_leaks_is_that_of_the_clips_without_their_copies(splits):
    vectors, labels = np.random.default_rng(0).normal(size=(24, 5)), [0, 1] * 12
    [row] = dynkern.Collection.from_vectors([*vectors, *vectors]).evaluate(
        labels * 2, splits=splits
    )
    [alone] = dynkern.Collection.from_vectors(vectors).evaluate(labels)
    assert (row["leaks"], row["nn_accuracy"], alone["leaks"]) == (24, 1, 0)
    assert row["nn_without_leaks"] == alone["nn_accuracy"] == alone["nn_without_leaks"] < 0.7
    assert row["svm_without_leaks"] < 0.7 < row["svm_accuracy"]


def test_where_everything_leaks_there_is_no_score_without(caplog):
    clips = dynkern.Collection.from_vectors([[1, 0], [0, 1]] * 2)
    [row] = clips.evaluate(list("xyxy"), splits=["train", "train", "test", "test"])
    assert (row["nn_accuracy"], row["nn_without_leaks"]) == (1, None)
    assert "no score" in caplog.text


def test_a_split_is_balanced_repeatable_and_keeps_groups_whole():
    random = np.random.default_rng(0)
    clips = dynkern.Collection.from_vectors(random.normal(size=(300, 4)))
    labels, groups = np.repeat(list("xyz"), [200, 80, 20]), random.integers(0, 60, 300)
    table = clips.split(labels, groups=groups, test=0.25)
    is_test = np.array([row["split"] == "test" for row in table])
    assert not set(groups[is_test]) & set(groups[~is_test])
    assert [is_test[labels == name].mean() for name in "xyz"] == pytest.approx([0.25] * 3, abs=0.03)
    assert [row["group"] for row in table] == list(map(str, groups))
    assert table == clips.split(labels, groups=groups, test=0.25)
    assert table != clips.split(labels, groups=groups, test=0.25, seed=1)


def test_a_class_that_cannot_be_parted_is_trained_on(caplog):
    clips = dynkern.Collection.from_vectors(np.eye(6))
    table = clips.split(list("xxyyyy"), groups=[0, 0, 1, 2, 3, 4], test=0.5)
    assert [row["split"] for row in table[:2]] == ["train", "train"]
    assert "cannot be tested, and are all in train: x." in caplog.text
    with pytest.raises(dynkern.UsageError, match="more recordings"):
        clips.split(list("xxyyyy"), groups=list("xxyyyy"))


def test_the_command_writes_a_label_file_that_evaluate_reads(waves, cli):
    assert cli("split", "--labels", "folders", "--test", 0.25, "-o", "clips/split.csv").status == 0
    tested = (waves / "clips/split.csv").read_text().count(",test")
    [row] = cli("evaluate", "--labels", "clips/split.csv").rows
    assert (row["held_out"], row["clips"], row["leaks"]) == ("test", str(tested), "0")
    assert cli("split", "--labels", "clips/split.csv", "-o", "clips/split.csv").status == 2


def test_a_class_of_one_clip_or_one_group_is_no_suspect(caplog):
    labels = [0] * 4 + [1] * 4 + [2, 3, 3]
    vectors = np.eye(4)[labels] + np.random.default_rng(0).normal(0, 0.05, (11, 4))
    clips, groups = dynkern.Collection.from_vectors(vectors), [*range(10), 9]
    table = clips.evaluate(labels, groups=groups, per_clip=True)
    assert max(row["suspicion"] for row in table[:8]) < 0.5
    unjudged = [(row["label"], row["predicted"], row["suspicion"]) for row in table[8:]]
    assert unjudged == [(2, None, None), (3, None, None), (3, None, None)]
    assert "cannot be judged: 2, 3." in caplog.text
    by_class = clips.evaluate(labels, groups=groups, per_class=True)
    assert [row["nn_recall"] for row in by_class] == [1, 1, None, None]

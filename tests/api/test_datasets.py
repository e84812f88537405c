import csv
import runpy
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from scipy.spatial.distance import cdist

import dynkern
from dynkern.basics.errors import UsageError
from tests.support import KINDS, ROOT, SIZE, wave

CODES = np.tile([2, 0, 1], 4)
ARRAYS = [wave(list(KINDS)[code], seed, frames=20) for seed, code in enumerate(CODES)]


def collect(arrays, models="blend", **settings):
    return dynkern.Collection.from_arrays(arrays, models=models, size=SIZE, jobs=1, **settings)


@pytest.fixture(scope="module")
def clips():
    return collect(ARRAYS)


def write_labels(splits):
    rows = [f"clips/{k}/{n}.npy,{k},{split}" for k in KINDS for n, split in enumerate(splits)]
    Path("labels.csv").write_text("\n".join(["path,label,split", *rows]))


def test_a_vector_is_the_same_in_any_collection_and_gives_the_tangent_distance(clips):
    vectors = clips.vectors()
    assert (vectors.shape, vectors.dtype) == ((12, 861), np.float32)
    np.testing.assert_allclose(collect(ARRAYS[5:6]).vectors(), vectors[5:6], atol=1e-6)
    D = clips.gram(kernel="tangent", distance=True).matrix
    np.testing.assert_allclose(D, cdist(vectors, vectors), atol=1e-4)


def test_every_format_holds_the_vectors_their_names_and_the_version(waves, cli):
    expected, names = dynkern.vectors(), dynkern.Collection.open().names
    for suffix in ("npz", "npy", "csv", "h5"):
        assert "reference version 1" in cli("vectors", "-o", f"v.{suffix}").err
    assert (np.load("v.npy") == expected).all()
    with np.load("v.npz") as npz, h5py.File("v.h5") as h5:
        for file in (npz, h5):
            assert (file["vectors"][()] == expected).all()
            assert file["reference_version"][()] == 1
        assert list(npz["clips"]) == list(h5["clips"].asstr()) == names
    header, *rows = csv.reader(Path("v.csv").read_text().splitlines())
    assert (header[:2], [row[0] for row in rows]) == (["clip", "v1_0"], names)
    assert (np.array([row[1:] for row in rows], np.float32) == expected).all()
    assert cli("vectors").out == Path("v.csv").read_text()


def test_a_store_of_format_1_has_vectors_and_is_evaluated_as_it_is(tmp_path):
    store = shutil.copytree(ROOT / "tests" / "data" / "format-1.store", tmp_path / "old.store")
    vectors = dynkern.vectors(store=store)
    D = dynkern.Collection.open(store).evaluate(np.arange(len(vectors)) % 2, kernel="tangent")
    assert (vectors.shape[1], D[0]["clips"]) == (861, len(vectors))


def test_the_wrong_label_comes_first_and_numbers_stay_numbers(clips):
    labels = CODES.copy()
    labels[4] = 1
    first, *rest = clips.evaluate(labels, per_clip=True)
    assert list(first.items())[:3] == [("clip", "4"), ("label", 1), ("predicted", 0)]
    assert first["suspicion"] > 0.5 > max(row["suspicion"] for row in rest)
    per_class = clips.evaluate(labels, per_class=True)
    assert [(row["label"], row["clips"]) for row in per_class] == [(0, 3), (1, 5), (2, 4)]
    assert per_class[1]["nn_recall"] == 0.8
    assert [row["label"] for row in clips.classify([2, 0, 1, *[None] * 9])] == list(CODES[3:])


@pytest.mark.parametrize(
    ("splits", "flags", "expected"),
    [
        (["Train", "validation", "test", "TEST"], [], ("test", "6", "1")),
        (["train", "val", "test", "test"], ["--held-out", "val"], ("val", "3", "1")),
        (["train", "train", "", "val"], [], ("val", "3", "1")),
        (["train", "val", "test", "odd"], ["--held-out", "groups"], ("groups", "12", "10")),
        (["1", "2", "3", "4"], [], ("groups", "12", "10")),
    ],
)
def test_the_split_column_is_followed(waves, cli, splits, flags, expected):
    write_labels(splits)
    (row,) = cli("evaluate", "--labels", "labels.csv", *flags).rows
    assert (row["held_out"], row["clips"], row["folds"]) == expected


def test_only_training_clips_judge(clips):
    labels = np.r_[CODES[:6], (CODES[6:] + 1) % 3]  # the test clips agree, with each other alone
    (row,) = clips.evaluate(labels, splits=["train"] * 6 + ["test"] * 6)
    assert (row["nn_accuracy"], row["svm_accuracy"], row["nn_spread"]) == (0, 0, None)


@pytest.mark.parametrize(
    ("splits", "cause"),
    [
        (["train", "tset", "test", "test"], "split of clips/across/1.npy is 'tset'"),
        (["train"] * 4, "No labelled clip is in the split 'test'"),
    ],
)
def test_splits_that_cannot_be_followed_are_refused(waves, cli, splits, cause):
    write_labels(splits)
    result = cli("evaluate", "--labels", "labels.csv")
    assert (result.status, cause in result.err, "--held-out groups" in result.err) == (2, 1, 1)


def test_clusters_name_their_central_clips_and_picks_cover_every_kind(clips):
    D = clips.gram(distance=True).matrix
    sums = (D * (CODES[:, None] == CODES)).sum(axis=1)
    expected = [str(np.where(code == CODES, sums, np.inf).argmin()) for code in CODES]
    assert [row["central"] for row in clips.cluster(clusters=3)] == expected
    picked = clips.cluster(pick=3)
    assert {(CODES[int(row["clip"])], row["covers"]) for row in picked} == {(0, 4), (1, 4), (2, 4)}


def test_a_blind_comparison_takes_a_mirror_image_for_its_clip():
    pair = collect([ARRAYS[1], ARRAYS[1][..., ::-1]])
    plain, blind = (pair.gram(distance=True, mirror_blind=b).matrix[0, 1] for b in (False, True))
    assert blind < 0.02 * plain
    with pytest.raises(UsageError, match="no left and right"):
        collect([np.eye(9), np.eye(9)]).gram(kernel="blend", mirror_blind=True)


def test_plots_go_into_the_callers_axes_and_write_nothing(clips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    left, middle, right = Figure().subplots(1, 3)
    assert clips.heatmap(ax=left, labels=CODES, sort="label") is left
    order = np.argsort(CODES, kind="stable")
    D = clips.gram(distance=True).matrix
    np.testing.assert_array_equal(left.images[0].get_array(), D[np.ix_(order, order)])
    table = clips.embed(ax=middle, method="mds", labels=CODES)
    assert [row["label"] for row in table] == list(CODES)
    assert len(middle.collections[0].get_offsets()) == 12
    clips.evaluate(CODES, ax=right)
    assert (right.images[0].get_array().filled(0) == np.eye(3)).all()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", ["heatmap", "embed", "evaluate"])
def test_commands_draw_at_the_size_that_is_asked(waves, cli, command):
    cli(command, "--labels", "folders", "-o", "a.png", "--figsize", "4.5x3", "--dpi", 40)
    assert imread("a.png").shape[:2] == (120, 180)


def test_a_map_can_have_neither_thumbnails_nor_title(waves, cli):
    assert cli("embed", "-o", "a.svg", "--no-thumbnails", "--title", "").status == 0
    assert not any(tag in Path("a.svg").read_text() for tag in ("<image", "<text"))


def test_the_example_finds_the_faults_that_it_plants(tmp_path, capsys, caplog):
    runpy.run_path(str(ROOT / "examples" / "curate.py"))["main"](tmp_path / "figure.svg")
    out = capsys.readouterr().out
    assert "Most suspect: swell-4, labelled ripple, but it moves like swell" in out
    assert "blend: 100% of 11 test clips right" in out
    assert "drift-0 and drift-1" in caplog.text
    assert ">Predicted label<" in (tmp_path / "figure.svg").read_text()

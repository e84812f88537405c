import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import h5py
import numpy as np
import pytest

import dynkern
from dynkern.compute import matrices
from dynkern.neighbors import space
from dynkern.store.caches import current_kernel, current_values
from dynkern.store.disk import DiskStore
from tests.support import KINDS, ROOT, finish, spawn, wave


def test_the_three_commands_work_as_typed_in_an_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("videos").symlink_to(ROOT / "data/clips")
    for line in ("fit videos/", "gram --kernel trace --lambda 0.9", "embed --method lle"):
        result = finish(spawn(*line.split()))
        assert result.status == 0, result.err
    assert result.out == "Wrote embedding.png.\n"
    assert cv2.imread("embedding.png").std() > 10
    assert dynkern.evaluate("folders")[0]["nn_accuracy"] == 1


def test_help_loads_no_numerical_library():
    code = "import sys; from dynkern.commands.shell.main import run\n"
    code += "run(['gram', '-h']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "click" in loaded
    assert not loaded & {"numpy", "scipy", "cv2", "h5py", "matplotlib", "sklearn"}


def test_the_library_loads_no_decoder_until_a_question_needs_one():
    code = "import sys; from dynkern import Collection; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "h5py" in loaded
    assert not loaded & {"av", "cv2", "faiss", "matplotlib", "numba", "sklearn"}


def test_every_format_holds_the_same_matrix(waves, cli):
    command = ["gram", "--kernel", "martin", "--distance"]
    for suffix in ("csv", "NPY", "npz", "h5"):
        assert cli(*command, "-o", f"m.{suffix}").out.startswith(f"Wrote m.{suffix}")
    expected, names = np.load("m.NPY"), [row["clip"] for row in cli("list").rows]
    with h5py.File("m.h5") as h5, np.load("m.npz") as npz:
        assert list(h5["clips"].asstr()) == list(npz["clips"]) == names
        assert (h5["matrix"][()] == expected).all()
        assert (npz["matrix"] == expected).all()
    assert cli(*command, "--format", "csv").out == Path("m.csv").read_text()
    for rows in (
        cli(*command, "--format", "csv").rows,
        json.loads(cli(*command, "--format", "json").out),
    ):
        assert [[float(row[name]) for name in names] for row in rows] == expected.tolist()


def test_against_a_store_of_another_order_leaves_the_current_matrix(waves, cli):
    dynkern.fit("clips/down", store="other", size=(16, 12), order=6)
    dynkern.gram(kernel="martin")
    result = dynkern.gram(kernel="trace", against="other", distance=True)
    assert result.matrix.argmin(axis=0).tolist() == [4, 5, 6, 7]
    assert dynkern.embed() == dynkern.embed(kernel="martin")
    dynkern.fit("clips/down/0.npy", store="small", size=(8, 8))
    assert "8x8 frames" in cli("gram", "--against", "small").err


def test_the_current_matrix_is_brought_up_to_date_by_its_new_rows_alone(waves):
    dynkern.gram(kernel="trace", lambda_=0.2)
    store, mark = DiskStore.at(None), 1.001  # by which a value that was kept can be told
    saved = current_values(store, current_kernel(store))
    replace(saved, raw=mark * saved.raw).save(store)
    np.save("clips/down/9.npy", wave("down", 9))
    dynkern.fit("clips")
    dynkern.remove("clips/across/1.npy")
    dynkern.embed()
    updated = current_values(store, saved.kernel).raw
    np.testing.assert_array_equal(dynkern.gram(kernel="trace", lambda_=0.2).matrix, updated)

    Path("dynkern.store/cache/current.npz").write_text("lost")
    fresh = dynkern.gram(kernel="trace", lambda_=0.2)
    is_old = np.array([not name.endswith("9.npy") for name in fresh.clips])
    marks = np.where(np.outer(is_old, is_old), mark, 1)
    np.testing.assert_allclose(updated, marks * fresh.matrix, rtol=1e-6)


@pytest.mark.parametrize("large", [False, True])
def test_like_clips_are_mapped_clustered_and_labelled_together(waves, cli, monkeypatch, large):
    monkeypatch.setattr(space, "LARGE_CLIPS", 5 if large else 100)
    kinds = np.repeat(np.arange(3), 4)
    cli("embed", "--neighbors", 3, "-o", "map.csv")
    assert Path("map.csv").read_text().startswith("clip,x,y\n")
    points = np.loadtxt("map.csv", delimiter=",", skiprows=1, usecols=(1, 2))
    gaps = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(12)
    assert (kinds[gaps.argmin(axis=1)] == kinds).all()
    assert [int(row["cluster"]) - 1 for row in cli("cluster", "-k", 3).rows] == kinds.tolist()

    rows = [f"clips/{kind}/0.npy,{kind}" for kind in KINDS]
    Path("labels.csv").write_text("\n".join(["path,label", *rows, "gone.mp4,down"]))
    for method in ("knn", "svm"):
        result = cli("classify", "--labels", "labels.csv", "--method", method)
        assert [row["label"] for row in result.rows] == list(np.repeat(list(KINDS), 3))
        assert "gone.mp4" in result.err


def test_evaluate_compares_kernels_and_draws(waves, cli):
    kernels = ["--kernel", "blend", "--kernel", "trace", "--view", "patches"]
    result = cli("evaluate", "--labels", "folders", *kernels, "-o", "confusion.svg")
    scores = {row["kernel"]: float(row["nn_accuracy"]) for row in result.rows}
    assert scores == {"blend": 1, "trace --view patches": 1}
    assert "<svg" in Path("confusion.svg").read_text()
    assert cli("evaluate", "--labels", "folders", "--q", 2).status == 2


def test_a_mask_as_a_picture_is_resized_to_the_frames(waves):
    mask = np.zeros((120, 160), np.uint8)
    mask[:, :80] = 255
    cv2.imwrite("mask.png", mask)
    left, right, whole = (
        dynkern.gram(kernel="trace", weight=weight).matrix
        for weight in ("mask.png", np.tile(np.arange(16) >= 8, 12), None)
    )
    np.testing.assert_allclose(left + right, whole, rtol=1e-5)
    assert len(dynkern.embed()) == 12


def test_mixed_rates_are_mentioned(tmp_path, cli):
    files = [
        ROOT / "tests/data/awkward" / name for name in ("reference.mp4", "interlaced_combed.mp4")
    ]
    cli("fit", *files, "--store", tmp_path / "s")
    assert "--fps 12.5" in cli("gram", "--store", tmp_path / "s").err


def test_a_matrix_past_the_limit_is_refused_but_can_be_streamed(waves, cli, monkeypatch):
    monkeypatch.setattr(matrices, "MAX_DENSE_CLIPS", 10)
    assert "-o FILE.h5" in cli("gram").err
    assert cli("gram", "-o", "m.h5").status == 0


def test_feature_vectors_go_through_every_kernel(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    for kind in KINDS:
        for seed in range(2):
            np.save(f"{kind}{seed}.npy", wave(kind, seed, frames=200)[:, :3, :3].reshape(200, 9))
    assert cli("fit", ".", "--order", 4).status == 0
    dynkern.fit(vectors=dict(zip(dynkern.Collection.open().names, np.eye(6), strict=True)))
    for row in cli("kernels").rows:
        D = dynkern.gram(kernel=row["kernel"], distance=True).matrix
        assert np.isfinite(D).all()
        assert (D > 0).sum() == 30
    assert "no patches" in cli("gram", "--kernel", "trace", "--view", "patches").err
    assert dynkern.synth("down0.npy", frames=7).shape == (7, 9)
    assert cli("explore").status == cli("heatmap", "--sort", "cluster").status == 0

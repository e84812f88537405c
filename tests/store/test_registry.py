"""Models that the product has never heard of go through fit, gram, check, compact and export."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import h5py
import numpy as np
import pytest

import dynkern
from dynkern.compute import workers
from dynkern.fitting import task
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import KERNELS
from dynkern.models.base import ClipModel, Field, FileModel
from dynkern.models.table import MODELS
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, checksum
from dynkern.video.reading import Reading
from tests.support import SIZE, wave


class Glow(ClipModel):
    name, version = "glow", 1
    arrays = Field("glow/mean", np.float64), Field("glow/frames", np.float32, ragged=True)

    def fit(self, clip, settings):
        levels = clip.frames.mean(axis=(1, 2))
        return {"glow/mean": np.float64(levels.mean() * self.version), "glow/frames": levels}


class BrighterGlow(Glow):
    version = 2


class Length(FileModel):
    name, version, arrays = "length", 1, (Field("length/frames", np.int64),)
    seen = 0

    def see(self, frame, small):
        self.seen += 1

    def finish(self, recording):
        return {"length/frames": np.int64(self.seen)}


@dataclass(frozen=True, kw_only=True)
class GlowKernel(Kernel):
    name, advice, models = "glow", "Clips that are equally bright.", ("glow",)
    gain: float = 1.0

    def prepare(self, models):
        return {"mean": models["glow/mean"]}

    def compare(self, left, right):
        return self.gain * left["mean"][:, None] * right["mean"]

    def pair_bytes(self, prepared):
        return 8


@pytest.fixture
def toys(waves, monkeypatch):
    monkeypatch.setitem(MODELS, "glow", Glow)
    monkeypatch.setitem(MODELS, "length", Length)
    monkeypatch.setitem(KERNELS, "glow", GlowKernel)


@pytest.fixture
def decodes(monkeypatch):
    """The sources that are read, by workers in this process."""
    read, start = [], Reading.__post_init__
    monkeypatch.setattr(workers, "processes", workers.in_threads)
    monkeypatch.setattr(
        Reading, "__post_init__", lambda self: (read.append(self.source.name), start(self))
    )
    return read


def glows(**options):
    return dynkern.gram(kernel="glow", **options).matrix.diagonal() ** 0.5


def expected():
    return [np.load(row["path"]).mean() for row in dynkern.list_clips()]


def test_a_new_model_is_asked_for_fitted_checked_compacted_and_exported(toys, cli):
    refusal = cli("gram", "--kernel", "glow")
    assert refusal.status == 1
    assert "for 12 of the 12 files" in refusal.err
    assert "Run `dynkern fit --models glow`." in refusal.err
    before = {path: path.read_bytes() for path in Path("dynkern.store/segments").glob("*.h5")}
    assert cli("fit", "--jobs", 1).err == "Added models to 12 files.\n"
    assert {path: path.read_bytes() for path in before} == before
    np.testing.assert_allclose(glows(gain=4), 2 * np.array(expected()), rtol=1e-5)

    dynkern.compact()
    assert "sound, with 12 clips" in cli("check").out
    dynkern.export("all.h5")
    assert dynkern.check(store="all.h5").clips == 12
    np.testing.assert_allclose(glows(store="all.h5"), expected(), rtol=1e-5)
    with h5py.File("all.h5") as file:
        assert (
            file["glow/frames.lengths"][()].tolist()
            == file["length/frames"][()].tolist()
            == [40] * 12
        )


def test_only_what_is_lacking_or_outdated_is_fitted_with_one_decode_a_file(
    toys, decodes, monkeypatch
):
    assert dynkern.fit("clips/down").completed == 4
    with pytest.raises(dynkern.StoreError, match=r"8 of the 12.*dynkern.fit\(models=\['glow'\]\)"):
        glows()
    monkeypatch.setattr(MODELS["blend"], "fit", None)
    report = dynkern.fit()
    assert (report.files, report.completed, report.unchanged) == (0, 8, 4)
    assert sorted(decodes) == sorted(row["clip"] for row in dynkern.list_clips())
    assert dynkern.fit("clips").unchanged == len(decodes) == 12

    monkeypatch.setitem(MODELS, "glow", BrighterGlow)
    dynkern.fit("clips/down")
    dynkern.compact()
    dynkern.export("mixed.h5")
    assert dynkern.fit().completed == 8
    np.testing.assert_allclose(glows(), 2 * np.array(expected()), rtol=1e-5)
    with h5py.File("mixed.h5") as file:
        assert (len(file["glow/mean"]), len(file["glow/mean.v1"])) == (4, 8)


def test_arrays_of_no_known_model_are_carried_over(toys, decodes):
    dynkern.fit(["clips/down", "clips/quick"])
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(MODELS, "glow")
        patch.delitem(MODELS, "length")
        dynkern.remove("clips/across")
        dynkern.compact()
        dynkern.export("all.h5")
        assert dynkern.check(store="all.h5").damaged == []
    for store in (None, "all.h5"):
        np.testing.assert_allclose(glows(store=store), expected(), rtol=1e-5)
        assert Clips.read(DiskStore.at(store)).sources.models.has(["length/frames"]).all()


@pytest.mark.parametrize("entries", [12, 5])
def test_an_array_that_another_program_added_is_never_dropped(waves, entries):
    dynkern.export("all.h5")
    with h5py.File("all.h5", "r+") as file:
        file["mine/score"] = np.arange(entries)
    for old in Path("dynkern.store/segments").glob("*.h5"):
        old.unlink()
    shutil.copy("all.h5", f"dynkern.store/segments/0-{checksum(Path('all.h5'))}.h5")
    assert dynkern.check(store="all.h5").damaged == []
    if entries == 5:
        with pytest.raises(dynkern.StoreError, match=r"mine/score .* would be lost"):
            dynkern.compact()
        return
    dynkern.remove("clips/down")
    dynkern.compact()
    dynkern.export("rest.h5")
    with h5py.File("rest.h5") as file:
        assert file["mine/score"][()].tolist() == [0, 1, 2, 3, 8, 9, 10, 11]


def test_files_out_of_reach_are_named_and_changed_ones_fitted_afresh(toys, decodes, cli):
    Path("clips/down/0.npy").unlink()
    np.save("clips/down/1.npy", wave(frames=20))
    assert "First bring back those out of reach" in cli("gram", "--kernel", "glow").err
    result = cli("fit")
    assert result.status == 3
    assert "Skipped clips/down/0.npy: is out of reach" in result.err
    assert "Fitted 1 clip from 1 file; added models to 10 files; 1 skipped." in result.err
    dynkern.remove(missing=True)
    np.testing.assert_allclose(glows(), expected(), rtol=1e-5)


def test_removed_windows_stay_removed_and_spilt_ones_count(toys, decodes, monkeypatch):
    windows = {"store": "w", "size": SIZE, "split": "windows", "clip_frames": 10}
    dynkern.fit("clips/down/0.npy", models="blend", **windows)
    assert dynkern.list_clips(store="w")[0]["order"] is None
    dynkern.remove("clips/down/0.npy#t=0.4,0.8", store="w")
    monkeypatch.setattr(task, "SPILL_BYTES", 0)
    dynkern.fit(store="w", models=["glow", "pixels"])
    levels = np.load("clips/down/0.npy").reshape(4, -1).mean(axis=1)
    np.testing.assert_allclose(glows(store="w"), levels[[0, 2, 3]], rtol=1e-5)
    assert [row["order"] for row in dynkern.list_clips(store="w")] == [9] * 3


def test_a_file_that_now_splits_otherwise_is_fitted_afresh(toys, decodes, monkeypatch):
    clips = Reading.clips
    monkeypatch.setattr(Reading, "clips", lambda self: (replace(c, start=1) for c in clips(self)))
    assert dynkern.fit("clips/down/0.npy").files == 1
    assert dynkern.list_clips()[4]["start"] == 1
    assert dynkern.gram(kernel="trace").matrix.shape == (12, 12)


def test_a_small_store_stays_small_until_it_is_asked_for_more(waves, decodes, cli):
    assert cli("fit", "clips/down", "clips/across", "--models", "Blend", "--store", "s").status == 0
    dynkern.fit("clips", store="s")
    assert dynkern.compact(store="s")[1] < 12 * 20_000
    assert "--models pixels --store s`" in cli("gram", "--kernel", "trace", "--store", "s").err
    assert "Choose from blend" in cli("fit", "--models", "blend,pixel", "--store", "s").err
    assert dynkern.fit(store="s").completed == 12
    assert dynkern.gram(kernel="trace", store="s").matrix.shape == (12, 12)


@pytest.mark.parametrize("cause", ["changed", "window removed"])
def test_a_file_that_is_fitted_afresh_keeps_the_models_that_it_had(waves, decodes, cause):
    windows = {"store": "w", "size": SIZE, "split": "windows", "clip_frames": 20}
    dynkern.fit("clips/down/0.npy", models="blend", **windows)
    if cause == "changed":
        np.save("clips/down/0.npy", wave(seed=7))
    else:
        dynkern.remove("clips/down/0.npy#t=0,0.8", store="w")
    assert dynkern.fit("clips/down/0.npy", store="w", models="pixels").files == 1
    for kernel in ("blend", "trace"):
        assert dynkern.gram(kernel=kernel, store="w").matrix.shape == (2, 2)


def test_a_listed_order_outlasts_a_compact_that_began_before_it(waves, decodes, monkeypatch):
    dynkern.fit("clips/down/0.npy", models="blend", store="s", size=SIZE, order=4)
    before = Clips.read(DiskStore.at("s"))
    dynkern.fit(models="pixels", store="s")
    with monkeypatch.context() as patch:
        patch.setattr(Clips, "read", lambda _: before)
        dynkern.compact(store="s")
    assert dynkern.list_clips(store="s")[0]["order"] == 4

"""What a store holds after fitting, refitting, removing and moving."""

import json
import shutil
import stat
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

import dynkern
from dynkern.basics.text import natural_key
from dynkern.fitting import task as fit_task
from dynkern.fitting.jobs import new_jobs
from dynkern.store import caches, ledger, segment
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from dynkern.store.records import FileRecord, Transaction
from dynkern.video.source import Source
from tests.support import SIZE, models_of, wave


def names(**options):
    return [row["clip"] for row in dynkern.list_clips(**options)]


def trace(**options):
    return dynkern.gram(kernel="trace", **options).matrix


def test_a_second_fit_takes_only_what_is_new_or_changed(waves):
    before = trace()
    np.save("clips/across/0.npy", wave("quick", 99))
    np.save("clips/quick/10.npy", wave("quick", 98))
    report = dynkern.fit(["clips", waves / "clips", "clips/down/../down/1.npy"])
    assert (report.files, report.unchanged, report.skipped) == (2, 11, {})
    assert names()[-3:] == ["clips/quick/2.npy", "clips/quick/3.npy", "clips/quick/10.npy"]
    after = trace()
    assert (after[1:12, 1:12] == before[1:, 1:]).all()
    assert after[0, 0] != before[0, 0]


def test_natural_order():
    expected = ["/a/x", "/a b/x", "/B/1", "/b/02", "/b/2x", "/b/10", "/b/x9", "/b/X10"]
    assert sorted(set(expected), key=natural_key) == expected


def test_different_files_given_under_one_name_stay_apart(waves, monkeypatch):
    monkeypatch.chdir(waves / "clips/across")
    dynkern.fit("0.npy", store=waves / "two", size=SIZE)
    monkeypatch.chdir(waves / "clips/down")
    dynkern.fit("0.npy", store=waves / "two")
    assert names(store=waves / "two") == [
        str(waves / f"clips/{k}/0.npy") for k in ("across", "down")
    ]


def test_settings_are_inherited_and_a_conflict_changes_nothing(waves):
    np.save("new.npy", wave(seed=50))
    with pytest.raises(dynkern.StoreError, match=r"fitted with order=4.*Drop order=5"):
        dynkern.fit("new.npy", order=5)
    assert len(names()) == 12
    np.save("features.npy", np.eye(9))
    report = dynkern.fit(["new.npy", "features.npy"], order=4)
    assert "the store holds 16x12 frames" in report.skipped["features.npy"]
    assert dynkern.list_clips()[-1]["order"] == 4


def test_windows_are_removed_singly_and_a_fit_brings_them_back(waves):
    settings = {"store": "w", "size": SIZE, "split": "windows", "clip_frames": 20, "jobs": 1}
    dynkern.fit("clips/down/0.npy", **settings)
    first, second = names(store="w")
    assert first.startswith("clips/down/0.npy#t=0,")
    assert dynkern.remove(first, store="w") == 1
    dynkern.compact(store="w")
    assert names(store="w") == [second]
    assert dynkern.check(store="w").incomplete == []
    dynkern.fit("clips/down/0.npy", **settings)
    assert names(store="w") == [first, second]


def test_remove_by_file_folder_or_absence(waves):
    with pytest.raises(dynkern.InputError, match=r"No stored clip matches clips/d\b"):
        dynkern.remove(["clips/quick", "clips/d"])
    assert dynkern.remove(["clips/down", waves / "clips/across/0.npy"]) == 5
    Path("clips/quick/3.npy").unlink()
    assert dynkern.remove(missing=True) == 1
    assert names() == [f"clips/across/{i}.npy" for i in (1, 2, 3)] + [
        f"clips/quick/{i}.npy" for i in range(3)
    ]
    assert Path("clips/down/0.npy").exists()


def test_relocate_follows_a_copy_to_another_place(waves):
    before = trace()
    with pytest.raises(dynkern.InputError, match="Move them first"):
        dynkern.relocate("clips", "archive")
    shutil.copytree("clips", "archive", copy_function=shutil.copyfile)
    shutil.rmtree("clips")
    assert dynkern.relocate("clips", "archive") == 12
    assert dynkern.fit("archive").unchanged == 12
    assert names()[0] == "archive/across/0.npy"
    assert (trace() == before).all()


def test_compact_frees_room_and_a_reader_follows_it(waves):
    dynkern.remove("clips/down")
    reader = Clips.read(DiskStore.at(None))
    everything = reader.models.load(reader.models.array_names())
    before, after = dynkern.compact()
    assert after < 0.8 * before
    for name, array in reader.models.load(everything).items():
        assert all(np.array_equal(a, b) for a, b in zip(array, everything[name], strict=True))


def test_clips_of_a_long_file_wait_for_its_record_and_outlast_compact(waves, monkeypatch):
    monkeypatch.setattr(fit_task, "SPILL_BYTES", 0)
    store = DiskStore.at(None)
    fitted = fit_task.fit_file(
        *new_jobs([Source.at("clips/down/0.npy")], None),
        lambda: None,
        fit_task.FitContext(store.manifest(), spill=store),
    )
    assert not fitted.batch.clips
    dynkern.compact()
    assert len(names()) == 12
    store.commit(Transaction([FileRecord("/z.npy", "z.npy", "", 1, fitted.fit, 1)]))
    assert "z.npy" in names()


def test_a_record_from_a_clock_that_runs_ahead_can_be_superseded(waves):
    store = DiskStore.at(None)
    held = ledger.Ledger.read(store)
    store.commit(Transaction([replace(held.record(held.held[0]), stamp=2**62)]))
    dynkern.remove("clips")
    assert names() == []


def short():
    return Clips.read(DiskStore.at(None)).models.condensed("pixels/x0", abs, "sizes")


def test_summaries_spare_opening_old_segments_and_may_be_lost(waves, monkeypatch):
    monkeypatch.setattr(caches, "MAX_UNCACHED_SEGMENTS", 0)
    dynkern.remove("clips/down")
    expected, sketches = names(), short()
    with monkeypatch.context() as patch:
        patch.setattr(segment, "read_tables", None)
        assert names() == expected
    for path in Path("dynkern.store/cache").iterdir():
        path.write_bytes(path.read_bytes()[:-100])
    assert names() == expected
    assert (short() == sketches).all()


def test_an_export_has_the_promised_arrays_and_is_a_store(waves):
    np.save("clips/short.npy", wave(frames=3))
    dynkern.fit("clips")
    dynkern.export("all.h5")
    expected = models_of([wave("across", 0), wave(frames=3)]).arrays
    with h5py.File("all.h5") as file:
        assert list(file["clips"].asstr()) == names()
        assert file["pixels/C"].shape == (13, 192, 4)
        assert list(file["pixels/order"][-2:]) == [4, 2]
        assert not file["pixels/A"][-1][2:].any()
        for part in ("A", "C", "x0", "Q", "r", "mean"):
            stored = file[f"pixels/{part}"][()][[0, -1]]
            np.testing.assert_allclose(abs(stored), abs(expected[f"pixels/{part}"]), atol=1e-5)
    assert dynkern.list_clips(store="all.h5") == dynkern.list_clips()
    assert (trace(store="all.h5") == trace()).all()
    with pytest.raises(dynkern.StoreError, match="cannot change"):
        dynkern.remove("clips", store="all.h5")
    with pytest.raises(dynkern.UsageError, match="would replace an input"):
        trace(store="all.h5", output="all.h5")


@pytest.mark.parametrize("command", [["list"], ["check"], ["fit", "clips"], ["compact"]])
def test_a_newer_format_is_refused(waves, cli, command):
    manifest = Path("dynkern.store/segments/store.json")
    manifest.write_text(json.dumps({"format": 99}))
    result = cli(*command)
    assert result.status == 1
    assert "format 99" in result.err
    assert "Upgrade" in result.err


def test_a_folder_of_other_files_is_not_made_a_store(waves):
    with pytest.raises(dynkern.StoreError, match="holds other files"):
        dynkern.fit("clips", store="clips")


def test_a_read_only_store_answers_questions(waves):
    """Root ignores permissions, so a file in the cache's place forbids writing as well."""
    Path("dynkern.store/cache").touch()
    paths = [Path("dynkern.store"), *Path("dynkern.store").rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    try:
        assert dynkern.search("clips/down/0.npy", k=1)[0]["clip"].startswith("clips/down/")
        assert trace().shape == (12, 12)
        assert len(dynkern.embed()) == 12
        assert sorted(paths[1:]) == sorted(Path("dynkern.store").rglob("*"))
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | stat.S_IWUSR)


def test_relocate_leaves_a_file_whose_content_differs(waves, cli):
    assert cli("relocate", "clips/down/0.npy", "clips/quick/1.npy").status == 1
    Path("clips/down").rename("moved")
    np.save("moved/0.npy", wave(seed=99))
    assert "Left 1 file" in cli("relocate", "clips/down", "moved").err
    assert dynkern.fit("moved").files == 1


def test_most_of_the_files_decide_what_a_new_store_holds(waves):
    np.save("clips/down/-first.npy", np.arange(90.0).reshape(30, 3))
    Path("clips/down/empty.npy").touch()
    report = dynkern.fit("clips/down", store="s", size=SIZE, jobs=1)
    assert report.clips == 4
    assert "which are videos" in report.skipped["clips/down/-first.npy"]
    assert "empty" in report.skipped["clips/down/empty.npy"]

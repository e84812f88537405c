import errno
import os
import shutil
import stat
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pytest

import dynkern
from dynkern.store import hdf5
from tests.support import wave


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[int(at * len(data))] ^= 0x10
    path.write_bytes(data)


def newest():
    return max(Path("dynkern.store/segments").glob("*.h5"))


@pytest.mark.parametrize(
    "harm", [lambda p: flip(p, 0), lambda p: flip(p, 0.6), lambda p: p.write_bytes(b"")]
)
def test_check_finds_damage_and_its_advice_works(waves, cli, harm):
    np.save("clips/new.npy", wave(seed=9))
    dynkern.fit("clips")
    assert cli("check").status == 0
    harm(segment := newest())
    result = cli("check")
    assert result.status == 1
    assert segment.name in result.err
    assert "--repair" in result.err
    assert "12 clips remain" in cli("check", "--repair").out
    assert dynkern.fit("clips").files == 1
    assert "sound, with 13 clips" in cli("check").out
    assert (Path("dynkern.store/damaged") / segment.name).exists()


def test_no_flipped_bit_gives_a_wrong_answer(waves):
    dynkern.export("all.h5")
    path, job = Path("all.h5"), {"store": "all.h5", "kernel": "trace"}
    sound, expected, noticed = path.read_bytes(), dynkern.gram(**job), 0
    for at in np.random.default_rng(0).uniform(size=40) ** 2:
        path.write_bytes(sound)
        flip(path, at)
        try:
            found = dynkern.gram(**job)
        except dynkern.StoreError:
            noticed += 1
            assert dynkern.check(store="all.h5").damaged
        else:
            assert (found.matrix == expected.matrix).all()
            assert found.clips == expected.clips
    assert noticed


@pytest.mark.parametrize("change", [lambda text: "{", lambda text: text.replace(": 4,", ": 5,")])
def test_a_spoilt_manifest_is_restored(waves, cli, change):
    path = Path("dynkern.store/segments/store.json")
    path.write_text(change(sound := path.read_text()))
    assert "store.json" in cli("check").err
    cli("check", "--repair")
    assert path.read_text() == sound


@pytest.mark.parametrize("compacted", [False, True])
def test_a_deleted_segment_is_noticed_and_its_clips_refitted(waves, cli, compacted):
    for _ in range(2 * compacted):
        dynkern.compact()
    largest = max(Path("dynkern.store/segments").glob("*.h5"), key=lambda p: p.stat().st_size)
    largest.unlink()
    result = cli("check")
    assert (result.status, result.err.count(largest.name)) == (1, 1)
    assert "Has lost clips" in cli("check", "--repair").err
    assert dynkern.fit("clips").files
    assert "sound, with 12 clips" in cli("check").out


def test_a_loss_stays_reported_through_compact_until_it_is_repaired(waves, cli):
    dynkern.compact()
    largest = max(Path("dynkern.store/segments").glob("*.h5"), key=lambda p: p.stat().st_size)
    largest.unlink()
    for _ in range(2):
        dynkern.compact()
        assert [Path(name).name for name in dynkern.check().damaged] == [largest.name]
    dynkern.check(repair=True)
    assert (dynkern.check().damaged, len(dynkern.check().incomplete)) == ([], 12)


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_an_export_that_the_caller_has_open_is_not_damage(waves, mode):
    dynkern.export("all.h5")
    with h5py.File("all.h5", mode) as file:
        file.flush()
        assert dynkern.check(store="all.h5").clips == 12


@pytest.mark.parametrize(
    ("number", "raised"), [(errno.ESTALE, FileNotFoundError), (errno.EIO, OSError)]
)
def test_an_error_of_the_system_is_not_damage(waves, number, raised):
    with pytest.raises(raised) as caught, hdf5.reading(newest()):
        raise OSError(number, "as h5py reports it")
    assert (type(caught.value), caught.value.filename) == (raised, str(newest()))


def test_a_segment_deleted_while_it_is_being_opened_is_not_damage(waves, monkeypatch):
    def overtaken(path, *_, **__):
        path.unlink()
        raise OSError("Unable to synchronously open file (can't retrieve stat info for file)")

    segment = newest()
    monkeypatch.setattr(h5py, "File", overtaken)
    with pytest.raises(FileNotFoundError), hdf5.reading(segment):
        pass


def test_a_folder_that_cannot_be_synced_is_written_all_the_same(waves, monkeypatch):
    sync = os.fsync

    def files_only(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", files_only)
    assert (dynkern.remove("clips/down"), dynkern.check().clips) == (4, 8)


def test_a_disk_too_small_for_a_matrix_is_told_in_fitting_units(waves, cli, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=900))
    assert "needs 1.2 kB, and its disk has 900 bytes" in cli("gram", "-o", "m.h5").err


def test_damage_to_the_last_segment_of_a_compacted_store_loses_no_clip(waves, cli):
    dynkern.compact()
    flip(newest(), 0.5)
    assert "12 clips remain" in cli("check", "--repair").out
    assert cli("check").status == 0


def test_a_damaged_export_is_not_said_to_be_repaired(waves, cli):
    dynkern.export("all.h5")
    flip(Path("all.h5"), 0)
    result = cli("check", "--repair", "--store", "all.h5")
    assert (result.status, result.err.splitlines()[0]) == (1, "Damaged or missing: all.h5")

"""Kills, full disks and races, with real processes."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

import dynkern
from tests.store.dying import die_at
from tests.support import SIZE, finish, save_waves, spawn, wait_for, wave


def names(**options):
    return [row["clip"] for row in dynkern.list_clips(**options)]


def assert_sound(**options):
    health = dynkern.check(**options)
    assert (health.damaged, health.incomplete) == ([], [])


def segments(store="dynkern.store"):
    return list(Path(store, "segments").glob("[!.]*.h5"))


@pytest.mark.parametrize("command", [["remove", "clips/quick"], ["compact"]], ids=lambda c: c[0])
def test_a_kill_at_any_step_leaves_the_old_state_or_the_new(waves, cli, command):
    dynkern.remove("clips/down/0.npy")
    before = names()
    after = [name for name in before if command[0] == "compact" or "quick" not in name]
    shutil.copytree("dynkern.store", "original")
    step = 0
    while die_at(step, *command) == -signal.SIGKILL:
        step += 1
        assert names() in (before, after)
        assert_sound()
        cli(*command)
        assert names() == after
        shutil.rmtree("dynkern.store")
        shutil.copytree("original", "dynkern.store")
    assert step >= 3
    assert names() == after


def test_fit_killed_at_random_keeps_what_it_committed(waves):
    save_waves(waves / "long", each=1, frames=900)
    settings = ["--size", "64x48", "--split", "windows", "--clip-frames", "15", "--store", "w"]
    chance, held = random.Random(0), []
    assert die_at(3, "fit", "clips/down/0.npy", *settings) == -signal.SIGKILL  # while creating it
    for _ in range(2):
        known = len(segments("w"))
        process = spawn("fit", "long", "clips", *settings)
        wait_for(lambda: len(segments("w")) > known or process.poll() is not None)  # noqa: B023
        time.sleep(chance.uniform(0, 0.3))
        process.kill()
        finish(process)  # returns once the orphaned workers have let go of the pipes
        assert set(held) <= set(names(store="w"))
        held = names(store="w")
        assert_sound(store="w")
    assert finish(spawn("fit", "long", "clips", *settings)).status == 0
    assert len(names(store="w")) == len(set(names(store="w"))) == 3 * 60 + 12 * 2


@pytest.mark.parametrize(("sign", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupted_fit_commits_what_it_has(waves, sign, status):
    np.save("clips/a.npy", wave(seed=60))
    Path("clips/b.mp4").write_text("its refusal shows that the file before it is done")
    save_waves(waves / "clips/later", each=40, first_seed=100)
    process = spawn("fit", "clips", "--jobs", "1")
    assert "b.mp4" in process.stderr.readline()
    time.sleep(0.05)
    os.killpg(process.pid, sign)
    result = finish(process)
    assert result.status == status
    assert "Traceback" not in result.err
    assert "clips/a.npy" in names()
    assert_sound()


def test_a_streamed_matrix_resumes(waves, cli):
    settings = {"size": (64, 48), "split": "windows", "clip_frames": 20}
    dynkern.fit("clips", store="w", jobs=1, **settings)
    command = ["gram", "--kernel", "trace", "--store", "w", "--distance", "-o", "big.h5"]
    assert die_at(9, *command, "--memory", "4M") == -signal.SIGKILL
    assert not Path("big.h5").exists()
    [draft] = Path().glob(".big.h5.*")
    with h5py.File(draft) as file:
        offset = file["matrix"].id.get_offset()
    with draft.open("r+b") as file:  # a mark that only a true resumption keeps
        file.seek(offset)
        file.write(np.float64(-7).tobytes())
    assert "Resuming" in cli(*command, "--memory", "2M").err
    expected = dynkern.gram(store="w", kernel="trace", distance=True)
    expected.matrix[0, 0] = -7
    with h5py.File("big.h5") as file:
        np.testing.assert_allclose(file["matrix"], expected.matrix, rtol=1e-4)
        assert list(file["clips"].asstr()) == expected.clips
    assert not draft.exists()


@pytest.mark.parametrize("step", [1, 5])  # before the cache is renamed, and before the output is
def test_gram_killed_leaves_the_old_output(waves, cli, step):
    Path("m.csv").write_text("old")
    assert die_at(step, "gram", "--kernel", "trace", "-o", "m.csv") == -signal.SIGKILL
    assert Path("m.csv").read_text() == "old"
    assert cli("gram", "--kernel", "trace", "-o", "m.csv").status == 0
    assert len(Path("m.csv").read_text().splitlines()) == 13


@pytest.mark.parametrize(
    "command",
    [
        ["fit", "new.npy"],
        ["compact"],
        ["export", "out.h5"],
        ["gram", "--kernel", "trace", "-o", "out.h5"],
        ["gram", "--kernel", "trace", "-o", "out.csv"],
    ],
    ids=lambda command: f"{command[0]} {command[-1]}",
)
def test_a_full_disk_is_an_error_that_loses_nothing(waves, cli, command):
    np.save("new.npy", wave(seed=70))
    before = names()
    full = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))  # noqa: E731
    result = finish(spawn(*command, preexec_fn=full))
    assert result.status == 1
    assert "File too large" in result.err.splitlines()[-1]
    assert len(result.err.splitlines()) <= 2
    assert not [*Path().glob("out.*"), *Path().rglob(".partial*")]
    assert names() == before
    assert_sound()
    assert cli(*command).status == 0


def test_four_writers_a_reader_and_a_compactor_lose_and_double_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_waves(tmp_path / "clips", each=12)
    size = ["--size", "16x12", "--order", "4", "--jobs", "1"]
    shares = [["--shard", "1/3"], ["--shard", "2/3"], ["--shard", "3/3"], []]
    writers = [spawn("fit", "clips", *size, *share) for share in shares]
    wait_for(segments)
    loop = "import dynkern, os\nwhile not os.path.exists('stop'): dynkern.compact()"
    compactor, seen = subprocess.Popen([sys.executable, "-c", loop]), set()
    try:
        while any(writer.poll() is None for writer in writers) or len(seen) < 36:
            assert not any(writer.poll() for writer in writers)
            now = names()
            assert len(now) == len(set(now))
            assert seen <= set(now)
            seen = set(now)
            assert np.isfinite(dynkern.gram(kernel="trace", jobs=1).matrix).all()
    finally:
        Path("stop").touch()
        assert compactor.wait() == 0
    results = [finish(writer) for writer in writers]
    assert [result.status for result in results] == [0] * 4, results
    assert_sound()
    dynkern.fit("clips", store="alone", size=SIZE, order=4)
    raced, alone = (dynkern.gram(store=store, kernel="trace") for store in (None, "alone"))
    assert raced.clips == alone.clips
    np.testing.assert_allclose(raced.matrix, alone.matrix, rtol=1e-6)


def test_shards_share_the_files_out_from_0_or_from_1(waves):
    counts = [dynkern.fit("clips", shard=(i, 5)).unchanged for i in range(6)]
    assert counts == [2, 3, 3, 2, 2, 2]

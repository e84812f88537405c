"""Against a real scheduler and two workers, on loopback."""

import json
import subprocess
import sys
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client

import dynkern
from tests.support import SIZE, finish, save_waves, spawn, wait_for


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(*arguments):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
        workers = [start("worker", address, "--name", name, *options) for name in "ab"]
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers, client=client)


def kill_when_busy(cluster, victim):
    def watch():
        wait_for(lambda: all(cluster.client.processing().values()))
        victim.kill()

    thread = threading.Thread(target=watch)
    thread.start()
    return thread


def test_results_equal_the_local_ones_though_a_worker_is_killed(waves, cluster):
    local = dynkern.gram(kernel="trace").matrix
    (waves / "clips/bad.mp4").write_text("not a video")
    killer = kill_when_busy(cluster, cluster.workers[0])
    report = dynkern.fit("clips", store="far", size=SIZE, order=4, scheduler=cluster.address)
    killer.join()
    assert cluster.workers[0].wait() == -9
    assert (report.clips, list(report.skipped)) == (12, ["clips/bad.mp4"])

    far = {"store": "far", "kernel": "trace", "scheduler": cluster.address}
    np.testing.assert_allclose(dynkern.gram(**far).matrix, local, rtol=1e-6)
    np.testing.assert_allclose(
        dynkern.gram(**far, against="dynkern.store").matrix, local, rtol=1e-6
    )


def test_a_matrix_survives_a_worker_but_not_the_scheduler(tmp_path, cluster):
    store = tmp_path / "store"
    clips = save_waves(tmp_path / "clips", each=1, frames=240)
    dynkern.fit(clips, store=store, size=(64, 48), split="windows", clip_frames=12, jobs=1)
    job = {"store": store, "kernel": "martin", "memory": "2M", "distance": True}
    killer = kill_when_busy(cluster, cluster.workers[0])
    found = dynkern.gram(**job, against=store, scheduler=cluster.address).matrix
    killer.join()
    np.testing.assert_allclose(found, dynkern.gram(**job).matrix, rtol=1e-3)

    command = ["gram", "--store", store, "--memory", "1M", "--kernel", "fredholm"]
    process = spawn(*command, "--scheduler", cluster.address)
    wait_for(lambda: any(cluster.client.processing().values()))
    cluster.client.close()
    cluster.scheduler.kill()
    during, after = finish(process), finish(spawn(*command, "--scheduler", cluster.address))
    for result, cause in ((during, "stopped answering"), (after, "No Dask scheduler answers")):
        assert result.status == 1
        assert cause in result.err
        assert len(result.err.splitlines()) == 1

import os
import subprocess
import sys

import pytest

from dynkern.compute import machine
from dynkern.compute.resources import Resources

GIB = 2**30
LIMITED = """
import os, numpy
from threadpoolctl import threadpool_info
from dynkern.compute import machine

def threads():
    return sorted({library["num_threads"] for library in threadpool_info()})

with machine.at_most(1):
    import scipy.linalg
    assert threads() == [1], threads()
assert threads()[0] >= machine.cores() and "OMP_NUM_THREADS" not in os.environ
"""


@pytest.fixture
def limit(tmp_path, monkeypatch):
    """Put the process in a control group, with limits by file name."""
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "cgroup")

    def limit(membership, files):
        for name, text in {"cgroup": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return limit


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": GIB}),
        ("0::/job/step", {"job/memory.max": GIB, "job/step/memory.max": "max"}),
        ("4:memory:/docker/a1\n1:cpu:/", {"memory/memory.limit_in_bytes": GIB}),
    ],
    ids=["container", "batch job", "version 1"],
)
def test_the_least_limit_on_memory_is_found(limit, membership, files):
    assert machine.memory() > GIB
    limit(membership, files)
    assert machine.memory() == GIB


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/job/step", {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("1:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": 50, "cpu/a/cpu.cfs_period_us": 100}, 1),
        ("1:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": -1, "cpu/a/cpu.cfs_period_us": 100}, 64),
    ],
)
def test_a_quota_on_a_nested_group_limits_the_cores(limit, monkeypatch, membership, files, cores):
    monkeypatch.setattr("loky.cpu_count", lambda: 64)
    limit(membership, files)
    assert machine.cores() == cores


def test_the_defaults_keep_within_a_containers_memory(limit, monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: 64)
    limit("0::/", {"memory.max": 3 * GIB})
    assert (Resources().workers, Resources().budget) == (6, GIB)
    assert (Resources(jobs=9).workers, Resources(memory="5G").budget) == (9, 5 * GIB)
    limit("0::/", {"memory.max": GIB // 4})
    assert Resources().workers == 1


def test_one_job_holds_libraries_that_load_later_and_then_lets_go():
    environment = {k: v for k, v in os.environ.items() if k not in machine.THREAD_LIMITS}
    subprocess.run([sys.executable, "-c", LIMITED], env=environment, check=True)

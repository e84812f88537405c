"""Compiled loops start wherever the package is installed, and are compiled once."""

import os
import subprocess
import sys
import time

import pytest

from dynkern.linalg.compiled import Loop, compiled, while_compiling

PROGRAM = """
import sys
import numpy as np
from dynkern.linalg.compiled import compiled

@compiled
def square(x):
    return x * x

@compiled
def energy(values):
    total = 0.0
    for x in values:
        total += square(x)
    return total

assert "numba" not in sys.modules
print(energy(np.arange(4, dtype=sys.argv[1])))
print(len(energy.dispatcher.stats.cache_hits))
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "loops.py").write_text(PROGRAM)
    environment = os.environ | {"HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
    environment |= {"XDG_CACHE_HOME": str(tmp_path / "home")}

    def start(dtype="float32", **more):
        command = [sys.executable, tmp_path / "loops.py", dtype]
        return subprocess.Popen(command, env=environment | more, stdout=subprocess.PIPE, text=True)

    return start


def printed(process):
    words = process.communicate()[0].split()
    assert process.returncode == 0
    return words


def test_workers_that_compile_at_once_share_a_cache_beside_a_read_only_install(start, tmp_path):
    (tmp_path / "__pycache__").touch()  # as a file, it stops even the superuser
    workers = [start("float32"), start("float32"), start("int64")]
    assert sorted(map(printed, workers)) == [["14.0", "0"], ["14.0", "0"], ["14.0", "1"]]

    for index in (tmp_path / "home").rglob("*.nbi"):
        index.write_bytes(b"")
    assert [printed(start()), printed(start())] == [["14.0", "0"], ["14.0", "1"]]  # it is repaired


def test_a_loop_runs_where_the_user_has_switched_numba_off(start):
    assert printed(start(NUMBA_DISABLE_JIT="1")) == ["14.0", "0"]


def test_a_loop_runs_where_nothing_can_be_written(start, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert printed(start()) == ["14.0", "0"]


def test_a_long_compilation_shows_signs_of_life(monkeypatch):
    monkeypatch.setattr(Loop, "_compile", lambda *_: time.sleep(0.35))
    loop, beats = compiled(abs), []
    loop.dispatcher = abs
    with while_compiling(lambda: beats.append(1)):
        assert loop(-2) == 2
    assert beats

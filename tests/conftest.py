import logging
import os
import shutil
from contextlib import closing

import pytest
from hypothesis import settings

import dynkern
from dynkern.basics.progress import log
from dynkern.commands.shell.main import run
from dynkern.commands.shell.output import Notices
from dynkern.compute import pool, workers
from dynkern.compute.machine import NO_SPINNING
from dynkern.linalg.compiled import COMPILING
from dynkern.video.environment import ENVIRONMENT
from tests.support import SIZE, Result, save_waves
from tests.workers import KeptWorkers

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


def pytest_configure():
    """Keep the idle BLAS threads of xdist's processes, which start later, from spinning."""
    for name, value in NO_SPINNING.items():
        os.environ.setdefault(name, value)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """Give each process neighbouring tests, so that few of them build the same shared fixtures."""
    from xdist.scheduler import WorkStealingScheduling

    return WorkStealingScheduling(config, log) if config.getvalue("dist") == "load" else None


@pytest.fixture(scope="session", autouse=True)
def _kept_workers():
    with closing(KeptWorkers()) as kept, pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "processes", kept)
        yield


@pytest.fixture
def fresh_workers(monkeypatch):
    """For a test of how workers start or end, or one that changes what they would inherit."""
    monkeypatch.setattr(workers, "processes", pool.processes)


log.addFilter(lambda record: record.msg != COMPILING)  # which test meets it depends on the cache


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    monkeypatch.delenv("DYNKERN_STORE", raising=False)
    monkeypatch.delenv("DYNKERN_DEBUG", raising=False)


@pytest.fixture
def quiet_opencv(monkeypatch):
    """For a test that calls OpenCV itself, whose first video sets the whole process's log level."""
    monkeypatch.setenv("OPENCV_FFMPEG_LOGLEVEL", ENVIRONMENT["OPENCV_FFMPEG_LOGLEVEL"])


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def call(*arguments):
        capsys.readouterr()
        return Result(run([str(argument) for argument in arguments]), *capsys.readouterr())

    handler = Notices()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    yield call
    log.removeHandler(handler)


@pytest.fixture(scope="session")
def _fitted_waves(tmp_path_factory):
    folder = tmp_path_factory.mktemp("waves")
    save_waves(folder / "clips", each=4)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        dynkern.fit("clips", store="dynkern.store", size=SIZE, order=4, jobs=1)
    return folder


@pytest.fixture
def waves(_fitted_waves, tmp_path, monkeypatch):
    """A working directory with twelve clips under `clips`, fitted into the default store."""
    shutil.copytree(_fitted_waves, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    dynkern.relocate(_fitted_waves / "clips", "clips")
    return tmp_path

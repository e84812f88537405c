import errno
import os
import shutil
from pathlib import Path

import pytest

import dynkern
from tests.duplicates.disks import failing
from tests.duplicates.films import film, fit, resized, save


@pytest.fixture(scope="session")
def _fitted_home(tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("home"), film(1, 5)
    films = {"best": frames, "old/small": resized(frames, (32, 24)), "old/cut": frames[25:100]}
    films |= {"pair/a": film(2, 2), "pair/b": film(2, 2), "alone": film(3, 2)}
    fit(save(folder / "videos", films), folder / "dynkern.store")
    return folder


@pytest.fixture
def home(_fitted_home, tmp_path, monkeypatch):
    """A working directory whose `videos` hold two groups, fitted into the default store."""
    shutil.copytree(_fitted_home, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    dynkern.relocate(_fitted_home / "videos", "videos")
    return tmp_path


@pytest.fixture
def other_disk(monkeypatch):
    """No link or rename leads from `videos` to another folder."""
    link = os.link

    def within_a_disk(origin, target):
        if ("videos" in Path(origin).parts) != ("videos" in Path(target).parts):
            failing(errno.EXDEV)()
        link(origin, target)

    monkeypatch.setattr(os, "link", within_a_disk)

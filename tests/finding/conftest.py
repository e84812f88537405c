import shutil

import numpy as np
import pytest

import dynkern
from tests.finding.scenes import EDITS, SIZE, noisy, resized, save, scene


def fitted(folder, clips, **settings):
    options = {"size": SIZE, "order": 4, "jobs": 1} | settings
    dynkern.fit(save(folder / "clips", clips), store=folder / "store", **options)
    return folder / "store"


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """One camera's takes, edits of the first, and clips in which nothing moves."""
    clips = {f"take{seed}": scene(seed) for seed in range(8)}
    clips |= {name: edit(clips["take0"]) for name, edit in EDITS.items()}
    clips["large"] = resized(clips["take0"], (64, 48))
    clips |= {f"still{n}": scene(0, spots=0, ground=ground) for n, ground in enumerate([1, 1, 2])}
    clips |= {f"idle{seed}": noisy(scene(0, spots=0, ground=3), seed) for seed in range(2)}
    clips |= {"black": np.zeros((50, 24, 32)), "black_large": np.zeros((50, 48, 64))}
    return fitted(tmp_path_factory.mktemp("library"), clips)


@pytest.fixture(scope="session")
def films(tmp_path_factory):
    """Windows of 2 s, every second, of two films and of a copy that starts 5 frames late."""
    clips = {"film": scene(1, 300), "other": scene(2, 200)}
    clips["late"] = noisy(clips["other"][5:])
    folder = tmp_path_factory.mktemp("films")
    return fitted(folder, clips, split="windows", clip_frames=50, stride=25)


@pytest.fixture(scope="session")
def twins(tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("twins"), dict.fromkeys("abc", scene(0, 20)))


@pytest.fixture
def single(twins, tmp_path):
    shutil.copytree(twins, tmp_path / "single")
    dynkern.remove(
        [twins.parent / "clips" / f"{name}.npy" for name in "bc"], store=tmp_path / "single"
    )
    return tmp_path / "single"


@pytest.fixture
def as_large(monkeypatch):
    """Send every store through the shortlist."""
    monkeypatch.setattr("dynkern.neighbors.space.LARGE_CLIPS", 1)

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import dynkern
from tests.conform.footage import shoot, write

NTSC = Fraction(30000, 1001)


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    """A store of them, and their frames by the stems of their names."""
    folder = tmp_path_factory.mktemp("originals")
    ticks = np.delete(np.arange(125), np.r_[30:33, 60:80:2])
    loop = shoot(7, 45)
    frames = {
        "yard": shoot(1, 200),
        "street": shoot(2, 200),
        "street-later": shoot(3, 100, scene=2),
        "ntsc": shoot(4, 120, NTSC),
        "phone": shoot(5, 125)[ticks],
        "poster": shoot(6, 1).repeat(75, axis=0),
        "loop": np.concatenate([loop, shoot(8, 30), loop]),
    }
    options = {
        "yard": {"timecode": "10:00:00:00"},
        "ntsc": {"rate": NTSC, "timecode": "01:00:58;00"},
        "phone": {"ticks": ticks},
    }
    for name, own in frames.items():
        write(folder / "videos" / f"{name}.mp4", own, **options.get(name, {}))
    store = folder / "store"
    dynkern.fit(folder / "videos", store=store, models=["footage", "quality"], jobs=1)
    return SimpleNamespace(frames=frames, store=store, videos=folder / "videos", ticks=ticks)


@pytest.fixture
def conform(originals, tmp_path):
    def call(*shots, rate=25, **options):
        cut = write(tmp_path / "cut.mp4", np.concatenate(shots), rate, crf=22)
        return dynkern.conform(cut, store=originals.store, jobs=1, **options)

    return call

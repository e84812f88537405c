"""Small clips, stores and processes for the tests."""

import csv
import io
import os
import subprocess
import sys
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from dynkern.compute import reducers
from dynkern.compute.models import LoadedModels
from dynkern.compute.resources import Resources
from dynkern.models.base import ClipModel
from dynkern.models.given import GivenVector
from dynkern.models.table import MODELS
from dynkern.store.shelves import column
from dynkern.video.settings import FitSettings

ROOT = Path(__file__).parent.parent
SIZE = (16, 12)
KINDS = {"across": (0.7, 0.0, 0.5), "down": (0.0, 0.9, 0.25), "quick": (0.5, 0.5, 1.6)}
COMMAND = [sys.executable, "-m", "dynkern"]


def wave(kind="across", seed=0, frames=40, size=SIZE):
    """Travelling waves of one kind over a seeded background, with seeded noise."""
    random = np.random.default_rng(seed)
    kx, ky, speed = np.array(KINDS[kind]) * random.uniform(0.95, 1.05, 3)
    t, y, x = np.ogrid[:frames, : size[1], : size[0]]
    phase = kx * x + ky * y - speed * t + random.uniform(0, 6)
    picture = 0.5 + 0.2 * np.sin(phase) + 0.08 * np.sin(2.3 * phase)
    picture = picture + random.normal(0, 0.02, size[::-1]) + random.normal(0, 0.02, picture.shape)
    return picture.clip(0, 1).astype(np.float32)


def fit_models(frames, follows=None, rate=25.0, only=None, **settings):
    """The arrays of every model of one clip, or `only` of some, with the frames as they are."""
    steps = np.arange(len(frames))
    follows = steps > 0 if follows is None else follows
    clip = SimpleNamespace(frames=frames, times=steps / rate, follows=follows, rate=rate)
    clip.thumbnail = clip.preview = b""
    clip.longer = None
    moments = frames.mean(), frames.std(dtype=float), np.diff(frames, axis=0).std(dtype=float), 0.1
    arrays = GivenVector.of(np.float32(moments))  # as a user might make one
    for model in (MODELS[name] for name in only or MODELS):
        if issubclass(model, ClipModel) and model.suits(frames.ndim == 2):
            arrays |= model.checked(model().fit(clip, FitSettings(**settings)))
    return arrays


def models_of(clips, order=4, center=True):
    """Fit arrays of frames in memory."""
    fitted = [fit_models(clip, order=order, center=center) for clip in clips]
    ragged = {field.name for model in MODELS.values() for field in model.arrays if field.ragged}
    arrays = {name: column([f[name] for f in fitted], name in ragged) for name in fitted[0]}
    return LoadedModels(arrays, np.array([zlib.crc32(clip.tobytes()) for clip in clips]))


def compute(kernel, left, right=None, distance=False, **resources):
    return reducers.finished(kernel, left, right, Resources(**{"jobs": 1} | resources), distance)


def system(models, index, view="pixels"):
    """One model's matrices in float64, without padding."""
    parts = {name: models.arrays[f"{view}/{name}"][index] for name in ("A", "C", "x0", "Q", "P")}
    n = models.arrays[f"{view}/order"][index]
    cut = {name: a[:, :n] if name == "C" else a[(slice(n),) * a.ndim] for name, a in parts.items()}
    cut |= {"b": models.arrays[f"{view}/mean"][index], "r": models.arrays[f"{view}/r"][index]}
    return SimpleNamespace(**{name: np.asarray(a, np.float64) for name, a in cut.items()})


def save_waves(folder, each=3, first_seed=0, **options):
    """`each` .npy clips of every kind, in a folder for each kind."""
    for number, kind in enumerate(KINDS):
        (folder / kind).mkdir(parents=True, exist_ok=True)
        for index in range(first_seed, first_seed + each):
            np.save(folder / kind / f"{index}.npy", wave(kind, 1000 * number + index, **options))
    return folder


def environment():
    return {k: v for k, v in os.environ.items() if not k.startswith("DYNKERN")}


def spawn(*arguments, **options):
    """The command in a real process, in a process group of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.Popen(command, env=environment(), start_new_session=True, **pipes | options)


def finish(process, **options):
    out, err = process.communicate(timeout=180, **options)
    return Result(process.returncode, out, err)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))

"""Time the motion models against their definitions written out in plain NumPy, and the kernels.

python scripts/bench_models.py FOLDER

Uses the first windows of 120 frames in the videos of FOLDER. Times are CPU time on one thread.
"""

import argparse
import time
from collections.abc import Callable
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.basics.arrays import stack, take
from dynkern.kernels.bhattacharyya import Bhattacharyya
from dynkern.kernels.blend import Blend
from dynkern.models.bag import fit_bag
from dynkern.models.blend import fit_blend
from dynkern.models.patches import fit_patches
from dynkern.models.table import named
from dynkern.video.reading import read_clips
from dynkern.video.settings import FitSettings

CLIPS, ROUNDS = 8, 5


def direct_bag(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    means, covariances = [], []
    for _ in range(3):
        t, y, x = np.gradient(frames)
        second = [(x, 2), (x, 1), (x, 0), (y, 1), (y, 0), (t, 0)]
        nine = [x, y, t, *(np.gradient(d, axis=axis) for d, axis in second)]
        numbers = [np.sign(d) * np.abs(d) ** 0.5 for d in nine] + [np.abs(d) ** 0.5 for d in nine]
        numbers += [np.sign(p) * np.abs(p) ** 0.25 for p in (x * t, y * t, x * y)]
        tuples, weights = np.reshape(numbers, (21, -1)), np.abs(t).ravel() + 1e-6
        means.append(np.average(tuples, axis=1, weights=weights))
        covariances.append(np.cov(tuples, aweights=weights, ddof=0) + 1e-4 * np.eye(21))
        rows = frames[:, 0:-1:2] + frames[:, 1::2]
        frames = (rows[:, :, 0:-1:2] + rows[:, :, 1::2]) / 4
    return np.array(means), np.array(covariances)


def direct_patches(frames: np.ndarray) -> dict[str, np.ndarray]:
    count, height, width = frames.shape
    corners = [(y, x) for y in range(0, height - 7, 4) for x in range(0, width - 7, 4)]
    Y = np.array([frames[:, y : y + 8, x : x + 8].reshape(count, 64) for y, x in corners], float)
    Y -= Y.mean(axis=1, keepdims=True)
    rows = Y.reshape(-1, 64)
    C = np.linalg.eigh(rows.T @ rows)[1][:, :-17:-1]
    X = Y @ C
    before, after = X[:, :-1].reshape(-1, 16), X[:, 1:].reshape(-1, 16)
    A = np.linalg.lstsq(before, after)[0].T
    V, states = after - before @ A.T, X.reshape(-1, 16)
    P, r = states.T @ states / len(states), np.mean((Y - X @ C.T) ** 2)
    return {"A": A, "C": C, "Q": V.T @ V / len(V), "P": P, "r": r}


def seconds(job: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def fit_motion(clip: Any) -> dict[str, np.ndarray]:
    fits = (model().fit(clip, FitSettings()) for model in named(["bag", "blend", "patches"]))
    return {name: array for arrays in fits for name, array in arrays.items()}


def main(folder: Path) -> None:
    settings = FitSettings(split="windows")
    windows = chain.from_iterable(read_clips(str(p), settings) for p in sorted(folder.iterdir()))
    clips = list(islice(windows, CLIPS))
    fits = {
        "bag and patches, direct": lambda c: (direct_bag(c.frames), direct_patches(c.frames)),
        "bag and patches": lambda c: (
            fit_bag(c.frames, c.follows),
            fit_patches(c.frames, c.follows),
        ),
        "blend": lambda c: fit_blend(c.frames, c.follows, c.rate),
        "all motion models": lambda c: fit_motion(c),
    }
    costs = {name: seconds(lambda f=fit: [f(c) for c in clips]) for name, fit in fits.items()}
    for name, cost in costs.items():
        ratio = cost / costs["bag and patches, direct"]
        print(f"{name:24} {1e3 * cost / len(clips):6.1f} ms a clip  {ratio:.2f} of direct")

    models = stack([fit_motion(c) for c in clips] * 64)
    for kernel in Bhattacharyya(), Blend():
        prepared = kernel.prepare(models)
        for rows, columns in (32, 32), (1, 64):
            sides = take(prepared, slice(rows)), take(prepared, slice(columns))
            cost = seconds(lambda k=kernel, s=sides: k.compare(*s)) / (rows * columns)
            print(f"{kernel.name:24} {1e6 * cost:6.1f} µs a pair  in tiles of {rows} × {columns}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    with threadpool_limits(1):
        main(parser.parse_args().folder)

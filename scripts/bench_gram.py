"""Time each kernel's matrix against its per-pair SciPy loop, and against the bare product CᵀC'.

python scripts/bench_gram.py
python scripts/bench_gram.py --size 170x115 --order 20 --memory 8G --kernel trace
python scripts/bench_gram.py --size 170x115 --order 20 --clips 10000 --kernel trace --device cuda

Times are CPU time, summed over the threads. With a GPU they are the time that passes.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from _per_pair import LOOPS
from _stores import grow, seed_store
from scipy.linalg.blas import ssyrk
from threadpoolctl import threadpool_limits

from dynkern.basics.arrays import take
from dynkern.compute import reducers
from dynkern.compute.blocks import Block
from dynkern.compute.resources import Resources, gpu
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import make_kernel
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from dynkern.store.models import StoredModels

MODELS = ["blend", "bag", "pixels"]
LOOPED = 48  # clips in the per-pair loop; its time is scaled up by the number of pairs
FLOOR_CLIPS = 600  # likewise for the product


def seconds(function: Callable[[], object], device: str = "cpu") -> float:
    clock = time.process_time if device == "cpu" else time.perf_counter
    start = clock()
    function()
    return clock() - start


def pairs(count: int) -> int:
    return count * (count + 1) // 2


def product_time(models: StoredModels, device: str) -> float:
    """Seconds a pair for the float32 product alone, with its operands in place."""
    C = models[:FLOOR_CLIPS].load(["pixels/C"])["pixels/C"]
    stacked = np.ascontiguousarray(C.mT).reshape(-1, C.shape[1])
    if device == "cpu":
        half = len(C) // 2
        upper, lower = np.split(stacked, [half * C.shape[2]])
        with threadpool_limits(1):  # idle threads would spin, and raise the floor
            symmetric = seconds(lambda: ssyrk(1.0, stacked.T, trans=1)) / pairs(len(C))
            return min(symmetric, seconds(lambda: upper @ lower.T) / (half * (len(C) - half)))
    on_card = gpu().asarray(stacked)
    times = (seconds(lambda: float((on_card @ on_card.T)[0, 0]), device) for _ in "ab")
    return min(times) / len(C) ** 2


def loop_time(kernel: Kernel, models: StoredModels, raw: np.ndarray) -> tuple[float, float]:
    """Seconds a pair, and the tiles' largest error in the normalised kernel."""
    prepare, pair = LOOPS[kernel.name]
    arrays = models[:LOOPED].load(models.array_names())
    ready = [prepare(take(arrays, row)) for row in range(min(LOOPED, len(models)))]
    exact = np.zeros((len(ready), len(ready)))

    def loop() -> None:
        for i, j in combinations_with_replacement(range(len(ready)), 2):
            exact[i, j] = exact[j, i] = pair(ready[i], ready[j])

    with threadpool_limits(1):  # faster than threads, on products this small
        each = min(seconds(loop) for _ in "ab") / pairs(len(ready))
    corner, normalised = raw[: len(ready), : len(ready)].real, replace(kernel, normalize=True)
    values = [normalised.values(K, K.diagonal()[:, None], K.diagonal()) for K in (corner, exact)]
    return each, abs(values[0] - values[1]).max()


def matrix_time(kernel: Kernel, models: StoredModels, resources: Resources) -> tuple[float, Block]:
    """Seconds a pair, reading the store and preparing the models included."""
    made: list[Block] = []
    reducers.matrix(kernel, models[:2], None, resources)  # which loads the compiled loops
    taken = seconds(
        lambda: made.append(reducers.matrix(kernel, models, None, resources)), resources.device
    )
    return taken / pairs(len(models)), made[0]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--clips", type=int, default=2000)
    parser.add_argument("--size", default="64x48")
    parser.add_argument("--order", type=int, default=10)
    parser.add_argument("--kernel", action="append", choices=list(LOOPS))
    parser.add_argument("--memory")
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    resources = Resources(memory=given.memory, device=given.device)
    with tempfile.TemporaryDirectory() as folder:
        size = tuple(map(int, given.size.split("x")))
        seeds = seed_store(Path(folder, "seeds"), size=size, order=given.order, models=MODELS)
        grow(seeds, Path(folder, "store"), given.clips)
        models = Clips.read(DiskStore.at(Path(folder, "store"))).models
        floor = product_time(models, given.device)
        print(f"{given.clips} clips, {given.size}, order {given.order}, {resources.workers} cores")
        print(f"The product alone: {1e6 * floor:.2f} µs a pair")
        print("kernel          µs a pair  / product  loop / this  error")
        for kernel in map(make_kernel, given.kernel or LOOPS):
            each, block = matrix_time(kernel, models, resources)
            loop, error = loop_time(kernel, models, block.raw)
            print(
                f"{kernel.name:15} {1e6 * each:9.2f} {each / floor:10.2f} "
                f"{loop / each:12.1f}  {error:.0e}",
                flush=True,
            )


if __name__ == "__main__":
    main()

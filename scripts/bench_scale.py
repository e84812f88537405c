"""Time and memory of whole commands as a store grows tenfold, and tenfold again.

python scripts/bench_scale.py [--clips 1000 10000 100000] [--command outliers ...]

The store is generated in the temporary folder, and 100,000 clips take about 20 GB there.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from _measure import dynkern_cost, seconds
from _stores import SAMPLES, grow, seed_store

from dynkern.compute import reducers
from dynkern.compute.resources import Resources
from dynkern.kernels.table import make_kernel
from dynkern.neighbors.nearest import graph
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore


def commands(store: Path, folder: Path, count: int, more: list[str]) -> None:
    videos = sorted(SAMPLES.rglob("*.mp4"))
    (new := folder / f"new{count}").mkdir()
    for number, video in enumerate(videos[:10]):
        shutil.copy(video, new / f"{number}.mp4")
    quick = {
        "search, stored clip": ["search", "made/7.mp4"],
        "search, new file": ["search", videos[-1]],
    }
    slow = {"fit 10 more": ["fit", new]} | {name: name.split() for name in more}
    for name, arguments in (quick | slow).items():
        runs = [
            dynkern_cost(*arguments, "--store", store) for _ in range(3 if name in quick else 1)
        ]
        best = min(runs, key=lambda run: run.wall)
        print(f"  {name:22} {best.wall:8.2f} s {best.megabytes:6.0f} MB", flush=True)


def graph_against_all_pairs(store: Path) -> None:
    """All pairs are timed on a thousand clips, and scaled up by their number."""
    clips, kernel, resources = Clips.read(DiskStore.at(store)), make_kernel("blend"), Resources()
    sample = clips.models[:1000]
    every = seconds(lambda: reducers.nearest(kernel, sample, None, 15, resources))
    every *= (len(clips) / len(sample)) ** 2
    taken = seconds(
        lambda: graph(clips, kernel, 15, resources, clips.models.load(["sketch"])["sketch"])
    )
    print(
        f"  {'neighbour graph':22} {taken:8.2f} s, {every / taken:.0f} times faster than all pairs"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--clips", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--command", action="append", default=[], help="also time this command")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seeds = seed_store(folder / "seeds")
        for count in sorted(given.clips):
            grow(seeds, folder / "store", count)
            print(f"{count:,} clips")
            commands(folder / "store", folder, count, given.command)
            graph_against_all_pairs(folder / "store")


if __name__ == "__main__":
    main()

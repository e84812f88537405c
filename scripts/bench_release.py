"""CPU time of whole jobs, beside an earlier release that is installed in another environment.

python scripts/bench_release.py OTHER/bin/python FOLDER [--job matrix] [--rounds 3]

FOLDER holds a few hundred short videos. Workers are counted, and each figure is the least of the
rounds, in which the two take turns.
"""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from _measure import cost

MATRIX_CLIPS = 2000
# The first call bears the start-up.
MATRIX = """
import sys, time, dynkern
dynkern.gram(store=sys.argv[1])
start = time.process_time()
dynkern.gram(store=sys.argv[2])
print(time.process_time() - start)
"""


@dataclass(frozen=True)
class Version:
    python: list[str]
    folder: Path  # of its own
    videos: list[Path]

    def cpu(self, *arguments: object) -> float:
        return cost([*self.python, "-m", "dynkern", *arguments]).cpu

    def fitted(self, name: str, videos: list[Path], *options: object) -> Path:
        """A fresh copy of a store, which holds no matrix yet."""
        if not (store := self.folder / name).exists():
            self.cpu("fit", *videos, "--store", store, *options)
        return shutil.copytree(store, self.new())

    def new(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder), "store")


def matrix(version: Version) -> float:
    count = math.ceil(MATRIX_CLIPS / len(version.videos))
    parts = "--split", "random", "--count", count, "--clip-frames", 12, "--size", "32x24"
    stores = few(version), version.fitted("parts", version.videos, *parts)
    return float(subprocess.check_output([*version.python, "-c", MATRIX, *stores]))


def few(version: Version) -> Path:
    return version.fitted("few", version.videos[:4])


def explore(version: Version) -> float:
    store = version.fitted("all", version.videos)
    return version.cpu("explore", "--store", store, "-o", version.folder / "page.html")


JOBS: dict[str, Callable[[Version], float]] = {
    "matrix": matrix,
    "fit": lambda v: v.cpu("fit", *v.videos, "--store", v.new()),
    "explore": explore,
    "small-fit": lambda v: v.cpu("fit", v.videos[0], "--store", v.new()),
    "small-gram": lambda v: v.cpu("gram", "--store", few(v)),
    "small-search": lambda v: v.cpu("search", v.videos[-1], "--store", few(v)),
    "small-list": lambda v: v.cpu("list", "--store", few(v)),
}


def first_run(version: Version) -> None:
    """What compiling costs: each job with an empty cache of loops, less the same job again."""
    store = few(version)
    os.environ["NUMBA_CACHE_DIR"] = str(version.folder / "loops")
    jobs = {name: JOBS[name] for name in ("small-fit", "small-gram")}
    jobs["trace"] = lambda v: v.cpu(
        "gram", "--kernel", "trace", "--store", shutil.copytree(store, v.new())
    )
    for name, job in jobs.items():
        print(f"The first {name} takes {job(version) - job(version):.1f} s more.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("python")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--job", action="append", choices=[*JOBS, "first-run"])
    parser.add_argument("--rounds", type=int, default=1)
    given = parser.parse_args()
    videos = sorted(p for p in given.folder.rglob("*") if p.suffix in (".avi", ".mp4", ".mkv"))
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        # -I keeps the working folder and PYTHONPATH from standing in for the other's package.
        old, new = (
            Version([given.python, "-I"], Path(one), videos),
            Version([sys.executable], Path(other), videos),
        )
        JOBS["small-search"](new)  # which compiles the loops
        print(f"{'CPU seconds':14} {'release':>8} {'this':>8} {'times faster':>13}")
        for name in given.job or [*JOBS, "first-run"]:
            if name == "first-run":
                first_run(new)
                continue
            rounds = [(JOBS[name](old), JOBS[name](new)) for _ in range(given.rounds)]
            before, after = map(min, zip(*rounds, strict=True))
            print(f"{name:14} {before:8.2f} {after:8.2f} {before / after:13.2f}", flush=True)


if __name__ == "__main__":
    main()

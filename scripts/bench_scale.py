"""CPU time and memory of whole commands as a store grows.

python scripts/bench_scale.py [--clips 5000 20000 100000] [--command outliers ...] [--keep FOLDER]

The store is generated, with no pixel or patch models. 100,000 clips take about 5 GB.
"""

import argparse
import tempfile
from pathlib import Path

from _measure import dynkern_cost
from _stores import grow, seed_store

MODELS = ["blend", "pictures", "footage", "quality"]
# The first search makes the sketches and the index of footage, which the store then keeps.
COMMANDS = [
    "search made/0.mp4",
    "search made/7.mp4",
    "outliers",
    "cluster",
    "embed",
    "explore",
    "duplicates",
]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--clips", type=int, nargs="+", default=[5000, 20_000, 100_000])
    parser.add_argument("--command", action="append", help="time only this command")
    parser.add_argument("--keep", type=Path, help="grow the store here, and leave it")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = given.keep or Path(name)
        seeds, store = seed_store(folder / "seeds", models=MODELS), folder / "store"
        for count in sorted(given.clips):
            grow(seeds, store, count)
            print(f"{count:,} clips", flush=True)
            for command in given.command or COMMANDS:
                page = ["-o", folder / "page.html"] if command == "explore" else []
                used = dynkern_cost(*command.split(), "--store", store, *page)
                print(f"  {command:20} {used.cpu:8.1f} s {used.megabytes:6.0f} MB", flush=True)


if __name__ == "__main__":
    main()

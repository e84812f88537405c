"""The CPU time and memory of `overlaps`, against that of `fit` and as the footage grows.

python scripts/bench_overlaps.py videos FOLDER [-o ANSWER.csv]
python scripts/bench_overlaps.py hours [10 100] [--memory 2G]
python scripts/bench_overlaps.py files [1000 10000]
python scripts/bench_overlaps.py opening [100 400]

`hours` generates tracks of ten minutes, `files` tracks of five seconds, and `opening` tracks of
twenty whose first five are the same. Of every four, the last holds a mirrored piece of the third.
"""

import argparse
import csv
import secrets
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from _measure import COMMAND, Cost, cost, dynkern_cost
from _stores import seed_store
from scipy.ndimage import gaussian_filter1d, zoom

from dynkern.basics.arrays import spans
from dynkern.compute.resources import parse_size
from dynkern.copies.align.find import against
from dynkern.copies.stored import StoredTracks
from dynkern.models.footage import STEP, Footage
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from dynkern.store.records import FileRecord
from dynkern.store.segment import SegmentContents
from dynkern.store.shelves import Shelf, VersionedArray

SECONDS = {"hours": 600, "files": 5, "opening": 20}
USUAL = {"hours": [10, 100], "files": [1000, 10_000], "opening": [100, 400]}
ENLARGE = [zoom(np.eye(side, dtype=np.float32), (2, 1), order=1) for side in (9, 12)]


def footage(seed: int, steps: int) -> np.ndarray:
    """A still picture under blobs that come and go."""
    random = np.random.default_rng(seed)
    blobs = gaussian_filter1d(random.standard_normal((steps, 9, 12), np.float32), 1.5, axis=0)
    blobs = 50 * blobs + random.uniform(70, 180, (9, 12)).astype(np.float32)
    return (ENLARGE[0] @ blobs @ ENLARGE[1].T).clip(0, 255).astype(np.uint8)


def tracks(numbers: range, seconds: int, opening: bool) -> Iterator[np.ndarray]:
    steps = round(seconds / STEP)
    for number in numbers:
        frames, piece = footage(number + 1, steps), min(240, max(steps // 2, 32))
        if number % 4 == 3:
            frames[-piece:] = footage(number, steps)[-piece:, :, ::-1]
        if opening:
            frames[:40] = footage(0, 40)
        yield frames


def fill(seeds: Clips, store: DiskStore, count: int, seconds: int, opening: bool) -> None:
    store.establish(seeds.manifest)
    for part in spans(count, 7200 // seconds):
        numbers = range(part.start, part.stop)
        firsts = np.zeros(len(numbers), int)
        rows, arrays = seeds.table[firsts], seeds.sources.models[firsts].load(Footage.names())
        rows["id"] = rows["fit"] = rows["digest"] = [secrets.randbits(62) + 1 for _ in rows]
        rows["end"] = arrays["footage/end"][:] = seconds
        for row, frames in enumerate(tracks(numbers, seconds, opening)):
            arrays["footage/frames"][row] = frames
        block = {VersionedArray(name, Footage.version): array for name, array in arrays.items()}
        files = [
            FileRecord(f"/made/{number}.mp4", f"made/{number}.mp4", "", 1, int(fit), 1)
            for number, fit in zip(numbers, rows["fit"], strict=True)
        ]
        store.add_segment(
            SegmentContents(rows, [(Shelf("file", tuple(block), rows["id"]), [block])], files)
        )


def overlaps(answer: Path, *arguments: object) -> Cost:
    return cost(["sh", "-c", 'exec "$@" > "$0"', answer, *COMMAND, "overlaps", *arguments])


def one_query(store: DiskStore, memory: int) -> float:
    """The least CPU time of three, to trace half a minute in a store that keeps its index."""
    times = []
    for _ in range(3):
        start, stored = time.process_time(), StoredTracks(Clips.read(store))
        assert list(against([stored[0].during(0, 30)], stored, memory=memory))
        times.append(time.process_time() - start)
    return min(times)


def scale(kind: str, sizes: list[int], memory: str, folder: Path) -> None:
    seeds = seed_store(folder / "seeds", models=["footage"])
    print(f"{kind:>8}  CPU s      MB  pairs  planted found  query: first, least  finding alone")
    for size in sizes:
        store, answer = DiskStore.at(folder / f"{size}.store"), folder / "answer.csv"
        count = size * 6 if kind == "hours" else size
        fill(seeds, store, count, SECONDS[kind], kind == "opening")
        used = overlaps(answer, "--store", store.path, "--memory", memory)
        with answer.open(newline="") as file:
            rows = list(csv.DictReader(file))
        pairs = len({(row["path"], row["other"]) for row in rows})
        found = sum(row["mirrored"] == "True" for row in rows) / (count // 4)
        asking = "made/2.mp4#t=0,30", "--store", store.path, "--memory", memory
        queries = [overlaps(answer, *asking).cpu for _ in range(3)]  # the first may find it cold
        print(
            f"{size:8} {used.cpu:6.1f} {used.megabytes:7.0f} {pairs:6} {found:14.1%} "
            f"{queries[0]:6.2f} {min(queries):6.2f} {one_query(store, parse_size(memory)):12.2f}",
            flush=True,
        )


def videos(videos: Path, answer: Path | None, folder: Path) -> None:
    fit = dynkern_cost("fit", videos, "--store", folder / "store").cpu
    used = overlaps(answer or folder / "answer.csv", "--store", folder / "store").cpu
    print(f"CPU: fit {fit:.1f} s, overlaps {used:.1f} s, ratio {used / fit:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=["videos", *SECONDS])
    parser.add_argument("values", nargs="*", help="a folder, or sizes")
    parser.add_argument("--memory", default="2G")
    parser.add_argument("-o", "--output", type=Path, help="write the answer for the videos here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if given.kind == "videos":
            videos(Path(*given.values), given.output, Path(name))
        else:
            scale(
                given.kind, [*map(int, given.values)] or USUAL[given.kind], given.memory, Path(name)
            )


if __name__ == "__main__":
    main()

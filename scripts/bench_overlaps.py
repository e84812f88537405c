"""The CPU time and memory of finding shared footage, against `fit` and as the footage grows.

python scripts/bench_overlaps.py videos FOLDER [-o ANSWER.csv]
python scripts/bench_overlaps.py episodes [30 300]
python scripts/bench_overlaps.py hours [10 100] [--memory 2G]
python scripts/bench_overlaps.py files [1000 10000]
python scripts/bench_overlaps.py opening [100 400]
python scripts/bench_overlaps.py identical [50 200]
python scripts/bench_overlaps.py loop [100 400]

`episodes` encodes videos of 15 s whose first five are the same, and times `duplicates` on them.
They are tiny, so that `fit` is as cheap as it can be.
The other kinds generate tracks, and time `overlaps`. `hours` has tracks of ten minutes, `files` of
five seconds, and `opening` of twenty whose first five are the same. Of every four, the last holds
a mirrored piece of the third. `identical` has copies of one track of twenty seconds. `loop` has
one track in which two seconds are repeated so many times, and is searched with `--repeats`.

Each search runs again with nothing changed, and a third time after 20 files were added.
"""

import argparse
import csv
import secrets
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from _edits import Video
from _measure import COMMAND, Cost, cost, dynkern_cost
from _stores import seed_store
from scipy.ndimage import gaussian_filter1d, zoom

from dynkern.basics.arrays import slices
from dynkern.models.footage import STEP, Footage
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from dynkern.store.records import FileRecord
from dynkern.store.segment import SegmentContents
from dynkern.store.shelves import Shelf, VersionedArray

USUAL_SIZES = {
    "episodes": [30, 300],
    "hours": [10, 100],
    "files": [1000, 10_000],
    "opening": [100, 400],
    "identical": [50, 200],
    "loop": [100, 400],
}
SECONDS = {"hours": 600, "files": 5, "opening": 20, "identical": 20}
ADDED_FILES, ADDED_SECONDS = 20, 20
ENLARGE = [zoom(np.eye(side, dtype=np.float32), (2, 1), order=1) for side in (9, 12)]


def footage(seed: int, steps: int) -> np.ndarray:
    """A still picture under blobs that come and go."""
    random = np.random.default_rng(seed)
    blobs = gaussian_filter1d(random.standard_normal((steps, 9, 12), np.float32), 1.5, axis=0)
    blobs = 50 * blobs + random.uniform(70, 180, (9, 12)).astype(np.float32)
    return (ENLARGE[0] @ blobs @ ENLARGE[1].T).clip(0, 255).astype(np.uint8)


def track(kind: str, number: int, seconds: int) -> np.ndarray:
    steps = round(seconds / STEP)
    if kind == "loop":
        noise = np.random.default_rng(0).integers(2, size=(steps, 18, 24), dtype=np.uint8)
        return np.tile(footage(0, 16), (steps // 16, 1, 1)) ^ noise
    if kind == "identical":
        return footage(0, steps)
    frames, piece = footage(number + 1, steps), min(240, max(steps // 2, 32))
    if number % 4 == 3:
        frames[-piece:] = footage(number, steps)[-piece:, :, ::-1]
    if kind == "opening":
        frames[:40] = footage(0, 40)
    return frames


def fill(seeds: Clips, store: DiskStore, kind: str, numbers: range, seconds: int) -> None:
    store.establish(seeds.manifest)
    for part in slices(len(numbers), 7200 // seconds):
        firsts = np.zeros(len(numbers[part]), int)
        rows, arrays = seeds.table[firsts], seeds.sources.models[firsts].load(Footage.names())
        rows["id"] = rows["fit"] = [secrets.randbits(62) + 1 for _ in rows]
        rows["digest"] = 1 if kind == "identical" else rows["id"]
        rows["end"] = arrays["footage/end"][:] = seconds
        for row, number in enumerate(numbers[part]):
            arrays["footage/frames"][row] = track(kind, number, seconds)
        block = {VersionedArray(name, Footage.version): array for name, array in arrays.items()}
        files = [
            FileRecord(f"/made/{number}.mp4", f"made/{number}.mp4", "", 1, int(fit), 1)
            for number, fit in zip(numbers[part], rows["fit"], strict=True)
        ]
        shelves = [(Shelf("file", tuple(block), rows["id"]), [block])]
        store.add_segment(SegmentContents(rows, shelves, files))


def overlaps(answer: Path, *arguments: object) -> Cost:
    return cost(["sh", "-c", 'exec "$@" > "$0"', answer, *COMMAND, "overlaps", *arguments])


def generated(kind: str, sizes: list[int], memory: str, folder: Path) -> None:
    seeds, answer = seed_store(folder / "seeds", models=["footage"]), folder / "answer.csv"
    print(f"{kind:>9}   CPU s  cores     MB   rows  mirrored  again s  added s  query s")
    for size in sizes:
        store = DiskStore.at(folder / f"{size}.store")
        count = {"hours": 6 * size, "loop": 1}.get(kind, size)
        fill(seeds, store, kind, range(count), SECONDS.get(kind, 2 * size))
        given = ["--store", store.path, "--memory", memory, *["--repeats"] * (kind == "loop")]
        first = overlaps(answer, *given)
        with answer.open(newline="") as file:
            mirrored = [row["mirrored"] == "True" for row in csv.DictReader(file)]
        again, query = overlaps(answer, *given), overlaps(answer, "made/0.mp4#t=0,30", *given)
        fill(seeds, store, "files", range(count, count + ADDED_FILES), ADDED_SECONDS)
        print(
            f"{size:9} {first.cpu:7.1f} {first.cpu / first.wall:6.2f} {first.megabytes:6.0f} "
            f"{len(mirrored):6} {sum(mirrored):9} {again.cpu:8.1f} "
            f"{overlaps(answer, *given).cpu:8.1f} {query.cpu:8.1f}",
            flush=True,
        )


def episodes(sizes: list[int], folder: Path) -> None:
    def write(numbers: range, into: Path) -> None:
        for number in numbers:
            small = np.concatenate([footage(0, 40), footage(number + 1, 80)])
            frames = np.stack([cv2.resize(frame, (64, 48)) for frame in small])
            Video(frames[..., None].repeat(3, axis=3), 1 / STEP).write(into / f"{number}.mp4")

    print(" episodes   fit s  duplicates s  again s  added s")
    for size in sizes:
        videos, given = folder / str(size), ["--store", folder / f"{size}.store"]
        write(range(size), videos)
        costs = [dynkern_cost("fit", videos, *given)]
        costs += [dynkern_cost("duplicates", *given) for _ in range(2)]
        write(range(size, size + ADDED_FILES), videos)
        dynkern_cost("fit", videos, *given)
        fit, first, again, added = (c.cpu for c in (*costs, dynkern_cost("duplicates", *given)))
        print(f"{size:9} {fit:7.1f} {first:13.1f} {again:8.1f} {added:8.1f}", flush=True)


def real(videos: Path, answer: Path | None, folder: Path) -> None:
    given = "--store", folder / "store"
    fit = dynkern_cost("fit", videos, *given).cpu
    print(f"fit takes {fit:.1f} s of CPU")
    twin = "--store", shutil.copytree(folder / "store", folder / "twin")
    jobs = {
        "overlaps": lambda: overlaps(answer or folder / "answer.csv", *given),
        "duplicates": lambda: dynkern_cost("duplicates", *twin),
    }
    for name, job in jobs.items():
        first, again = job(), job()
        print(
            f"{name}: {first.cpu:.1f} s ({first.cpu / fit:.2f} of fit) on "
            f"{first.cpu / first.wall:.2f} cores, and again {again.cpu / first.cpu:.2f} of that"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=["videos", *USUAL_SIZES])
    parser.add_argument("values", nargs="*", help="a folder, or sizes")
    parser.add_argument("--memory", default="2G")
    parser.add_argument("-o", "--output", type=Path, help="write the answer for the videos here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if given.kind == "videos":
            return real(Path(*given.values), given.output, Path(name))
        sizes = [*map(int, given.values)] or USUAL_SIZES[given.kind]
        if given.kind == "episodes":
            return episodes(sizes, Path(name))
        return generated(given.kind, sizes, given.memory, Path(name))


if __name__ == "__main__":
    main()

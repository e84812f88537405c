"""Measure `conform` on cuts that it makes from your videos, with every frame's source known.

    python scripts/bench_conform.py accuracy FOLDER... [--seed N]
    python scripts/bench_conform.py cost FOLDER... [--keep FOLDER]
    python scripts/bench_conform.py scale FOLDER... [--hours 10 100] [--keep FOLDER]

`accuracy` makes cuts of several rates and shapes. Every third video is left out of the store, so
that some shots have no source. `cost` makes 720p originals and a cut, and compares the command with
a bare decoding; then it repeats the cut, to show the memory. `scale` adds generated tracks to a
store. With --keep, the videos and stores that were made are used again by the next run.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from _cuts import edit, original, score, write
from _measure import dynkern_cost
from bench_overlaps import SECONDS, fill

import dynkern
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore

FORMATS = [
    (Fraction(25), (384, 216)),
    (Fraction(30000, 1001), (320, 240)),
    (Fraction(24000, 1001), (384, 216)),
    (Fraction(50), (384, 216)),
]
HD_RATE, HD_SIZE, HD_FRAMES = Fraction(24), (1280, 720), 600
MODELS = ["footage", "quality"]


def accuracy(videos: list[Path], seed: int, folder: Path) -> None:
    others = videos[2::3]
    stored, known = [video for video in videos if video not in others], {}
    dynkern.fit(stored, store=folder / "store", models=MODELS)
    for number, (rate, size) in enumerate(FORMATS):
        name = f"cut{number}.mp4"
        pictures, known[name] = edit(stored, others, rate, size, 100 * seed + number)
        write(folder / name, pictures, rate)
    rows = dynkern.conform([folder / name for name in known], store=folder / "store")
    traced, exact, right = score(rows, known, stored)
    print(f"{'':20} traced  to the frame")
    for effect in traced:
        print(f"{effect:20} {traced[effect]:5.1f}% {exact[effect]:12.1f}%")
    means = np.mean([*traced.values()]), np.mean([*exact.values()])
    print(f"{'mean':20} {means[0]:5.1f}% {means[1]:12.1f}%; {right:.1f}% of the claims are right")


def make_hd(videos: list[Path], folder: Path) -> None:
    """Three originals, a store of them, and a cut that also has shots of a fourth."""
    (folder / "originals").mkdir(parents=True)
    longest = sorted(videos, key=lambda video: -video.stat().st_size)[:4]
    for video in longest[:3]:
        frames = (cv2.resize(frame, HD_SIZE) for frame in original(video, 1280)[0][:HD_FRAMES])
        write(folder / "originals" / f"{video.stem}.mp4", frames, HD_RATE, crf=18)
    stored = sorted((folder / "originals").iterdir())
    dynkern.fit(stored, store=folder / "store", models=MODELS)
    write(folder / "cut.mp4", edit(stored, longest[3:], HD_RATE, HD_SIZE, 0)[0], HD_RATE, crf=20)


def decoding_seconds(path: Path | str, first: int = 0, count: int = 10**9) -> tuple[float, int]:
    """The CPU time of a bare decoding of some frames, on one thread, and how many there were."""
    start = time.process_time()
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    if first:
        capture.set(cv2.CAP_PROP_POS_FRAMES, first)
    done = next((n for n in range(count) if not capture.grab()), count)
    return time.process_time() - start, done


def repeat(path: Path, target: Path, times: int) -> None:
    """A file's packets, so many times over."""
    with av.open(target, "w") as output:
        for turn in range(times):
            with av.open(path) as container:
                own = container.streams.video[0]
                stream = output.streams.video[0] if turn else output.add_stream_from_template(own)
                for packet in filter(lambda packet: packet.size, container.demux(own)):
                    packet.pts += turn * own.duration
                    packet.dts += turn * own.duration
                    packet.stream = stream
                    output.mux(packet)


def cost(folder: Path) -> None:
    cut, store = folder / "cut.mp4", folder / "store"
    rows = [row for row in dynkern.conform(cut, store=store) if row["other"]]
    whole = {row["other"]: None for row in rows}
    each = {name: np.divide(*decoding_seconds(name)) for name in whole}
    own, frames = decoding_seconds(cut)
    bare = sought = own
    for row in rows:
        first, last = sorted([row["other_first_frame"], row["other_last_frame"]])
        bare += each[row["other"]] * (last + 1 - first)
        sought += decoding_seconds(row["other"], first, last + 1 - first)[0]
    print("frames  CPU s  wall s     MB  times the decoding  times that with its seeks")
    repeat(cut, folder / "long.mp4", 5)
    for path, times in (cut, 1), (folder / "long.mp4", 5):
        taken = dynkern_cost("conform", path, "--store", store)
        ratios = taken.cpu / (times * bare), taken.cpu / (times * sought)
        print(
            f"{times * frames:6} {taken.cpu:6.1f} {taken.wall:7.1f} {taken.megabytes:6.0f} "
            f"{ratios[0]:19.1f} {ratios[1]:26.1f}"
        )


def scale(folder: Path, hours: Iterable[int]) -> None:
    seeds, cut = Clips.read(DiskStore.at(folder / "store")), folder / "cut.mp4"
    print("hours  first CPU s  then CPU s  wall s     MB  index MB  frames traced")
    for size in hours:
        store, first = folder / f"{size}.store", float("nan")
        if not store.exists():
            shutil.copytree(folder / "store", store)
            count = size * 3600 // SECONDS["hours"]
            fill(seeds, DiskStore.at(store), "hours", range(count), SECONDS["hours"])
            first = dynkern_cost("conform", cut, "--store", store).cpu
        rows = dynkern.conform(cut, store=store)
        traced = sum(row["last_frame"] + 1 - row["first_frame"] for row in rows if row["other"])
        index = sum(path.stat().st_size for path in store.glob("cache/looks-*")) / 1e6
        taken = dynkern_cost("conform", cut, "--store", store)
        print(
            f"{size:5} {first:12.1f} {taken.cpu:11.1f} {taken.wall:7.1f} {taken.megabytes:6.0f} "
            f"{index:9.0f} {traced:14}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=["accuracy", "cost", "scale"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--hours", type=int, nargs="+", default=[10, 100])
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    files = (path for folder in given.folders for path in sorted(folder.rglob("*")))
    videos = [path for path in files if path.suffix in (".mp4", ".avi", ".webm", ".mkv", ".mov")]
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        if given.measure == "accuracy":
            return accuracy(videos, given.seed, Path(scratch))
        if not (folder / "cut.mp4").exists():
            make_hd(videos, folder)
        return cost(folder) if given.measure == "cost" else scale(folder, given.hours)


if __name__ == "__main__":
    main()

"""Measure `fit`: its CPU against a bare grab() loop, and its memory against a file's length.

python scripts/bench_fit.py VIDEO

VIDEO, best an edited film, supplies the pictures of the files that are made to be measured.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from _measure import cost, dynkern_cost

CLIPS, COPIES, FRAMES = 5, 16, 120
GRAB = """
import sys, cv2
for name in sys.argv[1:]:
    capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while capture.grab():
        pass
"""


def pictures(video: Path, size: tuple[int, int]) -> Iterable[np.ndarray]:
    with av.open(str(video)) as file:
        for frame in file.decode(video=0):
            yield cv2.resize(frame.to_ndarray(format="bgr24"), size, interpolation=cv2.INTER_CUBIC)


def encode(path: Path, frames: Iterable[np.ndarray], size: tuple[int, int], preset: str) -> None:
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 25, {"crf": "23", "preset": preset})
        stream.width, stream.height = size
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="bgr24")))
        file.mux(stream.encode())


def speed(video: Path, folder: Path) -> None:
    (clips := folder / "clips").mkdir()
    source = iter(pictures(video, (1280, 720)))
    for number in range(CLIPS):
        encode(first := clips / f"{number}.mp4", islice(source, FRAMES), (1280, 720), "medium")
        for copy in range(1, COPIES):
            shutil.copy(first, clips / f"{number}-{copy}.mp4")
    files = sorted(clips.iterdir())
    rate = sum(file.stat().st_size for file in files) * 8 / (len(files) * FRAMES / 25) / 1e6
    bare = cost([sys.executable, "-c", GRAB, *files])
    fit = dynkern_cost("fit", clips, "--store", folder / "store")
    print(
        f"{len(files)} clips of {FRAMES} frames, 720p H.264 at {rate:.1f} Mb/s, start-up included"
    )
    print(f"  grab(): {1e3 * bare.cpu / len(files):.0f} ms of CPU a clip")
    print(f"  fit: {fit.cpu / bare.cpu:.2f} times that, with {fit.cpu / fit.wall:.2f} cores busy")


def memory(video: Path, folder: Path) -> None:
    frames = list(islice(pictures(video, (128, 72)), 1500))
    for minutes in (1, 60):
        repeated = islice(cycle(frames), minutes * 60 * 25)
        encode(folder / f"{minutes}.mp4", repeated, (128, 72), "ultrafast")
    for split in ("file", "windows"):
        short, long = (
            dynkern_cost(
                "fit", folder / f"{n}.mp4", "--split", split, "--store", folder / f"{split}{n}"
            )
            for n in (1, 60)
        )
        print(
            f"--split {split}: {short.megabytes:.0f} MB for a minute, and "
            f"{long.megabytes / short.megabytes:.2f} times that for an hour"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("video", type=Path)
    parser.add_argument("--only", choices=["speed", "memory"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in (speed, memory):
            if given.only in (None, part.__name__):
                part(given.video, Path(folder))


if __name__ == "__main__":
    main()

"""Measure `fit`: its CPU against a bare grab() loop, its use of two cores, and its memory.

python scripts/bench_fit.py VIDEO

VIDEO, best an edited film, supplies the pictures of the files that are made to be measured.
bench_release.py --job fit measures many small clips against an earlier release.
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

HD = (1280, 720)
CLIPS, COPIES, FRAMES = 5, 16, 120
PIECE, PIECES = 250, 40  # frames, and their copies in a long file
ROUNDS = 3
MATRICES = {"untagged": 2, "BT.709": 1}  # as ITU-T H.273 numbers them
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


def encode(
    path: Path, frames: Iterable[np.ndarray], size: tuple[int, int], preset: str, matrix: int = 2
) -> None:
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 25, {"crf": "23", "preset": preset})
        encoder = stream.codec_context
        (encoder.width, encoder.height), encoder.colorspace = size, matrix
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="bgr24")))
        file.mux(stream.encode())


def repeat(piece: Path, path: Path, times: int) -> None:
    """Join copies of a file without encoding them again."""
    with av.open(str(path), "w") as output:
        for number in range(times):
            with av.open(str(piece)) as file:
                video = file.streams.video[0]
                stream = output.streams[0] if number else output.add_stream_from_template(video)
                for packet in file.demux(video):
                    if packet.size:
                        packet.pts += number * video.duration
                        packet.dts += number * video.duration
                        packet.stream = stream
                        output.mux(packet)


def compare(title: str, files: list[Path], frames: int, stores: Path, jobs: int) -> None:
    """The two take turns, and the least time of each counts, since noise only adds time."""
    rate = sum(file.stat().st_size for file in files) * 8 / (len(files) * frames / 25) / 1e6
    bares, fits = [], []
    for turn in range(ROUNDS):
        bares.append(cost([sys.executable, "-c", GRAB, *files]))
        fits.append(dynkern_cost("fit", *files, "--store", f"{stores}{turn}", "--jobs", jobs))
    bare, fit = (min(costs, key=lambda taken: taken.cpu) for costs in (bares, fits))
    print(
        f"{title}, 720p H.264 at {rate:.1f} Mb/s: grab() takes {bare.cpu:.1f} s of CPU; "
        f"fit --jobs {jobs}, start-up included, {fit.cpu / bare.cpu:.2f} times that, "
        f"with {fit.cpu / fit.wall:.2f} cores busy"
    )


def short(video: Path, folder: Path) -> None:
    (clips := folder / "clips").mkdir()
    source = iter(pictures(video, HD))
    for number in range(CLIPS):
        encode(first := clips / f"{number}.mp4", islice(source, FRAMES), HD, "medium")
        for copy in range(1, COPIES):
            shutil.copy(first, clips / f"{number}-{copy}.mp4")
    files = sorted(clips.iterdir())
    compare(f"{len(files)} clips of {FRAMES} frames", files, FRAMES, folder / "short", 2)


def long(video: Path, folder: Path) -> None:
    """OpenCV gives the luma plane of an untagged file, and PyAV that of one tagged BT.709."""
    for name, matrix in MATRICES.items():
        piece, path = folder / "piece.mp4", folder / f"{name}.mp4"
        encode(piece, islice(pictures(video, HD), PIECE), HD, "medium", matrix)
        repeat(piece, path, PIECES)
        title = f"one {name} file of {PIECE * PIECES:,} frames"
        compare(title, [path], PIECE * PIECES, folder / name, 2)


def memory(video: Path, folder: Path) -> None:
    frames = list(islice(pictures(video, (128, 72)), 1500))
    for minutes in (1, 60):
        repeated = islice(cycle(frames), minutes * 60 * 25)
        encode(folder / f"{minutes}.mp4", repeated, (128, 72), "ultrafast")
    for split in ("file", "windows"):
        minute, hour = (
            dynkern_cost(
                "fit", folder / f"{n}.mp4", "--split", split, "--store", folder / f"{split}{n}"
            )
            for n in (1, 60)
        )
        print(
            f"--split {split}: {minute.megabytes:.0f} MB for a minute, and "
            f"{hour.megabytes / minute.megabytes:.2f} times that for an hour"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("video", type=Path)
    parser.add_argument("--only", choices=["short", "long", "memory"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        warm = Path(folder, "warm.mp4")  # the first fit of all compiles some loops
        encode(warm, islice(pictures(given.video, (128, 72)), 50), (128, 72), "ultrafast")
        dynkern_cost("fit", warm, "--store", Path(folder, "warm"))
        for part in (short, long, memory):
            if given.only in (None, part.__name__):
                part(given.video, Path(folder))


if __name__ == "__main__":
    main()

"""Measure `duplicates --quick`: its cost, the copies that it finds, and how it scales.

python scripts/bench_quick.py cost FILM            against a bare grab(), on 720p from 20 s of FILM
python scripts/bench_quick.py edit OUT VIDEO...    write originals, and edited copies of them
python scripts/bench_quick.py found FOLDER...      score its groups
python scripts/bench_quick.py scale [COUNT...]     time for each file, on generated samples

`found` takes the files of one name, in whichever subfolder, as copies of `original/NAME.mp4`. In a
folder that has no copies, such as the recordings of one camera, it counts the false groups.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import _uncut
import av
import numpy as np
from _measure import cost, dynkern_cost
from bench_fit import GRAB, HD, pictures, repeat

import dynkern
from dynkern.copies.quick.links import find_links
from dynkern.copies.quick.sample import SIDE, STEP_SECONDS, Sample, read_sample
from dynkern.video.source import Source

PIECE_FRAMES, PIECES_A_MINUTE, MINUTE_FILES = 500, 3, 30
ENCODINGS = {
    "x264's usual key frames": {"preset": "veryfast"},
    "a key frame a second, no B-frames": {"preset": "veryfast", "g": "25", "bf": "0"},
}


def encode_piece(path: Path, film: Path, options: dict[str, str]) -> None:
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 25, options | {"crf": "21"})
        stream.width, stream.height = HD
        for frame in islice(pictures(film, HD), PIECE_FRAMES):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="bgr24")))
        file.mux(stream.encode())


def bytes_read(path: Path) -> int:
    """As Linux counts them, before any reading ahead."""

    def so_far() -> int:
        return int(Path("/proc/self/io").read_text().split()[1])

    before = so_far()
    read_sample(Source.of_file(path.name, str(path)), lambda: None)
    return so_far() - before


def measure_cost(film: Path, folder: Path, options: dict[str, str]) -> str:
    """All files repeat one piece, so grab() is timed on a minute, without its own start-up."""
    piece, minute, hour = (folder / f"{name}.mp4" for name in ("piece", "minute", "hour"))
    encode_piece(piece, film, options)
    repeat(piece, minute, PIECES_A_MINUTE)
    repeat(minute, hour, 60)
    (minutes := folder / "minutes").mkdir()
    for number in range(MINUTE_FILES):  # an empty box of another size keeps them from being equal
        padding = (8 + number).to_bytes(4) + b"free" + bytes(number)
        (minutes / f"{number}.mp4").write_bytes(minute.read_bytes() + padding)
    grab = [sys.executable, "-c", GRAB]
    bare = (cost([*grab, minute, minute]).cpu - cost(grab).cpu) / 2
    many, long = (
        dynkern_cost("duplicates", path, "--quick", "--jobs", 2, "--store", f"{path}.store").cpu
        for path in (minutes, hour)
    )
    share = bytes_read(hour) / hour.stat().st_size if sys.platform == "linux" else np.nan
    return (
        f"{minute.stat().st_size * 8 / 60e6:.1f} Mb/s, and grab() takes {bare:.2f} s a minute. "
        f"{MINUTE_FILES} files of a minute: {many / (MINUTE_FILES * bare):.3f} of grab(). "
        f"One of an hour: {long / (60 * bare):.3f}, reading {share:.1%} of its bytes."
    )


def score(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as store:
        table = dynkern.duplicates(folder, quick=True, store=store)
    group_of = {Path(row["clip"]): row["group"] for row in table}
    names = defaultdict(set)
    for path, group in group_of.items():
        names[group].add(path.name)
    found, wanted = Counter(), Counter()
    for copy in sorted(folder.glob("*/*.mp4")):
        original = folder / "original" / copy.name
        if copy != original and original.exists():
            wanted[copy.parent.name] += 1
            found[copy.parent.name] += group_of.get(copy, 0) == group_of.get(original)
    false = [len(some) for some in names.values() if len(some) > 1]
    print(f"{folder}: {found.total()} of {wanted.total()} copies are with their original")
    print(*(f"  {kind}: {found[kind]} of {wanted[kind]}\n" for kind in wanted), sep="", end="")
    print(f"  {len(false)} of {len(names)} groups are false, with {sum(false)} recordings in them")


def generated(count: int) -> list[Sample]:
    """Minutes from one fixed camera, all with the same opening. Every tenth is a copy."""
    random = np.random.default_rng(0)
    bursts = np.concatenate([np.zeros(80, int), np.repeat(np.arange(1, 7), 3)])
    glimpses = np.add.outer([0, 10, 20, 40, 50, 59], STEP_SECONDS * np.arange(3)).ravel()
    times = np.concatenate([30 + STEP_SECONDS * np.arange(80), glimpses])

    def blotches(number: int, levels: float) -> np.ndarray:
        return random.normal(0, levels, (number, SIDE // 2, SIDE // 2)).repeat(2, 1).repeat(2, 2)

    ground, opening, samples = 128 + blotches(1, 25), blotches(3, 9), []
    for number in range(count):
        motion = blotches(len(times), 5)
        motion[80:83] = opening
        steps = samples[-1].steps if number % 10 == 9 else (ground + motion).astype(np.uint8)
        samples.append(Sample(60.0, HD, steps, times, bursts))
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["cost", "edit", "found", "scale"])
    parser.add_argument("arguments", nargs="*")
    given = parser.parse_args()
    paths = [Path(argument) for argument in given.arguments]
    if given.part == "cost":
        for name, options in ENCODINGS.items():
            with tempfile.TemporaryDirectory() as folder:
                print(f"{name}: {measure_cost(paths[0], Path(folder), options)}", flush=True)
    elif given.part == "edit":
        _uncut.build(paths[0], paths[1:])
    elif given.part == "found":
        for folder in paths:
            score(folder)
    else:
        for count in map(int, given.arguments or (250, 2000)):
            samples, start = generated(count), time.process_time()
            pairs = {frozenset(link[:2]) for link in find_links(samples)}
            each = 1000 * (time.process_time() - start) / count
            print(f"{count:,} files: {each:.0f} ms each; {len(pairs)} pairs, of {count // 10} true")


if __name__ == "__main__":
    main()

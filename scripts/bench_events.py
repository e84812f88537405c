"""Measure `events`: on labelled footage, with planted events, in bad weather, and for its cost.

python scripts/bench_events.py labelled FOLDER       # videos, events.csv and masks/NAME.npz
python scripts/bench_events.py planted VIDEO...      # of one camera; they are joined
python scripts/bench_events.py quiet VIDEO --visit START END [--mask FILE.npz] [--inset VIDEO...]
python scripts/bench_events.py cost VIDEO --dvr-scan PROGRAM
python scripts/bench_events.py cost VIDEO --height 720 --minutes 60
"""

import argparse
import csv
import os
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

import _hardships
import _planting
import av
import cv2
import numpy as np
from _measure import cost, dynkern_cost
from sklearn.metrics import roc_auc_score

from dynkern import events
from dynkern.video.decoding import Video
from dynkern.video.ranges import Span
from dynkern.video.source import Source
from dynkern.video.stills import probe
from dynkern.video.writing import write_mp4


def labelled(folder: Path, work: Path) -> None:
    videos = sorted(folder.glob("*.mp4"))
    found = events(videos, scores=work / "scores.csv")
    with (work / "scores.csv").open() as file:
        steps = list(csv.DictReader(file))
    truth, scores, reported, boxed, areas = [], [], [], [], []
    for video in videos:
        masks = np.load(folder / "masks" / f"{video.stem}.npz")["mask"]
        times = np.arange(len(masks)) / probe(Source.at(str(video))).rate
        own = [float(step["score"]) for step in steps if step["path"] == str(video)]
        truth += masks.any(axis=(1, 2)).tolist()
        scores += [own[int(2 * time + 1e-6)] for time in times]
        for row in (row for row in found if row["path"] == str(video)):
            during = masks[(row["start"] <= times) & (times < row["end"])]
            inside = during[:, row["y"] :, row["x"] :][:, : row["height"], : row["width"]]
            reported += during.any(axis=(1, 2)).tolist()
            boxed += inside.any(axis=(1, 2)).tolist()
            areas.append(inside[0].size / masks[0].size)
    print(f"frame AUC {roc_auc_score(truth, scores):.3f}")
    print(f"{len(found)} events, in {len({row['path'] for row in found})} of {len(videos)} files")
    print(f"of the reported time, {np.mean(reported):.1%} is truly an event")
    print(f"of the reported time, {np.mean(boxed):.1%} has the box on the object")
    print(f"a box covers {np.mean(areas):.0%} of the frame on average")
    print(f"of the true time, {sum(reported) / sum(truth):.1%} is reported")


def planted(videos: list[Path], at: float) -> None:
    """`at` is the share of the footage after which each change is made."""
    frames = np.concatenate([grey_frames(video) for video in videos])
    start = int(at * len(frames))
    second = start / _planting.RATE
    print(f"{len(frames) / _planting.RATE:.0f} s of footage, changed at {second:g} s")
    print(f"{'change':22}{'rows there':>12}{'elsewhere':>12}")
    for change in (None, *_planting.EVENTS, *_planting.NON_EVENTS):
        changed = frames.copy()
        if change:
            change(changed, start)
        rows = events(changed, fps=_planting.RATE)
        there = sum(row["start"] < second + 4 and row["end"] > second for row in rows)
        print(
            f"{change.__name__ if change else 'none':22}{there:12}{len(rows) - there:12}",
            flush=True,
        )


def quiet(recordings: Iterable[tuple[Path, Span]]) -> None:
    print(f"{'recording':24}{'of the visit':>14}{'false rows':>12}")
    for path, (start, end) in recordings:
        spans = [(row["start"], row["end"]) for row in events(path, jobs=1)]
        found = sum(max(min(last, end) - max(first, start), 0) for first, last in spans)
        false = sum(first < start - 2 or last > end + 2 for first, last in spans)
        print(f"{path.stem:24}{found / (end - start):14.0%}{false:12}", flush=True)


def quiet_recordings(
    video: Path, visit: Span, mask: Path | None, insets: list[Path], seed: int, folder: Path
) -> Iterator[tuple[Path, Span]]:
    """A minute of the video's median picture under each hardship, and when its visitor is there.

    The visitor is the video's own frames during `visit`, or their pixels within `mask`. If there
    are `insets`, they are the hardships.
    """
    rate, frames = _planting.RATE, grey_frames(video)
    scene = np.median(frames[::3], axis=0).astype(np.float32)
    during = slice(*(round(time * rate) for time in visit))
    visitor = frames[during]
    if mask:
        masks = np.load(mask)["mask"][during].astype(np.uint8)
        visitor = np.where([cv2.resize(each, scene.shape[::-1]) for each in masks], visitor, scene)
    changes = {path.stem: partial(_hardships.inset, grey_frames(path)) for path in insets}
    changes = changes or {f.__name__: f for f in (*_hardships.HARDSHIPS, _hardships.creep)}
    for number, (name, change) in enumerate(changes.items()):
        random, minute = np.random.default_rng([seed, number]), np.tile(scene, (60 * rate, 1, 1))
        if change is _hardships.creep:  # which is a visitor itself
            span = 25.0, 60.0
            change(minute[25 * rate :], random)
        else:
            span = 40.0, 40 + len(visitor) / rate
            minute[40 * rate :][: len(visitor)] = visitor
            change(minute, random)
        minute += 2 * random.standard_normal(minute.shape, np.float32)
        pictures = minute.clip(0, 255).astype(np.uint8)
        timed = ((index / rate, picture) for index, picture in enumerate(pictures))
        write_mp4(path := folder / f"{name}.mp4", timed, rate, crf=23)
        yield path, span


def grey_frames(video: Path) -> np.ndarray:
    frames = {}
    for frame in Video(Source.at(str(video))).frames(colour=False):
        if (tick := int(frame.time * _planting.RATE + 0.01)) not in frames:
            frames[tick] = frame.grey(frame.shown_size(360))
    return np.stack(list(frames.values()))


def costs(video: Path, dvr_scan: str | None, minutes: list[float], work: Path) -> None:
    """DVR-Scan reads the first of the lengths too."""
    scratch = work / "working files"
    scratch.mkdir()
    os.environ["TMPDIR"] = str(scratch)
    for length in minutes:
        long = work / f"{length:g}.mp4"
        repeat(video, long, 60 * length)
        with ThreadPoolExecutor(1) as pool:
            run, largest = pool.submit(dynkern_cost, "events", long), 0
            while not wait([run], timeout=0.2).done:
                largest = max(largest, bytes_in(scratch))
        ours = run.result()
        print(
            f"{length:g} min: {ours.cpu:.0f} s of CPU, {ours.wall:.0f} s in all; "
            f"{ours.megabytes:.0f} MB in the largest process; "
            f"{largest / 1e6:.1f} MB of working files"
        )
        if dvr_scan and length == minutes[0]:
            theirs = cost([dvr_scan, "--input", long, "--scan-only", "--quiet"])
            print(f"    {ours.cpu / theirs.cpu:.2f} times DVR-Scan's CPU", flush=True)


def bytes_in(folder: Path) -> int:
    with suppress(FileNotFoundError):  # the run is clearing up
        return sum(path.stat().st_size for path in folder.rglob("*.npz"))
    return 0


def resize(video: Path, height: int, path: Path) -> Path:
    """Encode it once at this height, so that `repeat` can make an hour of it in a moment."""
    facts = probe(source := Source.at(str(video)))
    size = round(facts.width * height / facts.height), height
    frames = ((frame.time, cv2.resize(frame.colour(), size)) for frame in Video(source).frames())
    write_mp4(path, frames, facts.rate, crf=23)
    return path


def repeat(video: Path, path: Path, seconds: float) -> None:
    """Play the video over and over, with no re-encoding."""
    with av.open(video) as source, av.open(path, "w") as target:
        stream = source.streams.video[0]
        copy = target.add_stream_from_template(stream)
        for turn in range(round(seconds / (stream.duration * stream.time_base))):
            source.seek(0)
            for packet in (packet for packet in source.demux(stream) if packet.size):
                packet.pts += turn * stream.duration
                packet.dts += turn * stream.duration
                packet.stream = copy
                target.mux(packet)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=["labelled", "planted", "quiet", "cost"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--at", type=float, default=0.6, help="where to plant, from 0 to 1")
    parser.add_argument("--visit", type=float, nargs=2, help="when a visitor is in the video")
    parser.add_argument("--mask", type=Path, help="where it is, in each frame")
    parser.add_argument("--inset", type=Path, nargs="+", default=[], help="water, flames, plants")
    parser.add_argument("--seed", type=int, default=0, help="of the hardships")
    parser.add_argument("--dvr-scan", metavar="PROGRAM", help="from dvr-scan-headless")
    parser.add_argument("--minutes", type=float, nargs="+", default=[2])
    parser.add_argument("--height", type=int, help="re-encode the video at this height first")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if given.job == "labelled":
            labelled(given.paths[0], Path(work))
        elif given.job == "planted":
            planted(given.paths, given.at)
        elif given.job == "quiet":
            footage = given.paths[0], given.visit, given.mask, given.inset
            quiet(quiet_recordings(*footage, given.seed, Path(work)))
        else:
            video = given.paths[0]
            if given.height:
                video = resize(video, given.height, Path(work, "resized.mp4"))
            costs(video, given.dvr_scan, given.minutes, Path(work))


if __name__ == "__main__":
    main()

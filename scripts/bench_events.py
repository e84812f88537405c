"""Measure `events`: on labelled footage, with planted events, and for its cost.

python scripts/bench_events.py labelled FOLDER       # videos, events.csv and masks/NAME.npz
python scripts/bench_events.py planted VIDEO...      # of one camera; they are joined
python scripts/bench_events.py cost VIDEO --dvr-scan PROGRAM
"""

import argparse
import csv
import tempfile
from pathlib import Path

import _planting
import av
import numpy as np
from _measure import cost, dynkern_cost
from sklearn.metrics import roc_auc_score

from dynkern import events
from dynkern.video.decoding import Video
from dynkern.video.frames import resized
from dynkern.video.geometry import fitted
from dynkern.video.source import Source
from dynkern.video.stills import probe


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


def grey_frames(video: Path) -> np.ndarray:
    frames = {}
    for picture in Video(Source.at(str(video))).frames(colour=False):
        time = picture.time
        if (tick := int(time * _planting.RATE + 0.01)) not in frames:
            grey = picture.grey()
            frames[tick] = resized(grey, fitted(*grey.shape[::-1], 360))
    return np.stack(list(frames.values()))


def costs(video: Path, dvr_scan: str | None, minutes: list[float], work: Path) -> None:
    for length in minutes:
        long = work / f"{length:g}.mp4"
        repeat(video, long, 60 * length)
        ours = dynkern_cost("events", long)
        print(f"{length:g} min: {ours.cpu / length:.2f} s of CPU a minute; {ours.megabytes:.0f} MB")
        if dvr_scan and length == minutes[0]:
            theirs = cost([dvr_scan, "--input", long, "--scan-only", "--quiet"])
            print(f"    {ours.cpu / theirs.cpu:.2f} times DVR-Scan's CPU", flush=True)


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
    parser.add_argument("job", choices=["labelled", "planted", "cost"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--at", type=float, default=0.6, help="where to plant, from 0 to 1")
    parser.add_argument("--dvr-scan", metavar="PROGRAM", help="from dvr-scan-headless")
    parser.add_argument("--minutes", type=float, nargs="+", default=[6, 60])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if given.job == "labelled":
            labelled(given.paths[0], Path(work))
        elif given.job == "planted":
            planted(given.paths, given.at)
        else:
            costs(given.paths[0], given.dvr_scan, given.minutes, Path(work))


if __name__ == "__main__":
    main()

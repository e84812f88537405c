"""How well `search`, `duplicates` and `outliers` do on real footage.

python scripts/bench_finding.py copies VIDEO...           edits five-second parts of the videos
python scripts/bench_finding.py edited FOLDER             FOLDER/original/NAME, FOLDER/EDIT/NAME
python scripts/bench_finding.py excerpts VIDEO...         places excerpts in windows and shots
python scripts/bench_finding.py distinct FOLDER...        counts the clips falsely grouped
python scripts/bench_finding.py outliers NORMAL OTHER...  hides a dozen of each OTHER in NORMAL
"""

import argparse
import logging
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from _edits import COMMON, HARDER, SECONDS, Video, originals, shaken
from sklearn.metrics import roc_auc_score

import dynkern
from dynkern.copies.settings import COPY_DISTANCE
from dynkern.video.walk import find_sources

EXCERPTS, INTRUDERS = 20, 12  # of each video; of each kind
SHAKES = 1.5, 3, 6  # pixels of 320
SPLITS: dict[str, dict[str, Any]] = {
    "windows": {"split": "windows"},
    "windows, stride 30": {"split": "windows", "stride": 30},
    "shots": {"split": "shots"},
}


def files(paths: list[Path]) -> list[Path]:
    return sorted(Path(source.path) for source in find_sources(map(str, paths))[0])


def fitted(paths: Any, store: Path, **settings: Any) -> Path:
    dynkern.fit(paths, store=store, **settings)
    return store


def copies(paths: list[Path], work: Path, **settings: Any) -> None:
    for path in files(paths):
        for number, video in enumerate(originals(Video.read(path))):
            name = f"{path.stem}-{number}.mp4"
            video.write(work / "edits" / "original" / name)
            for kind, edit in (COMMON | HARDER).items():
                edit(video).write(work / "edits" / kind / name)
    edited([work / "edits"], work, **settings)


def edited(paths: list[Path], work: Path, **settings: Any) -> None:
    """Each kind of edit is grouped with the originals alone, so that no other copy can help it."""
    [folder] = paths
    sources = fitted(folder / "original", work / "originals", **settings)
    print(f"{'edit':12} {'copies':>7} {'first':>7} {'grouped':>8} {'wrongly':>8}")
    for kind in sorted(set(folder.iterdir()) - {folder / "original"}):
        hits = dynkern.search(kind, store=sources, k=1)
        first = sum(Path(row["query"]).name == Path(row["clip"]).name for row in hits)
        both = fitted(kind, shutil.copytree(sources, work / f"with-{kind.name}"), **settings)
        members = Counter(
            (r["group"], Path(r["clip"]).name) for r in dynkern.duplicates(store=both)
        )
        grouped = sum(count == 2 for count in members.values())
        wrong = len(members) - len({group for group, _ in members})
        print(f"{kind.name:12} {len(hits):7} {first:7} {grouped:8} {wrong:8}", flush=True)


def excerpts(paths: list[Path], work: Path, **settings: Any) -> None:
    random, truth = np.random.default_rng(0), {}
    for path in files(paths):
        video = Video.read(path)
        for start in random.uniform(0, video.seconds - SECONDS, EXCERPTS):
            excerpt = work / "excerpts" / f"{len(truth)}.mp4"
            Video(video.part(start).frames, video.rate, quality=28).write(excerpt)
            truth[str(excerpt)] = path.name, start
    for name, split in SPLITS.items():
        store, errors = fitted(paths, work / name, **split, **settings), []
        for row in dynkern.search(list(truth), store=store, k=1):
            source, start = truth[row["query"]]
            errors.append(abs(row["start"] - start) if Path(row["path"]).name == source else np.inf)
        placed = (f"{np.less(errors, limit).sum()} within {limit} s" for limit in (2, 0.2))
        grouped = len(dynkern.duplicates(store=store))
        print(
            f"{name}: of {len(truth)}, {' and '.join(placed)}; {grouped} clips grouped", flush=True
        )


def distinct(paths: list[Path], work: Path, **settings: Any) -> None:
    for number, folder in enumerate(paths):
        store = fitted(folder, work / f"distinct{number}", **settings)
        limits = COPY_DISTANCE, COPY_DISTANCE + 0.1
        counts = (
            f"{len(dynkern.duplicates(store=store, max_distance=d))} at {d:g}" for d in limits
        )
        total = len(dynkern.list_clips(store=store))
        print(f"{folder.name}: of {total} clips, grouped {' and '.join(counts)}", flush=True)


def outliers(paths: list[Path], work: Path, **settings: Any) -> None:
    """`--against` has every second normal clip as its reference, and scores the others."""
    random, normal = np.random.default_rng(0), files(paths[:1])
    kinds = {p.name: list(random.permutation(files([p]))[:INTRUDERS]) for p in paths[1:]}
    chosen = random.permutation(normal)[:INTRUDERS]
    normal = [path for path in normal if path not in chosen]
    for pixels in SHAKES:
        name = f"shaken by {pixels:g}"
        kinds[name] = [work / name / f"{p.stem}.mp4" for p in chosen]
        for source, target in zip(chosen, kinds[name], strict=True):
            shaken(Video.read(source), random, pixels).write(target)
    reference = fitted(normal[::2], work / "reference", **settings)
    store, seen = fitted(normal, work / "all", **settings), set(map(str, normal[::2]))
    print(f"{'intruders':16} {'within':>7} {'against':>8}")
    for name, intruders in kinds.items():
        dynkern.fit(intruders, store=store)
        within = dynkern.outliers(store=store)
        against = [
            r for r in dynkern.outliers(store=store, against=reference) if r["clip"] not in seen
        ]
        areas = [
            roc_auc_score([Path(r["clip"]) in intruders for r in rows], [r["score"] for r in rows])
            for rows in (within, against)
        ]
        print(f"{name:16} {areas[0]:7.3f} {areas[1]:8.3f}", flush=True)
        dynkern.remove(intruders, store=store)


def main() -> None:
    trials = {trial.__name__: trial for trial in (copies, edited, excerpts, distinct, outliers)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("trial", choices=trials)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--skip-frames", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="leave the clips and stores in this new folder")
    given = parser.parse_args()
    logging.getLogger("dynkern").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        work = (given.keep or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        trials[given.trial](given.paths, work, skip_frames=given.skip_frames)


if __name__ == "__main__":
    main()

"""The accuracy table: per cent right by nearest neighbour / by SVM, with LBP-TOP as a baseline.

python scripts/accuracy.py DATA/traffic:1 DATA/weizmann DATA/quadrants DATA/hockey DATA/gestures

Each folder has a labels.csv of path,label,group. `:1` skips the first frame of each of its files.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist, squareform

import dynkern
from dynkern.api import choices
from dynkern.api.labels import label_clips
from dynkern.kernels.table import KERNELS, option_names
from dynkern.learn.evaluation import evaluate
from dynkern.store.disk import DiskStore
from dynkern.video.reading import read_clips

RING = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
MAIN = [{"name": "blend"}, {"name": "bhattacharyya"}, {"name": "trace", "view": "patches"}]
MAIN += [{"name": "martin"}, {"name": "trace"}]
EVERY = [{"name": name} for name in KERNELS]
EVERY += [{"name": name, "view": "patches"} for name in KERNELS if "view" in option_names(name)]


def lbp_top(frames: np.ndarray) -> np.ndarray:
    """Roots of the histograms of 8-neighbour binary patterns in the xy, xt and yt planes."""
    inner, histograms = (slice(1, -1),) * 3, []
    for plane in ((1, 2), (0, 2), (0, 1)):
        brighter = [np.roll(frames, step, plane)[inner] >= frames[inner] for step in RING]
        counts = np.bincount(np.packbits(brighter, axis=0).ravel(), minlength=256)
        histograms.append(counts / counts.sum())
    return np.sqrt(np.concatenate(histograms))


def baseline(store: Path, labels: Path) -> tuple[float, float]:
    """LBP-TOP with the Hellinger distance, on the very frames that were fitted."""
    clips, settings = choices.read_clips(store), DiskStore.at(store).manifest().settings
    vectors = [lbp_top(next(read_clips(path, settings)).frames) for path in clips.paths]
    marks = label_clips(clips, labels)
    scores = evaluate(squareform(pdist(vectors)), marks.labels, marks.groups)
    return scores.nearest, scores.svm


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="+", metavar="FOLDER[:SKIP]")
    parser.add_argument("--all", action="store_true", help="every kernel, in both views")
    given = parser.parse_args()
    names, table = [], {}
    for entry in given.sets:
        name, _, skip = entry.partition(":")
        names.append(Path(name).name)
        with tempfile.TemporaryDirectory() as folder:
            store, labels = Path(folder), Path(name, "labels.csv")
            dynkern.fit(name, store=store, skip_frames=int(skip or 0))
            for row in dynkern.evaluate(labels, store=store, kernel=EVERY if given.all else MAIN):
                table.setdefault(row["kernel"], []).append(
                    (row["nn_accuracy"], row["svm_accuracy"])
                )
            table.setdefault("LBP-TOP", []).append(baseline(store, labels))
    print(f"| kernel | {' | '.join(names)} | mean |\n|{'---|' * (len(names) + 2)}")
    for kernel, scores in table.items():
        cells = (
            f"{100 * nn:.1f} / {100 * svm:.1f}" for nn, svm in [*scores, np.mean(scores, axis=0)]
        )
        print(f"| {kernel} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()

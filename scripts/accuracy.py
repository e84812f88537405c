"""The accuracy table: per cent right by nearest neighbour / by SVM, with LBP-TOP as a baseline.

python scripts/accuracy.py DATA/traffic:1 DATA/weizmann DATA/quadrants DATA/hockey DATA/gestures

Each folder has a labels.csv of path,label,group. `:1` skips the first frame of each of its files.
The last row is how well `evaluate --per-clip` ranks labels that were changed at random.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import roc_auc_score

import dynkern
from dynkern.api.base import read_clips
from dynkern.io.labels import Labels, label_clips
from dynkern.kernels.table import KERNELS, make_kernel, option_names
from dynkern.learn.audit import audit
from dynkern.learn.evaluation import evaluate
from dynkern.models.table import MODELS
from dynkern.store.clips import Clips
from dynkern.video.reading import Reading
from dynkern.video.source import Source

RING = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
CHANGED, DRAWS = 0.08, 50

MAIN = [{"name": "blend"}, {"name": "tangent"}, {"name": "blend", "mirror_blind": True}]
FITTED = [kernel for kernel in map(make_kernel, KERNELS) if not kernel.uses_vectors]
OF_FRAMES = [k.name for k in FITTED if all(MODELS[model].of_frames for model in k.models)]
OTHERS = [{"name": name} for name in OF_FRAMES if {"name": name} not in MAIN]
OTHERS += [{"name": name, "view": "patches"} for name in OF_FRAMES if "view" in option_names(name)]


def lbp_top(frames: np.ndarray) -> np.ndarray:
    """Roots of the histograms of 8-neighbour binary patterns in the xy, xt and yt planes."""
    inner, histograms = (slice(1, -1),) * 3, []
    for plane in ((1, 2), (0, 2), (0, 1)):
        brighter = [np.roll(frames, step, plane)[inner] >= frames[inner] for step in RING]
        counts = np.bincount(np.packbits(brighter, axis=0).ravel(), minlength=256)
        histograms.append(counts / counts.sum())
    return np.sqrt(np.concatenate(histograms))


def baseline(clips: Clips, marks: Labels) -> tuple[float, float]:
    """LBP-TOP with the Hellinger distance, on the very frames that were fitted."""
    readings = (Reading(Source.at(path), clips.manifest.settings) for path in clips.paths)
    vectors = [lbp_top(clip.frames) for reading in readings for clip in reading.clips()]
    scores = evaluate(squareform(pdist(vectors)), marks.labels, marks.groups)
    return scores.nearest, scores.svm


def audits(D: np.ndarray, marks: Labels) -> list[float]:
    """For each draw of changed labels, the AUC of their suspicion."""
    classes, codes = np.unique(marks.labels, return_inverse=True)
    random, areas = np.random.default_rng(0), []
    for _ in range(DRAWS):
        changed = random.permutation(len(codes)) < round(CHANGED * len(codes))
        given = (codes + changed * random.integers(1, len(classes), len(codes))) % len(classes)
        areas.append(roc_auc_score(changed, audit(D, list(classes[given]), marks.groups).suspicion))
    return areas


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="+", metavar="FOLDER[:SKIP]")
    parser.add_argument("--all", action="store_true", help="every kernel, in both views")
    parser.add_argument("--keep", metavar="FOLDER", help="keep the stores here, and reuse them")
    given = parser.parse_args()
    names, table, areas = [], {}, []
    for entry in given.sets:
        name, _, skip = entry.partition(":")
        names.append(Path(name).name)
        with tempfile.TemporaryDirectory() as folder:
            store, labels = Path(given.keep or folder, names[-1]), Path(name, "labels.csv")
            dynkern.fit(name, store=store, skip_frames=int(skip or 0))
            for row in dynkern.evaluate(labels, store=store, kernel=MAIN + OTHERS * given.all):
                scores = row["nn_accuracy"], row["svm_accuracy"]
                table.setdefault(f"`{row['kernel']}`", []).append(scores)
            clips = read_clips(store)
            marks = label_clips(clips, labels)
            if given.all:
                table.setdefault("LBP-TOP", []).append(baseline(clips, marks))
            areas.append(audits(dynkern.gram(store=store, distance=True).matrix, marks))
    print(f"| kernel | {' | '.join(names)} | mean |\n|{'---|' * (len(names) + 2)}")
    for kernel, scores in table.items():
        cells = (
            f"{100 * nn:.1f} / {100 * svm:.1f}" for nn, svm in [*scores, np.mean(scores, axis=0)]
        )
        print(f"| {kernel} | {' | '.join(cells)} |")
    cells = (f"{np.mean(draws):.3f} ({min(draws):.3f})" for draws in areas)
    print(f"| wrong labels: mean AUC (least) | {' | '.join(cells)} | |")


if __name__ == "__main__":
    main()

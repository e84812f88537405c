"""Score variants of the blend, and choose among them with each data set left out in turn.

python scripts/tune_blend.py FOLDER FOLDER... [--skip-first-frame FOLDER]

Each folder has a labels.csv with the columns path, label and group. Scores are per cent: nearest
neighbour / SVM / mean average precision.
"""

import argparse
import csv
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.learn.evaluation import evaluate
from dynkern.linalg.gaussians import border, divergences, log_determinants, pack
from dynkern.models.blend import MEAN_SCALE, fit_blend
from dynkern.models.tuples import FEATURES
from dynkern.models.vectors import RIDGE
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source

PARTS = np.array([feature.part for feature in FEATURES for _ in feature.mirrored])
PART_NAMES = list(dict.fromkeys(PARTS.tolist()))


class Variant(NamedTuple):
    without: str = "nothing"
    mean_scale: float = MEAN_SCALE
    ridge: float = RIDGE


VARIANTS = [Variant(*v) for v in product(["nothing", *PART_NAMES], (0.25, 0.5, 1), (1e-4, 1e-3))]


def distances(means: np.ndarray, covariances: np.ndarray, variant: Variant) -> np.ndarray:
    """Each variant's Gaussians follow from the fitted ones, so no clip is fitted twice."""
    kept = np.flatnonzero(variant.without != PARTS)
    covariances = covariances[:, kept[:, None], kept] + (variant.ridge - RIDGE) * np.eye(len(kept))
    B = pack(border(means[:, kept] * variant.mean_scale / MEAN_SCALE, covariances))
    log_det = log_determinants(covariances)
    upper = np.triu(divergences(B, log_det, B, log_det), 1).clip(0)
    return np.sqrt(upper + upper.T)


def score(folder: Path, skip_frames: int) -> np.ndarray:
    """The three scores of each variant."""
    with (folder / "labels.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    settings = FitSettings(skip_frames=skip_frames)
    sources = (Source.at(str(folder / row["path"])) for row in rows)
    clips = (clip for source in sources for clip in Reading(source, settings).clips())
    fitted = [fit_blend(clip.frames, clip.follows, clip.rate) for clip in clips]
    means, covariances = map(np.array, zip(*fitted, strict=True))
    labels, groups = ([row[column] for row in rows] for column in ("label", "group"))
    scores = [evaluate(distances(means, covariances, v), labels, groups) for v in VARIANTS]
    return 100 * np.array([[s.nearest, s.svm, s.mean_average_precision] for s in scores])


def show(name: str, scores: np.ndarray) -> None:
    cells = (" / ".join(f"{value:.1f}" for value in row) for row in [*scores, scores.mean(axis=0)])
    print(f"{name:20}", *cells, sep=" | ")


def main(folders: list[Path], skip_first_frame: list[Path]) -> None:
    scores = np.array([score(folder, int(folder in skip_first_frame)) for folder in folders])
    print(f"{'':20}", *(f"{folder.name:18}" for folder in folders), "mean", sep=" | ")
    for part in "nothing", *PART_NAMES:
        show(f"without {part}", scores[:, VARIANTS.index(Variant(part))])
    sets = range(len(folders))
    chosen = [np.delete(scores, out, axis=0).mean(axis=(0, 2)).argmax() for out in sets]
    show("held out", scores[sets, chosen])
    for folder, index in zip(folders, chosen, strict=True):
        print(f"chosen without {folder.name}: {VARIANTS[index]}")
    means = scores.mean(axis=0)
    print(
        f"{len(VARIANTS)} variants:", means.min(axis=0).round(1), "to", means.max(axis=0).round(1)
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--skip-first-frame", type=Path, action="append", default=[])
    arguments = parser.parse_args()
    if len(arguments.folders) < 2:
        parser.error("give at least two folders, so that one can be left out")
    with threadpool_limits(1):
        main(arguments.folders, arguments.skip_first_frame)

"""What crosses_and_squares.py and digits.py share: tuning, testing, the table and the picture.

Every method gets the same images, the same folds and the same grid of C. Its own parameters are
chosen by cross-validation on the training images, and the test images are used once.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import pdist
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from dynkern.theory.features import Rbf
from dynkern.theory.sets import FeatureGaussian, bhattacharyya_kernel, image_bag
from dynkern.theory.transformers import ItemTransformer, KernelTransformer

COSTS = (1, 10, 1000)
WIDTHS = (0.125, 0.25, 0.5, 1, 2)  # of the pixel RBF, over the median distance between images
Candidates = dict[str, Pipeline]  # settings in words, and the map from images to kernel rows


def arguments(description: str, picture: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--draws", type=int, default=10, help="repeats, each with new images")
    parser.add_argument("--test", type=int, default=200, help="test images in each draw")
    parser.add_argument("-o", "--output", type=Path, default=Path(picture))
    options = parser.parse_args()
    if options.draws < 2 or not 10 <= options.test <= 4000:
        parser.error("give at least 2 draws, and 10 to 4000 test images")
    return options


def bag_candidates(sigmas: Iterable[float], r: int, eta: float) -> Candidates:
    return {
        f"σ={sigma:g}": make_pipeline(
            ItemTransformer(image_bag),
            ItemTransformer(FeatureGaussian.fit, kappa=Rbf(sigma), r=r, eta=eta),
            KernelTransformer(bhattacharyya_kernel),
        )
        for sigma in sigmas
    }


def pixel_candidates(train: np.ndarray, blurs: Iterable[float] = (0,)) -> Candidates:
    candidates = {}
    for blur in blurs:
        known = flatten(train, blur)
        median = np.median(pdist(known))
        for width in WIDTHS:
            candidates[f"blur={blur:g} width={width:g}"] = make_pipeline(
                FunctionTransformer(flatten, kw_args={"blur": blur}),
                FunctionTransformer(Rbf(width * median), kw_args={"Y": known}),
            )
    return candidates


def flatten(images: np.ndarray, blur: float) -> np.ndarray:
    return gaussian_filter(images, blur, axes=(1, 2), mode="constant").reshape(len(images), -1)


def tune_and_test(
    candidates: Candidates, images: np.ndarray, labels: np.ndarray, training: int
) -> tuple[float, str]:
    """The test accuracy of the best candidate, and its settings. Training images come first."""
    folds, known = StratifiedKFold(4), labels[:training]
    trials = []
    for settings, kernel in candidates.items():
        K = kernel.fit_transform(images[:training])
        for C in COSTS:
            # Tuning uses SVC's own one-against-one scheme, which is several times quicker.
            svm = SVC(kernel="precomputed", C=C)
            trials.append((cross_val_score(svm, K, known, cv=folds).mean(), settings, svm, K))
    _, settings, svm, K = max(trials, key=lambda trial: trial[0])
    rows = candidates[settings].transform(images[training:])
    return OneVsRestClassifier(svm).fit(K, known).score(rows, labels[training:]), settings


def repeat(
    draw: Callable[[int], dict[str, tuple[float, str]]], count: int
) -> dict[str, np.ndarray]:
    """Print each draw's results and then their means, and return the accuracies in percent."""
    draws = []
    for seed in range(count):
        draws.append(draw(seed))
        for method, (accuracy, settings) in draws[-1].items():
            print(f"draw {seed}  {method:32} {accuracy:6.1%}  {settings}", flush=True)
    scores = {method: 100 * np.array([one[method][0] for one in draws]) for method in draws[0]}
    first = next(iter(scores.values()))
    print("\n| kernel | accuracy, % | draws in which the bag does better |\n|---|---|---|")
    for method, values in scores.items():
        wins = "" if values is first else f"{(first > values).sum()} of {count}"
        print(f"| {method} | {values.mean():.1f} ± {values.std(ddof=1):.1f} | {wins} |")
    return scores


def save_picture(examples: np.ndarray, scores: dict[str, np.ndarray], path: Path) -> None:
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    top, bottom = figure.subfigures(2, height_ratios=(1, 3))
    for axes, image in zip(top.subplots(1, len(examples)), examples, strict=True):
        axes.imshow(image, cmap="gray_r")
        axes.set(xticks=[], yticks=[])
    axes = bottom.subplots()
    for row, values in enumerate(scores.values()):
        axes.plot(values, np.full(len(values), row), "o", alpha=0.4, color="C0" if row else "C1")
        axes.plot(values.mean(), row, "k|", markersize=18)
    axes.set_yticks(range(len(scores)), list(scores))
    axes.set(ylim=(len(scores) - 0.5, -0.5), xlabel="test accuracy in each draw, and the mean (%)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
    print(f"Wrote {path}")

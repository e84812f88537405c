"""The paper's heatmaps: windows of dynamic textures, followed by clips from a shaky camera.

python scripts/texture_heatmaps.py TEXTURES SHAKY -o docs/images/texture-heatmaps.png
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

import dynkern

INTRUDERS = 16
KERNELS = {
    "trace, λ = 0.9": {"kernel": "trace", "lambda_": 0.9},
    "trace, λ = 0.1": {"kernel": "trace", "lambda_": 0.1},
    "Martin": {"kernel": "martin"},
    "blend": {"kernel": "blend"},
}


def scores(D: np.ndarray, files: np.ndarray, intruder: np.ndarray) -> list[float]:
    """How well the recordings separate, and how well the intruders stand out."""
    D = D + np.diag(np.full(len(D), np.inf))
    among, same = D[np.ix_(~intruder, ~intruder)], files[~intruder, None] == files[~intruder]
    upper = np.triu_indices(len(among), 1)
    return [
        same[np.arange(len(among)), among.argmin(axis=1)].mean(),
        roc_auc_score(~same[upper], among[upper]),
        roc_auc_score(intruder, D.min(axis=1)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("textures", type=Path)
    parser.add_argument("shaky", type=Path)
    parser.add_argument("-o", "--output", default="texture-heatmaps.png")
    given = parser.parse_args()
    shaky = sorted(path.resolve() for path in given.shaky.rglob("*.mp4"))
    shaky = shaky[:: max(1, len(shaky) // INTRUDERS)][:INTRUDERS]
    paper = {"size": (170, 115), "order": 20, "center": False}
    with tempfile.TemporaryDirectory() as store:
        dynkern.fit([given.textures, *shaky], store=store, split="windows", clip_frames=40, **paper)
        files = np.array([row["path"] for row in dynkern.list_clips(store=store)])
        matrices = {
            n: dynkern.gram(store=store, distance=True, **o).matrix for n, o in KERNELS.items()
        }
    intruder = np.isin(files, [str(path) for path in shaky])
    order = np.argsort(intruder, kind="stable")

    figure = Figure(figsize=(13, 3.7), layout="constrained")
    print(f"{(~intruder).sum()} windows and {intruder.sum()} intruders")
    print("| distance | nearest is of its recording | AUC, recordings | AUC, intruders |")
    for axes, (name, D) in zip(figure.subplots(1, len(matrices)), matrices.items(), strict=True):
        print("| {} | {:.1%} | {:.3f} | {:.3f} |".format(name, *scores(D, files, intruder)))
        low, high = np.percentile(D[D > 0], [0.5, 98])
        axes.imshow(D[np.ix_(order, order)], cmap="magma", vmin=low, vmax=high)
        edge = (~intruder).sum() - 0.5
        axes.axhline(edge, color="tab:cyan", linewidth=0.8)
        axes.axvline(edge, color="tab:cyan", linewidth=0.8)
        axes.set_xticks([edge / 2, (edge + len(D)) / 2], ["textures", "shaky"])
        axes.set(title=name, yticks=[])
    figure.savefig(given.output, dpi=100)


if __name__ == "__main__":
    main()

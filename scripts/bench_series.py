"""Nearest-neighbour accuracy of kernels on labelled series in the UCR and UEA archives' format.

python scripts/bench_series.py FOLDER      # which holds NAME_TRAIN.ts and NAME_TEST.ts
"""

import sys
from pathlib import Path

import numpy as np

import dynkern

KERNELS = ("series", "blend", "cepstral", "martin")


def read(path: Path) -> tuple[list[np.ndarray], np.ndarray]:
    """Each line holds a series' channels and then its label, parted by colons."""
    lines = [line.split(":") for line in path.read_text().split("@data")[1].split()]
    series = [np.array([part.split(",") for part in line[:-1]], float).T for line in lines]
    return series, np.array([line[-1] for line in lines])


def main(folder: Path) -> None:
    print("set", "channels", *KERNELS, sep="\t")
    for path in sorted(folder.glob("*_TRAIN.ts")):
        name = path.name.removesuffix("_TRAIN.ts")
        (train, known), (test, wanted) = read(path), read(folder / f"{name}_TEST.ts")
        train_clips, test_clips = map(dynkern.Collection.from_arrays, (train, test))
        scores = []
        for kernel in KERNELS:
            D = test_clips.gram(kernel=kernel, against=train_clips, distance=True).matrix
            scores.append(f"{100 * np.mean(known[D.argmin(axis=1)] == wanted):.0f}")
        print(name, train[0].shape[1], *scores, sep="\t")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The paper's map: LLE of 480 random 120-frame clips from films, under the trace kernel.

python scripts/film_map.py FILM...
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import trustworthiness

import dynkern

CLIPS = 480


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("films", type=Path, nargs="+")
    parser.add_argument("-o", "--output", default="film-map.png")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store, labels = Path(folder, "store"), Path(folder, "labels.csv")
        with labels.open("w", newline="") as file:
            csv.writer(file).writerows(
                [("path", "label"), *((f.resolve(), f.stem) for f in given.films)]
            )
        count = CLIPS // len(given.films)
        dynkern.fit(given.films, store=store, split="random", count=count, center=False)
        D = dynkern.gram(store=store, kernel="trace", distance=True).matrix
        rows = dynkern.embed(store=store, labels=labels, output=given.output)
        starts = np.array([row["start"] for row in dynkern.list_clips(store=store)])
    points, films = np.array([[r["x"], r["y"]] for r in rows]), np.array([r["label"] for r in rows])
    print(
        f"{len(rows)} clips; trustworthiness {trustworthiness(D, points, metric='precomputed'):.2f}"
    )
    # Clips that share frames are trivially alike, so the second figure leaves them out.
    overlap = (films[:, None] == films) & (abs(starts[:, None] - starts) < 5)
    for name, distances in (("by the kernel", D), ("on the map", squareform(pdist(points)))):
        any_other = (distances + np.diag(np.full(len(D), np.inf))).argmin(axis=1)
        apart = np.where(overlap, np.inf, distances).argmin(axis=1)
        print(
            f"The nearest {name} overlaps for {overlap[np.arange(len(D)), any_other].mean():.0%}; "
            f"otherwise it is from the same film for {(films[apart] == films).mean():.0%}"
        )


if __name__ == "__main__":
    main()

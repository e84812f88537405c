"""How many of a window's ten nearest the shortlist finds, on real video.

python scripts/bench_recall.py FOLDER... [--clip-frames 24] [--stride 3] [--scanned 8000]

Windows that overlap the query count for neither side. Every window is shortlisted, as in a whole
job, and a sample is checked. A lower --scanned gives a small store the share of a large one.
"""

import argparse
import tempfile

import numpy as np

import dynkern
from dynkern.api.base import read_clips
from dynkern.compute.resources import Resources
from dynkern.kernels.table import make_kernel
from dynkern.neighbors import cells
from dynkern.neighbors.lists import overlapping
from dynkern.neighbors.space import ClipSpace


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--clip-frames", type=int, default=24)
    parser.add_argument("--stride", type=int, default=3)
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--scanned", type=int, action="append")
    parser.add_argument("--store", help="keep the fitted windows here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = given.store or folder
        windows = {"split": "windows", "clip_frames": given.clip_frames, "stride": given.stride}
        dynkern.fit(given.folders, store=store, models=["blend"], **windows)
        clips, blend, resources = read_clips(store), make_kernel("blend"), Resources()
        shared = overlapping(clips)
        rows = np.sort(np.random.default_rng(0).permutation(len(clips))[: given.queries])
        exact = ClipSpace(clips, blend, resources).nearest(10, clips.subset(rows), shared[rows])
        for scanned in given.scanned or [cells.MIN_SCANNED_VECTORS]:
            cells.MIN_SCANNED_VECTORS = scanned
            quick = ClipSpace(clips, blend, resources, is_large=True).nearest(10, None, shared)
            recall = (exact.index[:, :, None] == quick.index[rows, None]).any(axis=2).mean()
            scanned = cells.MIN_SCANNED_VECTORS
            print(f"{len(clips):,} windows, {scanned:,} scanned: recall at 10 is {recall:.3f}")


if __name__ == "__main__":
    main()

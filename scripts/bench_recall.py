"""How many of a window's ten nearest the shortlist finds, on real video.

python scripts/bench_recall.py FOLDER... [--clip-frames 24] [--stride 3]

Windows that overlap the query count for neither side.
"""

import argparse
import tempfile

import numpy as np

import dynkern
from dynkern.compute.resources import Resources
from dynkern.kernels.table import make_kernel
from dynkern.neighbors.nearest import nearest, overlapping
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--clip-frames", type=int, default=24)
    parser.add_argument("--stride", type=int, default=3)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--store", help="keep the fitted windows here")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store, windows = (
            given.store or folder,
            {"clip_frames": given.clip_frames, "stride": given.stride},
        )
        dynkern.fit(given.folders, store=store, split="windows", **windows)
        clips = Clips.read(DiskStore.at(store))
        queries = np.sort(np.random.default_rng(0).permutation(len(clips))[: given.queries])
        sketches, barred = clips.models.load(["sketch"])["sketch"], overlapping(clips)[queries]
        job = make_kernel("blend"), clips.models[queries], clips.models, 10, Resources()
        exact, quick = (
            nearest(*job, sides, barred).index for sides in (None, (sketches[queries], sketches))
        )
    recall = (exact[:, :, None] == quick[:, None]).any(axis=2).mean()
    print(f"{len(clips):,} windows, {len(queries)} queries: recall at 10 is {recall:.3f}")


if __name__ == "__main__":
    main()

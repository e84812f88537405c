"""Make the reference R of `dynkern vectors` from the sample clips.

python scripts/make_tangent_reference.py data/clips dynkern/models/tangent_reference.npy

R is the log-Euclidean mean of the clips' M and of their mirror images', so it favours neither left
nor right. It is a constant of the product: whoever replaces it raises REFERENCE_VERSION.
"""

import argparse
import tempfile

import numpy as np

import dynkern
from dynkern.models.table import mirror
from dynkern.models.tangent import factors, logarithms, matrix_function
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("clips", help="a folder of videos")
    parser.add_argument("output", help="a .npy file")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dynkern.fit(given.clips, store=folder)
        clips = Clips.read(DiskStore.at(folder))
        models = clips.models.load(["blend/gaussian"])
    both = [side["blend/gaussian"] for side in (models, mirror(models, clips.manifest.settings))]
    mean = logarithms(factors(np.concatenate(both))).mean(axis=0)
    np.save(given.output, matrix_function(np.exp, mean))


if __name__ == "__main__":
    main()

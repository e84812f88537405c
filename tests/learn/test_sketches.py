import numpy as np
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist, pdist, squareform

import dynkern
from dynkern.compute.resources import Resources
from dynkern.kernels.base import DivergenceKernel, Sketch
from dynkern.kernels.blend import BlendKernel, gaussian_sketches
from dynkern.kernels.table import KERNELS
from dynkern.linalg.gaussians import border, pack
from dynkern.neighbors.space import ClipSpace
from tests.support import KINDS, SIZE, wave


def test_sketches_of_frames_shortlist_the_blends_nearest():
    arrays = [wave(kind, seed, frames=12) for kind in KINDS for seed in range(4)]
    clips = dynkern.Collection.from_arrays(arrays, models="blend", size=SIZE, jobs=1)
    exact, rough = (
        clips.gram(distance=True).matrix,
        squareform(pdist(ClipSpace(clips._clips, BlendKernel(), Resources()).sketches)),
    )
    for nearest, shortlist in zip(exact.argsort()[:, 1], rough.argsort()[:, 1:4], strict=True):
        assert nearest in shortlist


def test_sketches_of_features_are_apart_by_their_means_and_roots():
    a, b = np.random.default_rng(0).normal(size=(2, 30, 3))
    gaussians = np.stack([pack(border(rows.mean(axis=0), np.cov(rows.T))) for rows in (a, b)])
    roots = sqrtm(np.cov(a.T)) - sqrtm(np.cov(b.T))
    expected = np.linalg.norm([*(a - b).mean(axis=0), *roots.ravel()])
    np.testing.assert_allclose(pdist(gaussian_sketches(gaussians)), expected, rtol=0.01)


class Backdrop(DivergenceKernel):
    """A toy kernel on mean frames, which counts the pairs that it compares."""

    name, advice, models = "backdrop", "", ("pixels",)
    sketch = (Sketch("pixels/mean", lambda means: means[:, ::2], cache="backdrops"),)
    pairs = 0

    def prepare(self, models):
        return {"mean": models["pixels/mean"]}

    def compare(self, left, right):
        Backdrop.pairs += len(left["mean"]) * len(right["mean"])
        return cdist(left["mean"], right["mean"], "sqeuclidean")

    def pair_bytes(self, prepared):
        return 8


def test_a_new_kernel_is_shortlisted_by_its_own_sketch(monkeypatch):
    arrays = [level**2 + 0.1 * wave(frames=6) for level in np.linspace(0.1, 0.9, 40)]
    clips = dynkern.Collection.from_arrays(arrays, models="pixels", size=SIZE, order=2, jobs=1)
    monkeypatch.setitem(KERNELS, "backdrop", Backdrop)
    monkeypatch.setattr("dynkern.neighbors.space.LARGE_CLIPS", 10)
    monkeypatch.setattr("dynkern.neighbors.space.SHORTLIST_CLIPS", 4)
    shortlisted, pairs = clips.outliers(kernel="backdrop", jobs=1), Backdrop.pairs
    assert shortlisted == clips.outliers(kernel="backdrop", exact=True)
    assert pairs == 40 * 27  # three times the nine neighbours that a score needs

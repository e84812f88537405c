import numpy as np
from scipy.linalg import sqrtm
from scipy.spatial.distance import pdist, squareform

import dynkern
from dynkern.kernels.blend import Blend
from dynkern.linalg.gaussians import border, pack
from dynkern.neighbors.sketches import sketch, sketches
from tests.support import KINDS, SIZE, wave


def test_sketches_of_frames_shortlist_the_blends_nearest():
    arrays = [wave(kind, seed, frames=12) for kind in KINDS for seed in range(4)]
    clips = dynkern.Collection.from_arrays(arrays, models="blend", size=SIZE, jobs=1)
    exact, rough = (
        clips.gram(distance=True).matrix,
        squareform(pdist(sketches(clips._clips, Blend()))),
    )
    for nearest, shortlist in zip(exact.argsort()[:, 1], rough.argsort()[:, 1:4], strict=True):
        assert nearest in shortlist


def test_sketches_of_features_are_apart_by_their_means_and_roots():
    a, b = np.random.default_rng(0).normal(size=(2, 30, 3))
    gaussians = np.stack([pack(border(rows.mean(axis=0), np.cov(rows.T))) for rows in (a, b)])
    roots = sqrtm(np.cov(a.T)) - sqrtm(np.cov(b.T))
    expected = np.linalg.norm([*(a - b).mean(axis=0), *roots.ravel()])
    np.testing.assert_allclose(pdist(sketch(gaussians)), expected, rtol=0.01)

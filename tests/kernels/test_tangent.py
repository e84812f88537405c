import hashlib

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power, logm
from scipy.spatial.distance import cdist

from dynkern.kernels.blend import Tangent
from dynkern.linalg.gaussians import border, pack, unpack
from dynkern.models.tangent import REFERENCE_VERSION, reference, tangents
from tests.support import KINDS, compute, models_of, wave

pytestmark = pytest.mark.filterwarnings("ignore:logm result")  # of errors near 1e-13


def by_definition(mean, covariance, R):
    M = np.block([[covariance + np.outer(mean, mean), mean[:, None]], [mean[None], 1]])
    root = fractional_matrix_power(R, -0.5)
    L = logm(root @ M @ root).real
    return [L[i, j] * (1 if i == j else 2**0.5) for i in range(len(L)) for j in range(i, len(L))]


def test_vectors_of_frames_follow_the_definition_and_give_the_kernels_distance():
    models = models_of([wave(kind, frames=12) for kind in KINDS])
    gaussians = models.arrays["blend/gaussian"]
    B = unpack(gaussians).astype(float)
    expected = [by_definition(one[-1, :-1], one[:-1, :-1], reference()) for one in B]
    np.testing.assert_allclose(tangents(gaussians), expected, atol=1e-7)
    D = compute(Tangent(), models, distance=True)
    np.testing.assert_allclose(D, cdist(expected, expected), atol=1e-6)


@pytest.mark.parametrize("size", [1, 40])
def test_the_reference_of_features_is_the_identity(size):
    rows = np.random.default_rng(0).normal(1, 2, (200, size))
    mean, covariance = rows.mean(axis=0), np.atleast_2d(np.cov(rows.T))
    found = tangents(pack(border(mean, covariance))[None])[0]
    np.testing.assert_allclose(found, by_definition(mean, covariance, np.eye(size + 1)), atol=1e-9)


def test_a_huge_mean_loses_no_small_variance():
    found = tangents(pack(border(np.array([1e5, 0]), np.diag([1e-3, 1e-4])))[None])[0]
    diagonal = found[[0, 3, 5]]
    assert diagonal.sum() == pytest.approx(np.log(1e-7), abs=1e-3)  # ln det M = ln det Σ


def test_a_new_reference_has_a_new_version():
    digest = hashlib.sha256(reference().tobytes()).hexdigest()[:12]
    assert (REFERENCE_VERSION, digest) == (1, "94b7c7738a49")

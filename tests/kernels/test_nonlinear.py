from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dynkern.kernels.table import make_kernel
from dynkern.linalg.arma import fit_arma
from tests.kernels import reference
from tests.support import compute, models_of, wave

CLIPS = [wave(kind, 4, frames=20) for kind in ("across", "down", "quick")]


@pytest.mark.parametrize("center", [True, False])
@pytest.mark.parametrize("options", [{}, {"start": "stationary"}, {"background": False}])
def test_a_linear_base_gives_the_trace_kernel(center, options):
    models = models_of(CLIPS, center=center)
    options = {"lambda_": 0.9, "start": "first"} | options
    models.arrays["pixels/r"] *= 0  # rebuilt frames have no pixel noise
    expected = compute(make_kernel("trace", **options), models)
    K = compute(make_kernel("nonlinear", base="linear", **options), models)
    np.testing.assert_allclose(K, expected, atol=1e-5 * expected.max())


def test_an_rbf_gives_the_trace_kernel_of_explicit_features():
    models, kernel = models_of(CLIPS), make_kernel("nonlinear", landmarks=20, width=0.15)
    parts = (models.arrays[f"pixels/{name}"] for name in ("mean", "C", "states"))
    frames = np.vstack([b + X.astype(float) @ C.T for b, C, X in zip(*parts, strict=True)])
    K = np.exp(-cdist(frames, frames, "sqeuclidean") / (2 * 192 * 0.15**2))
    systems = []
    for features in np.split(np.linalg.cholesky(K), 3):
        arma, _ = fit_arma(features, np.arange(20) > 0, 4)
        systems.append(SimpleNamespace(**vars(arma), b=arma.mean))
    expected = [[np.trace(reference.cross_moment(a, b, kernel)) for b in systems] for a in systems]
    np.testing.assert_allclose(compute(kernel, models), expected, atol=1e-5)

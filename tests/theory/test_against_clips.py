"""The library and the batched kernels on stored clips are separate code for the same numbers."""

import numpy as np
import pytest

from dynkern.basics.arrays import stack
from dynkern.kernels.table import make_kernel
from dynkern.linalg.arma import fit_arma
from dynkern.models.arma import arma_arrays
from dynkern.theory import systems

CLIPS = np.random.default_rng(0).normal(size=(3, 40, 12)).cumsum(axis=1) / 10 + 0.5


def both_ways(name, function, **options):
    models = [arma_arrays(fit_arma(Y, np.arange(40) > 0, 4)[0], "pixels", 4) for Y in CLIPS]
    kernel = make_kernel(name, **options)
    prepared = kernel.prepare(stack(models))
    fitted = [systems.System.fit(Y, order=4) for Y in CLIPS]
    library = np.array([[function(a, b, **options) for b in fitted] for a in fitted])
    return library, kernel.compare(prepared, prepared)


@pytest.mark.parametrize("noise", ["shared", "independent"])
@pytest.mark.parametrize("start", ["first", "stationary"])
@pytest.mark.parametrize("background", [True, False])
def test_trace(noise, start, background):
    options = {"lambda_": 0.3, "noise": noise, "start": start, "background": background}
    library, batched = both_ways("trace", systems.trace_kernel, **options)
    assert library == pytest.approx(batched, abs=1e-5 * library.max())


def test_martin():
    library, batched = both_ways("martin", systems.martin_distance)
    assert library**2 == pytest.approx(batched, abs=1e-3)

import sys

import numpy as np
import pytest

import dynkern
from dynkern.compute.resources import Resources, gpu
from dynkern.kernels.table import KERNELS, make_kernel, suits
from dynkern.neighbors.shortlist import rerank
from tests.compute import fake_cupy
from tests.support import KINDS, compute, models_of, wave


@pytest.fixture(scope="module")
def models():
    return models_of([*(wave(kind, seed) for seed, kind in enumerate(KINDS)), wave(frames=3)])


@pytest.fixture(params=["stand-in", "real"])
def _cupy(request, monkeypatch):
    if request.param == "stand-in":
        monkeypatch.setitem(sys.modules, "cupy", fake_cupy.module())
        return
    try:
        gpu()
    except dynkern.DynkernError:
        pytest.skip("there is no GPU")


@pytest.mark.usefixtures("_cupy")
def test_the_device_gives_the_cpus_values(models):
    frames, series = models, models_of([wave(seed=seed)[:, 0] for seed in range(4)])
    for kernel in map(make_kernel, KERNELS):
        models = frames if suits(kernel, features=None) else series
        expected = compute(kernel, models, distance=True)
        found = compute(kernel, models, distance=True, device="cuda")
        np.testing.assert_allclose(found, expected, rtol=1e-3, err_msg=kernel.name)
        listed = rerank(kernel, models, None, np.tile([1, 2], (4, 1)), Resources(device="cuda"))
        np.testing.assert_allclose(listed, expected[:, 1:3], rtol=1e-3, err_msg=kernel.name)


def test_a_shortlist_waits_for_the_device_once_for_many_rows(models, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", fake_cupy.module())
    waits, get = [], fake_cupy.Device.get
    monkeypatch.setattr(fake_cupy.Device, "get", lambda array: waits.append(1) or get(array))
    rerank(make_kernel("blend"), models, None, np.tile([1, 2], (4, 1)), Resources(device="cuda"))
    assert len(waits) == 1


@pytest.mark.parametrize(
    ("cupy", "remedy"), [(None, "`gpu` extra"), (fake_cupy.module(usable=False), "nvidia-smi")]
)
def test_no_gpu_is_an_error_even_when_the_matrix_is_cached(waves, cli, monkeypatch, cupy, remedy):
    cli("gram", "--kernel", "trace")
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    result = cli("gram", "--kernel", "trace", "--device", "cuda")
    assert result.status == 1
    assert remedy in result.err

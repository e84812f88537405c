"""The library and the batched kernels on stored clips are separate code for the same numbers."""

from dataclasses import asdict
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy.linalg import logm, sqrtm
from scipy.signal import lfilter
from scipy.spatial import distance

from dynkern.basics.arrays import stack
from dynkern.basics.errors import UsageError
from dynkern.kernels.table import KERNELS, make_kernel
from dynkern.linalg.gaussians import unpack
from dynkern.models.tangent import reference
from dynkern.theory import matrices, sets, systems
from dynkern.theory.features import Rbf
from tests.support import KINDS, fit_models, wave

ORDER, LENGTH = 4, 40


class Clip(NamedTuple):
    rows: np.ndarray
    system: systems.System  # fitted by the library
    stored: dict[str, np.ndarray]


def make_rows(kind, random):
    """Both `few` and `scalar` reach the order by delays, and `growing` is left unstable."""
    if kind == "frames":
        return wave(random.choice(list(KINDS)), random.integers(99))
    noise = random.normal(size=(LENGTH, {"many": 12, "few": 2}.get(kind, 1)))
    pole = 1.1 if kind == "growing" else 0.8
    return (0.5 + lfilter([0.1], [1, -pole, 0.3 * (pole < 1)], noise, axis=0)).astype(np.float32)


@cache
def fitted(kind):
    random, stabilize = np.random.default_rng(0), "none" if kind == "growing" else "all"
    series = [make_rows(kind, random) for _ in range(3)]
    only = ["blend", "bag", "pixels", "patches", "series"]
    clips = []
    for frames in series:
        rows = frames.reshape(len(frames), -1)
        system = systems.System.fit(rows, order=ORDER, stabilize=stabilize)
        clips.append(
            Clip(rows, system, fit_models(frames, only=only, order=ORDER, stabilize=stabilize))
        )
    return stack([clip.stored for clip in clips]), clips


def on_systems(function):
    def counterpart(a, b, view, weight=None, **options):
        pair = (clip.system if view == "pixels" else patch_system(clip.stored) for clip in (a, b))
        return float(function(*pair, **options, **({"W": weight} if weight else {})))

    return counterpart


def patch_system(stored):
    parts = {name: stored[f"patches/{name}"] for name in ("A", "x0", "C", "Q", "P")}
    return systems.System(**parts, R=stored["patches/r"])


def nonlinear(a, b, view, base, width, landmarks, **options):
    """The clips' frames are those that their states rebuild. Grain and remainder do not count."""
    kappa, lifted = Rbf(width * a.rows.shape[1] ** 0.5), []
    for stored in (a.stored, b.stored):
        Y = stored["pixels/mean"] + stored["pixels/states"].astype(float) @ stored["pixels/C"].T
        basis = Y[np.linspace(0, len(Y) - 1, landmarks).round().astype(int)]
        lifted.append(
            systems.FeatureSystem.fit(Y, kappa=kappa, basis=basis, order=ORDER, center=True)
        )
    return float(systems.compound_kernel(*systems.linearize(*lifted), q=1, **options))


def gaussian(packed):
    bordered = unpack(packed)
    return sets.Gaussian(bordered[-1, :-1], bordered[:-1, :-1])


def blend(a, b):
    if "patches/A" not in a.stored:
        return sets.bhattacharyya_kernel(*(sets.Gaussian.fit(c.rows, eta=1e-4) for c in (a, b)))
    return sets.bhattacharyya_kernel(*(gaussian(c.stored["blend/gaussian"]) for c in (a, b)))


def bhattacharyya(a, b):
    bags = (map(sets.Gaussian, c.stored["bag/mean"], c.stored["bag/covariance"]) for c in (a, b))
    return np.prod(list(map(sets.bhattacharyya_kernel, *bags)))


def tangent(a, b):
    def logarithm(clip):
        g = gaussian(clip.stored["blend/gaussian"])
        M = np.outer(*[np.append(g.mean, 1)] * 2) + np.pad(g.covariance, (0, 1))
        root = np.linalg.inv(sqrtm(reference())) if "patches/A" in clip.stored else np.eye(len(M))
        return logm(root @ M @ root).real

    return matrices.trace_kernel(logarithm(a), logarithm(b))


def series(a, b, background):
    def shrunk(clip):
        g = sets.Gaussian.fit(clip.rows)
        return sets.Gaussian(g.mean, 0.9 * g.covariance + 0.1 * np.diag(g.covariance.diagonal()))

    k, gap = a.rows.shape[1], a.stored["series/dynamics"] - b.stored["series/dynamics"]
    B = max(sets.bhattacharyya_divergence(shrunk(a), shrunk(b)) - k * (k + 3) / 8 / LENGTH, 0)
    return np.exp(-matrices.trace_kernel(gap, gap) - background * 0.2 * B / (B + 0.15 * k))


def cosine(a, b):
    return 1 - distance.cosine(*(np.float64(clip.stored["given/vector"]) for clip in (a, b)))


def joint(a, b, vector_weight):
    return blend(a, b) ** (1 - vector_weight) * np.exp(-2 * vector_weight * (1 - cosine(a, b)))


# A kernel's value between two Clips, given its options. A new kernel needs one, and some CASES.
COUNTERPARTS = {
    "blend": blend,
    "tangent": tangent,
    "series": series,
    "bhattacharyya": bhattacharyya,
    "trace": on_systems(systems.trace_kernel),
    "martin": on_systems(systems.subspace_kernel),
    "cepstral": on_systems(systems.cepstral_kernel),
    "determinant": on_systems(systems.determinant_kernel),
    "compound": on_systems(systems.compound_kernel),
    "fredholm": on_systems(systems.fredholm_kernel),
    "nonlinear": nonlinear,
    "cosine": cosine,
    "joint": joint,
}
TRAJECTORIES = (
    {"start": "first"},
    {"start": "stationary", "background": False, "lambda_": 0.3},
    {"start": "stationary", "background": True, "noise": "independent"},
)
ON_PATCHES = ("trace", "martin", "cepstral", "determinant", "compound", "fredholm")
CASES = [
    *((name, kind, {}) for name in ("blend", "tangent") for kind in ("frames", "many")),
    *(("bhattacharyya", kind, {}) for kind in ("frames", "many")),
    *(("series", kind, {"background": on}) for kind in ("many", "scalar") for on in (True, False)),
    *(
        (name, kind, options | ({"q": 2} if name == "compound" else {}))
        for name in ("trace", "determinant", "compound", "fredholm")
        for kind in ("many", "few")
        for options in TRAJECTORIES
    ),
    *(("trace", kind, options) for kind in ("frames", "scalar") for options in TRAJECTORIES),
    *(("nonlinear", "many", options | {"landmarks": 8}) for options in TRAJECTORIES),
    *((name, kind, {}) for name in ("martin", "cepstral") for kind in ("many", "few", "scalar")),
    *((name, "many", {"weight": tuple(np.linspace(0.1, 2, 12))}) for name in ("trace", "compound")),
    *((name, "frames", {"view": "patches"}) for name in ON_PATCHES),
    ("cosine", "scalar", {}),
    ("joint", "frames", {"vector_weight": 0.3}),
    ("cepstral", "growing", {"lambda_": 0.3}),
    ("trace", "growing", {}),
]


def assert_agrees(name, kind, options):
    (arrays, clips), kernel = fitted(kind), make_kernel(name, **options | {"normalize": False})
    prepared = kernel.prepare(arrays)
    own = kernel.own(prepared)
    batched = kernel.values(kernel.compare(prepared, prepared), own[:, None], own)
    keywords = {key: value for key, value in asdict(kernel).items() if key != "normalize"}
    library = np.array([[COUNTERPARTS[name](a, b, **keywords) for b in clips] for a in clips])
    assert library.all()
    np.testing.assert_allclose(batched, library, rtol=1e-3)


def test_every_kernel_of_the_table_is_checked():
    assert set(KERNELS) == set(COUNTERPARTS) == {name for name, _, _ in CASES}


@pytest.mark.filterwarnings("ignore:logm result may be inaccurate")
@pytest.mark.parametrize(("name", "kind", "options"), CASES)
def test_a_kernel_equals_its_counterpart(name, kind, options):
    assert_agrees(name, kind, options)


@pytest.mark.parametrize("name", ["trace", "cepstral", "determinant", "fredholm"])
def test_a_diverging_sum_is_refused_with_a_rate_that_gives_the_right_number(name):
    with pytest.raises(UsageError, match=r"pole of size 1\.1.* diverges") as caught:
        assert_agrees(name, "growing", {"lambda_": 0.1})
    rate = str(caught.value).split("needs lambda_=")[1].split()[0]
    assert_agrees(name, "growing", {"lambda_": float(rate)})


def test_martin_refuses_a_model_that_is_not_stable():
    with pytest.raises(UsageError, match="stabilize='unstable'"):
        assert_agrees("martin", "growing", {})

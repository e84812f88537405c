"""What every registered kernel promises, in every view."""

import re

import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.compute.models import LoadedModels
from dynkern.kernels.table import KERNELS, describe, make_kernel, option_names, suits, title
from tests.support import KINDS, compute, models_of, wave

VARIANTS = [
    *(make_kernel(name) for name in KERNELS if suits(make_kernel(name), features=None)),
    *(make_kernel(name, view="patches") for name in KERNELS if "view" in option_names(name)),
    make_kernel("trace", noise="independent", normalize=True),
    make_kernel("trace", start="stationary", background=False, lambda_=0.01),
]
MOVING = [wave(kind, 10 * number + i) for number, kind in enumerate(KINDS) for i in range(3)]
ODD = {
    "still": np.repeat(wave(seed=77)[:1], 20, axis=0),
    "black": 0 * wave(),
    "two frames": wave("quick", 78, frames=2),
    "three frames": wave("down", 79, frames=3),
    "unstable": (wave(seed=80)[0] * 1.1 ** np.arange(-30, 0)[:, None, None]).astype(np.float32),
}


@pytest.fixture(params=VARIANTS, ids=title)
def kernel(request):
    return request.param


@pytest.fixture(scope="module")
def models():
    return models_of([*MOVING, *ODD.values(), MOVING[0]])


def normalised(K):
    scale = np.sqrt(np.where(K.diagonal() > 0, K.diagonal(), 1))
    return K / scale / scale[:, None]


def assert_same_distances(D, E):
    np.testing.assert_allclose(D**2, E**2, rtol=1e-3, atol=1e-4 * np.median(E) ** 2)


def test_distances_are_finite_and_symmetric(kernel, models):
    D = compute(kernel, models, distance=True)
    assert np.isfinite(D).all()
    assert (D >= 0).all()
    assert (D == D.T).all()
    assert_same_distances(compute(kernel, models, models, distance=True), D)


def test_an_exact_copy_is_at_distance_zero(kernel, models):
    D = compute(kernel, models, distance=True)
    assert D[0, -1] == 0
    assert not D.diagonal().any()
    assert D[0, 1:9].all()


def test_definite_where_claimed(kernel, models):
    K = compute(kernel, models if kernel.definite else models[:9])
    assert np.isfinite(K).all()
    assert np.linalg.eigvalsh(normalised(K)).min() > -1e-5


def test_values_depend_on_the_pair_alone(kernel, models):
    D = compute(kernel, models, distance=True)
    some = np.array([11, 7, 2, 4])
    assert_same_distances(compute(kernel, models[some], distance=True), D[np.ix_(some, some)])
    assert_same_distances(compute(kernel, models, distance=True, memory="1M", jobs=3), D)


def test_the_state_basis_does_not_matter(kernel, models):
    plain = models[:9]
    arrays, random = dict(plain.arrays), np.random.default_rng(0)
    for view in ("pixels", "patches"):
        n = arrays[f"{view}/A"].shape[1]
        R = np.linalg.qr(random.normal(size=(9, n, n)))[0]
        arrays |= {f"{view}/{name}": R.mT @ arrays[f"{view}/{name}"] @ R for name in "AQP"}
        arrays[f"{view}/C"] = (arrays[f"{view}/C"] @ R).astype(np.float32)
        arrays[f"{view}/x0"] = np.einsum("ia,iab->ib", arrays[f"{view}/x0"], R)
        states = (X @ turn for X, turn in zip(arrays[f"{view}/states"], R, strict=True))
        arrays[f"{view}/states"] = np.fromiter(states, object)
    turned = LoadedModels(arrays, plain.digests)
    expected = compute(kernel, plain, distance=True)
    assert_same_distances(compute(kernel, turned, distance=True), expected)


def test_padding_to_a_higher_order_changes_nothing(kernel):
    short = [wave(kind, 5, frames=5) for kind in KINDS]  # of rank 4, whatever is asked
    low, high, other = models_of(short, 4), models_of(short, 7), models_of(MOVING[:4], 4)
    expected = compute(kernel, low, other, distance=True)
    assert_same_distances(compute(kernel, high, other, distance=True), expected)
    assert_same_distances(compute(kernel, other, high, distance=True), expected.T)


def test_odd_clips_are_not_everyones_nearest(kernel, models):
    D = compute(kernel, models[:-1], distance=True)
    np.fill_diagonal(D, np.inf)
    nearest = D[:9].argmin(axis=1)
    assert np.bincount(nearest, minlength=14)[9:].max() <= 3


def test_a_kernel_survives_its_description(kernel):
    assert make_kernel(**describe(kernel)) == kernel


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("martin", {"lambda_": 0.5}, "no use for --lambda.*--kernel trace"),
        ("blend", {"background": False}, "no use for --no-background"),
        ("trace", {"q": 2}, "--kernel compound"),
        ("trace", {"lambda_": 0}, "least that works is 0.0001"),
        ("trace", {"lambda_": float("nan")}, "Choose a value from"),
        ("trace", {"view": "patches", "weight": [1]}, "Drop --weight"),
        ("Trace", {}, "Choose from blend"),
    ],
)
def test_a_wrong_option_names_the_remedy(name, options, message):
    with pytest.raises(UsageError) as caught:
        make_kernel(name, **options)
    assert re.search(message, caught.value.message.for_shell)
    assert "--" not in str(caught.value)

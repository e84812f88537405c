import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from dynkern.basics.arrays import stack
from dynkern.kernels.bhattacharyya import Bhattacharyya
from dynkern.kernels.blend import BlendKernel
from dynkern.linalg.gaussians import unpack
from dynkern.models import fields
from dynkern.models.blend import shots
from dynkern.models.derivatives import along_t
from dynkern.models.table import mirror
from dynkern.models.working import working_size
from dynkern.video.settings import FitSettings
from tests.models.definitions import direct_bag, direct_patches
from tests.support import fit_models

KERNELS = pytest.mark.parametrize("kernel", [BlendKernel(), Bhattacharyya()], ids=lambda k: k.name)


def drifting(speed=(0.5, 0.0), seed=0, count=30, shape=(24, 32), grain=2.0):
    """A random texture that slides by `speed` pixels a frame, in x and y."""
    random = np.random.default_rng(seed)
    picture = gaussian_filter(random.normal(size=shape), grain, mode="wrap")
    fy, fx = np.fft.fftfreq(shape[0])[:, None], np.fft.fftfreq(shape[1])
    turn = np.arange(count)[:, None, None] * (speed[0] * fx + speed[1] * fy)
    frames = np.fft.ifft2(np.fft.fft2(picture / picture.std()) * np.exp(-2j * np.pi * turn)).real
    return (0.5 + 0.12 * frames + random.normal(0, 0.002, frames.shape)).clip(0, 1).astype("f4")


def fit(frames, rate=25.0, breaks=()):
    follows = ~np.isin(np.arange(len(frames)), [0, *breaks])
    arrays = fit_models(frames, follows, rate, only=("bag", "blend", "patches"))
    return {name: a for name, a in arrays.items() if not name.endswith(("states", "follows"))}


def mirror_motion(models):
    return mirror(models, FitSettings())


def table(kernel, *models):
    prepared = kernel.prepare(stack(models))
    return kernel.compare(prepared, prepared)


def in_pixels(model, name):
    """A matrix of the patch model, free of its basis."""
    return model["patches/C"] @ model[f"patches/{name}"] @ model["patches/C"].T


def test_the_bag_is_its_definition():
    frames = drifting()
    mean, covariance = direct_bag(frames)
    model = fit(frames)
    np.testing.assert_allclose(model["bag/mean"], mean, atol=1e-5)
    np.testing.assert_allclose(model["bag/covariance"], covariance, atol=2e-6)


def test_the_patch_model_is_its_definition():
    frames = drifting(grain=0.8) + np.random.default_rng(1).normal(0, 0.05, (30, 24, 32))
    model, direct = fit(frames), direct_patches(frames)
    for name in "AQP":
        expected = direct["C"] @ direct[name] @ direct["C"].T
        np.testing.assert_allclose(in_pixels(model, name), expected, atol=1e-3 * expected.max())
    assert model["patches/r"] == pytest.approx(direct["r"], rel=1e-4)


def test_nothing_crosses_a_break():
    """Then the order of the runs cannot matter."""
    first, second = drifting(seed=1), drifting((0, 0.8), seed=2)
    one, other = (fit(np.vstack(runs), breaks=[30]) for runs in ((first, second), (second, first)))
    np.testing.assert_allclose(in_pixels(one, "A"), in_pixels(other, "A"), atol=1e-3)
    assert table(Bhattacharyya(), one, other)[0, 1] < 1e-6
    assert table(BlendKernel(), one, other)[0, 1] < 1e-6


def test_time_derivatives_and_lags_stay_within_runs():
    follows = np.array([False, True, True, False, False, True])
    frames = np.float32([0, 1, 4, 50, 100, 103]).reshape(6, 1, 1)
    assert along_t(frames, follows).ravel().tolist() == [1, 2, 3, 0, 3, 3]
    assert fields.shifted(follows, 2).tolist() == [2, 2, 2, 3, 5, 5]
    assert fields.shifted(follows, -1).tolist() == [0, 0, 1, 3, 4, 4]


def test_blur_agrees_with_scipy():
    frames = drifting(count=2, grain=0.5)
    expected = gaussian_filter(frames, (0, 1.5, 1.5))
    np.testing.assert_allclose(fields.blur(frames, 1.5), expected, atol=1e-5)


def test_flow_finds_the_true_speed():
    frames = drifting((0.4, -0.2))
    flow = fields.optical_flow(frames, np.gradient(frames, axis=0))
    np.testing.assert_allclose(np.median(flow, axis=(1, 2, 3)), [0.4, -0.2], rtol=0.2)


def test_bearings_point_at_the_motion():
    energy = np.full((1, 12, 16), 1e-6, np.float32)
    energy[0, 6, 8] = 1
    x, y = fields.bearing(energy, 3)[:, 0]
    assert min(x[6, 5], -x[6, 11], y[3, 8], -y[9, 8]) > 0.5


@pytest.mark.parametrize("shape", [(24, 32), (8, 8), (13, 27), (70, 95)])
def test_mirroring_a_model_is_fitting_the_mirrored_clip(shape):
    frames = drifting((0.6, 0.3), shape=shape, count=12) * np.linspace(0.5, 1, shape[1])
    original, expected = fit(frames), fit(frames[..., ::-1])
    mirrored = {name: array[0] for name, array in mirror_motion(stack([original])).items()}
    for kernel in BlendKernel(), Bhattacharyya():
        far, near = table(kernel, expected, original, mirrored)[0, 1:]
        assert near < 1e-4 < 1 < far
    np.testing.assert_allclose(in_pixels(mirrored, "P"), in_pixels(expected, "P"), atol=1e-5)
    first = [model["patches/C"] @ model["patches/x0"] for model in (mirrored, expected)]
    np.testing.assert_allclose(*first, atol=1e-3)


def test_a_mirror_passes_arrays_that_it_does_not_know():
    assert mirror_motion({"other": np.arange(3)})["other"].tolist() == [0, 1, 2]


@KERNELS
def test_motion_decides_and_the_picture_does_not(kernel):
    speeds = [(0.5, 0), (-0.5, 0), (0, 0.5), (1.5, 0)]
    D = table(kernel, *(fit(drifting(speeds[seed // 2], seed)) for seed in range(8)))
    np.fill_diagonal(D, np.inf)
    assert D.argmin(axis=1).tolist() == [1, 0, 3, 2, 5, 4, 7, 6]


@KERNELS
def test_empty_and_extreme_clips_are_finite_and_nobodys_neighbour(kernel):
    clips = [drifting((0.3 + 0.1 * seed, 0), seed) for seed in range(3)]
    flicker = np.indices(clips[0].shape).sum(axis=0) // 2 % 2
    odd = [0 * clips[0], 0 * clips[0] + 1, clips[0][[0] * 30], drifting(seed=9, count=2), flicker]
    D = table(kernel, *map(fit, clips + odd))
    assert np.isfinite(D).all()
    assert D[:3, :3].max() < D[:3, 3:].min()


def test_a_still_clip_has_no_patch_states():
    assert fit(drifting()[[0] * 50])["patches/order"] == 0


def test_cuts_and_flashes_end_shots_and_repeated_frames_do_not():
    frames = np.vstack([drifting(seed=1), drifting(seed=2)])
    frames[45] = 1
    assert [shot.start for shot in shots(frames)] == [0, 30, 45, 46]
    assert len(shots(drifting((2, 0)).repeat(3, axis=0))) == 1


def test_a_corrupt_frame_hardly_moves_the_blend():
    frames = drifting()
    corrupt = np.vstack([0 * frames[:1], frames])
    D = table(BlendKernel(), fit(frames), fit(corrupt), fit(drifting(seed=1)))
    assert D[0, 1] < 0.1 * D[0, 2]


def test_the_blend_allows_for_the_frame_rate():
    frames = drifting((0.3, 0), count=60)
    D = table(BlendKernel(), fit(frames, 30), fit(frames[::2], 15), fit(frames[::2], 30))
    assert D[0, 1] < 0.5 * D[0, 2]


@pytest.mark.parametrize(
    ("given", "used"),
    [((48, 64), (48, 64)), ((480, 640), (48, 64)), ((9, 31), (8, 32)), ((8, 38_400), (8, 384))],
)
def test_large_frames_are_modelled_small(given, used):
    assert working_size(*given) == used


@pytest.mark.parametrize("length", [1, 21, 40, 48])
def test_the_rows_of_feature_vectors_are_the_bag(length):
    rows = np.random.default_rng(0).normal(3, 2, (40, length)).astype(np.float32)
    models = stack([fit(rows)])
    covariance = np.cov(rows.T, ddof=0) + 1e-4 * np.eye(length)
    np.testing.assert_allclose(models["bag/mean"][0, 0], rows.mean(axis=0, dtype=float))
    np.testing.assert_allclose(models["bag/covariance"][0, 0], covariance)
    np.testing.assert_allclose(unpack(models["blend/gaussian"])[0, :-1, :-1], covariance)


@KERNELS
@pytest.mark.parametrize("unit", [1, 1e3, 1e30])
def test_long_feature_vectors_stay_small_and_keep_their_kinds(kernel, unit):
    random = np.random.default_rng(0)
    centres = random.normal(size=(2, 1000))
    clips = [unit * (centres[i // 2] + random.normal(0, 0.1, (20, 1000))) for i in range(4)]
    models = [fit(clip.astype(np.float32)) for clip in clips]
    D = table(kernel, *models)
    assert max(D[0, 1], D[2, 3]) < D[:2, 2:].min()
    assert models[0]["blend/gaussian"].nbytes < 12_000

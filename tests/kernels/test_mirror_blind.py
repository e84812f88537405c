import numpy as np
import pytest

from dynkern.basics.errors import UsageError
from dynkern.kernels.mirror_blind import MirrorBlind
from dynkern.kernels.table import KERNELS, make_kernel, title
from dynkern.models.table import MODELS
from tests.support import KINDS, SIZE, compute, models_of, wave

CLIPS = [wave(kind, seed, frames=24) for seed, kind in enumerate(KINDS)]
OF_FRAMES = [
    kernel
    for kernel in (*map(make_kernel, KERNELS), make_kernel("trace", view="patches", normalize=True))
    if all(MODELS[model].of_frames for model in kernel.models)
]


@pytest.fixture(scope="module")
def models():
    return models_of([*CLIPS, *(np.ascontiguousarray(clip[..., ::-1]) for clip in CLIPS)])


@pytest.mark.parametrize("kernel", OF_FRAMES, ids=title)
def test_the_distance_is_to_the_nearer_of_a_clip_and_its_flipped_frames(kernel, models):
    plain = compute(kernel, models, distance=True)
    expected = np.tile(np.minimum(plain[:3, :3], plain[:3, 3:]), (2, 2))
    blind = compute(MirrorBlind(inner=kernel, size=SIZE), models, distance=True)
    np.testing.assert_allclose(blind, expected, atol=0.02 * expected.max())


def test_a_mask_must_be_its_own_mirror_image():
    mask = np.zeros(SIZE[::-1])
    mask[:, :4] = 1
    with pytest.raises(UsageError, match="weight tells left from right"):
        MirrorBlind(inner=make_kernel("trace", weight=mask.ravel()), size=SIZE)
    both = make_kernel("trace", weight=(mask + mask[:, ::-1]).ravel())
    assert MirrorBlind(inner=both, size=SIZE).name == "trace"

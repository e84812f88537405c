"""The models of a clip that do not depend on where its pixels lie."""

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.linalg.gaussians import border, pack
from dynkern.models import bag, patches, sketch, tuples
from dynkern.models.blend import fit_blend
from dynkern.models.derivatives import resize
from dynkern.models.vectors import fit_vectors

WORKING_PIXELS = 64 * 48
# The most features that are modelled as they are, without a projection.
BAG_FEATURES, BLEND_FEATURES = 64, 48

_BAG, _BLEND = bag.MIRROR_SIGNS, tuples.MIRROR_SIGNS
# A mirror only changes the signs of these arrays. Those of feature vectors, which it leaves alone,
# differ in shape or in type.
MIRROR_SIGNS = {
    "bag/mean": np.tile(_BAG, (bag.SCALES, 1)),
    "bag/covariance": np.tile(np.outer(_BAG, _BAG), (bag.SCALES, 1, 1)),
    "blend/gaussian": pack(border(_BLEND, np.outer(_BLEND, _BLEND))),
    "sketch": sketch.SKETCH_SIGNS,
}


def fit_motion(frames: np.ndarray, follows: np.ndarray, rate: float) -> Arrays:
    """The bag, the patch model, the blend and its sketch, for frames (T, H, W) or rows (T, d)."""
    if frames.ndim == 2:
        mean, covariance = fit_vectors(frames, BAG_FEATURES)
        mean, covariance = mean[None], covariance[None]
        blend = fit_vectors(frames, BLEND_FEATURES)
        models = {"sketch": sketch.sketch_vectors(*blend)}
    else:
        follows = np.append(False, follows[1:])
        frames = resize(np.ascontiguousarray(frames, np.float32), *working_size(*frames.shape[1:]))
        mean, covariance = bag.fit_bag(frames, follows)
        blend = fit_blend(frames, follows, rate)
        models = {"sketch": sketch.sketch_video(*blend)}
        models |= patches.fit_patches(frames, follows).arrays("patches", patches.ORDER)
    models["blend/gaussian"] = pack(border(*blend))
    return models | {"bag/mean": mean, "bag/covariance": covariance}


def mirror_motion(models: Arrays) -> Arrays:
    """What `fit_motion` gives for a stack of clips once they are mirrored left to right."""
    mirrored = dict(models)
    for name, signs in MIRROR_SIGNS.items():
        array = models.get(name)
        if array is not None and (array.shape[1:], array.dtype) == (signs.shape, signs.dtype):
            mirrored[name] = array * signs
    if "patches/C" in models:
        mirrored["patches/C"] = patches.mirror_directions(models["patches/C"])
    return mirrored


def working_size(height: int, width: int) -> tuple[int, int]:
    """About WORKING_PIXELS at most, with sides that patches and two halvings divide evenly."""
    shrink = min((WORKING_PIXELS / (height * width)) ** 0.5, 1)
    sides = 4 * np.rint([height * shrink / 4, width * shrink / 4])
    height, width = sides.clip(patches.SIDE, WORKING_PIXELS // patches.SIDE)
    return int(height), int(width)

"""The models of a clip that do not depend on where its pixels lie."""

import numpy as np

from dynkern.arrays import Arrays
from dynkern.models import bag, patches
from dynkern.models.derivatives import resize
from dynkern.models.vectors import fit_vectors, projection

WORKING_PIXELS = 64 * 48
SKETCH_LENGTH = 384


def fit_motion(frames: np.ndarray, follows: np.ndarray, rate: float) -> Arrays:
    """The bag, the patch model, the blend and its sketch, for frames (T, H, W) or rows (T, d)."""
    follows = np.append(False, follows[1:])
    if frames.ndim == 2:
        models = named("bag", *fit_vectors(frames, 64)) | named("blend", *fit_vectors(frames, 32))
    else:
        frames = np.ascontiguousarray(frames, np.float32)
        frames = resize(frames, *working_size(*frames.shape[1:]))
        gaussians = bag.fit_bag(frames, follows)
        models = named("bag", *gaussians) | named("blend", *gaussians)
        models |= patches.fit_patches(frames, follows).arrays("patches", patches.ORDER)
    return models | {"sketch": sketch(models["blend/mean"], models["blend/covariance"])}


def mirror_motion(models: Arrays) -> Arrays:
    """What `fit_motion` gives for a stack of clips once they are mirrored left to right."""
    mirrored = dict(models)
    for group in ("bag", "blend"):
        if f"{group}/mean" in models and models[f"{group}/mean"].shape[1] > 1:
            signs = bag.MIRROR_SIGNS
            mirrored[f"{group}/mean"] = models[f"{group}/mean"] * signs
            mirrored[f"{group}/covariance"] = models[f"{group}/covariance"] * np.outer(signs, signs)
    if "patches/C" in models:
        mirrored["patches/C"] = patches.mirror_directions(models["patches/C"])
    if "sketch" in models and "blend/mean" in models:
        pairs = zip(mirrored["blend/mean"], mirrored["blend/covariance"], strict=True)
        mirrored["sketch"] = np.stack([sketch(*pair) for pair in pairs])
    return mirrored


def working_size(height: int, width: int) -> tuple[int, int]:
    """About WORKING_PIXELS at most, with sides that patches and two halvings divide evenly."""
    shrink = min((WORKING_PIXELS / (height * width)) ** 0.5, 1)
    return max(4 * round(height * shrink / 4), 8), max(4 * round(width * shrink / 4), 8)


def named(group: str, mean: np.ndarray, covariance: np.ndarray) -> Arrays:
    return {f"{group}/mean": mean, f"{group}/covariance": covariance}


def sketch(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(covariance.astype(np.float64))
    log = (vectors * np.log(values)[:, None]) @ vectors.mT
    flat = np.append(log / 4, np.arcsinh(mean / np.sqrt(8 * values.mean(axis=1))[:, None]))
    if len(flat) > SKETCH_LENGTH:
        flat = flat @ projection(len(flat), SKETCH_LENGTH) * (len(flat) / SKETCH_LENGTH) ** 0.5
    return flat.astype(np.float16)

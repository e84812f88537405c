"""The blend: one Gaussian over the tuples of all of a clip's shots."""

from itertools import pairwise

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.linalg.gaussians import border, pack
from dynkern.linalg.ranks import usual_jumps
from dynkern.models.bag import gaussian
from dynkern.models.base import ClipModel, Field
from dynkern.models.shot import measure_shot
from dynkern.models.tuples import LENGTH, MIRROR_SIGNS, tuple_moments
from dynkern.models.vectors import RIDGE, fit_vectors
from dynkern.models.working import at_working_size, halve
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings

RATES = (10, 60)  # outside these, a file's rate says little about the pace of what it shows
MEAN_SCALE = 0.5  # means follow the lighting more than covariances do, so they count for less
MAX_FEATURES = 48  # Longer feature vectors are first projected to this length.


class Blend(ClipModel):
    name, version = "blend", 1
    arrays = (Field("blend/gaussian", np.floating),)

    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        if clip.frames.ndim == 2:
            mean, covariance = fit_vectors(clip.frames, MAX_FEATURES)
        else:
            mean, covariance = fit_blend(at_working_size(clip.frames), clip.follows, clip.rate)
        return {"blend/gaussian": pack(border(mean, covariance))}

    @classmethod
    def mirror(cls, name: str, stack: np.ndarray, settings: FitSettings) -> np.ndarray:
        return stack * pack(border(MIRROR_SIGNS, np.outer(MIRROR_SIGNS, MIRROR_SIGNS)))


def fit_blend(
    frames: np.ndarray, follows: np.ndarray, rate: float
) -> tuple[np.ndarray, np.ndarray]:
    """Mean (40,) and covariance (40, 40), for frames whose sides are even."""
    rate = float(np.clip(rate, *RATES))
    moments = [
        tuple_moments(measure_shot(frames[shot], np.append(False, follows[shot][1:]), rate))
        for shot in shots(frames)
    ]
    mean, covariance = gaussian(np.sum(moments, axis=0))
    covariance += RIDGE * np.eye(LENGTH)
    return (MEAN_SCALE * mean).astype(np.float32), covariance.astype(np.float32)


def shots(frames: np.ndarray) -> list[slice]:
    """Split at cuts, flashes and corrupt frames, whose one great change would drown all motion."""
    if len(frames) < 6:  # too few to say what is usual
        return [slice(0, len(frames))]
    jumps = np.abs(np.diff(halve(frames), axis=0)).mean(axis=(1, 2))
    cuts = np.flatnonzero(jumps > 3 * usual_jumps(jumps, 9) + 0.02) + 1
    return [slice(*ends) for ends in pairwise([0, *cuts, len(frames)])]

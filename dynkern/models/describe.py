"""Every model that a store keeps of one clip."""

import hashlib
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dynkern.basics.arrays import Arrays
from dynkern.models import patches
from dynkern.models.arma import fit_arma
from dynkern.models.derivatives import resize
from dynkern.models.motion import fit_motion, mirror_motion, working_size
from dynkern.models.track import fit_track

SAMPLED_PATCHES, SAMPLED_FRAMES = 24, 12


@dataclass(frozen=True)
class Description:
    arrays: Arrays
    order: int
    explained: float  # the share of the frames' variation that the states hold
    digest: int  # equal for clips that give equal models


def describe(
    frames: np.ndarray,
    times: np.ndarray,
    follows: np.ndarray,
    rate: float,
    order: int,
    center: bool,
) -> Description:
    """Fit frames (T, H, W) or feature vectors (T, d)."""
    arma, states = fit_arma(frames.reshape(len(frames), -1), follows, order, center)
    arrays = arma.arrays("pixels", order) | fit_motion(frames, follows, rate)
    arrays["pixels/states"] = np.pad(states, ((0, 0), (0, order - arma.order))).astype(np.float32)
    arrays["pixels/follows"], arrays["pixels/times"] = follows.astype(np.uint8), times
    arrays |= fit_track(frames)
    if frames.ndim == 3:
        arrays |= _patch_runs(frames, follows, arrays["patches/C"])

    held, lost = np.trace(arma.P), arma.r * len(arma.mean)
    digest = hashlib.sha256(np.ascontiguousarray(frames).data)
    digest.update(follows.tobytes() + f"{order} {center} {round(rate)}".encode())
    explained = float(held / (held + lost)) if arma.order else 1.0
    return Description(arrays, arma.order, explained, int.from_bytes(digest.digest()[:7]))


def _patch_runs(frames: np.ndarray, follows: np.ndarray, C: np.ndarray) -> Arrays:
    """States of a few patches, from lively to middling, for kernels that need real samples."""
    side, length = patches.SIDE, min(SAMPLED_FRAMES, len(frames))
    part = slice(first := (len(frames) - length) // 2, first + length)
    moving = resize(frames[part] - frames.mean(axis=0), *working_size(*frames.shape[1:]))
    grid = sliding_window_view(moving, (side, side), axis=(1, 2))[:, ::side, ::side]
    runs = grid.reshape(length, -1, side**2).swapaxes(0, 1)
    ranked = np.argsort(-np.einsum("ptm,ptm->p", runs, runs), kind="stable")
    chosen = ranked[np.linspace(0, len(ranked) // 2, SAMPLED_PATCHES, endpoint=False).astype(int)]
    steps = np.append(False, follows[part][1:])
    return {
        "patches/states": np.concatenate(runs[chosen] @ C).astype(np.float16),
        "patches/follows": np.tile(steps, SAMPLED_PATCHES).astype(np.uint8),
    }


def mirror(models: Arrays, size: tuple[int, int]) -> Arrays:
    """A stack of models of frames, as if their clips were flipped left to right."""
    flipped = np.arange(size[0] * size[1]).reshape(size[1], size[0])[:, ::-1].ravel()
    pixels = {
        name: models[name][:, flipped] for name in ("pixels/C", "pixels/mean") if name in models
    }
    return mirror_motion(models) | pixels

"""The patch model: every 8 × 8 patch, less its mean over time, is a run of one shared system."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dynkern.basics.arrays import Arrays, slices
from dynkern.linalg.arma import ROUNDING, Arma, stabilized
from dynkern.linalg.compiled import compiled
from dynkern.models.base import ClipModel, Field
from dynkern.models.pixels import arma_arrays, arma_fields
from dynkern.models.working import BLOCK_VOXELS, at_working_size
from dynkern.video.clip import Clip
from dynkern.video.settings import FitSettings

SIDE = 8
STRIDE = 4
ORDER = 16
# Products are summed in float32, which resolves no smaller ratio between two variances.
RESOLUTION = 1e-5
SAMPLED_PATCHES, SAMPLED_FRAMES = 24, 12


class Patches(ClipModel):
    name, version = "patches", 1
    arrays = (
        *arma_fields("patches"),
        Field("patches/states", np.float16, ragged=True),
        Field("patches/follows", np.uint8, ragged=True),
    )
    of_features = False

    def fit(self, clip: Clip, settings: FitSettings) -> Arrays:
        frames = at_working_size(clip.frames)
        arrays = arma_arrays(
            fit_patches(frames, clip.follows, settings.stabilize), "patches", ORDER
        )
        return arrays | sampled_runs(frames, clip.follows, arrays["patches/C"])

    @classmethod
    def mirror(cls, name: str, stack: np.ndarray, settings: FitSettings) -> np.ndarray:
        if name != "patches/C":  # the states, and so all else, stay as they are
            return stack
        return stack.reshape(len(stack), SIDE, SIDE, ORDER)[:, :, ::-1].reshape(stack.shape)


def sampled_runs(frames: np.ndarray, follows: np.ndarray, C: np.ndarray) -> Arrays:
    """States of a few patches, from lively to middling, for kernels that need real samples."""
    length = min(SAMPLED_FRAMES, len(frames))
    part = slice(first := (len(frames) - length) // 2, first + length)
    moving = frames[part] - frames.mean(axis=0)
    grid = plain_patches(moving)[:, :: SIDE // STRIDE, :: SIDE // STRIDE]
    runs = grid.reshape(length, -1, SIDE**2).swapaxes(0, 1)
    ranked = np.argsort(-np.einsum("ptm,ptm->p", runs, runs), kind="stable")
    chosen = ranked[np.linspace(0, len(ranked) // 2, SAMPLED_PATCHES, endpoint=False).astype(int)]
    steps = np.append(False, follows[part][1:])
    return {
        "patches/states": np.concatenate(runs[chosen] @ C).astype(np.float16),
        "patches/follows": np.tile(steps, SAMPLED_PATCHES).astype(np.uint8),
    }


def fit_patches(frames: np.ndarray, follows: np.ndarray, stabilize: str) -> Arma:
    """The runs start in different states, so x0 stands for them all: P^½ Cᵀ of a flat patch."""
    mean = frames.mean(axis=0, dtype=np.float64).astype(np.float32)
    scatter, count = np.zeros((SIDE**2, SIDE**2)), 0
    for Y in patch_rows(frames, mean):
        scatter += Y.T @ Y
        count += len(Y)
    variances, directions = np.linalg.eigh(scatter / count)
    variances, directions = variances[::-1], directions[:, ::-1]
    floor = max(RESOLUTION * variances[0], (ROUNDING * SIDE * np.abs(mean).max()) ** 2)
    order = min(ORDER, int((variances > floor).sum()))
    C, P = directions[:, :order], variances[:order]

    X = np.concatenate([Y @ C.astype(np.float32) for Y in patch_rows(frames, mean)])
    A, Q = fit_dynamics(X.reshape(len(frames), count // len(frames), order), follows, stabilize)
    r = max(variances[order:].sum() / SIDE**2, 0.0)
    return Arma(A, C, np.sqrt(P) * C.sum(axis=0) / SIDE, Q, np.diag(P), r, np.zeros(SIDE**2))


def patch_rows(frames: np.ndarray, mean: np.ndarray) -> Iterator[np.ndarray]:
    """Centred patches as rows of 64, frame after frame, a few frames at a time."""
    down, across = ((side - SIDE) // STRIDE + 1 for side in mean.shape)
    for block in slices(len(frames), BLOCK_VOXELS // mean.size):
        patches = np.empty((block.stop - block.start, down, across, SIDE, SIDE), np.float32)
        cut_patches(frames[block] - mean, patches)
        yield patches.reshape(-1, SIDE**2)


def plain_patches(frames: np.ndarray) -> np.ndarray:
    return sliding_window_view(frames, (SIDE, SIDE), axis=(1, 2))[:, ::STRIDE, ::STRIDE]


@compiled
def cut_patches(frames: np.ndarray, patches: np.ndarray) -> None:
    count, down, across = patches.shape[:3]
    for t in range(count):
        for i in range(down):
            for y in range(SIDE):
                for j in range(across):
                    for x in range(SIDE):
                        patches[t, i, j, y, x] = frames[t, STRIDE * i + y, STRIDE * j + x]


def fit_dynamics(
    X: np.ndarray, follows: np.ndarray, stabilize: str
) -> tuple[np.ndarray, np.ndarray]:
    """A and Q from states (T, runs, n), over the steps into frames that follow."""
    _, runs, order = X.shape
    steps = np.flatnonzero(follows)
    own = X.mT @ X
    before = own[steps - 1].sum(axis=0, dtype=np.float64)
    after = own[steps].sum(axis=0, dtype=np.float64)
    across = (X[1:].mT @ X[:-1])[steps - 1].sum(axis=0, dtype=np.float64)
    if order == 0:
        return before, after
    A = across @ np.linalg.pinv(before, rtol=RESOLUTION / 10, hermitian=True)
    A = stabilized(A, stabilize)
    Q = (after - A @ across.T - across @ A.T + A @ before @ A.T) / max(len(steps) * runs, 1)
    # The subtraction can round a perfectly predicted direction to below zero.
    values, vectors = np.linalg.eigh(Q)
    return A, (vectors * np.maximum(values, 0)) @ vectors.T

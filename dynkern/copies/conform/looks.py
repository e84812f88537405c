"""The look of a picture: its pattern of light and dark, with brightness and contrast taken out.

A grade, a fade or another encoding hardly changes a look. All functions take stacks of pictures,
of shape (..., height, width). Filters are matrix products, which is quickest at these sizes.
"""

from functools import lru_cache

import numpy as np

from dynkern.copies.stretch import WHOLE, Rect

BLUR_PIXELS = 0.5  # the Gaussian with which a picture is resampled, as a track's steps were
FAINT_GREY_LEVELS = 1.0  # contrast below this is mostly noise, and is not amplified
FAINT_SHARE = 0.3  # nor is contrast below this share of the whole picture's
MIN_MISFIT = 0.001  # two encodings of one picture differ by about this much


def resampled(pictures: np.ndarray, box: Rect, shape: tuple[int, int]) -> np.ndarray:
    """Part of each picture at a new height and width. A box whose left is past its right mirrors.

    Where the box reaches beyond the picture, the outermost pixels are repeated.
    """
    height, width = pictures.shape[-2:]
    down = resampler(height, box.top, box.bottom, shape[0])
    across = resampler(width, box.left, box.right, shape[1])
    return down @ pictures.astype(np.float32, copy=False) @ across.T


@lru_cache(64)
def resampler(length: int, start: float, end: float, size: int) -> np.ndarray:
    """The matrix that takes `length` pixels to `size`, which reach from `start` to `end` of 1."""
    pitch = (end - start) * length / size
    centres = (start * length + (np.arange(size) + 0.5) * pitch).clip(0.5, length - 0.5)
    return _gaussians(centres, length, BLUR_PIXELS * max(abs(pitch), 1))


def band_passed(pictures: np.ndarray, surround: float) -> np.ndarray:
    """Each pixel less the mean of its surroundings, a Gaussian of so many pixels."""
    return pictures - smoothed(pictures, surround)


def looks(pictures: np.ndarray, surround: float) -> np.ndarray:
    """Band-passed pictures divided by their local contrast: of about unit variance, unless flat."""
    detail = band_passed(pictures, surround)
    contrast = smoothed(detail * detail, 1.5 * surround)
    faint = FAINT_SHARE**2 * contrast.mean(axis=(-2, -1), keepdims=True) + FAINT_GREY_LEVELS**2
    return detail / np.sqrt(contrast + faint)


def smoothed(pictures: np.ndarray, pixels: float) -> np.ndarray:
    height, width = pictures.shape[-2:]
    rows = pictures.reshape(-1, width) @ _smoother(width, pixels).T
    return _smoother(height, pixels) @ rows.reshape(pictures.shape)


def patches(pictures: np.ndarray, side: int) -> np.ndarray:
    """(N, height, width) as (patch, N, pixel). Patches at the edges are filled up with zeros."""
    count, height, width = pictures.shape
    rows, columns = -(-height // side), -(-width // side)
    padded = np.zeros((count, rows * side, columns * side), np.float32)
    padded[:, :height, :width] = pictures
    blocks = padded.reshape(count, rows, side, columns, side).transpose(1, 3, 0, 2, 4)
    return blocks.reshape(rows * columns, count, side * side)


def misfits(ours: np.ndarray, theirs: np.ndarray, side: int) -> np.ndarray:
    """At [i, j], how unlike two looks are: near 0 for the same picture, and near 1 for unrelated.

    It is the geometric mean, over patches, of one less the correlation. So a title that hides some
    patches raises all misfits by one factor, and a small thing that moves still counts.
    """
    first, second = patches(ours, side), patches(theirs, side)
    weights = np.vecdot(second, second)[:, None, :] + 1e-6
    energy = np.vecdot(first, first)[:, :, None] + weights
    unlike = np.abs(1 - 2 * (first @ second.mT) / energy) + MIN_MISFIT
    return np.exp((weights * np.log(unlike)).sum(axis=0) / weights.sum(axis=0))


def part_of(box: Rect, part: Rect = WHOLE) -> Rect:
    """Where `part` of a picture lies, if the whole of it lies at `box`."""
    width, height = box.right - box.left, box.bottom - box.top
    left, right = box.left + part.left * width, box.left + part.right * width
    return Rect(left, box.top + part.top * height, right, box.top + part.bottom * height)


@lru_cache(256)
def _smoother(length: int, pixels: float) -> np.ndarray:
    return _gaussians(np.arange(length) + 0.5, length, pixels)


def _gaussians(centres: np.ndarray, length: int, pixels: float) -> np.ndarray:
    gaps = np.subtract.outer(centres / pixels, (np.arange(length) + 0.5) / pixels, dtype=np.float32)
    weights = np.exp(-0.5 * np.minimum(gaps * gaps, 40))  # smaller numbers would be slow denormals
    return weights / weights.sum(axis=1, keepdims=True)

"""The mask of `--weight`, as one weight a pixel."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.wording import Option
from dynkern.store.records import Manifest


def read_weights(mask: Any, manifest: Manifest) -> tuple[float, ...]:
    """From a picture, where white is 1, a .npy file or an array. A 2-D mask is resized to fit."""
    import cv2

    weights = np.asarray(_read(Path(mask)) if isinstance(mask, str | os.PathLike) else mask)
    if weights.dtype.kind not in "biuf" or not (np.isfinite(weights) & (weights >= 0)).all():
        raise UsageError(
            Option("weight"), " holds values that are negative or not numbers. Correct them."
        )
    weights, (width, height) = weights.astype(np.float64), manifest.settings.size
    if weights.ndim == 2 and weights.size and not manifest.features:
        weights = cv2.resize(weights, (width, height), interpolation=cv2.INTER_AREA).ravel()
    if weights.shape != (manifest.features or width * height,):
        raise UsageError(
            Option("weight"),
            f" has shape {weights.shape}, but the store holds {manifest.shape}. "
            "Give a picture, or one weight for each value.",
        )
    if not weights.any():
        raise UsageError(
            Option("weight"), " is black all over. Make the parts that should count white."
        )
    return tuple(weights.tolist())


def _read(path: Path) -> np.ndarray:
    import cv2

    try:
        if path.suffix.lower() == ".npy":
            return np.load(path)
        picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_GRAYSCALE)
    except (ValueError, EOFError, cv2.error):
        picture = None
    if picture is None:
        raise InputError(f"{path} is not a mask. Give a picture, such as a PNG, or a .npy array.")
    return picture / 255

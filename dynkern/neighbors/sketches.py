"""Sketches: vectors in half precision, whose Euclidean distances stand in for the blend's."""

import numpy as np

from dynkern.basics.arrays import spans
from dynkern.linalg.gaussians import unpack
from dynkern.linalg.symmetric import root
from dynkern.models.tangent import REFERENCE_VERSION, is_of_frames, tangents
from dynkern.store.clips import Clips

_BATCH = 256


def sketches(clips: Clips) -> np.ndarray:
    """Every clip's, (N, d). The store keeps them in its cache."""
    return clips.models.condensed("blend/gaussian", sketch, f"sketches-{REFERENCE_VERSION}")


def sketch(gaussians: np.ndarray) -> np.ndarray:
    """Those of the blend's packed Gaussians (N, n)."""
    convert = tangents if is_of_frames(gaussians) else _roots
    found, largest = np.empty(gaussians.shape, np.float16), np.finfo(np.float16).max
    for batch in spans(len(gaussians), _BATCH):
        found[batch] = convert(gaussians[batch]).clip(-largest, largest)
    return found


def _roots(gaussians: np.ndarray) -> np.ndarray:
    """Features have no known spread, and so no good reference. μ and Σ^½ share their unit."""
    B = unpack(gaussians)
    B[:, :-1, :-1] = root(B[:, :-1, :-1])
    B[:, -1] /= 2**0.5
    rows, columns = np.tril_indices(B.shape[-1])
    return B[:, rows, columns] * np.where(rows == columns, 1, 2**0.5)

"""Sketches: vectors in half precision, whose Euclidean distances stand in for a kernel's."""

import numpy as np

from dynkern.basics.arrays import spans
from dynkern.compute.models import Models
from dynkern.kernels.base import Kernel
from dynkern.kernels.series import Series
from dynkern.linalg.gaussians import unpack
from dynkern.linalg.spectra import root
from dynkern.models.tangent import REFERENCE_VERSION, is_of_frames, tangents
from dynkern.store.clips import Clips

_BATCH = 256


def sketches(clips: Clips, kernel: Kernel) -> np.ndarray:
    """Every clip's, (N, d). The store keeps them in its cache."""
    if isinstance(kernel, Series):
        return query_sketches(clips.models, kernel)
    return clips.models.condensed("blend/gaussian", sketch, f"sketches-{REFERENCE_VERSION}")


def query_sketches(models: Models, kernel: Kernel) -> np.ndarray:
    """The same, straight from the models."""
    if isinstance(kernel, Series):
        return models.load(["series/dynamics"])["series/dynamics"].astype(np.float16)
    return sketch(models.load(["blend/gaussian"])["blend/gaussian"])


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

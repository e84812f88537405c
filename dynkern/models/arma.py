"""How a store keeps an ARMA model, of the pixels or of the patches."""

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.linalg.arma import Arma
from dynkern.models.base import Field


def arma_fields(view: str) -> tuple[Field, ...]:
    """Those of `arma_arrays`."""
    types = {"C": np.float32, "mean": np.float32, "order": np.int32}
    parts = ("A", "C", "x0", "Q", "P", "r", "mean", "order")
    return tuple(Field(f"{view}/{part}", types.get(part, np.float64)) for part in parts)


def arma_arrays(model: Arma, view: str, order: int) -> Arrays:
    """The model under the names of `view`, padded with zeros to `order` states."""
    arrays: Arrays = {
        "A": model.A,
        "C": model.C.astype(np.float32),
        "x0": model.x0,
        "Q": model.Q,
        "P": model.P,
        "r": np.float64(model.r),
        "mean": model.mean.astype(np.float32),
        "order": np.int32(model.order),
    }
    if model.order < order:
        pad = (0, order - model.order)
        arrays |= {name: np.pad(arrays[name], pad) for name in ("A", "x0", "Q", "P")}
        arrays["C"] = np.pad(arrays["C"], ((0, 0), pad))
    return {f"{view}/{name}": array for name, array in arrays.items()}

"""Paths, numbers, CSV rows and distances, as they go into the explorer's data."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dynkern.basics.text import printable
from dynkern.io.tables import write_csv


def csv_line(values: Sequence[Any]) -> str:
    stream = io.StringIO()
    write_csv(stream, values, [])
    return stream.getvalue()


def shown_path(path: str) -> str:
    return printable(path.replace(os.sep, "/"))


def rounded_time(time: float | None) -> float | None:
    return None if time is None else round(float(time), 3)


def rounded(value: float | None) -> float | None:
    return float(f"{value:.6g}") if value is not None and np.isfinite(value) else None


_DIGITS = np.frombuffer(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", np.uint8
)
_NOT_FINITE = len(_DIGITS) ** 2 - 1
_QUANTILES = 256
_SMALLEST = 1e-9  # of the greatest distance; below it, the relative error has no bound


@dataclass(frozen=True)
class CodedDistances:
    codes: str  # two base-64 digits for each pair below the diagonal, row by row
    levels: np.ndarray  # the distance that each code stands for; any later code is "not finite"
    shades: tuple[float, float]  # the distances of the darkest and the lightest colour


def coded_distances(D: np.ndarray) -> CodedDistances:
    """Round each distance to a level that is within 0.3% of it.

    Most levels rise in a constant ratio, which bounds the error. The rest follow the quantiles,
    which keeps the contrast when a few distances dwarf the others.
    """
    pairs = D[np.tri(len(D), k=-1, dtype=bool)]
    known = np.isfinite(pairs)
    values = pairs[known] if known.any() else np.zeros(1)
    levels = np.unique(np.quantile(values, np.linspace(0, 1, _QUANTILES)))
    if levels[-1] > 0:
        least = max(values[values > 0].min(), _SMALLEST * levels[-1])
        levels = np.union1d(levels, np.geomspace(least, levels[-1], _NOT_FINITE - _QUANTILES))
    codes = np.searchsorted((levels[:-1] + levels[1:]) / 2, pairs).astype(np.uint16)
    codes[~known] = _NOT_FINITE
    digits = _DIGITS[np.column_stack(np.divmod(codes, len(_DIGITS)))]
    # The colours span the bulk of the distances, or one odd clip would leave the rest all dark.
    low, lower, upper, high = np.quantile(values, [0.01, 0.25, 0.75, 0.99])
    shades = low, min(high, upper + 1.5 * (upper - lower))
    return CodedDistances(digits.tobytes().decode(), levels, shades)

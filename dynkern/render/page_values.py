"""Paths, numbers and CSV rows as they go into the explorer's data."""

import io
import os
from collections.abc import Sequence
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

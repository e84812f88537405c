"""Parquet files, by way of pyarrow, which is an optional extra."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any, BinaryIO

import numpy as np

from dynkern.basics.errors import DynkernError
from dynkern.basics.text import utf8


def require_pyarrow() -> ModuleType:
    """Call this before any work whose result is to be Parquet."""
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise DynkernError(
            "Parquet needs pyarrow. Install it with `pip install 'dynkern[parquet]'`."
        ) from error
    return pyarrow


def write_parquet(stream: BinaryIO, columns: Mapping[str, Any]) -> None:
    """Each column is a list of plain values, or an array (N, d), which has a list in each row."""
    pyarrow = require_pyarrow()

    def converted(values: Any) -> Any:
        if isinstance(values, np.ndarray):
            return pyarrow.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
        if any(isinstance(value, str) for value in values):  # labels may mix text and numbers
            return [None if value is None else utf8(str(value)) for value in values]
        return values

    table = pyarrow.table({utf8(name): converted(values) for name, values in columns.items()})
    pyarrow.parquet.write_table(table, stream)


def read_parquet(stream: BinaryIO) -> dict[str, np.ndarray]:
    """The columns by name. A column of lists is an array of arrays."""
    table = require_pyarrow().parquet.read_table(stream)
    return {name: table[name].to_numpy() for name in table.column_names}

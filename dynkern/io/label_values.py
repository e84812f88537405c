"""Labels, groups or splits that a Python caller holds: by name, or one for each clip."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.text import counted, printable
from dynkern.basics.wording import Option
from dynkern.io.lookup import Assignment, Lookup

Value = str | int | float
Values = Mapping[Any, Any] | Iterable[Any]


def values_by_clip(
    what: Option, given: Values, paths: Sequence[str], names: Sequence[str]
) -> tuple[list[Value | None], list[str]]:
    """Each clip's value, and the keys that match no clip."""
    if getattr(given, "ndim", 1) != 1 or isinstance(given, Set | str) or not np.iterable(given):
        kind = f"of shape {given.shape}" if hasattr(given, "shape") else f"a {type(given).__name__}"
        raise UsageError(
            what, f" is {kind}. Give a mapping from clips' names, or one value for each clip."
        )
    if hasattr(given, "items") and _is_by_name(what, given, names):
        entries = (Assignment(str(key), "", _plain(what, value)) for key, value in given.items())
        lookup = Lookup(Path(), paths, names)
        values, unknown = lookup.assign(entries, lambda why: UsageError(what, printable(f" {why}")))
        if unknown and values.count(None) == len(values):
            raise UsageError(what, printable(f" {lookup.explain(unknown)}"))
        return values, unknown
    values = [_plain(what, value) for value in given]
    if len(values) != len(names):
        raise UsageError(
            what,
            f" has {counted(len(values), 'value')} for {counted(len(names), 'clip')}. "
            "Give one for each clip, with None for a gap, or a mapping from clips' names.",
        )
    return values, []


def _is_by_name(what: Option, given: Any, names: Sequence[str]) -> bool:
    """A pandas Series is a mapping if it has names for its index, and otherwise a sequence."""
    if isinstance(given, Mapping) or given.index.dtype.kind not in "iu":
        return True
    index = [str(key) for key in given.index]
    if len(index) == len(names) and index != list(names) and set(index) == set(names):
        raise UsageError(
            what,
            " is a Series whose index has the clips' names in another order. "
            "Give its .to_dict() to go by the index, or its .to_numpy() to go by the order.",
        )
    return len(index) != len(names) and set(index) <= set(names)


def _plain(what: Option, value: Any) -> Value | None:
    """Python's own text or number; None for what marks a gap."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, bytes):  # as HDF5 gives text
        value = value.decode(errors="surrogateescape")
    if isinstance(value, float):  # a gap turns a whole column of integers into floats
        return None if math.isnan(value) else int(value) if value.is_integer() else value
    if isinstance(value, str | int):
        return None if value == "" else value
    if value is None or str(value) == "<NA>":
        return None
    raise UsageError(what, f" holds a {type(value).__name__}. Give text or numbers.")

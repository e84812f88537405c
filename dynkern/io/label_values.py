"""Labels, groups or splits that a Python caller holds: by name, or one for each clip."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.text import counted, printable
from dynkern.basics.wording import Option
from dynkern.io.lookup import Lookup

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
        return _by_name(what, given.items(), paths, names)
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


def _by_name(
    what: Option, items: Iterable[tuple[Any, Any]], paths: Sequence[str], names: Sequence[str]
) -> tuple[list[Value | None], list[str]]:
    lookup, unknown = Lookup(Path(), paths, names), []
    of_file: dict[int, Value] = {}
    of_window: dict[int, Value] = {}
    for key, given in items:
        if (value := _plain(what, given)) is None:
            continue
        match = lookup.find(name=str(key))
        if len(match.files) > 1:
            choices = " or ".join(match.files[:2])
            raise UsageError(what, printable(f" has '{key}', which could be {choices}. Say which."))
        if not match.clips:
            unknown.append(str(key))
        for clip in match.clips:
            earlier = (of_window if match.is_window else of_file).setdefault(clip, value)
            if earlier != value:
                both = f" gives {names[clip]} both {earlier!r} and {value!r}. Keep one."
                raise UsageError(what, printable(both))
    if unknown and not (of_file or of_window):
        example = f" matches no clip: it starts with '{unknown[0]}'. Use names like '{names[0]}'."
        raise UsageError(what, printable(example))
    return [of_window.get(clip, of_file.get(clip)) for clip in range(len(names))], unknown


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

"""Options from Python callers, as the plain types that a dataclass declares and JSON can hold."""

from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from dynkern.basics.errors import UsageError

WORDS = {int: "a whole number", float: "a number", bool: "True or False", str: "text"}


def coerced(owner: type, options: dict[str, Any]) -> dict[str, Any]:
    """Accept NumPy's scalars and arrays, 3.0 for 3, and lists for tuples. Refuse the rest."""
    hints = get_type_hints(owner)
    return {name: _convert(name, value, hints[name]) for name, value in options.items()}


def _convert(name: str, value: Any, hint: Any) -> Any:
    kind, *others = get_args(hint) if isinstance(hint, UnionType) else (hint,)
    value = value.tolist() if hasattr(value, "tolist") else value
    if type(value) is kind or (value is None and NoneType in others):
        return value
    if kind is float and type(value) is int:
        return float(value)
    if kind is int and type(value) is float and value.is_integer():
        return int(value)
    if get_origin(kind) is tuple and isinstance(value, list | tuple):
        item, last = get_args(kind)
        if last is Ellipsis or len(value) == 2:
            return tuple(_convert(name, part, item) for part in value)
    raise UsageError(f"{name} is {value!r}. Give {WORDS.get(kind, 'a tuple, such as (64, 48)')}.")

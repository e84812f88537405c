"""Limits of size, and the checks that refuse a wrong option before any work is done.

docs/limits.md explains the limits.
"""

from collections.abc import Collection
from numbers import Integral
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from dynkern.basics.errors import UsageError
from dynkern.basics.wording import Part

MIN_SIDE = 8  # pixels, which is one patch
MAX_PIXELS = 640 * 480
MAX_ORDER = 100
MAX_CLIP_FRAMES = 3000
MAX_CLIP_VALUES = 2**28  # pixels × frames of one clip
MAX_FEATURES = 4096
MAX_VECTOR_LENGTH = 65_536  # numbers in the vector that a user gives for a clip
MAX_DENSE_CLIPS = 20_000
MAX_COUNT = 100_000
PATIENCE_SECONDS = 120.0  # without a frame, after which a decoder counts as hung
MAX_LIST_BYTES = 256 * 2**20  # of a list of moves, or of files to move
STABILIZERS = ("all", "unstable", "none")  # which poles of an unstable model are moved
# The ways to lay out a map, with their titles.
MAP_TITLES = {"lle": "LLE", "kpca": "Kernel PCA", "mds": "MDS", "isomap": "Isomap", "tsne": "t-SNE"}


def check_range(what: Part, value: float, low: float, high: float) -> None:
    """Refuse anything but a number from `low` to `high`. NaN is refused too."""
    try:
        inside = low <= value <= high
    except TypeError:
        raise UsageError(what, f" is {value!r}. Give a number.") from None
    if not inside:
        raise UsageError(what, f" is {value:,}. Choose a value from {low:,} to {high:,}.")


def check_whole(what: Part, value: int, low: int, high: int) -> None:
    if not isinstance(value, Integral):
        raise UsageError(what, f" is {value!r}. Give a whole number.")
    check_range(what, value, low, high)


def check_choice(what: Part, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(what, f" is {value!r}. Choose from {', '.join(choices)}.")


TYPE_WORDS = {int: "a whole number", float: "a number", bool: "True or False", str: "text"}


def coerced(owner: type, options: dict[str, Any]) -> dict[str, Any]:
    """Convert a caller's options to the plain types that the dataclass `owner` declares.

    NumPy's scalars and arrays are accepted, and so are 3.0 for 3 and a list for a tuple.
    """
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
    raise UsageError(
        f"{name} is {value!r}. Give {TYPE_WORDS.get(kind, 'a tuple, such as (64, 48)')}."
    )

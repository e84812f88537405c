"""Limits of size, checked before anything large is allocated. docs/limits.md explains them."""

from collections.abc import Collection
from numbers import Integral

from dynkern.basics.errors import UsageError
from dynkern.basics.wording import Part

MIN_SIDE = 8  # one patch
MAX_PIXELS = 640 * 480
MAX_ORDER = 100
MAX_CLIP_FRAMES = 3000
MAX_CLIP_VALUES = 2**28  # pixels × frames of one clip
MAX_FEATURES = 4096
MAX_DENSE_CLIPS = 20_000
MAX_COUNT = 100_000
STABILIZERS = ("all", "unstable", "none")  # which poles of an unstable model are moved


def check_range(what: Part, value: float, low: float, high: float) -> None:
    """Refuse a value outside `low..high`, NaN, or what is no number."""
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

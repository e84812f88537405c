"""Limits of size, checked before anything large is allocated. docs/limits.md explains them."""

from collections.abc import Collection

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


def check_range(what: Part, value: float, low: float, high: float) -> None:
    """Refuse a value outside `low..high`, or NaN."""
    if not low <= value <= high:
        raise UsageError(what, f" is {value:,}. Choose a value from {low:,} to {high:,}.")


def check_choice(what: Part, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise UsageError(what, f" is {value!r}. Choose from {', '.join(choices)}.")

"""What every decoder offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import NamedTuple

from dynkern.basics.errors import InputError
from dynkern.video.picture import Picture

MAX_SOURCE_PIXELS = 8192 * 8192
USUAL_RATE = 25.0  # for sources that have no clock


class Decoded(NamedTuple):
    stamp: float | None  # seconds on the source's own clock, if it gives them
    picture: Picture


class Unsuited(Exception):
    """This file is one for the next reader. Raised before any frame."""


class Reader(ABC):
    """One source. Each decoding of it takes a copy of the reader."""

    name: str
    rate: float = USUAL_RATE  # as declared; used only where timestamps fail
    pixel_aspect: float = 1.0  # the width of an upright pixel over its height
    length: int = 0  # frames, as declared; 0 if they are not
    stumbled: bool = False  # some frame could not be decoded

    @abstractmethod
    def decode(self, jump: float = 0) -> Generator[Decoded, None, None]:
        """The first frame, which sets the clock, then those from about `jump` seconds after it."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_SOURCE_PIXELS:
        raise InputError(f"has frames of {width}x{height}, more than 8192x8192. Scale it down.")


def plausible(rate: float) -> float:
    """Containers without a frame rate declare the rate of their clock, such as 1000 or 90000."""
    return rate if 0 < rate < 1000 else USUAL_RATE

"""What every reader offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import NamedTuple

from dynkern.basics.errors import InputError
from dynkern.video.frames import Frame

MAX_SOURCE_PIXELS = 8192 * 8192
USUAL_RATE = 25.0  # frames a second, for sources that have no clock

Frames = Generator[Frame, None, None]


class Burst(NamedTuple):
    """Frames in a row, which begin at a key frame."""

    jump: float  # they begin at the last key frame before this time
    seconds: float


class Unsuited(Exception):
    """This file is one for the next reader. It is raised before any frame."""


class Reader(ABC):
    """Decodes one source. Each decoding takes a copy of the reader, which it fills in."""

    name: str
    rate: float = USUAL_RATE  # as declared; used only where timestamps fail
    length: int = 0  # frames, as declared; 0 if they are not
    stumbled: bool = False  # some frame could not be decoded
    stumbles_prove_damage = True  # False if an intact file can make this reader stumble too

    @abstractmethod
    def decode(self, jump: float = 0, colour: bool = True, luma: bool = False) -> Frames:
        """The first frame, which sets the clock, then those from about `jump` seconds after it.

        Their times are the source's own timestamps, or NaN where it gives none. With `luma`, their
        pixels are the luma plane if the source has one. Without `colour`, they need have no more.
        """


def check_size(width: int, height: int) -> None:
    if width * height > MAX_SOURCE_PIXELS:
        raise InputError(f"has frames of {width}x{height}, more than 8192x8192. Scale it down.")


def plausible(rate: float) -> float:
    """Containers without a frame rate declare the rate of their clock, such as 1000 or 90000."""
    return rate if 0 < rate < 1000 else USUAL_RATE

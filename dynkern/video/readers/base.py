"""What every decoder offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video.clip import Container

MAX_SOURCE_PIXELS = 8192 * 8192
USUAL_RATE = 25.0  # for sources that have no clock

# Seconds, if the source gives them, and a call that returns the picture: upright, BGR or grey,
# uint8 or float32 in 0..1. Both the call and its result are good only until the next frame.
Decoded = tuple[float | None, Callable[[], np.ndarray]]


class Reader(ABC):
    """One source, which can be decoded from its start any number of times."""

    name: str
    rate: float = USUAL_RATE  # as declared; used only where timestamps fail
    pixel_aspect: float = 1.0  # the width of an upright pixel over its height
    stumbled: bool = False  # some frame could not be decoded

    @abstractmethod
    def decode(self) -> Generator[Decoded, None, None]: ...

    def damaged(self, beat: Callable[[], None]) -> bool:
        """Was part of the source lost? Known once `decode` has run to its end."""
        return self.stumbled

    def container(self, seconds: float | None) -> Container:
        """`seconds`: how long the source is, if it was all decoded."""
        return Container()


def check_size(width: int, height: int) -> None:
    if width * height > MAX_SOURCE_PIXELS:
        raise InputError(f"has frames of {width}x{height}, more than 8192x8192. Scale it down.")


def plausible(rate: float) -> float:
    """Containers without a frame rate declare the rate of their clock, such as 1000 or 90000."""
    return rate if 0 < rate < 1000 else USUAL_RATE

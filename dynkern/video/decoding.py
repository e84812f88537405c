"""One source's frames with their times, from whichever reader suits it."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video import timing
from dynkern.video.opening import readers_for
from dynkern.video.readers.base import Decoded, Reader
from dynkern.video.readers.opencv import Unsuited
from dynkern.video.source import Source
from dynkern.video.switches import calm_opencv


@dataclass
class Decoding:
    source: Source
    fps: float | None = None  # the rate of a source that has no clock
    beat: Callable[[], None] = lambda: None
    span: tuple[float, float] | None = None
    reader: Reader = field(init=False)  # known from the first frame on

    def frames(self) -> Generator[tuple[float, Callable[[], np.ndarray]], None, None]:
        start, end = self.span or (0, math.inf)
        with file_errors(), calm_opencv, self._opened() as decoded:
            for time, picture in timing.clocked(decoded, self.reader.rate):
                self.beat()
                if time >= end - 1e-3:
                    return
                if time >= start - 1e-3:
                    yield time, picture

    @contextmanager
    def _opened(self) -> Iterator[Iterator[Decoded]]:
        for self.reader in readers_for(self.source, self.fps, self.beat):  # noqa: B020
            with closing(self.reader.decode()) as decoded, suppress(Unsuited):
                first = list(islice(decoded, 1))  # the reader learns its rate on opening
                yield chain(first, decoded)
                return


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}.") from error

"""Looking ahead for bars, so that every frame gets the same crop."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import chain, islice

import numpy as np

from dynkern.video import bars
from dynkern.video.frames import Frame as Picture
from dynkern.video.settings import FitSettings

FRAMES, STRIDE = 900, 4  # how far, and how closely, bars are looked for
HELD_BYTES = 2**27


def surveyed(
    decode: Callable[[], Generator[tuple[float, Picture], None, None]], settings: FitSettings
) -> tuple[bars.Box, Iterator[tuple[float, Picture]]]:
    """The box inside the bars, and all the frames.

    Those that were looked through are held meanwhile. Only if too large are they decoded again.
    """
    frames, skip = decode(), settings.skip_frames
    held: deque[tuple[float, Picture]] = deque()
    size = 0

    def holding() -> Iterator[Picture]:
        nonlocal size
        for time, picture in frames:
            if size <= HELD_BYTES:
                held.append((time, picture.kept()))
                size += picture.pixels.nbytes
            if size > HELD_BYTES:
                held.clear()
            yield picture

    def looks() -> Iterator[np.ndarray]:
        for picture in islice(holding(), skip, skip + FRAMES, STRIDE):
            if picture.pixels.ndim == 1:
                return
            yield picture.levelled(picture.pixels)

    box = bars.find_picture(looks()) if settings.crop else bars.EVERYTHING
    if size > HELD_BYTES:
        frames.close()
        return box, decode()
    return box, chain((held.popleft() for _ in range(len(held))), frames)

"""A source's shape, and colour pictures of its moments."""

from collections import deque
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video.decoding import NO_FRAME, NO_PICTURES, SLACK, WHOLE, Decoding
from dynkern.video.frames import fitted, resized
from dynkern.video.picture import Picture
from dynkern.video.source import Source

FAR = 5.0  # seconds to the next moment, past which a seek is likely to be quicker


class Probe(NamedTuple):
    width: int  # upright, with any bars
    height: int
    pixel_aspect: float  # the width of a pixel over its height
    rate: float  # as declared
    seconds: float  # as declared; 0 if they are not
    seekable: bool  # if not, a span costs all the frames before it too


def probe(source: Source, fps: float | None = None) -> Probe:
    decoding = Decoding(source, fps=fps)
    with closing(decoding.frames()) as frames:
        if (first := next(frames, None)) is None:
            raise InputError(NO_FRAME)
        width, height = _size(first[1])
    reader, header = decoding.reader, decoding.opened.header
    seconds = header.seconds if header else reader.length / reader.rate
    seekable = not header or header.indexed or len(decoding.timetable.keys) > 1
    return Probe(width, height, reader.pixel_aspect, reader.rate, seconds, seekable)


def pictures_at(
    source: Source, times: Sequence[float], side: int, fps: float | None = None
) -> list[np.ndarray]:
    """For each time, the first frame from then on, or else the last of all.

    They are BGR, in the shape displayed, with any bars, and no side is longer than `side`.
    """
    decoding = Decoding(source, fps=fps)
    found: dict[float, np.ndarray] = {}
    waiting = sorted(set(times), reverse=True)
    while waiting:
        with closing(decoding.frames((waiting[-1], WHOLE[1]))) as frames:
            for time, picture in frames:
                while waiting and waiting[-1] <= time + SLACK:
                    found[waiting.pop()] = _shown(picture, decoding, side)
                if not waiting or waiting[-1] > time + FAR:
                    break
            else:
                last = _last(decoding, waiting[-1], side)
                found |= dict.fromkeys(waiting, last)
                break
    return [found[time] for time in times]


def _last(decoding: Decoding, after: float, side: int) -> np.ndarray:
    """The last frame, given a time that is past it."""
    back = 1.0
    while True:
        start = max(after - back, 0)
        shown = deque((_shown(p, decoding, side) for _, p in decoding.frames((start, after))), 1)
        if shown:
            return shown[0]
        if not start:
            raise InputError(NO_FRAME)
        back *= 4


def _shown(picture: Picture, decoding: Decoding, side: int) -> np.ndarray:
    width, height = _size(picture)
    return resized(picture.colour(), fitted(width * decoding.reader.pixel_aspect, height, side))


def _size(picture: Picture) -> tuple[int, int]:
    if picture.pixels.ndim == 1:
        raise InputError(NO_PICTURES)
    return picture.pixels.shape[1], picture.pixels.shape[0]

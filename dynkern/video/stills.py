"""A source's shape, and colour pictures of its moments."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video.decoding import ALL_TIME, NO_FRAME, SLACK_SECONDS, Video
from dynkern.video.source import Source

SEEK_SECONDS = 5.0  # If the next moment is further off, seeking is quicker than decoding.


class Probe(NamedTuple):
    width: int  # upright, with any bars
    height: int
    pixel_aspect: float  # the width of a pixel over its height
    rate: float  # as declared
    seconds: float  # as declared; 0 if they are not
    seekable: bool  # if not, a span costs all the frames before it too


def probe(
    source: Source, fps: float | None = None, beat: Callable[[], None] = lambda: None
) -> Probe:
    video = Video(source, fps=fps, beat=beat)
    with closing(video.frames()) as frames:
        if (first := next(frames, None)) is None:
            raise InputError(NO_FRAME)
        width, height = first.size
    reader, header = video.reader, video.header
    seconds = header.seconds if header else reader.length / reader.rate
    seekable = not header or header.indexed or len(video.timetable.keys) > 1
    return Probe(width, height, first.pixel_aspect, reader.rate, seconds, seekable)


def pictures_at(
    source: Source,
    times: Sequence[float],
    side: int,
    fps: float | None = None,
    beat: Callable[[], None] = lambda: None,
) -> list[np.ndarray]:
    """For each time, the first frame from then on, or else the last of all.

    They are BGR, in the shape displayed, with any bars, and no side is longer than `side`.
    """
    video = Video(source, fps=fps, beat=beat)
    found: dict[float, np.ndarray] = {}
    waiting = sorted(set(times), reverse=True)
    while waiting:
        with closing(video.frames((waiting[-1], ALL_TIME[1]))) as frames:
            for frame in frames:
                while waiting and waiting[-1] <= frame.time + SLACK_SECONDS:
                    found[waiting.pop()] = frame.colour(frame.shown_size(side))
                if not waiting or waiting[-1] > frame.time + SEEK_SECONDS:
                    break
            else:
                last = _last(video, waiting[-1], side)
                found |= dict.fromkeys(waiting, last)
                break
    return [found[time] for time in times]


def _last(video: Video, after: float, side: int) -> np.ndarray:
    """The last frame, given a time that is past it."""
    back = 1.0
    while True:
        start = max(after - back, 0)
        shown = deque((f.colour(f.shown_size(side)) for f in video.frames((start, after))), 1)
        if shown:
            return shown[0]
        if not start:
            raise InputError(NO_FRAME)
        back *= 4

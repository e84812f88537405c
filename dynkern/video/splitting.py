"""Cutting a stream of frames into clips, holding a bounded number of frames at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from dynkern.video.frames import Timed

RUN, RUNS = 40, 15  # a long stretch is sampled in this many runs of this many frames


@dataclass(frozen=True)
class Stretch:
    runs: list[list[Timed]]  # each of consecutive frames
    length: int  # frames, counting those left out between the runs
    whole: bool = False


def sampled(frames: Iterable[Timed]) -> Stretch:
    """All the frames, or runs spread from the first to the last when they are too many.

    The length is not known until the end, so each new run pushes out the most crowded one.
    """
    frames = iter(frames)
    runs: dict[int, list[Timed]] = {}  # by the number of the first frame
    length = 0
    while run := list(islice(frames, RUN)):
        runs[length] = run
        length += len(run)
        if len(runs) > RUNS:
            starts = list(runs)
            crowded = min(range(1, RUNS), key=lambda i: starts[i + 1] - starts[i - 1])
            del runs[starts[crowded]]
    joined: list[list[Timed]] = []
    for start, run in runs.items():
        if start - RUN in runs:
            joined[-1] += run
        else:
            joined.append(run)
    return Stretch(joined, length)


def windows(frames: Iterable[Timed], starts: Iterable[int], length: int) -> Iterator[Stretch]:
    """The whole windows that begin at `starts`, which increase; or all there is, if too short."""
    starts = iter(starts)
    start = next(starts, None)
    recent: deque[Timed] = deque(maxlen=length)
    for seen, frame in enumerate(frames, 1):
        recent.append(frame)
        if seen - length == start:
            yield Stretch([list(recent)], length)
            start = next(starts, None)
    if len(recent) < length:
        yield Stretch([list(recent)], len(recent), whole=True)

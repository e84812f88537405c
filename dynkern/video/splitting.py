"""Cutting a stream of frames into clips, holding a bounded number of frames at a time."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from dynkern.video.shrinking import Timed

RUN, RUNS = 40, 15  # a long stretch is sampled in this many runs of this many frames
SERIES_RUN, SERIES_VALUES = 2048, 2**19  # the most rows and values in a run of `Stretch.longer`


@dataclass(frozen=True)
class Stretch:
    runs: list[list[Timed]]  # each of consecutive frames
    length: int  # frames, counting those left out between the runs
    whole: bool = False
    longer: "Stretch | None" = None  # of sampled feature vectors: the same, in far longer runs

    @property
    def sampled(self) -> bool:
        return len(self.runs) > 1


class Sampler:
    """Keeps all the frames, or runs spread from the first to the last when they are too many.

    The length is not known until the end, so each new run pushes out the most crowded one.
    """

    def __init__(self, run: int) -> None:
        self.run, self.length = run, 0
        self.runs: dict[int, list[Timed]] = {}  # by the number of the first frame

    def add(self, frame: Timed) -> None:
        self.runs.setdefault(self.length - self.length % self.run, []).append(frame)
        self.length += 1
        if len(self.runs) > RUNS:
            starts = list(self.runs)
            crowded = min(range(1, RUNS), key=lambda i: starts[i + 1] - starts[i - 1])
            del self.runs[starts[crowded]]

    def stretch(self) -> Stretch:
        joined: list[list[Timed]] = []
        for start, run in self.runs.items():
            if start - self.run not in self.runs:
                joined.append([])
            joined[-1] += run
        return Stretch(joined, self.length)


def sampled(frames: Iterable[Timed]) -> Stretch:
    short, long = Sampler(RUN), None
    for timed in frames:
        short.add(timed)
        if (values := timed[1].values).ndim == 1:  # features may have periods far longer than RUN
            long = long or Sampler(min(SERIES_RUN, SERIES_VALUES // len(values)))
            long.add(timed)
    stretch = short.stretch()
    return replace(stretch, longer=long.stretch()) if long and stretch.sampled else stretch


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

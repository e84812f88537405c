"""Choosing the frames of each clip from a stream, while holding a bounded number of them."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import cv2

from dynkern.video.miniatures import Miniature

RUN_FRAMES, RUNS = 40, 15  # a long clip is sampled in this many runs of this many frames
SERIES_RUN_ROWS, SERIES_RUN_VALUES = 2048, 2**19  # the most in a run of `Selection.longer`

MIN_SHOT_FRAMES = 12  # anything shorter stays with the shot before it
CUT_RATIO = 2.5  # a cut changes the picture this many times more than the frames around it do
AROUND_FRAMES = 5  # on each side; with fewer, repeated frames and flicker pass for cuts
FADED_GREY_LEVEL = 2  # a mean that is below even that of a small figure on a black background
DETECTOR_SIZE = (96, 64)


@dataclass(frozen=True)
class Selection:
    """The frames that one clip is made of."""

    runs: list[list[Miniature]]  # each of consecutive frames
    length: int  # frames, counting those left out between the runs
    whole: bool = False  # it stands for the whole file
    longer: "Selection | None" = None  # of sampled feature vectors: the same, in far longer runs

    @property
    def sampled(self) -> bool:
        return len(self.runs) > 1


class _Sampler:
    """Keeps all the frames, or runs spread from the first to the last when they are too many.

    The length is not known until the end, so each new run pushes out the most crowded one.
    """

    def __init__(self, run: int) -> None:
        self.run, self.length = run, 0
        self.runs: dict[int, list[Miniature]] = {}  # by the number of the first frame

    def add(self, frame: Miniature) -> None:
        self.runs.setdefault(self.length - self.length % self.run, []).append(frame)
        self.length += 1
        if len(self.runs) > RUNS:
            starts = list(self.runs)
            crowded = min(range(1, RUNS), key=lambda i: starts[i + 1] - starts[i - 1])
            del self.runs[starts[crowded]]

    def selection(self) -> Selection:
        joined: list[list[Miniature]] = []
        for start, run in self.runs.items():
            if start - self.run not in self.runs:
                joined.append([])
            joined[-1] += run
        return Selection(joined, self.length)


def sampled(frames: Iterable[Miniature]) -> Selection:
    short, long = _Sampler(RUN_FRAMES), None
    for frame in frames:
        short.add(frame)
        if frame.values.ndim == 1:  # features may have periods far longer than a run
            long = long or _Sampler(min(SERIES_RUN_ROWS, SERIES_RUN_VALUES // len(frame.values)))
            long.add(frame)
    selection = short.selection()
    return replace(selection, longer=long.selection()) if long and selection.sampled else selection


def windows(frames: Iterable[Miniature], starts: Iterable[int], length: int) -> Iterator[Selection]:
    """The whole windows that begin at `starts`, which increase; or all there is, if too short."""
    starts = iter(starts)
    start = next(starts, None)
    recent: deque[Miniature] = deque(maxlen=length)
    for seen, frame in enumerate(frames, 1):
        recent.append(frame)
        if seen - length == start:
            yield Selection([list(recent)], length)
            start = next(starts, None)
    if len(recent) < length:
        yield Selection([list(recent)], len(recent), whole=True)


def shots(frames: Iterable[Miniature]) -> Iterator[Selection]:
    """PySceneDetect finds fades and the cuts that only colour shows, and passes over flashes."""
    ended = False

    def numbered() -> Iterator[tuple[int, Miniature]]:
        nonlocal ended
        yield from _with_shot_starts(frames)
        ended = True

    for start, members in groupby(numbered(), key=lambda pair: pair[0]):
        selection = sampled(frame for _, frame in members)
        yield replace(selection, whole=ended and start == 0)


def _with_shot_starts(frames: Iterable[Miniature]) -> Iterator[tuple[int, Miniature]]:
    """Each frame, with the number of the first frame of its shot."""
    from scenedetect import AdaptiveDetector, FrameTimecode, ThresholdDetector

    detectors = [
        AdaptiveDetector(CUT_RATIO, min_scene_len=MIN_SHOT_FRAMES, window_width=AROUND_FRAMES),
        ThresholdDetector(threshold=FADED_GREY_LEVEL, min_scene_len=MIN_SHOT_FRAMES, fade_bias=1),
    ]
    waiting: deque[tuple[int, Miniature]] = deque()  # since a cut is reported a little after it
    cuts: set[int] = set()
    start = 0

    def oldest() -> tuple[int, Miniature]:
        nonlocal start
        left, (number, frame) = len(waiting), waiting.popleft()
        if number in cuts and min(number - start, left) >= MIN_SHOT_FRAMES:
            start = number
        cuts.discard(number)
        return start, frame

    for number, frame in enumerate(frames):
        picture = cv2.resize(frame.picture(), DETECTOR_SIZE)
        if picture.ndim == 2:
            picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
        timecode = FrameTimecode(number, fps=25.0)  # only its frame number is used
        for detector in detectors:
            cuts.update(cut.frame_num for cut in detector.process_frame(timecode, picture))
        waiting.append((number, frame))
        if len(waiting) > MIN_SHOT_FRAMES + AROUND_FRAMES:
            yield oldest()
    while waiting:
        yield oldest()

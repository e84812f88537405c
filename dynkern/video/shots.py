"""Cutting a stream of frames where the shot changes.

The blend has a detector of its own, for another job: it must step over every flash and corrupt
frame, even at a clip's start, from the grey frames alone. This one must pass those by, and finds
the cuts that only colour shows, and fades.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import cv2
import scenedetect  # type: ignore[import-untyped]

from dynkern.video.shrinking import Timed
from dynkern.video.splitting import Stretch, sampled

SHORTEST = 12  # frames; anything shorter stays with the shot before it
SURPRISE = 2.5  # a cut changes the picture this many times more than the frames around it do
AROUND = 5  # frames on each side; with fewer, repeated frames and flicker pass for cuts
BLACK = 2  # a mean level, of 255, below even that of a small figure on a black background
SIZE = (96, 64)
DELAY = SHORTEST + AROUND  # frames held back, since a cut is reported a little after it


def shots(frames: Iterable[Timed]) -> Iterator[Stretch]:
    ended = False

    def watched() -> Iterator[tuple[int, Timed]]:
        nonlocal ended
        yield from _numbered(frames)
        ended = True

    for shot, members in groupby(watched(), key=lambda pair: pair[0]):
        stretch = sampled(frame for _, frame in members)
        yield replace(stretch, whole=ended and shot == 0)


def _numbered(frames: Iterable[Timed]) -> Iterator[tuple[int, Timed]]:
    """Each frame with the index of the first frame of its shot."""
    detectors = [
        scenedetect.AdaptiveDetector(SURPRISE, min_scene_len=SHORTEST, window_width=AROUND),
        scenedetect.ThresholdDetector(threshold=BLACK, min_scene_len=SHORTEST, fade_bias=1),
    ]
    waiting: deque[tuple[int, Timed]] = deque()
    cuts: set[int] = set()
    shot = 0
    for index, timed in enumerate(frames):
        colour = timed[1].colour
        assert colour
        picture = cv2.resize(colour(), SIZE)
        if picture.ndim == 2:
            picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
        timecode = scenedetect.FrameTimecode(index, fps=25.0)  # only its frame number is used
        for detector in detectors:
            cuts.update(cut.frame_num for cut in detector.process_frame(timecode, picture))
        waiting.append((index, timed))
        if len(waiting) > DELAY:
            oldest, frame = waiting.popleft()
            if oldest in cuts and oldest - shot >= SHORTEST:
                shot = oldest
            cuts.discard(oldest)
            yield shot, frame
    for left, (oldest, frame) in zip(range(len(waiting), 0, -1), waiting, strict=True):
        if oldest in cuts and min(oldest - shot, left) >= SHORTEST:
            shot = oldest
        yield shot, frame

"""The few seconds of a file that a quick scan decodes.

A copy's key frames fall at other moments than its original's, so key frames alone need never meet.
A sample therefore has short *glimpses* all through the file, and one *passage* at its middle that
is longer than the gaps between glimpses. A copy's passage then holds a glimpse of its original.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video.bars import find_picture
from dynkern.video.decoding import NO_FRAME, Video
from dynkern.video.frames import Frame
from dynkern.video.geometry import Size
from dynkern.video.readers.base import Burst
from dynkern.video.source import Source

SIDE = 32  # a step is so many pixels high and wide, whatever the picture's shape
SURVEY_SIDE = 160  # pixels of the longer side, at which bars are looked for
SURVEYED_PICTURES = 16
STEP_SECONDS = 0.125
MOMENT_STEPS = 2  # a moment is a step, and the change from it to the step so much later
GLIMPSE_SECONDS = (MOMENT_STEPS + 1) * STEP_SECONDS
KEY_FRAME_GAP = 250  # frames: the most that common encoders leave between key frames
# The gap and the passage grow as the root of a file's length, which makes their joint cost least.
MIN_GAP_SECONDS, GAP_PER_ROOT_SECOND = 7.0, 0.5
MIN_PASSAGE_SECONDS, PASSAGE_PER_ROOT_SECOND = 10.0, 0.8
MAX_PASSAGE_SECONDS = 25.0  # as far as a low frame rate may lengthen it


@dataclass(frozen=True)
class Sample:
    seconds: float  # of the whole file
    size: Size  # of the picture inside any bars
    steps: np.ndarray  # (N, SIDE, SIDE) uint8: the passage's, and then each glimpse's
    times: np.ndarray  # (N,) seconds
    bursts: np.ndarray  # (N,) 0 for the passage, and a number for each glimpse

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]


class _DecodedBurst(NamedTuple):
    times: list[float]  # of at most two frames for each step
    pictures: list[np.ndarray]  # grey, and small
    size: Size  # of the frames


def read_sample(source: Source, beat: Callable[[], None]) -> Sample:
    """A task for `Workers`."""
    video = Video(source, beat=beat)
    seconds, rate = _length_and_rate(video)
    wanted = plan(seconds, rate)
    passage = wanted[0].seconds
    # A file in which no seek succeeds, such as a bare stream, is known by its opening.
    if not (bursts := _decoded(video, wanted) or _decoded(video, [Burst(0, passage)])):
        raise InputError(NO_FRAME)
    last = max(burst.times[-1] for burst in bursts) + 1 / rate
    # A file that was read to its end may have declared more, for its sound or if it is cut short.
    ends_early = len(wanted) == 1 and last < seconds - GLIMPSE_SECONDS
    pictures, (across, down) = _inside_bars([burst.pictures for burst in bursts])
    paced = [_steps(some, b.times, passage) for some, b in zip(pictures, bursts, strict=True)]
    steps, times = zip(*paced, strict=True)
    return Sample(
        seconds=last if ends_early else max(seconds, last),
        size=(round(bursts[0].size[0] * across), round(bursts[0].size[1] * down)),
        steps=np.concatenate(steps),
        times=np.concatenate(times),
        bursts=np.repeat(np.arange(len(steps)), [len(some) for some in steps]),
    )


def plan(seconds: float, rate: float) -> list[Burst]:
    """The passage, and then the glimpses."""
    root = math.sqrt(seconds)
    between_keys = min(KEY_FRAME_GAP / rate, MAX_PASSAGE_SECONDS)
    passage = max(MIN_PASSAGE_SECONDS, PASSAGE_PER_ROOT_SECOND * root, between_keys)
    passage += GLIMPSE_SECONDS
    if seconds <= passage:
        return [Burst(0, passage)]
    gaps = math.ceil(seconds / max(MIN_GAP_SECONDS, GAP_PER_ROOT_SECOND * root))
    jumps = [seconds * number / gaps for number in range(1, gaps)]
    middle = Burst(min(seconds / 2, seconds - passage), passage)
    return [middle, *(Burst(jump, GLIMPSE_SECONDS) for jump in jumps)]


def _length_and_rate(video: Video) -> tuple[float, float]:
    """A file that does not declare its length has to be read through, though not decoded."""
    if (header := video.header) and header.seconds > 0 and header.rate:
        return header.seconds, float(header.rate)
    times = video.timetable.times
    if len(times) < 2 or times[-1] <= 0:
        return 0.0, math.inf
    rate = (len(times) - 1) / float(times[-1])
    return len(times) / rate, rate


def _decoded(video: Video, wanted: list[Burst]) -> list[_DecodedBurst]:
    bursts = []
    for frames in video.bursts(wanted):
        times, pictures, size = list[float](), [], (0, 0)
        for frame in frames:
            video.beat()
            if not times or frame.time - times[-1] >= STEP_SECONDS / 2:
                size = frame.size
                times.append(float(frame.time))
                pictures.append(frame.grey(frame.shown_size(SURVEY_SIDE)))
        if times:
            bursts.append(_DecodedBurst(times, pictures, size))
    return bursts


def _inside_bars(
    bursts: list[list[np.ndarray]],
) -> tuple[list[list[np.ndarray]], tuple[float, float]]:
    """The pictures without bars, at SIDE pixels; and the share of the width and height kept."""
    passage = bursts[0]
    height, width = passage[0].shape
    spread = [burst[0] for burst in bursts[1:]][:: 1 + len(bursts) // SURVEYED_PICTURES]
    spread += passage[:: 1 + len(passage) // SURVEYED_PICTURES]
    box = find_picture(Frame(0, cv2.resize(picture, (width, height)).view) for picture in spread)
    rows, columns = len(range(height)[box[0]]), len(range(width)[box[1]])

    def inside(picture: np.ndarray) -> np.ndarray:
        part = picture[box] if picture.shape == (height, width) else picture
        return cv2.resize(part, (SIDE, SIDE), interpolation=cv2.INTER_AREA)

    return [list(map(inside, burst)) for burst in bursts], (columns / width, rows / height)


def _steps(
    pictures: list[np.ndarray], times: list[float], most_seconds: float
) -> tuple[np.ndarray, np.ndarray]:
    """A burst at an even pace, and the times of that. A step is the mean over its time.

    Between frames the picture is taken to change evenly, so that the frame rate hardly matters.
    """
    count = max(round(min(times[-1] - times[0], most_seconds) / STEP_SECONDS), MOMENT_STEPS + 1)
    instants = times[0] + STEP_SECONDS * (np.arange(4 * count) + 0.5) / 4
    places = np.interp(instants, times, np.arange(len(times))).reshape(count, 4, 1)
    weights = np.maximum(1 - abs(places - np.arange(len(times))), 0).mean(axis=1, dtype=np.float32)
    steps = np.rint(weights @ np.reshape(pictures, (len(times), -1))).astype(np.uint8)
    return steps.reshape(count, SIDE, SIDE), times[0] + STEP_SECONDS * np.arange(count)

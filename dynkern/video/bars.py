"""Finding the black bars of letterboxed and pillarboxed video.

A bar is flat, nearly black, faces another across the picture, and ends in a straight edge along
which the picture lights up at once. A dark background has no such edge.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile

import cv2
import numpy as np

from dynkern.video.frames import Frame
from dynkern.video.geometry import EVERYTHING, Box
from dynkern.video.readers.base import Frames
from dynkern.video.settings import FitSettings

BLACK_LEVEL = 32  # the lightest bar, of 255
LIT_LEVELS = 8  # this much above the bar is picture
DIRT_SHARE = 0.3  # the part of a line in a bar that ringing, a logo or a subtitle may light
EDGE_SHARE = 0.6  # the part of a line that must light up at the picture's edge
THINNEST_SHARE = 0.01  # of the frame's side
NARROWEST_SHARE = 0.25  # of picture between two bars; upright video in a wide frame has 0.32
LOPSIDED_SHARE = 0.15  # the most that two bars differ, of the frame's side
STEADY_SAMPLES = 8  # sampled frames in a row that must agree
FLASH_FRAMES = 5  # The bars may light up for this long and still be bars.
SURVEY_FRAMES, SURVEY_STRIDE = 900, 4  # how far, and how closely, bars are looked for
MAX_HELD_BYTES = 2**27


def inside_bars(frames: Iterable[Frame], settings: FitSettings) -> Box:
    """The box that a fit crops the first frames to. It takes only as many frames as it needs."""
    if not settings.crop:
        return EVERYTHING
    first = settings.skip_frames
    samples = islice(frames, first, first + SURVEY_FRAMES, SURVEY_STRIDE)
    return find_picture(takewhile(lambda frame: frame.is_picture, samples))


def surveyed(decode: Callable[[], Frames], settings: FitSettings) -> tuple[Box, Iterator[Frame]]:
    """The box inside the bars, and all the frames, so that every frame gets the same crop.

    The frames that the search looks at are kept, or decoded again if they are too large to keep.
    """
    frames, size = decode(), 0
    held: deque[Frame] = deque()

    def holding() -> Iterator[Frame]:
        nonlocal size
        for frame in frames:
            if size <= MAX_HELD_BYTES:
                held.append(frame.kept())
                size += frame.pixels.nbytes
            if size > MAX_HELD_BYTES:
                held.clear()
            yield frame

    box = inside_bars(holding(), settings)
    if size > MAX_HELD_BYTES:
        frames.close()
        return box, decode()
    return box, chain((held.popleft() for _ in range(len(held))), frames)


def _may_have_bars(frame: Frame) -> bool:
    """A test of the outermost lines, so that most videos pay nothing for the search."""
    picture = frame.pixels
    ends = map(frame.levelled, (picture[[0, -1], ::4], picture[::4, [0, -1]]))
    return any(np.mean(lines <= _black(picture)) > 1 - DIRT_SHARE for lines in ends)


def find_picture(frames: Iterable[Frame]) -> Box:
    """The part inside the bars. Takes from `frames` only until the answer is clear."""
    box, agreed = EVERYTHING, 0
    most: list[np.ndarray] = []
    for frame in frames:
        if not _may_have_bars(frame):
            return EVERYTHING
        lit = _lit(frame.grey_of(frame.pixels))
        now = [_share(lit, axis) for axis in (1, 0)]
        most = [np.maximum(*pair) for pair in zip(most or now, now, strict=True)]
        if all(max(lines[0], lines[-1]) > EDGE_SHARE for lines in most):  # dark, but not flat
            return EVERYTHING
        before, box = box, _inside(*most)
        agreed = agreed + 1 if box == before and box != EVERYTHING else 0
        if agreed >= STEADY_SAMPLES:
            break
    return box


@dataclass
class Crop:
    """A file's crop, which ends if the picture spreads into the bars, as in a compilation."""

    box: Box
    outgrown: int = 0  # pictures in a row that filled the bars

    def follow(self, frame: Frame) -> Box:
        if self.box != EVERYTHING:
            self.outgrown = self.outgrown + 1 if _bars_are_lit(frame, self.box) else 0
            if self.outgrown > FLASH_FRAMES:
                self.box = EVERYTHING
        return self.box


def _bars_are_lit(frame: Frame, box: Box) -> bool:
    (rows, columns), pixels = box, frame.pixels
    lines = [pixels[0, ::8], pixels[-1, ::8]] if rows.start else []
    lines += [pixels[::8, 0], pixels[::8, -1]] if columns.start else []
    lit = frame.levelled(np.concatenate(lines)) > _black(pixels)
    return bool(np.count_nonzero(lit) > EDGE_SHARE * lit.size)


def _black(picture: np.ndarray) -> float:
    return BLACK_LEVEL if picture.dtype == np.uint8 else BLACK_LEVEL / 255


def _share(lit: np.ndarray, axis: int) -> np.ndarray:
    counts = cv2.reduce(lit.view(np.uint8), axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
    return counts.ravel() / lit.shape[axis]


def _lit(grey: np.ndarray) -> np.ndarray:
    grey = grey if grey.dtype == np.uint8 else grey * 255
    level = min(np.median(grey[[0, -1]]), np.median(grey[:, [0, -1]]), BLACK_LEVEL)
    return grey > int(level) + LIT_LEVELS


def _inside(rows: np.ndarray, columns: np.ndarray) -> Box:
    """The box, from the largest part of each row and each column that was ever lit."""
    down, across = _between(rows), _between(columns)
    # Bars on one pair of sides shorten the lines that meet the other.
    down = _between(rows * len(columns) / len(columns[across]))
    return down, _between(columns * len(rows) / len(rows[down]))


def _between(lit: np.ndarray) -> slice:
    size = len(lit)
    (first, first_sharp), (last, last_sharp) = _margin(lit), _margin(lit[::-1])
    if not (first_sharp and last_sharp):
        # Where the picture is dark along one bar, the other shows how wide both are.
        width = first if first_sharp else last if last_sharp else 0
        if width > min(first, last) + 2:
            return slice(None)
        first, last = min(first, width), min(last, width)
    if abs(first - last) > LOPSIDED_SHARE * size:
        first = last = min(first, last)  # The wider one includes a dark part of the picture.
    are_thin = min(first, last) < max(2, THINNEST_SHARE * size)
    is_narrow = size - first - last < NARROWEST_SHARE * size
    return slice(None) if are_thin or is_narrow else slice(first, size - last)


def _margin(lit: np.ndarray) -> tuple[int, bool]:
    """How many leading lines are dark, and whether a straight edge ends them."""
    width = int(np.argmax(np.append(lit, 1) > DIRT_SHARE))
    if width in (0, len(lit)):
        return width, False
    clean = np.median(lit[:width]) < DIRT_SHARE / 2
    rise = lit[width : width + 2].max() - lit[max(width - 2, 0)]
    return width, bool(clean and rise > EDGE_SHARE)

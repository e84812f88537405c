"""Edited pieces of videos, whose true places are known, for `bench_matching.py`."""

from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from _edits import COMMON, HARDER, Video
from scipy.ndimage import gaussian_filter1d

SURROUND_SECONDS = 1.5  # of other footage, before and after a piece that is set into a reel
# The length of a piece in seconds, and whether it is set into a reel or is a file of its own.
FORMS = [(1.2, False), (3, False), (3, True), (5, True), (8, False)]


def _noisy(video: Video) -> Video:
    noise = np.random.default_rng(0).integers(-12, 13, (7, *video.frames.shape[1:3], 1), np.int16)
    grains = cycle(noise)
    return video.each(lambda frame: (frame + next(grains)).clip(0, 255).astype(np.uint8), 28)


EDITS: dict[str, Callable[[Video], Video]] = {
    **{name: edit for name, edit in (COMMON | HARDER).items() if name != "trimmed"},
    "plain": lambda v: v,
    "noisy": _noisy,
    "5fps": lambda v: v.at(5),
    "slow": lambda v: Video(v.frames, v.rate * 0.75),
    "fast": lambda v: Video(v.frames, v.rate * 1.4),
    "upright": lambda v: v.each(lambda frame: frame[:, 94:226]),
}
# The usual combination starts by trimming, which would move the piece.
EDITS["combined"] = lambda v: COMMON["logo"](COMMON["mirrored"](v.at(12).crop(8, 20, 280, 210)))


class Piece(NamedTuple):
    """From `start` to `end`, the file `name` shows `source` from `source_start` to `source_end`."""

    name: str
    edit: str
    start: float
    end: float
    source: str
    source_start: float
    source_end: float


def write_pieces(sources: list[Path], count: int, folder: Path) -> list[Piece]:
    """About `count` files in `folder`. Edits and forms take turns."""
    random, pieces = np.random.default_rng(0), []
    turns = zip(cycle(EDITS), cycle(FORMS))
    chosen = sorted(random.permutation(len(sources))[:count])
    for source in (sources[number] for number in chosen):
        video = Video.read(source)
        for _ in range(count // len(chosen)):
            edit, (seconds, in_reel) = next(turns)
            seconds = min(seconds, video.seconds - 0.2)  # some first frames are corrupt
            start = round(random.uniform(0.1, video.seconds - seconds) * video.rate) / video.rate
            part = video.part(start, seconds)
            copy, lead = EDITS[edit](part), 0.0
            length = copy.seconds
            if in_reel and seconds >= 3:
                copy, lead = _in_reel(copy, random)
            copy.write(path := folder / f"{len(pieces)}-{edit}.mp4")
            times = lead, lead + length, str(source), start, start + part.seconds
            pieces.append(Piece(str(path), edit, *times))
    return pieces


def _in_reel(piece: Video, random: np.random.Generator) -> tuple[Video, float]:
    """Between two shots of drifting clouds, and the time at which it then starts."""
    count, (height, width) = round(SURROUND_SECONDS * piece.rate), piece.frames.shape[1:3]
    clouds = gaussian_filter1d(random.normal(128, 120, (2 * count, 6, 8)), piece.rate / 6, axis=0)
    rows, columns = np.arange(height) * 6 // height, np.arange(width) * 8 // width
    shots = clouds.clip(0, 255).astype(np.uint8)[:, rows][:, :, columns, None].repeat(3, axis=3)
    frames = np.concatenate([shots[:count], piece.frames, shots[count:]])
    return Video(frames, piece.rate, piece.quality), count / piece.rate

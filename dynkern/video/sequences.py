"""Numbered pictures that are the frames of one video.

A sequence is named by its folder or, where a folder holds several, by a pattern such as
`left_*.png`, in which the star stands for the number.
"""

import os
import re
import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import permutations
from pathlib import Path
from statistics import StatisticsError, correlation, median

from dynkern.video.formats import PICTURE_FORMATS, PICTURE_SUFFIXES, VIDEO_SUFFIXES

MIN_FRAMES = 8  # fewer numbered pictures, met on a walk, are figures rather than frames
JUDGED_PAIRS = 8  # of neighbouring pictures, spread over a sequence
# Pictures follow one another if neighbours correlate this well. In fire or water they do not, but
# a picture is still more like its neighbour than like this share of the distant ones.
CLOSE_CORRELATION, MIN_OUTDONE_SHARE = 0.8, 0.8
_NUMBER = re.compile(r"([0-9]{6,}\.[0-9]+|[0-9]+)")  # a time in seconds, or a count
_CAMERA = re.compile(r"(IMG|_MG|_?DSC[FN]?|PXL|DJI|GOPR|PICT|P(?=\*))(?![a-z])")
_STILLS = re.compile(r"(?<![a-z])(thumb(nail)?|poster|photo|screenshot)s?(?![a-z])", re.IGNORECASE)


def group_pictures(entries: Iterable[os.DirEntry[str]]) -> dict[str, list[str]]:
    """The names of a folder's numbered pictures, in order, by pattern."""
    # Unlike the entry's own test, `isfile` passes over a link that loops.
    files = [Path(e.name) for e in entries if not e.name.startswith(".") and os.path.isfile(e)]  # noqa: PTH113
    videos = {file.stem for file in files if VIDEO_SUFFIXES.fullmatch(file.suffix)}
    shapes: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for file in files:
        if PICTURE_SUFFIXES.fullmatch(file.suffix) and not _is_poster(file.stem, videos):
            parts = [*_NUMBER.split(file.stem), file.suffix]  # numbers at the odd places
            if len(parts) > 2:
                shapes[(*parts[:-1:2], file.suffix)].append(parts)
    found: dict[str, list[str]] = defaultdict(list)
    for members in shapes.values():
        place = _counter(members)
        for parts in sorted(members, key=lambda parts: (float(parts[place]), parts)):
            found["".join([*parts[:place], "*", *parts[place + 1 :]])].append("".join(parts))
    return {pattern: frames for pattern, frames in sorted(found.items()) if len(frames) > 1}


def is_named_as_frames(pattern: Path, length: int, videos: int) -> bool:
    """Do the names of these pictures, met on a walk, allow that they are frames?"""
    stills = _CAMERA.match(pattern.name) or _STILLS.search(f"{pattern.parent.name}/{pattern.name}")
    return length >= MIN_FRAMES and length > videos and not stills


def follow_one_another(files: Sequence[Path]) -> bool:
    """Do these pictures run on as frames do? Photographs and slides do not.

    Pictures that cannot be read or are blank say nothing; their reader will deal with them.
    """
    small = cache(_small_grey)
    pairs = min(JUDGED_PAIRS, len(files) - 1)
    places = [(2 * number + 1) * (len(files) - 1) // (2 * pairs) for number in range(pairs)]
    near: dict[int, float] = {}
    for place in places:
        with suppress(StatisticsError):
            near[place] = correlation(small(files[place]), small(files[place + 1]))
        if len(near) == 3 and min(near.values()) >= CLOSE_CORRELATION:
            return True  # which settles most sequences at little cost
    if len(near) < 3 or median(near.values()) >= CLOSE_CORRELATION:
        return True
    outdone = [
        near[one] > correlation(small(files[one]), small(files[other]))
        for one, other in permutations(near, 2)
        if abs(one - other) > 1
    ]
    return sum(outdone) >= MIN_OUTDONE_SHARE * len(outdone)


def _small_grey(file: Path) -> Sequence[float]:
    """The pixels of a picture at 24 × 18; none if it cannot be read."""
    from PIL import Image

    with (
        suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError),
        warnings.catch_warnings(action="ignore"),
        Image.open(file, formats=PICTURE_FORMATS) as image,
    ):
        image.draft("L", (24, 18))  # which spares most of the work on a JPEG
        return array("f", image.convert("F").resize((24, 18), Image.Resampling.BOX).tobytes())
    return ()


def frame_files(path: str) -> list[Path]:
    """The frames that a folder or a pattern stands for; none if it is neither."""
    target = Path(path)
    is_folder = target.is_dir()
    if not is_folder and ("*" not in target.name or target.exists() or not target.parent.is_dir()):
        return []
    folder = target if is_folder else target.parent
    with os.scandir(folder) as entries:
        groups = group_pictures(entries)
    frames = max(groups.values(), key=len, default=[]) if is_folder else groups.get(target.name, [])
    return [folder / name for name in frames]


def _counter(members: list[list[str]]) -> int:
    """Which number in the names counts frames: the last that takes more than a few values."""
    variety = {
        place: len({parts[place] for parts in members})
        for place in range(1, len(members[0]) - 1, 2)
    }
    return max(variety, key=lambda place: (min(variety[place], MIN_FRAMES), place))


def _is_poster(stem: str, videos: set[str]) -> bool:
    """`clip7.jpg`, `clip7.mp4.jpg` and `clip7-thumb.jpg` belong to `clip7.mp4`."""
    return stem in videos or re.sub(r"[-_. ][^-_. 0-9]+4?$", "", stem) in videos

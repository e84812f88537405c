"""Numbered pictures that are the frames of one video.

A sequence is named by its folder or, where a folder holds several, by a pattern such as
`left_*.png`, in which the star stands for the number.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from dynkern.video.formats import PICTURE_SUFFIXES, VIDEO_SUFFIXES

MIN_FRAMES = 8  # fewer numbered pictures, met on a walk, are figures rather than frames
_NUMBER = re.compile(r"([0-9]{6,}\.[0-9]+|[0-9]+)")  # a time in seconds, or a count
_CAMERA = re.compile(r"(IMG|_MG|_?DSC[FN]?|PXL|DJI|GOPR|PICT|P(?=\*))(?![a-z])")
_STILLS = re.compile(r"(?<![a-z])(thumb(nail)?|poster|photo|screenshot)s?(?![a-z])", re.IGNORECASE)


def _group(names: Iterable[str]) -> dict[str, list[str]]:
    files = [Path(name) for name in names if not name.startswith(".")]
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


def is_footage(pattern: Path, length: int, videos: int) -> bool:
    """Are these pictures, met on a walk, frames rather than photographs or thumbnails?"""
    stills = _CAMERA.match(pattern.name) or _STILLS.search(f"{pattern.parent.name}/{pattern.name}")
    return length >= MIN_FRAMES and length > videos and not stills


def frame_files(path: str) -> list[Path]:
    """The frames that a folder or a pattern stands for; none if it is neither."""
    target = Path(path)
    if target.is_dir():
        folder, frames = target, max(group_files(target).values(), key=len, default=[])
    elif "*" in target.name and not target.exists() and target.parent.is_dir():
        folder, frames = target.parent, group_files(target.parent).get(target.name, [])
    else:
        return []
    return [folder / name for name in frames]


def group_files(folder: str | Path) -> dict[str, list[str]]:
    """The numbered pictures of a folder, in order, by pattern."""
    with os.scandir(folder) as entries:
        # Unlike the entry's own test, this one passes over a link that loops.
        return _group([entry.name for entry in entries if os.path.isfile(entry)])  # noqa: PTH113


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

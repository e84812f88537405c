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


def is_footage(pattern: Path, length: int, videos: int) -> bool:
    """Are these pictures, met on a walk, frames rather than photographs or thumbnails?"""
    stills = _CAMERA.match(pattern.name) or _STILLS.search(f"{pattern.parent.name}/{pattern.name}")
    return length >= MIN_FRAMES and length > videos and not stills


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

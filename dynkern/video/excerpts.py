"""Saving a span of a source as a colour clip that any player shows."""

import re
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import chain, count
from pathlib import Path

from dynkern.basics.errors import InputError
from dynkern.video.decoding import Video
from dynkern.video.ranges import Span
from dynkern.video.source import Source
from dynkern.video.writing import write_timed

LONGEST_STEM = 50  # letters, each of up to 4 bytes, of the 255 bytes that a name may have


def save_excerpt(
    source: Source,
    span: Span,
    folder: Path,
    fps: float | None = None,
    beat: Callable[[], None] = lambda: None,
) -> Path:
    """Write a silent .mp4 named after the source and the span, and never over another file.

    Raises InputError, without the name, for the source's faults, and OSError for the folder's.
    """
    video = Video(source, fps=fps, beat=beat)
    with closing(video.frames(span)) as frames:
        shown = ((frame.time, frame.colour(frame.shown_size())) for frame in frames)
        if (first := next(shown, None)) is None:
            raise InputError(f"has no frame from {span[0]:g} to {span[1]:g} s. Choose other times.")
        folder.mkdir(parents=True, exist_ok=True)
        path = _reserve(folder, f"{_stem(source)}_{max(span[0], 0):.1f}-{span[1]:.1f}")
        try:
            write_timed(path, chain([first], shown), video.reader.rate)
        except BaseException:
            path.unlink()
            raise
    return path


def _stem(source: Source) -> str:
    """Without what some file system refuses, or what would hide the file or pass for an option."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", Path(source.name).stem).lstrip(".-")
    return stem[:LONGEST_STEM] or "clip"


def _reserve(folder: Path, stem: str) -> Path:
    """Create an empty file, so that no other job can take the name."""
    for number in count(1):
        path = folder / (f"{stem}.mp4" if number == 1 else f"{stem}_{number}.mp4")
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    return path

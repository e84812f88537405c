"""Saving spans of sources, one after another, as a clip in colour and with its sound."""

import hashlib
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import accumulate, chain, count
from pathlib import Path
from typing import NamedTuple

from dynkern.basics.errors import InputError
from dynkern.basics.files import publish
from dynkern.basics.workspace import workspace
from dynkern.video.containers import open_container
from dynkern.video.decoding import Video
from dynkern.video.frames import Frame
from dynkern.video.ranges import Span
from dynkern.video.sound import SoundBlock
from dynkern.video.source import Source
from dynkern.video.writing import SAMPLES_A_SECOND, write_mp4

LONGEST_STEM = 50  # letters, each of up to 4 bytes, of the 255 bytes that a name may have
MARK = "dynkern excerpt"  # the start of the comment in each file that is written
DIGEST_MARK = f"{MARK}s: a digest"


class SourceSpan(NamedTuple):
    source: Source
    span: Span


class Playlist:
    """Excerpts that play one after another, on a clock that starts at 0."""

    def __init__(
        self, excerpts: Sequence[SourceSpan], fps: float | None, beat: Callable[[], None]
    ) -> None:
        self.excerpts, self.fps, self.beat = excerpts, fps, beat
        starts = accumulate((end - start for _, (start, end) in excerpts), initial=0.0)
        # What is added to the times of each excerpt's own file.
        self.offsets = [at - excerpt.span[0] for at, excerpt in zip(starts, excerpts, strict=False)]
        self.rate = 0.0  # known from the first frame on

    def frames(self) -> Generator[tuple[float, int, Frame], None, None]:
        """Each with its time on the playlist, and the number of its excerpt."""
        for number, (source, span) in enumerate(self.excerpts):
            video = Video(source, fps=self.fps, beat=self.beat)
            with closing(video.frames(span)) as frames:
                for frame in frames:
                    self.rate = self.rate or video.reader.rate
                    yield frame.time + self.offsets[number], number, frame
        if not self.rate:
            start, end = self.excerpts[0].span
            raise InputError(f"has no frame from {start:g} to {end:g} s. Choose other times.")

    def sound(self) -> Iterator[SoundBlock]:
        for (source, span), offset in zip(self.excerpts, self.offsets, strict=True):
            for block in Video(source, beat=self.beat).sound(0, span, SAMPLES_A_SECOND):
                yield SoundBlock(block.time + offset, block.samples)


def save_excerpts(
    excerpts: Sequence[SourceSpan], folder: Path, fps: float | None, beat: Callable[[], None]
) -> Path:
    """Write one .mp4, named after the first source and the times in it, and never over a file.

    If an earlier run saved the very same clip there, that one is returned. Raises InputError,
    without the name, for a source's faults, and OSError for the folder's.
    """
    start, seconds = excerpts[0].span[0], sum(end - start for _, (start, end) in excerpts)
    stem = f"{_stem(excerpts[0].source)}_{max(start, 0):.1f}-{start + seconds:.1f}"
    identity = " ".join(f"{source.fingerprint} {a:.3f} {b:.3f}" for source, (a, b) in excerpts)
    comment = f"{MARK} {hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    for path in _names(folder, stem):
        if not path.is_file():
            break
        if _file_tags(str(path)).get("comment") == comment:
            return path
    playlist = Playlist(excerpts, fps, beat)
    with closing(playlist.frames()) as frames:
        shown = ((time, frame.colour(frame.shown_size())) for time, _, frame in frames)
        first = next(shown)
        folder.mkdir(parents=True, exist_ok=True)
        with workspace(folder) as work:
            clip = work / "clip.mp4"
            write_mp4(clip, chain([first], shown), playlist.rate, playlist.sound(), comment=comment)
            publish(clip, path := _reserve(folder, stem))
    return path


def read_tags(source: Source) -> dict[str, str]:
    """Those of the container. Arrays and numbered pictures have none."""
    return {} if source.array is not None or source.pictures else _file_tags(source.path)


def is_excerpt(tags: dict[str, str]) -> bool:
    return tags.get("comment", "").startswith(MARK)


def is_digest(path: Path) -> bool:
    return _file_tags(str(path)).get("comment") == DIGEST_MARK


def _file_tags(path: str) -> dict[str, str]:
    with suppress(OSError, InputError), open_container(path) as container:
        return {name.lower(): value for name, value in container.metadata.items()}
    return {}


def _stem(source: Source) -> str:
    """Without what some file system refuses, or what would hide the file or pass for an option."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", Path(source.name).stem).lstrip(".-")
    return stem[:LONGEST_STEM] or "clip"


def _names(folder: Path, stem: str) -> Iterator[Path]:
    yield folder / f"{stem}.mp4"
    yield from (folder / f"{stem}_{number}.mp4" for number in count(2))


def _reserve(folder: Path, stem: str) -> Path:
    """Create an empty file, so that no other job can take the name."""
    for path in _names(folder, stem):
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            break
    return path

"""Reading all the files of one camera, with every core at work however few they are."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from dynkern.basics.errors import InputError
from dynkern.basics.progress import log, progress
from dynkern.basics.text import some
from dynkern.compute.workers import Beat, Workers
from dynkern.fitting.run import skip
from dynkern.timeline.camera.clock import clock_in_name, clock_in_tag
from dynkern.timeline.measure.blocks import Piece, PieceRead, StepBlock, read_piece
from dynkern.timeline.measure.cells import working_size
from dynkern.timeline.measure.windows import STEP_SECONDS, WINDOW_STEPS, step_at
from dynkern.video.excerpts import is_excerpt, read_tags
from dynkern.video.geometry import Size
from dynkern.video.ranges import Span
from dynkern.video.settings import Region
from dynkern.video.source import Source
from dynkern.video.stills import Probe, probe

# The footage is cut into about so many pieces whatever the number of cores. Each piece costs a
# seek and two margins, so its length in windows is kept within limits.
PIECES = 32
SHORTEST_PIECE, LONGEST_PIECE = 3, 12
MAX_PIECES = 1000  # of one file, since a damaged header may claim years
MIN_FRAMES_A_SECOND = 4


@dataclass(eq=False)
class CameraFile:
    """One file, and what is known of it so far."""

    source: Source
    scored: bool  # are its events wanted?
    normal: bool  # has the user given it as normal?
    probe: Probe = field(init=False)
    size: Size = field(init=False)  # of the camera's frames
    clock: datetime | None = None  # when it begins
    is_excerpt: bool = False  # dynkern wrote it, as a saved clip or a digest
    blocks: list[StepBlock] = field(default_factory=list)  # in order of time
    view_changes: list[int] = field(default_factory=list)  # the steps with a cut or a knock
    last_frame_time: float = 0.0
    damaged: bool = False

    @property
    def steps(self) -> int:
        return step_at(self.last_frame_time) + 1

    @property
    def seconds(self) -> float:
        end = self.last_frame_time + 1 / self.probe.rate
        return round(max(end, step_at(self.last_frame_time) * STEP_SECONDS + 0.001), 3)

    def has_size(self, size: Size) -> bool:
        """A saved clip has square pixels and even sides, so only its height need be near."""
        return self.size == size or (self.is_excerpt and 0 <= self.size[1] - size[1] <= 1)

    def own_region(self, region: Region) -> Region:
        """A region of the camera's frames, in this file's pixels."""
        x, width = (side * self.probe.width // self.size[0] for side in (region.x, region.width))
        return region._replace(x=x, width=width)

    def span(self, steps: range) -> Span:
        return steps.start * STEP_SECONDS, min(steps.stop * STEP_SECONDS, self.seconds)

    def clock_at(self, seconds: float) -> datetime | None:
        return self.clock and self.clock + timedelta(seconds=seconds)

    def add(self, read: PieceRead) -> None:
        self.blocks = sorted(self.blocks + read.blocks, key=lambda block: block.steps.start)
        self.view_changes += read.view_changes
        self.last_frame_time = max(self.last_frame_time, read.last_frame_time)
        self.damaged |= read.damaged


@dataclass
class CameraReader:
    """Each file that cannot be used is named, added to `skipped`, and left out of the result."""

    workers: Workers
    fps: float | None
    skipped: dict[str, str]

    def probed(
        self, files: Sequence[CameraFile], waits: Callable[[CameraFile], bool]
    ) -> list[CameraFile]:
        """The files that open, with their sizes and clocks. The rest are skipped, or else wait."""
        file_of, opened = {file.source: file for file in files}, set()
        for source, outcome in self._run(partial(_probe, self.fps), list(file_of), "Opening"):
            file = file_of[source]
            if not isinstance(outcome, InputError):
                file.probe, file.clock, file.is_excerpt = outcome
                file.size = file.probe.width, file.probe.height
                opened.add(file)
            elif not waits(file):
                self.skip(file, outcome.message)
        # A tool that cuts a recording into files may copy one creation time into all of them.
        shared = Counter(file.clock for file in opened)
        for file in opened:
            named = file.source.array is None and clock_in_name(file.source.path)
            file.clock = named or (file.clock if shared[file.clock] == 1 else None)
            if file.is_excerpt:  # its name has the clock of the file that it was cut from
                file.clock = None
        return [file for file in files if file in opened]

    def of_one_size(self, files: Sequence[CameraFile], size: Size | None) -> list[CameraFile]:
        """Those of the given size, or else of the size that most of the normal footage has."""
        seconds = Counter[Size]()
        originals = [file for file in files if not file.is_excerpt] or files
        for file in [file for file in originals if file.normal] or originals:
            seconds[file.size] += math.ceil(file.probe.seconds + 1)
        chosen = size or seconds.most_common(1)[0][0]
        alike = [file for file in files if file.has_size(chosen)]
        longest = max(alike, key=lambda file: file.probe.seconds)
        for file in files:
            if file.has_size(chosen):
                file.size = chosen
            else:
                self.skip(
                    file,
                    f"has frames of {file.size[0]}x{file.size[1]}, but {longest.source.name} has "
                    f"{chosen[0]}x{chosen[1]}. Give the recordings of one camera, at one size.",
                )
        return alike

    def read(self, files: Sequence[CameraFile], region: Region, folder: Path) -> list[CameraFile]:
        windows = sum(file.probe.seconds for file in files) / (WINDOW_STEPS * STEP_SECONDS)
        length = WINDOW_STEPS * min(max(int(windows / PIECES), SHORTEST_PIECE), LONGEST_PIECE)
        size = working_size(region.width, region.height)
        pieces = [
            Piece(number, file.source, start, stop, file.own_region(region), size, self.fps, folder)
            for number, file in enumerate(files)
            for start, stop in _piece_bounds(file.probe, length)
        ]
        for piece, outcome in self._run(read_piece, pieces, "Reading"):
            if isinstance(outcome, InputError):
                self.skip(files[piece.file], outcome.message)
            else:
                files[piece.file].add(outcome)
        for file in files:
            if not file.last_frame_time:
                self.skip(file, "is a single picture, and motion takes two frames. Leave it out.")
        files = [file for file in files if file.source.name not in self.skipped]
        if slow := [file.source.name for file in files if file.probe.rate < MIN_FRAMES_A_SECOND]:
            log.warning(
                f"With under {MIN_FRAMES_A_SECOND} frames a second, as in {some(slow)}, only slow "
                "things can be followed. Expect mistakes, or record at a higher rate."
            )
        return files

    def skip(self, file: CameraFile, reason: str) -> None:
        if file.source.name not in self.skipped:
            skip(self.skipped, file.source.name, reason)

    def _run(self, task: Callable, items: list, doing: str) -> Iterator[tuple[Any, Any]]:
        with progress(doing, len(items)) as advance:
            for ended in self.workers.run(task, items):
                yield ended
                advance(1)


def _probe(fps: float | None, source: Source, beat: Beat) -> tuple[Probe, datetime | None, bool]:
    shape, tags = probe(source, fps, beat), read_tags(source)
    return shape, clock_in_tag(tags.get("creation_time", "")), is_excerpt(tags)


def _piece_bounds(file: Probe, length: int) -> list[tuple[int, float]]:
    """Each piece's start and stop. A declared length may be wrong, so the last one is open."""
    count = max(round(file.seconds / STEP_SECONDS / length), 1) if file.seekable else 1
    starts = range(0, min(count, MAX_PIECES) * length, length)
    return list(zip(starts, [*starts[1:], math.inf], strict=True))

"""Reading all the files of one camera, with every core at work however few they are."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.progress import log, progress
from dynkern.basics.text import some
from dynkern.compute.pool import Runner
from dynkern.compute.watchdog import Beat
from dynkern.fitting.outcomes import guarded, outcomes
from dynkern.fitting.run import skip
from dynkern.timeline.blocks import Block, Piece, PieceRead, read_piece
from dynkern.timeline.windows import STEP, WINDOW_STEPS
from dynkern.video.settings import Region
from dynkern.video.source import Source
from dynkern.video.stills import Probe, probe

PIECES = 32  # that the footage is cut into, whatever the number of cores, within these limits:
SHORTEST_PIECE, LONGEST_PIECE = 3, 12  # windows; each piece costs a seek and two margins
SLOWEST = 4  # frames a second
MOST_PIECES = 1000  # of one file, since a damaged header may claim years


@dataclass(eq=False)
class Footage:
    """One file, and what is known of it so far."""

    source: Source
    scored: bool  # are its events wanted?
    normal: bool  # is the usual learnt from it?
    probe: Probe = field(init=False)
    blocks: list[Block] = field(default_factory=list)  # in order of time
    changes: list[int] = field(default_factory=list)  # steps in which the view changes
    last: float = 0.0  # the time of its last frame
    damaged: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.probe.width, self.probe.height

    def add(self, read: PieceRead) -> None:
        self.blocks = sorted(self.blocks + read.blocks, key=lambda block: block.steps.start)
        self.changes += read.changes
        self.last, self.damaged = max(self.last, read.last), self.damaged or read.damaged


@dataclass
class Reader:
    """Each file that cannot be used is named, added to `skipped`, and left out of the result."""

    run: Runner
    fps: float | None
    patience: float
    skipped: dict[str, str]

    def probed(self, files: Sequence[Footage]) -> list[Footage]:
        """The files of the size that most of the normal footage has."""
        tasks = [partial(_probe, file.source, self.fps) for file in files]
        files = self._each(files, tasks, lambda file, found: setattr(file, "probe", found))
        seconds = Counter[tuple[int, int]]()
        for file in files:
            seconds[file.size] += math.ceil(file.probe.seconds + 1) * file.normal
        size = max(seconds, key=seconds.__getitem__, default=(0, 0))
        alike = [file for file in files if file.size == size]
        longest = max(alike, key=lambda file: file.probe.seconds, default=None)
        for file in files:
            if longest and file.size != size:
                facts = *file.size, longest.source.name, *size
                cause = "has frames of {}x{}, but {} has {}x{}.".format(*facts)
                self.skip(file, f"{cause} Give the recordings of one camera, at one size.")
        return alike

    def read(self, files: Sequence[Footage], region: Region, folder: Path) -> list[Footage]:
        try:
            region.box(*files[0].size)
        except InputError as error:
            raise UsageError(f"{files[0].source.name} ", error.message) from None
        windows = sum(file.probe.seconds for file in files) / (WINDOW_STEPS * STEP)
        length = WINDOW_STEPS * min(max(int(windows / PIECES), SHORTEST_PIECE), LONGEST_PIECE)
        pieces = [
            Piece(number, file.source, start, stop, region, self.fps, folder)
            for number, file in enumerate(files)
            for start, stop in _cuts(file.probe, length)
        ]
        tasks = [partial(read_piece, piece) for piece in pieces]
        files = self._each([files[piece.file] for piece in pieces], tasks, Footage.add)
        for file in files:
            if not file.last:
                self.skip(file, "is a single picture, and motion takes two frames. Leave it out.")
            elif file.damaged:
                log.warning(f"{file.source.name}: is damaged; some frames were passed over.")
        if slow := [file.source.name for file in files if file.last and file.probe.rate < SLOWEST]:
            log.warning(
                f"With under {SLOWEST} frames a second, as in {some(slow)}, only slow things can "
                "be followed. Expect false events, or record at a higher rate."
            )
        return [file for file in files if file.last]

    def skip(self, file: Footage, reason: str) -> None:
        if file.source.name not in self.skipped:
            skip(self.skipped, file.source.name, reason)

    def _each(
        self, files: Sequence[Footage], tasks: Sequence[Callable], keep: Callable
    ) -> list[Footage]:
        """Do each file's tasks, `keep` their results, and return the files that none failed."""
        arguments = [(task, self.patience) for task in tasks]
        numbers = range(len(tasks))
        with progress("Reading", len(tasks)) as advance:
            for n, outcome in outcomes(
                self.run, guarded, numbers, arguments.__getitem__, self.patience
            ):
                if isinstance(outcome, InputError):
                    self.skip(files[n], outcome.message)
                else:
                    keep(files[n], outcome)
                advance(1)
        return [file for file in dict.fromkeys(files) if file.source.name not in self.skipped]


def _probe(source: Source, fps: float | None, beat: Beat) -> Probe:
    return probe(source, fps)


def _cuts(file: Probe, length: int) -> list[tuple[int, float]]:
    """Each piece's start and stop. A declared length may be wrong, so the last one is open."""
    count = max(round(file.seconds / STEP / length), 1) if file.seekable else 1
    starts = range(0, min(count, MOST_PIECES) * length, length)
    return list(zip(starts, [*starts[1:], math.inf], strict=True))

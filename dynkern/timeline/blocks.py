"""Reading a piece of a recording into blocks of cells, which wait on disk to be scored."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np

from dynkern.basics.errors import DynkernError
from dynkern.compute.watchdog import Beat
from dynkern.timeline.cells import moving_cells, working_size
from dynkern.timeline.motion import motions
from dynkern.timeline.views import Outline, view_changes
from dynkern.timeline.windows import MARGIN, STEP, Window, tick, windows
from dynkern.video.decoding import Video
from dynkern.video.settings import Region
from dynkern.video.source import Source


@dataclass(frozen=True)
class Piece:
    """One worker's task: some steps of one file."""

    file: int
    source: Source
    start: int  # a step at which a window begins
    stop: float  # another, or infinity for all that is left
    region: Region
    fps: float | None
    folder: Path  # for the blocks


@dataclass(frozen=True)
class Block:
    """Consecutive steps of one view."""

    steps: range
    path: Path

    def save(self, cells: np.ndarray, outline: Outline) -> None:
        try:
            np.savez(self.path, cells=cells, edges=outline.edges, distinct=outline.distinct)
        except OSError as error:
            raise DynkernError(
                f"Working files cannot be written in {self.path.parent}: {error.strerror}. "
                "Make room there, or set TMPDIR to another folder."
            ) from error

    def cells(self) -> np.ndarray:
        with np.load(self.path) as saved:
            return saved["cells"]

    def outline(self) -> Outline:
        with np.load(self.path) as saved:
            return Outline(saved["edges"], bool(saved["distinct"]))


@dataclass
class PieceRead:
    blocks: list[Block]
    changes: list[int]  # the steps in which the view changes; no block has them
    last: float = 0.0  # the time of the last frame seen
    damaged: bool = False


def read_piece(piece: Piece, beat: Beat) -> PieceRead:
    decoding, read = Video(piece.source, fps=piece.fps, beat=beat), PieceRead([], [])
    stream = windows(_small_frames(decoding, piece, read), piece.start)
    for window in takewhile(lambda window: window.steps.start < piece.stop, stream):
        changes = view_changes(window)
        read.changes += [step for step in window.steps if step in changes]
        read.blocks += _save_blocks(window, changes, piece)
    read.damaged = decoding.stumbled
    return read


def _small_frames(
    decoding: Video, piece: Piece, read: PieceRead
) -> Iterator[tuple[float, np.ndarray]]:
    size, latest = working_size(piece.region.width, piece.region.height), -math.inf
    span = max(piece.start * STEP - MARGIN - STEP, 0), piece.stop * STEP + MARGIN + STEP
    for frame in decoding.frames(span, colour=False):
        read.last = frame.time
        if tick(frame.time) > latest:
            latest = tick(frame.time)
            yield frame.time, frame.grey(size, piece.region.box(*frame.size))


def _save_blocks(window: Window, changes: set[int], piece: Piece) -> Iterator[Block]:
    pairs = motions(window)
    for changing, run in groupby(window.steps, changes.__contains__):
        if changing:
            continue
        frames = {step: window.frames_of(step) for step in run}
        cells = [moving_cells(pairs, own, piece.file, step) for step, own in frames.items()]
        first, last = min(frames), max(frames)
        outline = Outline.of(window.frames[frames[first].start : frames[last].stop])
        block = Block(range(first, last + 1), piece.folder / f"{piece.file}-{first}.npz")
        block.save(np.concatenate(cells), outline)
        yield block

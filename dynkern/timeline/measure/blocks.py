"""Measuring a piece of a file. The results wait on disk, in blocks, until they are scored."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np

from dynkern.basics.errors import DynkernError
from dynkern.compute.workers import Beat
from dynkern.timeline.measure.cells import moving_cells
from dynkern.timeline.measure.motion import Motion, motions
from dynkern.timeline.measure.texture import fleeting_change
from dynkern.timeline.measure.views import Outline, view_changes
from dynkern.timeline.measure.weather import without_weather
from dynkern.timeline.measure.windows import MARGIN_SECONDS, STEP_SECONDS, Window, tick, windows
from dynkern.video.decoding import Video
from dynkern.video.geometry import Size
from dynkern.video.settings import Region
from dynkern.video.source import Source

FAST_PIXELS_A_TICK = 2.0  # a narrow thing that is faster than this is missing from a step's median
END_FRAMES = 3  # kept from each end of a file, to tell whether the next file goes on from it


@dataclass(frozen=True)
class Piece:
    """One worker's task: some steps of one file."""

    file: int  # its place in the list of files
    source: Source
    start: int  # a step at which a window begins
    stop: float  # another, or infinity for all that is left
    region: Region  # in the file's own pixels
    size: Size  # to which the region is reduced
    fps: float | None
    folder: Path  # for the blocks


@dataclass(frozen=True)
class StepBlock:
    """Consecutive steps of one view, with the cells and the picture of each."""

    steps: range
    path: Path

    def cells(self) -> np.ndarray:
        return self._load("cells")

    def pictures(self) -> np.ndarray:
        return self._load("differences").cumsum(axis=0, dtype=np.uint8)

    def outline(self) -> Outline:
        return Outline(self._load("edges"), bool(self._load("distinct")))

    def first_frames(self) -> np.ndarray:
        """The file's first few, if this block begins it. Otherwise there are none."""
        return self._load("first_frames")

    def last_frames(self) -> np.ndarray:
        """The file's last few, if this block ends it. Otherwise there are none."""
        return self._load("last_frames")

    def _load(self, name: str) -> np.ndarray:
        with np.load(self.path) as saved:
            return saved[name]


@dataclass
class PieceRead:
    blocks: list[StepBlock] = field(default_factory=list)
    view_changes: list[int] = field(default_factory=list)  # the steps with a cut or a knock
    last_frame_time: float = 0.0
    damaged: bool = False


def read_piece(piece: Piece, beat: Beat) -> PieceRead:
    video, read = Video(piece.source, fps=piece.fps, beat=beat), PieceRead()
    stream = windows(_small_frames(video, piece, read), piece.start)
    for window in takewhile(lambda window: window.steps.start < piece.stop, stream):
        window = without_weather(window)
        changes, pairs = view_changes(window), motions(window)
        read.view_changes += sorted(changes)
        for changing, run in groupby(window.steps, changes.__contains__):
            if not changing:
                first, *rest = run
                steps = range(first, first + len(rest) + 1)
                read.blocks.append(_save_block(window, pairs, steps, piece))
    read.damaged = video.stumbled
    return read


def save_working_file(path: Path, **arrays: np.ndarray) -> None:
    try:
        np.savez_compressed(path, **arrays)  # type: ignore[arg-type]
    except OSError as error:
        raise DynkernError(
            f"Working files cannot be written in {path.parent}: {error.strerror}. "
            "Make room there, or set TMPDIR to another folder."
        ) from error


def _small_frames(
    video: Video, piece: Piece, read: PieceRead
) -> Iterator[tuple[float, np.ndarray]]:
    """The first frame of each tick, with its time, over the piece and its margins."""
    margin, latest = MARGIN_SECONDS + STEP_SECONDS, -math.inf
    span = max(piece.start * STEP_SECONDS - margin, 0), piece.stop * STEP_SECONDS + margin
    for frame in video.frames(span, colour=False):
        read.last_frame_time = frame.time
        if tick(frame.time) > latest:
            latest = tick(frame.time)
            yield frame.time, frame.grey(piece.size, piece.region.box(*frame.size))


def _save_block(window: Window, pairs: dict[int, Motion], steps: range, piece: Piece) -> StepBlock:
    pictures = np.stack([window.picture_of(step) for step in steps])
    cells = [_cells(window, pairs, step) for step in steps]
    frames = window.frames[window.frames_of(steps[0]).start : window.frames_of(steps[-1]).stop]
    outline, no_frames = Outline.of(frames), window.frames[:0]
    is_last = window.frames_of(steps[-1]).stop == len(window.frames)
    block = StepBlock(steps, piece.folder / f"{piece.file}-{steps.start}.npz")
    save_working_file(
        block.path,
        cells=np.concatenate(cells),
        differences=np.diff(pictures, axis=0, prepend=np.uint8(0)),  # these compress far better
        edges=outline.edges,
        distinct=np.array(outline.distinct),
        first_frames=window.frames[:END_FRAMES] if steps.start == 0 else no_frames,
        last_frames=window.frames[-END_FRAMES:] if is_last else no_frames,
    )
    return block


def _cells(window: Window, pairs: dict[int, Motion], step: int) -> np.ndarray:
    frames = window.frames_of(step)
    cells = moving_cells(pairs, frames, step)
    fast = np.hypot(*cells["velocity"].T) > FAST_PIXELS_A_TICK
    if fast.any():
        change = fleeting_change(window.frames[frames[:5:2]], window.backdrop)
        cells["change"] = fast * change[cells["row"], cells["column"]]
    return cells

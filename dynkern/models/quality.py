"""How good a copy a file is: its measured detail, what its container says, and a full digest.

Detail is measured along a few rows and columns of a few frames at their full resolution, so the
cost grows with the side of the picture and the root of the length. Frequencies are counted in
cycles a picture, which lets copies of any two sizes be compared.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.models.base import Field, FileModel, Input
from dynkern.video.source import contents_of
from dynkern.video.timing import DetailSchedule

if TYPE_CHECKING:
    from dynkern.video.clip import Recording
    from dynkern.video.frames import Frame

CELLS, LINES = 4, 8  # cells along each side of the picture; lines through each cell
CYCLES = np.unique(np.ceil(2 ** (np.arange(2, 20) / 2)).astype(int))  # a cell, by half octaves
MIN_SIDE = 16  # pixels
BLOCK_PIXELS = 8  # the grid on which codecs leave their edges
BATCH_SAMPLES = 16  # So many sampled frames are measured at once.
BURST_FRAMES = 32  # after a sample, in which repeats are counted


@dataclass(frozen=True, eq=False)
class Facts:
    """One file's `quality` arrays, by name."""

    times: np.ndarray  # (S,) of the sampled frames
    # (S, 2, CELLS, CELLS, len(CYCLES)): along rows and along columns, in each cell, the root mean
    # square in grey levels of all that is at least as fine as each of CYCLES.
    spectra: np.ndarray
    blocking: float  # how much stronger the edges on the grid of blocks are than others
    rate: float  # frames a second, without those that only repeat the one before
    width: int
    height: int
    damaged: bool
    codec: bytes
    bit_rate: float
    bit_depth: int
    colour: bool
    hdr: bool
    sound: bool
    bytes: int  # 0 for an array in memory
    digest: np.ndarray  # (32,) SHA-256 of every byte; zeros for an array in memory

    @property
    def sha256(self) -> str | None:
        return self.digest.tobytes().hex() if self.bytes else None

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        values = (arrays[f"quality/{field.name}"] for field in fields(cls))
        return cls(*(value if value.ndim else value.item() for value in values))


class Quality(FileModel):
    name = "quality"
    version = 1
    reads = frozenset({Input.GREY, Input.CONTAINER})
    arrays = (
        Field("quality/times", np.float64, ragged=True),
        Field("quality/spectra", np.float16, ragged=True),
        *(Field(f"quality/{name}", np.float64) for name in ("blocking", "rate", "bit_rate")),
        *(Field(f"quality/{name}", np.int64) for name in ("width", "height", "bit_depth", "bytes")),
        *(Field(f"quality/{name}", np.bool_) for name in ("damaged", "colour", "hdr", "sound")),
        Field("quality/codec", np.bytes_),
        Field("quality/digest", np.uint8),
    )

    def __init__(self) -> None:
        self._schedule = DetailSchedule()
        self._times: list[float] = []
        self._lines: list[tuple[np.ndarray, np.ndarray]] = []  # of samples yet to be measured
        self._size = 0, 0
        self._spectra: list[np.ndarray] = []
        self._grid = np.zeros((2, BLOCK_PIXELS))
        self._burst: list[np.ndarray] = []
        self._fresh_shares: list[float] = []

    def see(self, frame: "Frame", small: np.ndarray) -> None:
        if small.ndim != 2:
            return
        if self._schedule.due(frame.time):
            self._sample(frame)
            self._fresh_shares += _fresh_share(self._burst)
            self._burst = []
        if len(self._burst) < BURST_FRAMES:
            self._burst.append(small)

    def finish(self, recording: "Recording") -> Arrays:
        self._measure()
        container, (width, height) = recording.container, recording.resolution
        size, digest = contents_of(recording.path) if recording.path else (0, bytes(32))
        facts = Facts(
            times=np.array(self._times, np.float64),
            spectra=np.array(self._spectra, np.float16).reshape(-1, 2, CELLS, CELLS, len(CYCLES)),
            blocking=float(np.ptp(self._grid, axis=1).mean() / max(len(self._times), 1)),
            rate=recording.rate * float(np.median(self._fresh_shares or [1])),
            width=width,
            height=height,
            damaged=recording.damaged,
            codec=container.codec.encode(),
            bit_rate=float(container.bit_rate),
            bit_depth=container.bit_depth,
            colour=container.colour,
            hdr=container.hdr,
            sound=container.sound,
            bytes=size,
            digest=np.frombuffer(digest, np.uint8),
        )
        arrays = {f"quality/{name}": np.asarray(value) for name, value in vars(facts).items()}
        return arrays | {"quality/codec": arrays["quality/codec"].astype("S16")}

    def _sample(self, frame: "Frame") -> None:
        if min(frame.size) < MIN_SIDE:
            return
        if len(self._lines) == BATCH_SAMPLES or frame.size != self._size:
            self._measure()
        self._size = frame.size
        self._times.append(frame.time)
        rows, columns = _lines(frame.pixels), _lines(frame.pixels.swapaxes(0, 1))
        self._lines.append((frame.grey_of(rows), frame.grey_of(columns)))

    def _measure(self) -> None:
        if self._lines:
            rows, columns = (_levels(lines) for lines in zip(*self._lines, strict=True))
            self._spectra += list(np.stack([_spectra(rows), _spectra(columns).swapaxes(1, 2)], 1))
            self._grid += [_edges_by_phase(rows), _edges_by_phase(columns)]
            self._lines = []


def _lines(picture: np.ndarray) -> np.ndarray:
    """A copy of some evenly spaced rows."""
    return picture[np.arange(1, 2 * CELLS * LINES, 2) * len(picture) // (2 * CELLS * LINES)]


def _levels(pictures: Sequence[np.ndarray]) -> np.ndarray:
    """Stacked, in grey levels of 255."""
    stack = np.array(pictures, np.float32)
    return stack if pictures[0].dtype == np.uint8 else 255 * stack


def _spectra(lines: np.ndarray) -> np.ndarray:
    """(S, CELLS, CELLS, len(CYCLES)) from the lines of S samples."""
    import cv2  # its transform is ten times as quick as NumPy's, but `list` must not load it

    length, spare = divmod(lines.shape[2], CELLS)
    pieces = lines[..., spare // 2 :][..., : CELLS * length].reshape(-1, length)
    window = np.sin(np.pi * (np.arange(length, dtype=np.float32) + 0.5) / length) ** 2
    pieces = pieces - (pieces @ np.full(length, 1 / length, np.float32))[:, None]
    pieces *= window
    terms = cv2.dft(pieces, pieces, cv2.DFT_ROWS).reshape(len(lines), CELLS, LINES, CELLS, length)
    power = np.einsum("sylxk,sylxk->syxk", terms, terms) * 2 / (LINES * length * window @ window)
    cycles = np.arange(1, length + 1) // 2  # a real part and an imaginary one for each
    return np.sqrt(power @ (cycles[:, None] >= CYCLES))


def _edges_by_phase(lines: np.ndarray) -> np.ndarray:
    """How much the lines bend at each place within a block, against the mean, over all samples."""
    bends = np.abs(np.diff(lines[:, ::2], 2)).clip(max=4).mean(axis=1)  # real edges count little
    length = bends.shape[1] // BLOCK_PIXELS * BLOCK_PIXELS
    blocks = bends[:, :length].reshape(len(lines), -1, BLOCK_PIXELS)
    return (blocks / (blocks.mean(axis=2, keepdims=True) + 0.01)).mean(axis=1).sum(axis=0)


def _fresh_share(frames: list[np.ndarray]) -> list[float]:
    """The share of these frames that are no repeats; nothing, if too little moves to tell."""
    if len(frames) < 6:
        return []
    stack = _levels([frame[::3, ::3] for frame in frames]).reshape(len(frames), -1)
    changes = np.sqrt(np.square(stack[1:] - stack[:-1]).mean(axis=1))
    usual = np.sort(changes)[-2]  # the greatest may be a cut
    return [float(np.mean(changes > 0.2 * usual))] if usual > 1 else []

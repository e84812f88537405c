"""Which parts of the stored tracks are indexed, and which parts of a cut's picture ask for them.

A cut may show any part of its source. So tiles of each source are indexed, and windows of the cut
are tried at enough sizes and places for one of them to be close to a tile.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays, slices
from dynkern.copies.conform.index import BATCH, CODED_LOOK, LookIndex, coded, labels, vectors
from dynkern.copies.conform.looks import resampler
from dynkern.copies.index.shards import ShardKind
from dynkern.copies.stretch import Rect
from dynkern.copies.track import Track
from dynkern.models.footage import SHAPE

ZOOMS = 1.1 ** np.arange(8)  # up to twice as close
OFFSETS = (-0.125, -0.042, 0.042, 0.125)  # of a window's side: they span the gap between two tiles
LARGEST_WINDOW = 1.2  # of the cut's picture
OUTER_EVERY = 4  # steps: tiles off the centre take turns, which keeps the index small
SAME_CORRELATION = 0.99  # a look so like the one before is not indexed, but for one in a while
SAME_EVERY = 16


@dataclass(frozen=True)
class Tiling:
    """Tiles of one size. The middle one is in the centre of the picture."""

    name: str
    width: float = 1.0
    height: float = 1.0
    across: int = 1
    down: int = 1
    of_change: bool = False  # it shows how the picture changes, in which a fixed background is lost

    def tile(self, number: int) -> Rect:
        row, column = divmod(number, self.across)
        left = (1 - self.width) * (column / (self.across - 1) if self.across > 1 else 0.5)
        top = (1 - self.height) * (row / (self.down - 1) if self.down > 1 else 0.5)
        return Rect(left, top, left + self.width, top + self.height)

    @property
    def shape(self) -> tuple[int, int]:
        """The pixels that a track has of one tile."""
        return round(self.height * SHAPE[0]), round(self.width * SHAPE[1])


PICTURE = Tiling("picture")
CHANGE = Tiling("change", of_change=True)
TILES = Tiling("tiles", 0.6, 0.6, across=3, down=3)
TILE_CHANGE = Tiling("tile_change", 0.6, 0.6, of_change=True)
STRIPS = Tiling("strips", 0.3, 0.9, across=9)  # for an upright cut of a wide source
TILINGS = (PICTURE, CHANGE, TILES, TILE_CHANGE, STRIPS)


class TrackLooks(NamedTuple):
    coded: list[np.ndarray]  # for each of TILINGS
    aspect: float  # 0 for a track with no pictures
    start: float
    step: float

    @property
    def nbytes(self) -> int:
        return sum(entries.nbytes for entries in self.coded)


def _encode(track: Track) -> TrackLooks:
    if track.frames.shape[1:] != SHAPE:
        return TrackLooks([np.zeros(0, CODED_LOOK)] * len(TILINGS), 0, 0, 0)
    parts = ([np.zeros(0, CODED_LOOK), *_coded_tiles(track, tiling)] for tiling in TILINGS)
    return TrackLooks(
        [np.concatenate(entries) for entries in parts], track.aspect, track.start, track.step
    )


def _join(tracks: Iterator[TrackLooks]) -> Arrays:
    """An index under the name of each tiling, and the shape and timing of each track."""
    indexes, facts = {tiling.name: LookIndex() for tiling in TILINGS}, []
    for number, track in enumerate(tracks):
        facts.append(track[1:])
        for index, entries in zip(indexes.values(), track.coded, strict=True):
            entries["label"]["owner"] = number
            index.add_coded(entries)
    saved = {name: indexes.pop(name).to_bytes() for name in list(indexes)}
    return saved | dict(zip(("aspects", "starts", "steps"), np.array(facts).T.copy(), strict=True))


LOOK_SHARDS = ShardKind("looks", 1, _encode, _join)


def changes(pictures: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """At each of these numbers, the next picture less the one before."""
    after, before = np.minimum(numbers + 1, len(pictures) - 1), np.maximum(numbers - 1, 0)
    return pictures[after].astype(np.float32) - pictures[before]


def _coded_tiles(track: Track, tiling: Tiling) -> Iterator[np.ndarray]:
    count = tiling.across * tiling.down
    for view in range(count):
        central = view == count // 2
        every = (1 + tiling.of_change) if central else OUTER_EVERY
        wanted = np.flatnonzero(track.seen)[view % every :: every]
        for batch in slices(len(wanted), BATCH):
            steps = wanted[batch]
            pictures = changes(track.frames, steps) if tiling.of_change else track.frames[steps]
            rows = vectors(pictures, tiling.tile(view))
            fresh = np.arange(len(rows)) % SAME_EVERY == 0
            fresh[1:] |= np.vecdot(rows[1:], rows[:-1]) < SAME_CORRELATION
            yield coded(rows[fresh], labels(0, steps[fresh], view))


class Windows(NamedTuple):
    """Parts of a cut's picture that may be tiles of one tiling, plain and mirrored."""

    tiling: Tiling
    boxes: list[Rect]
    down: np.ndarray  # the matrices that cut each out, at the tile's size
    across: np.ndarray

    def vectors(self, picture: np.ndarray) -> np.ndarray:
        """The look of each window."""
        bands = self.down.reshape(-1, len(picture)) @ picture
        return vectors(bands.reshape(len(self.boxes), -1, picture.shape[1]) @ self.across.mT)


@lru_cache(64)
def windows(shape: tuple[int, int], widths: tuple[float, ...], reframed: bool) -> list[Windows]:
    """Those to try in a picture of this shape: a few central ones, or else many `reframed` ones.

    `widths` has, for each shape of source, its width in this picture if their heights were equal.
    """
    filling = [(max(width, 1), max(1 / width, 1)) for width in widths]
    if reframed:
        zoomed = [(zoom * width, zoom * height) for width, height in filling for zoom in ZOOMS]
        sizes = {TILES: zoomed, STRIPS: [size for size in zoomed if size[0] > 1.4 * size[1]]}
    else:
        fitting = [(min(width, 1), min(1 / width, 1)) for width in widths]
        whole, closer = [(1, 1), *fitting], [(1.15 * w, 1.15 * h) for w, h in filling]
        sizes = {PICTURE: whole, CHANGE: whole, TILES: filling + closer, TILE_CHANGE: filling}
        sizes[STRIPS] = [size for size in filling if size[0] > 1.4 * size[1]]
    made = []
    for tiling, of_sources in sizes.items():
        offsets = [OFFSETS if reframed and n > 1 else (0,) for n in (tiling.across, tiling.down)]
        boxes = [
            _window(side * tiling.width * width, tiling.height * height, right, down)
            for width, height in dict.fromkeys(of_sources)
            if max(tiling.width * width, tiling.height * height) <= LARGEST_WINDOW
            for side, right, down in product((1, -1), *offsets)
        ]
        if boxes:
            down = [resampler(shape[0], box.top, box.bottom, tiling.shape[0]) for box in boxes]
            across = [resampler(shape[1], box.left, box.right, tiling.shape[1]) for box in boxes]
            made.append(Windows(tiling, boxes, np.array(down), np.array(across)))
    return made


def _window(width: float, height: float, right: float, down: float) -> Rect:
    """Moved from the centre by shares of its own sides. A negative width mirrors it."""
    left, top = 0.5 + (right - 0.5) * width, 0.5 + (down - 0.5) * height
    return Rect(left, top, left + width, top + height)

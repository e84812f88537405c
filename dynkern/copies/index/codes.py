"""Codes of 256 bits that say how a picture changes around one moment.

A code holds the signs of 4 terms in time by 8 x 8 cosine terms in space. It is made of changes,
so a fixed camera's background has no part in it, and of signs, so grading has none either.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from dynkern.basics.arrays import spans
from dynkern.copies.filters import blurred
from dynkern.copies.framing import ORIENTATIONS
from dynkern.copies.stretch import WHOLE, Box
from dynkern.copies.track import Track

TERMS, SIDE = 4, 8
BITS = TERMS * SIDE * SIDE
WIDTH, REACH = 3.5, 10  # steps: the Gaussian window's deviation, and where it is cut off
CALM = 1.2  # grey levels a step: less change than this everywhere is noise
VIEW_STRIDE, LOOK_STRIDE = 4, 32  # steps from one code to the next
BRIEF = 24  # steps: a shorter track has hardly one whole window
BLOCK = 512  # steps that are coded at once


def _boxes(width: float, height: float, across: int = 1, down: int = 1) -> list[Box]:
    lefts, tops = (
        np.linspace(0, 1 - side, count) if count > 1 else [(1 - side) / 2]
        for side, count in ((width, across), (height, down))
    )
    return [Box(x, y, x + width, y + height) for x in map(float, lefts) for y in map(float, tops)]


# The parts of a wide picture that a copy may show, near enough. An upright picture has them turned.
_CENTRAL = [(z, z) for z in (1, 0.87, 0.75, 0.63, 0.52)] + [(1, 0.87), (1, 0.75), (1, 0.5625)]
_STRIPS = {0.87: 1, 0.75: 3, 0.5625: 5, 0.43: 7, 0.316: 13}
CENTRAL = [box for size in _CENTRAL + [(width, 1) for width in _STRIPS] for box in _boxes(*size)]
ASIDE = [
    box
    for box in _boxes(0.86, 0.86, 2, 2)
    + _boxes(0.72, 0.72, 4, 4)
    + [box for width, count in _STRIPS.items() for box in _boxes(width, 1, count)]
    if abs(box.left + box.right - 1) + abs(box.top + box.bottom - 1) > 1e-6
]
VIEWS = CENTRAL + ASIDE
LOOK = len(VIEWS)  # stands for a view, in a code of how a calm picture looks


class Terms(NamedTuple):
    """The numbers whose signs are codes."""

    values: np.ndarray  # (N, BITS)
    steps: np.ndarray  # (N,) the middle of each window
    views: np.ndarray  # (N,) its place in VIEWS, or LOOK


def view_box(view: int, track: Track) -> Box:
    box = WHOLE if view == LOOK else VIEWS[view]
    return box if track.aspect >= 1 else Box(box.top, box.left, box.bottom, box.right)


def of_whole(track: Track) -> Iterator[Terms]:
    """Of the whole picture, at every step. Two tracks meet where these match the other's views."""
    for steps, windows in _windows(track, 1):
        yield _terms(track, windows, steps, range(1))


def of_views(track: Track, stride: int = VIEW_STRIDE) -> Iterator[Terms]:
    """Of every view. Those off the centre are rarer in use, and come at half the rate."""
    for steps, windows in _windows(track, stride):
        yield _terms(track, windows, steps, range(len(CENTRAL) if track.has_pictures else 1))
        if track.has_pictures:
            some = steps // stride % 2 == 0
            yield _terms(track, windows[some], steps[some], range(len(CENTRAL), len(VIEWS)))


def of_instants(track: Track, stride: int) -> Iterator[Terms]:
    """Of the whole picture, in windows that fit within a track of one second."""
    for steps, windows in _windows(track, stride, WIDTH / 2.5):
        yield _terms(track, windows, steps, range(1))


def of_looks(track: Track, most: int | None = None) -> Iterator[Terms]:
    """Of the picture itself, now and then, for footage in which nothing moves."""
    if not track.has_pictures:
        return
    shown = np.flatnonzero(track.seen & ~track.blank)
    steps = shown[min(LOOK_STRIDE, len(shown)) // 2 :: LOOK_STRIDE]
    steps = steps[:: 1 + len(steps) // most] if most else steps
    for part in spans(len(steps), BLOCK):
        pictures = track.frames[steps[part]].astype(np.float32)
        pictures -= pictures.mean(axis=(1, 2), keepdims=True)
        edges = np.hypot(*np.gradient(pictures, axis=(1, 2)))
        layers = np.stack([pictures, edges, np.abs(pictures), pictures * edges], axis=1)
        found = _terms(track, layers, steps[part], range(1))
        yield found._replace(views=found.views + LOOK)


@cache
def reorderings() -> tuple[np.ndarray, np.ndarray]:
    """For each orientation, `values[order] * signs` are the terms of the oriented picture."""
    waves = _cosines(2 * SIDE, 0, 1)
    patterns = np.einsum("vy,ux->vuyx", waves, waves).reshape(SIDE**2, 2 * SIDE, 2 * SIDE)
    products = np.stack(
        [np.tensordot(patterns, o.apply(patterns), ((1, 2), (1, 2))) for o in ORIENTATIONS]
    )
    order = np.abs(products).argmax(axis=2)
    signs = np.sign(np.take_along_axis(products, order[..., None], 2)[..., 0])
    order = (order[:, None] + SIDE**2 * np.arange(TERMS)[:, None]).reshape(-1, BITS)
    return order, np.tile(signs, TERMS).astype(np.float32)


def _windows(
    track: Track, stride: int, width: float = WIDTH
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The steps around which something moves, and the terms in time (N, TERMS, ...) of each."""
    for block in spans(len(track), BLOCK):
        around = np.arange(block.start - REACH, block.stop + REACH + 2).clip(0, len(track) - 1)
        frames = track.frames[around].reshape(len(around), -1).astype(np.float32)
        seen = track.seen[around]
        change = np.diff(frames, axis=0) * (seen[1:] & seen[:-1])[:, None]
        change = blurred(change, (0,))
        sizes = np.abs(change)
        change /= np.sqrt(sizes + 1)  # lest one bright thing decide, or else one cut
        change /= change.std(axis=1, keepdims=True) + 0.1
        steps = np.arange(stride // 2, block.stop - block.start, stride)
        taps = steps[:, None] + np.arange(2 * REACH + 1)
        moves = sizes.max(axis=1)[taps] @ _hermite(width)[0] > CALM * _hermite(width)[0].sum()
        windows = _hermite(width) @ change[taps[moves]]
        yield block.start + steps[moves], windows.reshape(-1, TERMS, *track.frames.shape[1:])


def _terms(track: Track, windows: np.ndarray, steps: np.ndarray, views: range) -> Terms:
    if track.has_pictures:
        down, across = _view_cosines(*windows.shape[2:], track.aspect >= 1)
        height, width = windows.shape[2:]
        columns = across[views.start : views.stop].mT
        narrow = (windows.reshape(-1, width) @ columns).reshape(len(views), -1, height, SIDE)
        values = down[views.start : views.stop, None] @ narrow
    else:
        values = np.einsum("ntd,tdb->nb", windows, _mixture(windows.shape[2]), optimize=True)
    values = values.reshape(-1, BITS)
    kept = np.abs(values).max(axis=1, initial=0) > 1e-2  # a view may miss all that moves
    return Terms(values[kept], np.tile(steps, len(views))[kept], np.repeat(views, len(steps))[kept])


@cache
def _hermite(width: float) -> np.ndarray:
    """Windows that fade out, and so change little with the speed or at a cut."""
    t = np.arange(-REACH, REACH + 1) / width
    Q, R = np.linalg.qr(
        np.vander(t, TERMS, increasing=True) * (np.exp(-t * t / 2) * (abs(t) < 3))[:, None]
    )
    return (Q * np.sign(R.diagonal())).T.astype(np.float32)


def _cosines(size: int, low: float, high: float) -> np.ndarray:
    """(SIDE, size): each cosine from `low` to `high`, integrated over each pixel."""
    edges = ((np.arange(size + 1) / size - low) / (high - low)).clip(0, 1)
    return np.diff(edges * np.sinc(np.arange(SIDE)[:, None] * edges)).astype(np.float32)


@cache
def _view_cosines(height: int, width: int, wide: bool) -> tuple[np.ndarray, np.ndarray]:
    along = [(box.left, box.right) for box in VIEWS]
    athwart = [(box.top, box.bottom) for box in VIEWS]
    down, across = (athwart, along) if wide else (along, athwart)
    return (
        np.stack([_cosines(height, *edges) for edges in down]),
        np.stack([_cosines(width, *edges) for edges in across]),
    )


@cache
def _mixture(features: int) -> np.ndarray:
    """Features have no cosine terms, so fixed random directions serve."""
    return np.random.RandomState(0).standard_normal((TERMS, features, BITS)).astype(np.float32)

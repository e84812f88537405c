"""Codes of 256 bits that say how a picture changes around one moment.

A code holds the signs of 4 coefficients in time by 8 x 8 cosine coefficients in space. It is made
of changes, so a fixed camera's background has no part in it. It is made of signs, so grading has
no part in it either.
"""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from dynkern.basics.arrays import slices
from dynkern.copies.filters import blurred
from dynkern.copies.stretch import WHOLE, Rect
from dynkern.copies.track import Track

ORDERS, SIDE = 4, 8  # coefficients in time, and along each side of the picture
BITS = ORDERS * SIDE * SIDE
WINDOW_STEPS, SHORT_WINDOW_STEPS = 3.5, 1.4  # standard deviations of the Gaussian windows
REACH_STEPS = 10  # a window is cut off this far from its middle
MIN_CHANGE_GREY_LEVELS = 1.2  # a step in which no pixel changes by more than this is noise
BLOCK_STEPS = 512  # these are coded at once
STILL_STRIDE_STEPS = 32
MAX_PROBED_BITS = 5

# A code's key is twenty of its steadiest bits, those of the lowest frequencies.
_LOW = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 1), (1, 2), (2, 1), (2, 2)]
KEY = np.array([(t * SIDE + v) * SIDE + u for t, n in enumerate((8, 8, 4)) for v, u in _LOW[:n]])

CODE = np.dtype(
    [
        ("bits", "u1", BITS // 8),
        ("key", "<u4"),
        ("step", "<u4"),  # the middle of its window
        ("crop", "u1"),  # a place in CROPS, or STILL
        ("probed", "u1"),  # how many bits of the key are tried both ways when it is looked up
        ("weakest", "u1", MAX_PROBED_BITS),  # the bits of the key that are most likely to flip
    ]
)


def _grid(width: float, height: float, across: int = 1, down: int = 1) -> list[Rect]:
    lefts, tops = (
        np.linspace(0, 1 - side, count).tolist() if count > 1 else [(1 - side) / 2]
        for side, count in ((width, across), (height, down))
    )
    return [Rect(x, y, x + width, y + height) for x in lefts for y in tops]


# The parts of a wide picture that a copy may show, near enough. An upright picture has them turned.
_ZOOMS = [(z, z) for z in (1, 0.87, 0.75, 0.63, 0.52)] + [(1, 0.87), (1, 0.75), (1, 0.5625)]
_STRIPS = {0.87: 1, 0.75: 3, 0.5625: 5, 0.43: 7, 0.316: 13}  # each width, and its number of places
CENTRAL = [crop for size in _ZOOMS + [(width, 1) for width in _STRIPS] for crop in _grid(*size)]
OFF_CENTRE = [
    crop
    for crop in _grid(0.86, 0.86, 2, 2)
    + _grid(0.72, 0.72, 4, 4)
    + [crop for width, count in _STRIPS.items() for crop in _grid(width, 1, count)]
    if abs(crop.left + crop.right - 1) + abs(crop.top + crop.bottom - 1) > 1e-6
]
CROPS = CENTRAL + OFF_CENTRE
STILL = len(CROPS)  # stands in place of a crop, in a code of the picture rather than its change


def crop_region(crop: int, track: Track) -> Rect:
    region = WHOLE if crop == STILL else CROPS[crop]
    if track.aspect >= 1:
        return region
    return Rect(region.top, region.left, region.bottom, region.right)


def joined(parts: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.zeros(0, CODE), *parts])


def whole_codes(
    track: Track, stride: int, probed: int = 0, window: float = WINDOW_STEPS
) -> Iterator[np.ndarray]:
    """Codes of the whole picture, every `stride` steps."""
    for steps, windows in _windows(track, stride, window):
        yield _codes(track, windows, steps, range(1), probed)


def crop_codes(track: Track, stride: int, probed: int = 0) -> Iterator[np.ndarray]:
    """Codes of every crop. Crops off the centre are rarer in use, and get half as many."""
    for steps, windows in _windows(track, stride, WINDOW_STEPS):
        central = range(len(CENTRAL) if track.has_pictures else 1)
        yield _codes(track, windows, steps, central, probed)
        if track.has_pictures:
            some = steps // stride % 2 == 0
            yield _codes(track, windows[some], steps[some], range(len(CENTRAL), STILL), probed)


def still_codes(track: Track, most: int | None = None, probed: int = 0) -> Iterator[np.ndarray]:
    """Codes of the picture itself, now and then, for footage in which nothing moves."""
    if not track.has_pictures:
        return
    shown = np.flatnonzero(track.shown)
    steps = shown[min(STILL_STRIDE_STEPS, len(shown)) // 2 :: STILL_STRIDE_STEPS]
    steps = steps[:: 1 + len(steps) // most] if most else steps
    for part in slices(len(steps), BLOCK_STEPS):
        pictures = track.frames[steps[part]].astype(np.float32)
        pictures -= pictures.mean(axis=(1, 2), keepdims=True)
        edges = np.hypot(*np.gradient(pictures, axis=(1, 2)))
        layers = np.stack([pictures, edges, np.abs(pictures), pictures * edges], axis=1)
        codes = _codes(track, layers, steps[part], range(1), probed)
        codes["crop"] = STILL
        yield codes


def _windows(track: Track, stride: int, width: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The steps around which something moves, and each one's coefficients in time."""
    basis = _hermite(width)
    for block in slices(len(track), BLOCK_STEPS):
        around = np.arange(block.start - REACH_STEPS, block.stop + REACH_STEPS + 2)
        around = around.clip(0, len(track) - 1)
        frames = track.frames[around].reshape(len(around), -1).astype(np.float32)
        seen = track.seen[around]
        change = blurred(np.diff(frames, axis=0) * (seen[1:] & seen[:-1])[:, None], (0,))
        sizes = np.abs(change)
        change /= np.sqrt(sizes + 1)  # so that one bright thing does not decide the code,
        change /= change.std(axis=1, keepdims=True) + 0.1  # and neither does one cut
        steps = np.arange(stride // 2, block.stop - block.start, stride)
        taps = steps[:, None] + np.arange(2 * REACH_STEPS + 1)
        moves = sizes.max(axis=1)[taps] @ basis[0] > MIN_CHANGE_GREY_LEVELS * basis[0].sum()
        windows = basis @ change[taps[moves]]
        yield block.start + steps[moves], windows.reshape(-1, ORDERS, *track.frames.shape[1:])


def _codes(
    track: Track, windows: np.ndarray, steps: np.ndarray, crops: range, probed: int
) -> np.ndarray:
    if track.has_pictures:
        height, width = windows.shape[2:]
        down, across = (X[crops] for X in _crop_cosines(height, width, track.aspect >= 1))
        narrow = (windows.reshape(-1, width) @ across.mT).reshape(len(crops), -1, height, SIDE)
        values = (down[:, None] @ narrow).reshape(-1, BITS)
    else:
        values = np.einsum("ntd,tdb->nb", windows, _directions(windows.shape[2]), optimize=True)
    codes = np.zeros(len(values), CODE)
    codes["step"], codes["crop"] = np.tile(steps, len(crops)), np.repeat(crops, len(steps))
    codes["bits"] = np.packbits(values > 0, axis=1)
    codes["key"] = (values[:, KEY] > 0) @ 2 ** np.arange(len(KEY))
    if probed:
        margins = np.abs(values[:, KEY]) * np.hypot(KEY // SIDE % SIDE, KEY % SIDE) ** 0.5
        codes["probed"], codes["weakest"] = probed, margins.argsort(axis=1)[:, :MAX_PROBED_BITS]
    # A crop may miss all that moves.
    return codes.compress(np.abs(values).max(axis=1, initial=0) > 1e-2)


@cache
def _hermite(width: float) -> np.ndarray:
    """Windows that fade out, and so change little with the speed or at a cut."""
    t = np.arange(-REACH_STEPS, REACH_STEPS + 1) / width
    gaussian = np.exp(-t * t / 2) * (abs(t) < 3)
    Q, R = np.linalg.qr(np.vander(t, ORDERS, increasing=True) * gaussian[:, None])
    return (Q * np.sign(R.diagonal())).T.astype(np.float32)


def cosines(size: int, low: float = 0, high: float = 1) -> np.ndarray:
    """(SIDE, size): each cosine from `low` to `high`, integrated over each pixel."""
    edges = ((np.arange(size + 1) / size - low) / (high - low)).clip(0, 1)
    return np.diff(edges * np.sinc(np.arange(SIDE)[:, None] * edges)).astype(np.float32)


@cache
def _crop_cosines(height: int, width: int, wide: bool) -> tuple[np.ndarray, np.ndarray]:
    long_sides = [(crop.left, crop.right) for crop in CROPS]
    short_sides = [(crop.top, crop.bottom) for crop in CROPS]
    down, across = (short_sides, long_sides) if wide else (long_sides, short_sides)
    return (
        np.stack([cosines(height, *edges) for edges in down]),
        np.stack([cosines(width, *edges) for edges in across]),
    )


@cache
def _directions(features: int) -> np.ndarray:
    """Features have no order to take cosines along, so fixed random directions serve."""
    return np.random.RandomState(0).standard_normal((ORDERS, features, BITS)).astype(np.float32)

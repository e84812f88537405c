"""What one copy shows in the frame and another does not: a logo, a border, or more of the scene."""

from typing import Literal

import numpy as np

from dynkern.copies.filters import blurred, toned
from dynkern.copies.stretch import Rect, Stretch
from dynkern.copies.track import FLAT_GREY_LEVELS, Track

NEARLY_WHOLE = 0.93  # of the picture's area: any less is a crop
MOMENTS = 48  # that are enough to find what stays in one place
WHITE = 230
PLAIN_MARK = 10  # grey levels by which a logo stands out, once in miniature
BLURRED = 0.6  # the edges of a backdrop, against those of the picture on it
UNEXPLAINED = 0.2  # of a backdrop, by the picture on it


def is_cropped(box: Rect) -> bool:
    return box.area < NEARLY_WHOLE


def surround(track: Track, stretch: Stretch) -> Literal["nothing", "blur", "scene"]:
    """What the first track shows outside the picture that it shares. A plain border is nothing."""
    if not is_cropped(stretch.crop):
        return "nothing"
    frames = _at(track, _moments(stretch))
    inside, outside = _within(stretch.crop, frames, -0.5), ~_within(stretch.crop, frames, 1)
    if not outside.any():  # too thin to judge
        return "scene"
    if np.ptp(frames[:, outside]) < 2 * FLAT_GREY_LEVELS:
        return "nothing"
    edges = np.abs(_bends(frames)).mean(axis=0)
    soft = edges[outside].mean() < BLURRED * edges[inside].mean()  # but so is a real sky
    return "blur" if soft and _unexplained(stretch.crop, frames) < UNEXPLAINED else "scene"


def _unexplained(box: Rect, frames: np.ndarray) -> float:
    """The share of the surround that is not the picture in the box, enlarged and blurred."""
    zoom, (_, height, width) = min(box.right - box.left, box.bottom - box.top), frames.shape
    down = _zoomed(height, (box.top + box.bottom) / 2, zoom)
    enlarged = down @ frames @ _zoomed(width, (box.left + box.right) / 2, zoom).T
    outside, best = ~_within(box, frames, 0.5), 0.0
    around = frames[:, outside].ravel() - frames[:, outside].mean()
    for _ in range(5):
        guess = enlarged[:, outside].ravel() - enlarged[:, outside].mean()
        best = max(best, around @ guess / (np.linalg.norm(around) * np.linalg.norm(guess) + 1e-9))
        enlarged = blurred(enlarged)
    return max(1 - best**2, 0) ** 0.5


def _zoomed(size: int, middle: float, zoom: float) -> np.ndarray:
    """The matrix that stretches a share `zoom` of an axis, around `middle`, over all of it."""
    pixels = np.arange(size)
    places = middle * size - 0.5 + (pixels - pixels.mean()) * zoom
    return np.maximum(1 - np.abs(places.clip(0, size - 1)[:, None] - pixels), 0)


def branding(first: Track, other: Track, stretch: Stretch) -> int:
    """1 if only the first has a logo or captions, -1 if only the other has, and else 0."""
    times = _moments(stretch)
    ours, theirs = _at(first, times), _at(other, np.vectorize(stretch.other_time)(times))
    theirs = theirs[..., ::-1] if stretch.mirrored else theirs
    theirs = np.rot90(theirs, -stretch.turn // 90, axes=(1, 2))
    if ours.shape != theirs.shape or min(np.ptp(ours), np.ptp(theirs)) < 2 * FLAT_GREY_LEVELS:
        return 0
    regraded = np.quantile(np.abs(ours - theirs), 0.8)  # which no curve undoes where it clipped
    white = np.median(ours, axis=0) > WHITE, np.median(theirs, axis=0) > WHITE
    theirs = toned(theirs, ours, theirs)
    gap = np.median(ours - theirs, axis=0)
    # Bars that were cut a pixel apart shift the picture a little, and change its rim.
    shifted = np.minimum(*(np.hypot(*np.gradient(X.mean(axis=0))) for X in (ours, theirs))) / 2
    mark = np.abs(gap) > max(PLAIN_MARK, 8 * np.median(np.abs(gap))) + regraded + shifted
    mark[[0, -1]] = mark[:, [0, -1]] = False
    if not mark.any():
        return 0
    if abs(whiter := white[0][mark].mean() - white[1][mark].mean()) > 0.3:
        return int(np.sign(whiter))
    # A mark adds its outline to one picture, so the difference has that picture's edges.
    return int(np.sign(np.vdot(_bends(gap * mark), _bends((ours + theirs).mean(axis=0)))))


def _moments(stretch: Stretch) -> np.ndarray:
    return stretch.start + (np.arange(MOMENTS) + 0.5) * stretch.seconds / MOMENTS


def _at(track: Track, times: np.ndarray) -> np.ndarray:
    places = ((times - track.start) / track.step - 0.5).clip(0, len(track) - 1)
    before, after = (track.frames[edge(places).astype(int)] for edge in (np.floor, np.ceil))
    weights = (places % 1).astype(np.float32)[:, None, None]
    return (1 - weights) * before + weights * after


def _within(box: Rect, frames: np.ndarray, margin: float) -> np.ndarray:
    """The pixels whose middles lie in the box, grown by `margin` pixels."""
    _, height, width = frames.shape
    y, x = np.ogrid[:height, :width]
    down = (y + 0.5 >= box.top * height - margin) & (y + 0.5 <= box.bottom * height + margin)
    return down & (x + 0.5 >= box.left * width - margin) & (x + 0.5 <= box.right * width + margin)


def _bends(pictures: np.ndarray) -> np.ndarray:
    """Each pixel less the mean of its four neighbours."""
    P = np.pad(pictures, [(0, 0)] * (pictures.ndim - 2) + [(1, 1)] * 2, mode="edge")
    around = P[..., :-2, 1:-1] + P[..., 2:, 1:-1] + P[..., 1:-1, :-2] + P[..., 1:-1, 2:]
    return pictures - around / 4

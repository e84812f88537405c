"""What one copy shows around the picture that it shares: a border, a backdrop, or more scene."""

from typing import Literal

import numpy as np

from dynkern.copies.filters import blurred
from dynkern.copies.stretch import Rect, Stretch
from dynkern.copies.track import FLAT_GREY_LEVELS, Track

NEARLY_WHOLE_SHARE = 0.93  # of the picture's area: any less is a crop
SAMPLED_MOMENTS = 48  # of a stretch
BACKDROP_EDGES_SHARE = 0.6  # A backdrop's edges are at most this strong, against the picture's.
BACKDROP_UNEXPLAINED_SHARE = 0.2  # The enlarged picture explains all but this share of it.


def is_cropped(box: Rect) -> bool:
    return box.area < NEARLY_WHOLE_SHARE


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
    is_soft = edges[outside].mean() < BACKDROP_EDGES_SHARE * edges[inside].mean()
    # A real sky is soft too, so a backdrop must also be an enlargement of the picture on it.
    if is_soft and _unexplained(stretch.crop, frames) < BACKDROP_UNEXPLAINED_SHARE:
        return "blur"
    return "scene"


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


def _moments(stretch: Stretch) -> np.ndarray:
    return stretch.start + (np.arange(SAMPLED_MOMENTS) + 0.5) * stretch.seconds / SAMPLED_MOMENTS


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

"""A clip's thumbnail and its moving preview."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cv2
import numpy as np

from dynkern.basics.arrays import evenly_sampled
from dynkern.video.clip import PREVIEW_FRAMES

if TYPE_CHECKING:
    from dynkern.video.miniatures import Miniature

PREVIEW_SIDE = 96
PREVIEW_RATE = 10
PREVIEW_BYTES = 9000
THUMBNAIL_BYTES = 3600
# For each quality, a picture's usual size against that at the first.
JPEG_SIZES = {80: 1, 65: 0.74, 50: 0.6, 40: 0.52, 30: 0.43, 22: 0.35, 15: 0.26, 10: 0.19, 5: 0.1}
JPEG_SIZES |= {1: 0.05}


def typical(frames: list[Miniature]) -> list[Miniature]:
    """For the thumbnail: the one frame nearest to the mean, of those not faded or blank."""
    frames = evenly_sampled(frames, 24)
    sample = np.array([frame.values.ravel() for frame in frames], np.float32)
    contrast = sample.std(axis=1)
    distance = np.abs(sample - sample.mean(axis=0)).mean(axis=1)
    distance[contrast < 0.6 * contrast.max()] = np.inf
    return [frames[int(distance.argmin())]]


def spaced(run: list[Miniature]) -> list[Miniature]:
    """For the preview: frames a tenth of a second apart from the middle of a run."""
    times = np.array([frame.time for frame in run])
    # A source slower than the player would hardly move, so it is shown frame by frame.
    step = max(1 / PREVIEW_RATE, (times[-1] - times[0]) / max(len(times) - 1, 1))
    span = min(step * (PREVIEW_FRAMES - 1), times[-1] - times[0])
    wanted = (times[0] + times[-1] - span) / 2 + np.linspace(0, span, PREVIEW_FRAMES)
    return [run[index] for index in np.abs(times - wanted[:, None] - 1e-6).argmin(axis=1)]


def thumbnail(chosen: list[Miniature]) -> bytes:
    return jpeg_within(chosen[0].picture(), THUMBNAIL_BYTES) if chosen else b""


def preview(chosen: list[Miniature]) -> bytes:
    """Their pictures side by side."""
    if not chosen:
        return b""
    pictures = [one.picture(PREVIEW_SIDE) for one in chosen]
    size = pictures[0].shape[1::-1]  # which a crop that ends would change
    return jpeg_within(cv2.hconcat([cv2.resize(one, size) for one in pictures]), PREVIEW_BYTES)


def jpeg_within(picture: np.ndarray, budget: int) -> bytes:
    """About the best quality that fits the budget."""
    full_size = 0.0  # at the first quality, as the latest try suggests
    for quality, share in JPEG_SIZES.items():
        if full_size * share > budget and quality > 1:
            continue
        options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        data = cv2.imencode(".jpg", picture, options)[1]
        if data.size <= budget:
            break
        full_size = data.size / share
    return data.tobytes()

"""A first, quick look at a seed, which most look-alikes do not pass."""

from dataclasses import replace

import numpy as np

from dynkern.copies.align.overlay import Overlay, edges
from dynkern.copies.track import Track

AROUND = 10  # steps to each side of a seed that are looked at first
HOPEFUL = 0.4  # the mean cosine of changes at a seed, before any refining
TAKE = 0.72  # the same, that other takes of one camera stay under


def is_other_take(track: Track, other: Track, step: int, place: int) -> bool:
    """Is this one camera's picture, unedited, with other things moving in it? A quick refusal."""
    if not track.has_pictures or track.frames.shape[1:] != other.frames.shape[1:]:
        return False
    ours = track.frames[max(step - 4, 0) : step + 5].astype(np.float32)
    theirs = other.frames[max(place - 6, 0) : place + 7].astype(np.float32)
    a, b = (edges(frames[len(frames) // 2]) for frames in (ours, theirs))
    if min(len(ours), len(theirs)) < 4 or np.vdot(a, b) < 0.5 * a.size:
        return False
    a, b = _changes(ours), _changes(theirs)
    return bool((a @ b.T).max(axis=1).sum() < TAKE * np.vdot(a, a))


def timed(overlay: Overlay, step: int) -> Overlay | None:
    """The lag and speed that fit best around a step, if any fits at all."""
    steps = np.arange(max(step - AROUND, 0), min(step + AROUND, len(overlay.track) - 1) + 1)
    middle = round(overlay.places(np.array(step)).item())
    others = np.arange(
        max(middle - 2 * AROUND, 0), min(middle + 2 * AROUND + 1, len(overlay.other))
    )
    if min(len(steps), len(others)) < 4:
        return None
    a, b = _changes(overlay.ours(steps)), _changes(overlay.theirs(others))
    cosines = np.pad(a @ b.T, ((0, 0), (1, 1)))
    speeds = np.geomspace(1 / 1.5, 1.5, 13)[:, None, None]
    shifts = np.arange(-3, 3.1, 0.5)[:, None]
    places = middle + shifts + speeds * (steps[:-1] + 0.5 - step) - 0.5 - others[0] + 1
    places = places.clip(0, cosines.shape[1] - 1.001)
    low, rows = places.astype(int), np.arange(len(a))
    met = cosines[rows, low] + (places - low) * (cosines[rows, low + 1] - cosines[rows, low])
    scores = met.sum(axis=2) * (1 - 0.05 * np.abs(np.log(speeds[..., 0])))
    i, j = np.unravel_index(np.argmax(scores), scores.shape)
    speed = speeds[i].item()
    found = replace(overlay, lag=middle + shifts[j].item() - speed * step, speed=speed)
    most = np.square(a[np.isin(steps[:-1], found.within(steps[0], steps[-1]))]).sum()
    return found if scores[i, j] > HOPEFUL * max(most, 1) else None


def _changes(frames: np.ndarray) -> np.ndarray:
    """Of length one, or less where they are only noise."""
    change = np.diff(frames, axis=0).reshape(len(frames) - 1, -1)
    change /= np.sqrt(np.abs(change) + 1)
    return change / np.sqrt(np.square(change).sum(axis=1, keepdims=True) + 0.1 * change.shape[1])

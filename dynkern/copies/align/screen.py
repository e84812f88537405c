"""Quick tests of a pair and of a seed, which spare the work of following most look-alikes."""

from dataclasses import replace

import numpy as np

from dynkern.copies.align.framing import Framing
from dynkern.copies.align.overlay import Overlay
from dynkern.copies.filters import edges
from dynkern.copies.index.codes import crop_region
from dynkern.copies.index.seeds import MOMENT_STEPS, swapped
from dynkern.copies.stretch import MAX_SPEED
from dynkern.copies.track import Track
from dynkern.video.geometry import ORIENTATIONS

SEED_STEPS = 10  # The first tests look this far to each side of a seed.
MIN_SEED_COSINE = 0.4  # the mean cosine of the changes there, before any refining
MAX_TAKE_COSINE = 0.72  # The changes in two takes from one camera agree less than this.
MIN_SCENE_COSINE = 0.3  # of the edges of two pictures that may show the same scene
SAMPLED_STEPS = 40  # The shared part of a track is estimated from this many steps.
SHARE_MARGIN = 0.85  # the estimate may fall short by this factor


def overlay_at(seed: np.void, track: Track, other: Track) -> Overlay:
    """The overlay that a seed suggests."""
    orientation = ORIENTATIONS[seed["orientation"]]
    if seed["crop_of_first"]:
        region = crop_region(seed["crop"], track).inverse
    else:
        region = crop_region(seed["crop"], other).oriented(orientation)
    lag = int(seed["other_step"] - seed["step"])
    return Overlay(track, other, lag, 1.0, Framing(orientation, region))


def may_share(track: Track, other: Track, seeds: np.ndarray, least: float) -> bool:
    """Can stretches from these seeds cover a share `least` of the track that has less footage?

    A step counts if it lies between two close seeds. It also counts if the two tracks show the
    same scene there, at the lag of the nearest or the strongest seed: calm footage has no seeds.
    """
    shown = np.flatnonzero(track.shown)
    if len(shown) > np.count_nonzero(other.shown):
        return may_share(other, track, swapped(seeds), least)
    if not (track.has_pictures and len(shown)):
        return True
    steps = shown[((np.arange(SAMPLED_STEPS) + 0.5) * len(shown) / SAMPLED_STEPS).astype(int)]
    seeds = seeds.take(np.argsort(seeds["step"], kind="stable"))
    places = np.concatenate([[-np.inf], seeds["step"], [np.inf]])
    after = np.searchsorted(places, steps)
    covered = places[after] - places[after - 1] < 2 * MOMENT_STEPS
    nearest = seeds[after - 1 - (steps - places[after - 1] < places[after] - steps)]
    overlay = overlay_at(seeds[seeds["strength"].argmax()], track, other)
    for lags in overlay.lag, nearest["other_step"] - nearest["step"]:
        if covered.mean() < SHARE_MARGIN * least:
            products = edges(overlay.ours(steps)) * edges(overlay.theirs(steps + lags))
            covered |= products.mean(axis=(1, 2)) > MIN_SCENE_COSINE
    return bool(covered.mean() >= SHARE_MARGIN * least)


def is_other_take(track: Track, other: Track, step: int, place: int) -> bool:
    """Do both tracks show one fixed camera's view here, but with different things moving?"""
    if not track.has_pictures or track.frames.shape[1:] != other.frames.shape[1:]:
        return False
    ours = track.frames[max(step - 4, 0) : step + 5].astype(np.float32)
    theirs = other.frames[max(place - 6, 0) : place + 7].astype(np.float32)
    a, b = (edges(frames[len(frames) // 2]) for frames in (ours, theirs))
    if min(len(ours), len(theirs)) < 4 or np.vdot(a, b) < 0.5 * a.size:
        return False
    a, b = _changes(ours), _changes(theirs)
    return bool((a @ b.T).max(axis=1).sum() < MAX_TAKE_COSINE * np.vdot(a, a))


def timed(overlay: Overlay, step: int) -> Overlay | None:
    """The overlay with the lag and speed that fit best around a step, if any fits at all."""
    middle, reach = round(overlay.lag + step), 2 * SEED_STEPS
    steps = np.arange(max(step - SEED_STEPS, 0), min(step + SEED_STEPS + 1, len(overlay.track)))
    others = np.arange(max(middle - reach, 0), min(middle + reach + 1, len(overlay.other)))
    if min(len(steps), len(others)) < 4:
        return None
    a, b = _changes(overlay.ours(steps)), _changes(overlay.theirs(others))
    cosines = np.pad(a @ b.T, ((0, 0), (1, 1)))
    speeds = np.geomspace(1 / MAX_SPEED, MAX_SPEED, 15)[1:-1, None, None]
    shifts = np.arange(-3, 3.1, 0.5)[:, None]
    places = middle + shifts + speeds * (steps[:-1] + 0.5 - step) - 0.5 - others[0] + 1
    places = places.clip(0, cosines.shape[1] - 1.001)
    low, rows = places.astype(int), np.arange(len(a))
    met = cosines[rows, low] + (places - low) * (cosines[rows, low + 1] - cosines[rows, low])
    scores = met.sum(axis=2)
    i, j = np.unravel_index(np.argmax(scores), scores.shape)
    speed = speeds[i].item()
    found = replace(overlay, lag=middle + shifts[j].item() - speed * step, speed=speed)
    most = np.square(a[np.isin(steps[:-1], found.within(steps[0], steps[-1]))]).sum()
    return found if scores[i, j] > MIN_SEED_COSINE * max(most, 1) else None


def _changes(frames: np.ndarray) -> np.ndarray:
    """Each change as a vector of length one, or less where it is only noise."""
    change = np.diff(frames, axis=0).reshape(len(frames) - 1, -1)
    change /= np.sqrt(np.abs(change) + 1)
    return change / np.sqrt(np.square(change).sum(axis=1, keepdims=True) + 0.1 * change.shape[1])

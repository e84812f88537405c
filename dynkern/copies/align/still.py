"""Placing footage in which nothing moves, by its looks."""

import numpy as np

from dynkern.basics.arrays import spans
from dynkern.copies.align.follow import walked
from dynkern.copies.align.overlay import Overlay
from dynkern.copies.align.run import as_stretch
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import Track

UNSEEN = 2.0  # grey levels, root mean square: what a new encoding may add
SAMPLES = 48  # steps of the shorter track
OVERHANG = 2  # steps by which it may stick out of the longer
SHORTEST = 4


def look_same(track: Track, other: Track, step: int, other_step: int) -> bool:
    """Are two pictures so alike that it is worth comparing the rest?"""
    A, B = track.frames[step].astype(np.float32), other.frames[other_step]
    return A.shape != B.shape or bool((A - B).std() < 2 * UNSEEN)


def still_stretches(track: Track, other: Track) -> list[Stretch]:
    """Where the pictures are the same, if they are for most of the shorter track."""
    if len(track) > len(other):
        return [stretch.swapped() for stretch in still_stretches(other, track)]
    shown = np.flatnonzero(track.seen & ~track.blank)
    if not (track.has_pictures and len(shown)):
        return []
    steps = shown[:: -(-len(shown) // SAMPLES)]
    overlay = _placed(track, other, steps)
    A, B = _levels(overlay.ours(steps)), _levels(overlay.theirs(overlay.places(steps)))
    errors = (A - B).std(axis=1) / np.minimum(UNSEEN, A.std(axis=1) / 5)
    if np.median(errors) >= 1:
        return []
    found, reached, match = [], 0, 1 - 0.3 * float(np.median(errors))
    same = steps[(errors < 1) & overlay.seen(steps)]
    for step in same.tolist():
        if step >= reached and step in overlay.reach:
            run = walked(overlay, step, same, refine=False)
            run = run.cut(max(run.first, reached), run.stop)
            if len(run) >= min(SHORTEST, len(track)):
                found.append(as_stretch(run.without_motion(), match))
            reached = run.stop + 1
    return found


def _placed(track: Track, other: Track, steps: np.ndarray) -> Overlay:
    """At the lag of least difference. Where all are alike, the two begin together."""
    plain = Overlay(track, other, 0.0)
    lags = np.arange(-OVERHANG, len(other) - len(track) + OVERHANG + 1)
    A = _levels(plain.ours(steps))
    centre = A.mean(axis=0)  # without it, float32 would lose the digits that differ
    A -= centre
    squares = np.empty((len(steps), len(other)), np.float32)
    for part in spans(len(other), 2048):
        B = _levels(plain.theirs(np.arange(part.start, part.stop))) - centre
        squares[:, part] = (
            np.square(A).sum(axis=1)[:, None] + np.square(B).sum(axis=1) - 2 * A @ B.T
        )
    rows = zip(squares.clip(0), steps, strict=True)
    errors = sum(np.sqrt(row.take(step + lags, mode="clip")) for row, step in rows) + 0 * lags
    best = int(np.argmin(errors))
    if errors[OVERHANG] <= 1.05 * errors[best] + 1:
        return plain
    return Overlay(track, other, float(lags[best]))


def _levels(pictures: np.ndarray) -> np.ndarray:
    flat = pictures.reshape(len(pictures), -1)
    return flat - flat.mean(axis=1, keepdims=True)

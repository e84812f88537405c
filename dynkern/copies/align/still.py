"""Stretches that need no seeds: those of identical tracks, and those in which nothing moves."""

import numpy as np

from dynkern.basics.arrays import evenly_sampled, slices, true_runs
from dynkern.copies.align.follow import extended
from dynkern.copies.align.overlay import Overlay
from dynkern.copies.align.run import Run, as_stretch
from dynkern.copies.index.codes import whole_codes
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import FLAT_GREY_LEVELS, Track

ENCODING_GREY_LEVELS = 2.0  # what a new encoding may add to a picture, as a root mean square
SAMPLED_STEPS = 48  # of the shorter track
OVERHANG_STEPS = 2  # The shorter track may reach this far past either end of the longer.
MIN_STILL_STEPS = 4


def identical_stretches(track: Track, idle: bool) -> list[Stretch]:
    """What a track shares with an exact copy. Unless `idle`, something in it must move."""
    moving = np.zeros(len(track), bool)
    for codes in whole_codes(track, 1):
        moving[codes["step"]] = True
    found = []
    for first, stop in true_runs(track.seen):
        run = Run(Overlay(track, track, 0), 0, len(track), np.flatnonzero(moving)).cut(first, stop)
        run = run if idle else run.without_blank_ends()
        if len(run.moving) or (idle and not track.blank[first:stop].all()):
            found.append(as_stretch(run, 1.0))
    return found


def look_same(track: Track, other: Track, step: int, other_step: int) -> bool:
    """Are two pictures so alike that it is worth comparing the rest?"""
    A, B = track.frames[step].astype(np.float32), other.frames[other_step]
    return A.shape != B.shape or bool((A - B).std() < 2 * ENCODING_GREY_LEVELS)


def still_stretches(track: Track, other: Track) -> list[Stretch]:
    """Where the pictures are the same, if they are for most of the shorter track."""
    if len(track) > len(other):
        return [stretch.swapped() for stretch in still_stretches(other, track)]
    shown = np.flatnonzero(track.shown)
    if not (track.has_pictures and len(shown)):
        return []
    steps = evenly_sampled(shown, SAMPLED_STEPS)
    overlay = _placed(track, other, steps)
    A, B = _centred(overlay.ours(steps)), _centred(overlay.theirs(overlay.places(steps)))
    # The flat ground is left out, or two small things on black would hardly differ.
    ours, theirs = (np.abs(X - np.median(X, axis=1)[:, None]) for X in (A, B))
    things = np.maximum(ours, theirs) > FLAT_GREY_LEVELS
    errors = np.sqrt(np.square((A - B) * things).sum(axis=1) / things.sum(axis=1).clip(1))
    # An error is 1 at the most that an encoding explains, which is less in a faint picture.
    errors /= np.minimum(ENCODING_GREY_LEVELS, A.std(axis=1) / 5 + 1e-6)
    if np.median(errors) >= 1:
        return []
    found, reached, match = [], 0, 1 - 0.3 * float(np.median(errors))
    same = steps[(errors < 1) & overlay.seen(steps)]
    for step in same.tolist():
        if step >= reached and step in overlay.reach:
            run = extended(Run(overlay, step, step + 1, same[:0]), same, refine=False)
            run = run.cut(max(run.first, reached), run.stop)
            if len(run) >= min(MIN_STILL_STEPS, len(track)):
                found.append(as_stretch(run.without_motion(), match))
            reached = run.stop + 1
    return found


def _placed(track: Track, other: Track, steps: np.ndarray) -> Overlay:
    """The overlay at the lag of least difference. Where all lags are alike, both begin together."""
    plain = Overlay(track, other, 0.0)
    lags = np.arange(-OVERHANG_STEPS, len(other) - len(track) + OVERHANG_STEPS + 1)
    A = _centred(plain.ours(steps))
    mean = A.mean(axis=0)  # it is taken out, or float32 would lose the digits that differ
    A -= mean
    squares = np.empty((len(steps), len(other)), np.float32)
    for part in slices(len(other), 2048):
        B = _centred(plain.theirs(np.arange(part.start, part.stop))) - mean
        squares[:, part] = np.vecdot(A, A)[:, None] + np.vecdot(B, B) - 2 * A @ B.T
    errors = np.zeros(len(lags))
    for row, step in zip(np.sqrt(squares.clip(0)), steps, strict=True):
        errors += row.take(step + lags, mode="clip")
    best = int(np.argmin(errors))
    if errors[OVERHANG_STEPS] <= 1.05 * errors[best] + 1:
        return plain
    return Overlay(track, other, float(lags[best]))


def _centred(pictures: np.ndarray) -> np.ndarray:
    flat = pictures.reshape(len(pictures), -1)
    return flat - flat.mean(axis=1, keepdims=True)

"""Dissolves and fades: how much of each neighbouring edit the frames around a boundary hold.

Each frame is fitted as a weighted sum of what the two edits would show there, if they went on. An
edit's weight drops at once in a cut, and along a straight ramp in a dissolve or a fade.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dynkern.copies.conform.edits import Edit
from dynkern.copies.conform.looks import band_passed, resampled
from dynkern.copies.conform.reels import SourceReels
from dynkern.copies.conform.section import CutSection
from dynkern.copies.stretch import WHOLE, Rect

GRID_SHAPE = 36, 48
SURROUND_PIXELS = 2.0
GAP_SECONDS = 1.0  # in the middle of a dissolve, in which neither source may have been found
REACHES_SECONDS = 0.25, 0.75, 2.0  # beyond an edit's end; twice as much is read within it
MIXED_MISFIT = 0.1  # at an edit's end, or this many times its usual one: something is mixed in
MIXED_MISFIT_RATIO = 3
FADED_CONTRAST = 0.6  # of what it was half a second before
SHORTEST_RAMP_FRAMES = 2
MIN_FALL = 0.1  # of a ramp, that must be in sight
RAMP_ERROR = 0.25  # of the error of the best cut: a ramp must do this much better
WORST_RAMP = 0.12  # of the full weight: the most by which weights may scatter around a ramp


def with_transitions(edits: list[Edit], section: CutSection, reels: SourceReels) -> list[Edit]:
    """Edits that are in order and apart, drawn out over their dissolves and fades."""
    done = list(edits)
    for i, j in pairwise([None, *range(len(edits)), None]):
        before, after = (None if n is None else done[n] for n in (i, j))
        apart = True
        if before and after:
            if before.leads_into(after, section.edges[after.frames.start]):
                continue
            apart = after.frames.start - before.frames.stop > section.count(GAP_SECONDS)
        if i is not None:
            done[i] = _drawn_out(done[i], None if apart else after, 1, section, reels)
        if j is not None:
            done[j] = _drawn_out(done[j], None if apart else before, -1, section, reels)
        if i is not None and j is not None:
            done[i], done[j] = _dissolved(done[i], done[j])
    return done


def _dissolved(before: Edit, after: Edit) -> tuple[Edit, Edit]:
    """Where the two overlap, one fades in just as the other fades out."""
    first = max(after.frames.start, before.frames.start + before.fade_in, before.frames.start + 1)
    stop = min(before.frames.stop, after.frames.stop - 1)
    if before.frames.stop <= after.frames.start:
        return before, after
    stop = max(first, stop)
    before = before.over(range(before.frames.start, stop))
    after = after.over(range(first, after.frames.stop))
    return replace(before, fade_out=stop - first), replace(after, fade_in=stop - first)


def _drawn_out(
    edit: Edit, neighbour: Edit | None, direction: int, section: CutSection, reels: SourceReels
) -> Edit:
    """The edit with its end moved to the foot of its ramp, if it has one in this direction."""
    end, drawn = edit.frames[-1 if direction > 0 else 0], edit
    if _ends_abruptly(edit, direction, section):
        return edit
    for seconds in REACHES_SECONDS:
        reach = section.count(seconds)
        within = min(2 * reach, len(edit.frames) - edit.fade_in)
        frames = end + direction * np.arange(1 - max(within, 1), reach + 1)
        frames = frames[(frames >= 0) & (frames < len(section))]
        ramp = _ramp(_weights(edit, neighbour, frames, section, reels))
        if not ramp:
            break
        last, length = int(frames[ramp[-1]]), len(ramp)
        if ramp.stop == len(frames) and 0 < last < len(section) - 1:
            continue  # its foot is not in sight, and the source may end before that
        if direction > 0:
            drawn = replace(edit.over(range(edit.frames.start, last + 1)), fade_out=length)
        else:
            drawn = replace(edit.over(range(last, edit.frames.stop)), fade_in=length)
        if ramp.start > 2 and ramp.stop < len(frames):  # both of its ends are in sight
            break
    return drawn


def _ends_abruptly(edit: Edit, direction: int, section: CutSection) -> bool:
    """Does it end at a jump, with nothing mixed in and at full contrast? That spares the fit."""
    inward = slice(None, None, -direction)
    frames, misfits = edit.frames[inward][: section.count(0.5)], edit.misfits[inward]
    boundary = frames[0] + (direction > 0)
    at_jump = boundary in (0, len(section)) or section.jumps[boundary]
    is_pure = misfits[0] < MIXED_MISFIT_RATIO * np.median(misfits[: len(frames)])
    is_bright = section.contrast[frames[0]] > FADED_CONTRAST * section.contrast[frames].max()
    return bool(at_jump and is_pure and is_bright and misfits[0] < MIXED_MISFIT)


def _weights(
    edit: Edit, neighbour: Edit | None, frames: np.ndarray, section: CutSection, reels: SourceReels
) -> np.ndarray:
    """Of the edit's source in each of these frames, by least squares."""
    sources = [_shown(one, frames, section, reels) for one in (edit, neighbour) if one]
    pictures = np.stack([resampled(section.frames[frames], WHOLE, GRID_SHAPE), *sources], axis=1)
    detail = band_passed(pictures, SURROUND_PIXELS).reshape(len(frames), len(sources) + 1, -1)
    products = detail[:, 1:] @ detail.mT
    normal = products[:, :, 1:] + np.eye(len(sources))
    return np.linalg.solve(normal, products[:, :, :1])[:, 0, 0]


def _shown(edit: Edit, frames: np.ndarray, section: CutSection, reels: SourceReels) -> np.ndarray:
    """What the cut would show in these frames, if the edit held them."""
    times = edit.retiming(section.times[frames])
    reel = reels.during(edit.file, (max(times.min() - 0.1, 0), max(times.max(), 0) + 0.01))
    pictures = np.zeros((len(frames), *GRID_SHAPE), np.float32)
    rows = (frames - edit.frames.start).clip(0, len(edit.frames) - 1)
    for picture, number, placement in zip(
        pictures, reel.at(times), edit.placements[rows].tolist(), strict=True
    ):
        if number >= 0:
            window = Rect(*placement).inverse
            picture[:] = resampled(reel.frames[number], window, GRID_SHAPE) * _inside(window)
    return pictures


def _inside(window: Rect) -> np.ndarray:
    """The pixels of the grid that lie within the source, and not on bars."""
    down, across = (
        np.abs(start + (end - start) * (np.arange(size) + 0.5) / size - 0.5) < 0.5
        for start, end, size in zip(window[1::-1], window[:1:-1], GRID_SHAPE, strict=True)
    )
    return np.outer(down, across)


def _ramp(weights: np.ndarray) -> range:
    """The frames over which the weights fall from a level to 0; none if a cut explains them.

    Every shoulder and foot is tried, with running sums. The foot may lie beyond the last frame.
    """
    count = len(weights)
    frames = np.arange(count)
    shoulders, feet = frames[:, None], np.arange(1, 3 * count, 0.25)
    lengths = np.maximum(feet - shoulders, 1)
    stops = np.ceil(shoulders + lengths).astype(int).clip(max=count)
    sums = np.cumsum([weights, frames * weights, frames**0, frames, frames**2], axis=1)
    of_w, of_tw, of_1, of_t, of_tt = sums[:, stops - 1] - sums[:, shoulders]
    ends = shoulders + lengths
    products = sums[0, shoulders] + (ends * of_w - of_tw) / lengths
    squares = shoulders + 1 + (ends**2 * of_1 - 2 * ends * of_t + of_tt) / lengths**2
    errors = weights @ weights - np.maximum(products, 0) ** 2 / squares
    best = np.unravel_index(errors.argmin(), errors.shape)
    ramp = range(best[0] + 1, min(math.ceil(ends[best] - 0.3), count))  # the rest is too faint
    level = products[best] / squares[best]
    falls = len(ramp) >= max(SHORTEST_RAMP_FRAMES, MIN_FALL * float(lengths[best]))
    straight = errors[best] < count * (WORST_RAMP * level) ** 2
    beats_cuts = errors[best] < RAMP_ERROR * errors[lengths == 1].min()
    return ramp if falls and straight and beats_cuts else range(0)

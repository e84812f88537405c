"""Laying one clip over another, in time and in the frame, to see whether it is a copy."""

from dataclasses import dataclass, replace

import numpy as np

from dynkern.copies.clipwise.agreement import agreement
from dynkern.copies.clipwise.framing import Framing, best_framing
from dynkern.copies.clipwise.lags import Lags
from dynkern.copies.clipwise.tracks import Outline, Track

UNSEEN = 2 / 255  # grey levels, root mean square
PLAIN = 0.97  # a correlation that leaves no room for a crop
CHANCE = 0.5  # one that the best of so many framings reaches by chance
HOPELESS = 0.35


@dataclass(frozen=True)
class Alignment:
    match: float = 0.0  # 1 for the same frames, and near 0 for unrelated ones
    lag: float = 0.0  # a time in the first clip, less the same moment's time in the second
    mirrored: bool = False


def promise(a: Outline, b: Outline, least_share: float) -> float:
    """A quick, rough stand-in for the match, from -1 to 1."""
    if (lags := _lags(a, b, least_share)) is None:
        return -1.0
    coarse, pace = _hints(a, b, lags)
    return float(((2 * coarse + pace) / 3 * lags.share**0.2)[:, lags.allowed].max())


def align(a: Track, b: Track, least_share: float) -> Alignment:
    """The best fit of `b` to `a` in which they share at least so much of the shorter."""
    if (lags := _lags(a.outline, b.outline, least_share)) is None:
        return Alignment()
    coarse, pace = _hints(a.outline, b.outline, lags)
    mirrored, framing = False, Framing()
    if a.has_pictures:
        # A moving thing that is shifted in the frame seems shifted in time, so try several lags.
        guesses = [(side, lags.best(2 * line + pace)) for side, line in enumerate(coarse)]
        side = int(np.argmax(coarse[:, lags.allowed].max(axis=1)))
        guesses.sort(key=lambda guess: guess[0] != side)
        guesses += [(side, lags.best(coarse[side])), (side, lags.best(pace)), (side, lags.together)]
        mirrored, framing = _framing(a, b, lags, guesses)
    first, second = framing.apply(_turned(a.change, mirrored), b.change)
    [correlations] = lags.correlations([first], second)
    lag = lags.best(correlations)
    if correlations[lag] < HOPELESS:
        return Alignment()
    ours, theirs = framing.apply(_turned(a.frames, mirrored), b.frames)
    met = _meeting_frames(replace(a, frames=ours), replace(b, frames=theirs), lags.seconds(lag))
    match = agreement(*met, framing.detail)
    return Alignment(match, lags.seconds(lag), mirrored)


def overlay(a: Track, b: Track, least_share: float) -> tuple[float, Alignment] | None:
    """The lag at which the pictures differ least, if by no more than a new encoding would add.

    This places an excerpt in which nothing moves. The difference is a share of that limit.
    """
    if not b.has_pictures or (lags := _lags(a.outline, b.outline, least_share)) is None:
        return None
    A, B = a.levels, b.levels
    centre = B.mean(axis=0)  # without it, float32 would lose the digits that differ
    errors = lags.mean_squares(A - centre, B - centre)
    lag = int(np.argmin(np.where(lags.allowed, errors / (lags.share + 1e-9) ** 0.5, np.inf)))
    difference, limit = float(np.sqrt(errors[lag])), min(UNSEEN, float(B.std()) / 5)
    if difference >= limit:
        return None
    match = agreement(*_meeting_frames(a, b, lags.seconds(lag)), Framing().detail)
    return difference / limit, Alignment(match, lags.seconds(lag))


def _lags(a: Outline, b: Outline, least_share: float) -> Lags | None:
    if not (len(a.times) and len(b.times)):
        return None
    lags = Lags(a, b, least_share)
    return lags if lags.allowed.any() else None


def _hints(a: Outline, b: Outline, lags: Lags) -> tuple[np.ndarray, np.ndarray]:
    """Correlations at each lag: of coarse change, as it is and mirrored, and of the pace."""
    sides = [a.change, a.change[..., ::-1]] if a.change.ndim == 3 else [a.change]
    return lags.correlations(sides, b.change), lags.correlations([a.pace], b.pace)[0]


def _framing(
    a: Track, b: Track, lags: Lags, guesses: list[tuple[int, int]]
) -> tuple[bool, Framing]:
    """The mirroring and framing that fit best, at any of the guessed (mirrored, lag)."""
    tried = []
    for side, lag in dict.fromkeys(guesses):
        if not lags.allowed[lag]:
            continue
        ours, theirs = lags.pairs(lag)
        first, second = _turned(a.change[ours], bool(side)), b.change[theirs]
        if np.vdot(first, second) >= PLAIN * np.linalg.norm(first) * np.linalg.norm(second):
            return bool(side), Framing()
        first, second = _turned(a.sample(ours), bool(side)), b.sample(theirs)
        tried.append((*best_framing(first, second), bool(side)))
    cosine, framing, mirrored = max(tried, key=lambda trial: trial[0])
    return (mirrored, framing) if cosine > CHANCE else (bool(guesses[0][0]), Framing())


def _meeting_frames(a: Track, b: Track, lag: float) -> tuple[np.ndarray, np.ndarray]:
    """Each frame of the slower clip that has one of the faster beside it, with that frame."""
    if a.step > 1.01 * b.step:
        return _meeting_frames(b, a, -lag)[::-1]
    nearest = a.nearest(b.times + lag)
    met = np.abs(a.times[nearest] - b.times - lag) < 0.75 * a.step
    nearest, theirs = nearest[met], b.frames[met]
    if b.step > 1.01 * a.step and met.any():
        # A change of rate shows frames a little early or late, so choose among three by looks.
        options = np.add.outer([0, -1, 1], nearest).clip(0, len(a.times) - 1)
        errors = (a.frames[options] - theirs).reshape(*options.shape, -1)
        errors -= errors[0].mean(axis=0)
        nearest = np.choose(np.square(errors).sum(axis=2).argmin(axis=0), options)
    return a.frames[nearest], theirs


def _turned(frames: np.ndarray, mirrored: bool) -> np.ndarray:
    return frames[..., ::-1] if mirrored else frames

"""From one moment at which two tracks seem alike to the whole stretch that they share."""

from dataclasses import replace

import numpy as np

from dynkern.copies.agreement import ALIKE, agreement, change_cosines
from dynkern.copies.overlay import Overlay, edges, refined
from dynkern.copies.run import Run
from dynkern.copies.track import Track

AROUND = 10  # steps to each side of a seed that are looked at first
HOPEFUL = 0.4  # the mean cosine of changes at a seed, before any refining
TAKE = 0.72  # the same, that other takes of one camera stay under
TRIALS = (2, 0.6), (3, 0.7)  # rounds of refining, and the cosine that its best steps must then have
CLOSE = 0.015  # steps and pixels
FIRST_STRIDE, LONGEST_STRIDE = 32, 128  # steps that are verified at once
OVERLAP = 16  # verified steps that the next ones are compared by
PATIENCE = 5  # more steps than this that differ, less half of those between, break a stretch
SAMPLED = 32  # steps by which two overlays are compared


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


def followed(overlay: Overlay, step: int) -> Run | None:
    """The run around a step, with an overlay that is refined all along it."""
    for rounds, least in TRIALS:
        steps = overlay.within(step - AROUND, step + AROUND + 1)
        if len(steps) < 4:
            return None
        overlay = refined(overlay, steps[:-1], rounds)
        cosines = change_cosines(overlay.ours(steps), overlay.theirs(overlay.places(steps)))
        if np.sort(cosines)[-min(len(steps) // 2, 6)] < least:
            return None
    trusted = steps[cosines > ALIKE]
    run = walked(overlay, int(trusted[len(trusted) // 2]), trusted, refine=True)
    return run if len(run.moving) > 1 else None


def polished(run: Run) -> Run:
    """Refined to the end, and at the usual speed unless another fits clearly better."""
    overlay = refined(run.overlay, run.moving[:-1], 8, CLOSE)
    if 0 < abs(overlay.speed - 1) * len(run) < 4:
        middle = run.moving.mean()
        usual = replace(overlay, lag=float(overlay.places(middle) - middle), speed=1.0)
        usual = refined(usual, run.moving[:-1], 6, CLOSE, retime=False)
        if _misfit(usual, run.moving) < 1.1 * _misfit(overlay, run.moving) + 0.002:
            overlay = usual
    reach = overlay.reach
    return walked_on(
        replace(run, overlay=overlay).cut(max(run.first, reach.start), min(run.stop, reach.stop)),
        run.moving,
        False,
    )


def _misfit(overlay: Overlay, steps: np.ndarray) -> float:
    steps = steps[:: -(-len(steps) // SAMPLED)]
    a = overlay.ours(steps + 1) - overlay.ours(steps)
    b = overlay.theirs(overlay.places(steps + 1)) - overlay.theirs(overlay.places(steps))
    ab, aa, bb = ((X * Y).sum(axis=(1, 2)) for X, Y in ((a, b), (a, a), (b, b)))
    return float(1 - np.mean(ab / np.sqrt(aa * bb + 1e-6)))


def walked(overlay: Overlay, start: int, trusted: np.ndarray, refine: bool) -> Run:
    """Verify step after step, to both sides of `start`, until the two differ."""
    return walked_on(Run(overlay, start, start + 1, trusted[:0]), trusted, refine)


def walked_on(run: Run, trusted: np.ndarray, refine: bool) -> Run:
    overlay, ends, moving = run.overlay, {1: run.stop - 1, -1: run.first}, run.moving
    for way in 1, -1:
        stride = FIRST_STRIDE
        while True:
            edge = ends[way]
            bounds = sorted((edge - way * OVERLAP, edge + way * stride))
            steps = overlay.within(bounds[0], bounds[1] + 1)
            ahead = np.flatnonzero((steps - edge) * way > 0)[::way]
            if not len(ahead):
                break
            known = np.isin(steps, trusted) | ((steps >= ends[-1]) & (steps <= ends[1]))
            found = agreement(overlay, steps, known)
            count = _agreeing(found.differs[ahead])
            if not count:
                break
            ends[way] = int(steps[ahead[count - 1]])
            fresh = steps[found.moving & (steps >= ends[-1]) & (steps <= ends[1])]
            before, moving = len(moving), np.union1d(moving, fresh)
            if refine and len(moving) > max(1.3 * before, 4):
                overlay = refined(overlay, moving[:-1], 2)
            stride = (
                min(2 * stride, LONGEST_STRIDE) if count > stride - PATIENCE else FIRST_STRIDE // 2
            )
    return Run(overlay, ends[-1], ends[1] + 1, moving)


def _agreeing(differs: np.ndarray) -> int:
    """How many of these steps continue a run. It outlasts a brief flaw, if as much good follows."""
    gains = np.concatenate([[0], np.cumsum(np.where(differs, -1, 0.5))])
    broken = np.maximum.accumulate(gains) - gains > PATIENCE
    return int(np.argmax(gains[: np.argmax(broken) if broken.any() else None]))

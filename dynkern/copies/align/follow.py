"""Following an overlay from a seed in both directions, for as long as the two tracks agree."""

from dataclasses import replace

import numpy as np

from dynkern.basics.arrays import evenly_sampled
from dynkern.copies.align.agreement import ALIKE_COSINE, agreement, change_cosines
from dynkern.copies.align.overlay import Overlay, refined
from dynkern.copies.align.run import Run
from dynkern.copies.align.screen import SEED_STEPS

# Rounds of refining at a seed, and the cosine that its best steps then need. The first, cheaper
# trial stops most look-alikes.
TRIALS = (2, 0.6), (2, 0.7)
PRECISION = 0.015  # steps and pixels, to which a finished run is refined
FIRST_STRIDE_STEPS, MAX_STRIDE_STEPS = 32, 128  # So many steps are compared at once.
CONTEXT_STEPS = 16  # of the run so far, which show the copy's grading and logos
MAX_FLAW_STEPS = 5  # A run ends once the steps that differ exceed half of the rest by this many.
SAMPLED_STEPS = 32  # Two overlays are compared on a sample of this many steps.


def followed(overlay: Overlay, step: int) -> Run | None:
    """The run around a step, with an overlay that is refined as the run grows."""
    for rounds, least in TRIALS:
        steps = overlay.within(step - SEED_STEPS, step + SEED_STEPS + 1)
        if len(steps) < 4:
            return None
        overlay = refined(overlay, steps[:-1], rounds)
        cosines = change_cosines(overlay.ours(steps), overlay.theirs(overlay.places(steps)))
        if np.sort(cosines)[-min(len(steps) // 2, 6)] < least:
            return None
    trusted = steps[cosines > ALIKE_COSINE]
    start = int(trusted[len(trusted) // 2])
    run = extended(Run(overlay, start, start + 1, trusted[:0]), trusted, refine=True)
    return run if len(run.moving) > 1 else None


def polished(run: Run) -> Run:
    """The run, fully refined, and at the usual speed unless another fits clearly better."""
    overlay = refined(run.overlay, run.moving[:-1], 8, PRECISION)
    if 0 < abs(overlay.speed - 1) * len(run) < 4:
        middle = run.moving.mean()
        usual = replace(overlay, lag=float(overlay.places(middle) - middle), speed=1.0)
        usual = refined(usual, run.moving[:-1], 6, PRECISION, retime=False)
        if _misfit(usual, run.moving) < 1.1 * _misfit(overlay, run.moving) + 0.002:
            overlay = usual
    first, stop = max(run.first, overlay.reach.start), min(run.stop, overlay.reach.stop)
    return extended(replace(run, overlay=overlay).cut(first, stop), run.moving, refine=False)


def _misfit(overlay: Overlay, steps: np.ndarray) -> float:
    steps = evenly_sampled(steps, SAMPLED_STEPS)
    a = overlay.ours(steps + 1) - overlay.ours(steps)
    b = overlay.theirs(overlay.places(steps + 1)) - overlay.theirs(overlay.places(steps))
    ab, aa, bb = ((X * Y).sum(axis=(1, 2)) for X, Y in ((a, b), (a, a), (b, b)))
    return float(1 - np.mean(ab / np.sqrt(aa * bb + 1e-6)))


def extended(run: Run, trusted: np.ndarray, refine: bool) -> Run:
    """The run with both ends moved outwards, in strides that grow while all agrees."""
    overlay, ends, moving = run.overlay, {1: run.stop - 1, -1: run.first}, run.moving
    for way in 1, -1:
        stride = FIRST_STRIDE_STEPS
        while True:
            edge = ends[way]
            bounds = sorted((edge - way * CONTEXT_STEPS, edge + way * stride))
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
            if refine and len(moving) > max(1.3 * before, 2 * SEED_STEPS):
                overlay = refined(overlay, moving[:-1], 2)
            smooth = count > stride - MAX_FLAW_STEPS
            stride = min(2 * stride, MAX_STRIDE_STEPS) if smooth else FIRST_STRIDE_STEPS // 2
    return Run(overlay, ends[-1], ends[1] + 1, moving)


def _agreeing(differs: np.ndarray) -> int:
    """How many of these steps continue a run. A brief flaw is bridged if enough steps follow it."""
    gains = np.concatenate([[0], np.cumsum(np.where(differs, -1, 0.5))])
    broken = np.maximum.accumulate(gains) - gains > MAX_FLAW_STEPS
    return int(np.argmax(gains[: np.argmax(broken) if broken.any() else None]))

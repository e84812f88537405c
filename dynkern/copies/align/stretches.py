"""From the seeds of two tracks to the stretches that they share."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from dynkern.copies.align.evidence import run_match
from dynkern.copies.align.follow import followed, polished
from dynkern.copies.align.overlay import Overlay
from dynkern.copies.align.run import Run, as_stretch
from dynkern.copies.align.screen import AROUND, is_other_take, timed
from dynkern.copies.align.still import look_same, still_stretches
from dynkern.copies.framing import ORIENTATIONS, Framing, inverse
from dynkern.copies.index.codes import LOOK, view_box
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import Track

HOPELESS, LEAST_MATCH, SURE = 0.1, 0.5, 0.75
LEAST_OF_A_PIECE = {12: 0.9, 24: 0.66, 60: 0.66, 120: LEAST_MATCH}  # by its steps
WEAK = 1.6  # the strength of a seed that look-alikes often reach
OUTCLASSED = 0.15  # by which a second source of the same seconds may match less than the first
SHORTEST = 12  # steps, unless one of the tracks is hardly longer
TRIES = 3  # seeds that may fail at one moment


class _Found(NamedTuple):
    run: Run
    match: float


def verified(track: Track, other: Track, seeds: np.ndarray, idle: bool) -> list[Stretch]:
    """The stretches that grow from these seeds, in order of `start`."""
    if not track.is_like(other):
        return []
    seeds = seeds[(seeds["step"] < len(track)) & (seeds["other_step"] < len(other))]
    moves = seeds["view"] != LOOK
    runs = _unrivalled(_grown(track, other, seeds[moves], idle)) if moves.any() else []
    found = [as_stretch(run, match) for run, match in runs]
    if not found and any(
        look_same(track, other, *steps) for steps in seeds[~moves][["step", "other_step"]].tolist()
    ):
        found = still_stretches(track, other)
    return sorted(found, key=lambda stretch: (stretch.start, stretch.other_start))


def _grown(track: Track, other: Track, seeds: np.ndarray, idle: bool) -> list[_Found]:
    seeds = seeds[np.argsort(-seeds["strength"], kind="stable")]
    steps, places = seeds["step"], seeds["other_step"]
    waiting, failures = np.ones(len(seeds), bool), Counter[int]()
    ours, theirs = np.zeros(len(track), bool), np.zeros(len(other), bool)  # surely accounted for
    found = []
    for i, (step, place) in enumerate(zip(steps.tolist(), places.tolist(), strict=True)):
        if not waiting[i] or failures[step // AROUND] >= TRIES:
            continue
        if ours[step] and theirs[place] and track is not other:
            continue
        if seeds["strength"][i] < WEAK and is_other_take(track, other, step, place):
            waiting &= np.abs(steps - step) > AROUND
            continue
        overlay = Overlay(track, other, place - step, 1.0, _framing(seeds[i], track, other))
        run, match = _tried(overlay, step, idle)
        if run and match >= _least_match(run):
            found.append(_Found(run, match))
        elif run:  # it was followed to its ends, so its other seeds are hardly worth a try
            for cell in range(run.first // AROUND, run.stop // AROUND + 1):
                failures[cell] += TRIES - 1 if match < HOPELESS else 1
        else:
            failures[step // AROUND] += 1
        if run and (match >= LEAST_MATCH or len(run) > 4 * AROUND):
            beside = np.abs(run.overlay.places(steps) - places) < (AROUND if match > SURE else 3)
            waiting &= ~(beside & (steps > run.first - 4) & (steps < run.stop + 4))
        if run and match > SURE:
            ours[run.first : run.stop] = theirs[_other_slice(run)] = True
    return found


def _tried(rough: Overlay, step: int, idle: bool) -> tuple[Run | None, float]:
    """The run that grows from a seed, and its match."""
    track, other = rough.track, rough.other
    shortest = min(SHORTEST, 0.7 * min(len(track), len(other)))
    overlay = timed(rough, step)
    run = followed(overlay, step) if overlay else None
    if not run or len(run) < 0.75 * shortest:
        return None, 0.0
    if len(run) < 4 * SHORTEST and run_match(run) < HOPELESS:
        return run, 0.0
    run = polished(run)
    run = run if idle else run.without_blank_ends()
    itself = track is other and run.other_steps[0] - run.first < SHORTEST - 2
    return run, 0.0 if itself or len(run) < shortest else run_match(run)


def _least_match(run: Run) -> float:
    """Among all the brief pieces of two tracks, some are alike by chance."""
    if len(run) >= 0.85 * min(len(run.overlay.track), len(run.overlay.other)):
        return LEAST_MATCH
    return float(np.interp(len(run), list(LEAST_OF_A_PIECE), list(LEAST_OF_A_PIECE.values())))


def _framing(seed: np.void, track: Track, other: Track) -> Framing:
    orientation = ORIENTATIONS[seed["orientation"]]
    if seed["view_of_first"]:
        return Framing(orientation, inverse(view_box(seed["view"], track)))
    return Framing(orientation, orientation.move(view_box(seed["view"], other)))


def _other_slice(run: Run) -> slice:
    first, stop = run.other_steps
    return slice(max(round(first), 0), max(round(stop), 1))


def _unrivalled(found: list[_Found]) -> list[_Found]:
    """Without the runs that a better one explains, as where a motion repeats itself."""
    if len(found) < 2:
        return found
    overlay, kept = found[0].run.overlay, []
    ours, theirs = np.zeros(len(overlay.track)), np.zeros(len(overlay.other))  # the best match
    for whole, match in sorted(found, key=lambda one: -len(one.run.moving) * one.match**4):
        run = _remainder(whole, ours > 0, theirs > 0) if match > SURE else whole
        here, there = ours[run.first : run.stop], theirs[_other_slice(run)]
        explained = min((side > 0).mean() for side in (here, there)) > 0.5
        outclassed = max((side > match + OUTCLASSED).mean() for side in (here, there)) > 0.5
        if not (explained or outclassed):
            kept.append(_Found(run, match))
            for side in here, there:
                np.maximum(side, match, out=side)
    return kept


def _remainder(run: Run, ours: np.ndarray, theirs: np.ndarray) -> Run:
    """Without the ends that others cover in both tracks, as after a few dropped frames."""
    steps = np.arange(run.first, run.stop)
    free = steps[~(ours[steps] & theirs[run.overlay.nearest(steps)])]
    return run.cut(free[0], free[-1] + 1) if len(free) >= SHORTEST else run

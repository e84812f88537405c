"""From the seeds of two tracks to the stretches that they share."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from dynkern.copies.align.evidence import measure
from dynkern.copies.align.follow import followed, polished
from dynkern.copies.align.overlay import Overlay
from dynkern.copies.align.run import Run, as_stretch
from dynkern.copies.align.screen import SEED_STEPS, is_other_take, overlay_at, timed
from dynkern.copies.align.still import look_same, still_stretches
from dynkern.copies.index.codes import STILL
from dynkern.copies.stretch import Stretch, in_order
from dynkern.copies.track import Track

MIN_RUN_STEPS = 12  # the shortest run, unless one of the tracks is hardly longer
SURE_MATCH = 0.85  # A run with a better match explains its steps, so their other seeds are skipped.
LOOK_ALIKE_STRENGTH = 1.6  # other takes of one camera often give seeds up to this
TRIES = 3  # After this many seeds have failed at one moment, the rest there are skipped.
EQUAL_MATCHES = 0.03  # two matches that differ by less are equally good
OUTCLASSED_BY = 0.08  # a second source of the same steps may match by this much less than the first


class _Found(NamedTuple):
    run: Run
    match: float


def stretches_from(track: Track, other: Track, seeds: np.ndarray, idle: bool) -> list[Stretch]:
    """The stretches that grow from these seeds, in order of `start`."""
    moves = seeds["crop"] != STILL
    runs = _without_redundant(_grown(track, other, seeds[moves], idle))
    found = [as_stretch(run, match) for run, match in runs]
    stills = seeds[~moves][["step", "other_step"]].tolist()
    if not found and any(look_same(track, other, *steps) for steps in stills):
        found = still_stretches(track, other)
    for side in other, track:  # each pass swaps the two
        found = [stretch.swapped() for stretch in _abutting(in_order(found), side)]
    return in_order(found)


def _grown(track: Track, other: Track, seeds: np.ndarray, idle: bool) -> list[_Found]:
    """Grow runs from the seeds, the strongest first. A seed that lies on a run is skipped."""
    seeds = seeds[np.argsort(-seeds["strength"], kind="stable")]
    steps, places = seeds["step"], seeds["other_step"]
    room = np.minimum(steps, places) + np.minimum(len(track) - steps, len(other) - places)
    waiting, failures, tries_for_longer = np.ones(len(seeds), bool), Counter[int](), TRIES
    ours, theirs = np.zeros(len(track), bool), np.zeros(len(other), bool)  # the explained steps
    found: list[_Found] = []
    while True:
        # Footage that repeats fits at many lags. Prefer the lag that allows the longest run.
        longest = max((len(run) for run, _ in found), default=0)
        rivals = waiting & (ours[steps] | theirs[places]) & (room > longest + 4)
        if tries_for_longer and rivals.any():
            i, tries_for_longer = np.argmax(rivals * (1 + room // 4)), tries_for_longer - 1
        elif (unexplained := waiting & ~(ours[steps] & theirs[places])).any():
            i = np.argmax(unexplained)
        else:
            return found
        step, waiting[i] = int(steps[i]), False
        is_weak = seeds["strength"][i] < LOOK_ALIKE_STRENGTH
        if is_weak and is_other_take(track, other, step, places[i]):
            waiting[i:] &= np.abs(steps[i:] - step) > SEED_STEPS
            continue
        run = _run_at(overlay_at(seeds[i], track, other), step, idle)
        evidence = measure(run) if run else None
        match = evidence.match if evidence and evidence.is_copy else 0
        if run and match:
            found.append(_Found(run, match))
        else:
            first, last = (run.first, run.stop) if run else (step, step)
            for moment in range(first // SEED_STEPS, last // SEED_STEPS + 1):
                failures[moment] += 1
                if failures[moment] == TRIES:
                    waiting &= steps // SEED_STEPS != moment
        if run and (match or len(run) > 4 * SEED_STEPS):
            off = np.abs(run.overlay.places(steps) - places)
            beside = off < (SEED_STEPS if match > SURE_MATCH else 3)
            waiting &= ~(beside & (steps > run.first - 4) & (steps < run.stop + 4))
        if run and match > SURE_MATCH:
            ours[run.first : run.stop] = theirs[run.other_steps] = True


def _run_at(rough: Overlay, step: int, idle: bool) -> Run | None:
    """The run that grows from a seed, if it is long enough to be judged."""
    track, other = rough.track, rough.other
    shortest = min(MIN_RUN_STEPS, 0.7 * min(len(track), len(other)))
    overlay = timed(rough, step)
    run = followed(overlay, step) if overlay else None
    if not run or len(run) < 0.75 * shortest:
        return None
    run = polished(run) if idle else polished(run).without_blank_ends()
    lag = min(run.other_steps.start - run.first, run.other_steps.stop - run.stop)
    is_itself = track is other and lag < MIN_RUN_STEPS - 2
    return None if is_itself or len(run) < shortest else run


def _without_redundant(found: list[_Found]) -> list[_Found]:
    """Without the runs that a longer or better one explains, as where a motion repeats itself."""
    if len(found) < 2:
        return found
    overlay, kept = found[0].run.overlay, []
    ours, theirs = np.zeros(len(overlay.track)), np.zeros(len(overlay.other))  # the best match
    best = max(match for _, match in found) - EQUAL_MATCHES
    for run, match in sorted(found, key=lambda one: -len(one.run) * min(one.match, best) ** 8):
        steps = np.arange(run.first, run.stop)
        rest = run.around((ours[steps] == 0) | (theirs[run.overlay.nearest(steps)] == 0))
        # After a few dropped frames, two runs overlap. The second keeps what the first lacks.
        if match > SURE_MATCH and MIN_RUN_STEPS <= len(rest) < len(run):
            run = rest
        sides = ours[run.first : run.stop], theirs[run.other_steps]
        explained = all((side > 0).mean() > 0.5 for side in sides)
        outclassed = any((side > match + OUTCLASSED_BY).mean() > 0.5 for side in sides)
        if not (explained or outclassed):
            kept.append(_Found(run, match))
            for side in sides:
                np.maximum(side, match, out=side)
    return kept


def _abutting(stretches: list[Stretch], other: Track) -> list[Stretch]:
    """Where the first track cuts from one stretch to the next, make the two meet exactly."""
    for later in range(1, len(stretches)):
        a, b = stretches[later - 1 : later + 1]
        gap, other_gap = b.start - a.end, b.other_start - a.other_end
        is_cut = abs(gap) <= other.step or max(gap, other_gap) < 0 < b.other_end - a.other_end
        # Neither may reach past the ends of the other track.
        earliest = b.start - (b.other_start - other.start) / b.speed
        latest = a.end + (other.end - a.other_end) / a.speed
        cut = min(max((a.end + b.start) / 2, earliest), latest)
        follows = a.start < b.start and a.end < b.end and a.start < cut < b.end
        if is_cut and follows and abs(gap) <= abs(other_gap) and earliest <= latest:
            stretches[later - 1 : later + 1] = a.during(a.start, cut), b.during(cut, b.end)
    return stretches

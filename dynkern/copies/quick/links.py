"""Which samples show the same footage: the index proposes a moment, and its surroundings decide."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dynkern.basics.progress import progress
from dynkern.copies.quick.moments import Moments, correlations
from dynkern.copies.quick.proposals import MomentIndex, SameMoment
from dynkern.copies.quick.sample import STEP_SECONDS, Sample
from dynkern.copies.stretch import MAX_SPEED

# All of these are correlations of looks.
MIN_MATCH = 0.65  # of changes
MIN_REPEATED_MATCH, REPEATS = 0.55, 4  # if at least so many probes have a say
MIN_BRIEF_MATCH, BRIEF_SECONDS = 0.85, 4.0  # or else in so brief a file: one gesture may fill it
MIN_PICTURE_MATCH = 0.5  # where the changes match
MIN_STILL_MATCH = 0.9  # of pictures, where nothing moves


class Link(NamedTuple):
    first: int  # the number of a sample
    other: int
    match: float  # 1 for the same frames
    moving: bool  # False if the two only look the same, while nothing moves


class _ProbeMatches(NamedTuple):
    """From the probes that should lie in the other's passage, if a proposal is right."""

    probes: int  # that move
    changes: float  # their median match
    pictures: float  # the median match of those that are in no shared opening or ending; or 0
    seconds: float  # of the shorter file

    @property
    def convinces(self) -> bool:
        if self.probes >= REPEATS:
            least = MIN_REPEATED_MATCH
        elif self.seconds < BRIEF_SECONDS:
            least = MIN_BRIEF_MATCH
        else:
            least = MIN_MATCH
        return self.changes >= least and self.pictures >= MIN_PICTURE_MATCH


def find_links(samples: Sequence[Sample]) -> list[Link]:
    index, links = MomentIndex(samples), []
    with progress("Comparing", len(samples)) as advance:
        for number, sample in enumerate(samples):
            ours = Moments(sample)
            for found in index.proposals(number, ours, moving=True):
                matched = _probe_matches(index, number, ours, Moments(samples[found.other]), found)
                if matched.convinces:
                    links.append(Link(number, found.other, matched.changes, moving=True))
            for found in index.proposals(number, ours, moving=False):
                match = _still_match(ours, Moments(samples[found.other]), found)
                if match >= MIN_STILL_MATCH:
                    links.append(Link(number, found.other, match, moving=False))
            advance(1)
    return links


def _probe_matches(
    index: MomentIndex, number: int, ours: Moments, theirs: Moments, found: SameMoment
) -> _ProbeMatches:
    """Medians outvote one lorry at the same place in the road, or a short scene that both have."""
    since = ours.times[ours.probes] - ours.times[found.probe]
    their_since = theirs.times - theirs.times[found.moment]
    first, last = their_since[theirs.in_passage][[0, -1]]
    expected = ((first <= since) & (since <= last)) | (ours.probes == found.probe)
    probes, since = ours.probes[expected], since[expected, None]
    # The speed is unknown, so each probe has a span of time in which to find its moment.
    slow, fast, slack = since / MAX_SPEED, since * MAX_SPEED, 2 * STEP_SECONDS
    within = their_since >= np.minimum(slow, fast) - slack
    within &= their_since <= np.maximum(slow, fast) + slack
    near = np.flatnonzero(within.any(axis=0))

    def best(our_side: np.ndarray, their_side: np.ndarray) -> np.ndarray:
        alike = correlations(our_side[probes], found.view, their_side[near])
        return (alike * within[:, near]).max(axis=1)

    # A probe counts by how much it moves, since an encoder spoils a faint change most.
    weights = ours.motion[probes] * ours.moving[probes]
    matches = best(ours.changes, theirs.changes)
    changes = float(np.quantile(matches, 0.5, weights=weights, method="inverted_cdf"))
    their_times = theirs.times[found.moment] + since[:, 0]
    inner = ~index.at_one_edge(number, ours.times[probes], found.other, their_times)
    pictures = np.median(best(ours.pictures, theirs.pictures)[inner]) if inner.any() else 0
    seconds = min(ours.sample.seconds, theirs.sample.seconds)
    return _ProbeMatches(int(np.count_nonzero(weights)), changes, float(pictures), seconds)


def _still_match(ours: Moments, theirs: Moments, found: SameMoment) -> float:
    """The median, over the shorter file's probes, of the best match with a picture of the other."""
    is_shorter = ours.sample.seconds < theirs.sample.seconds
    if is_shorter and not ours.is_mostly_still:
        return 0.0  # had it been a copy, its motion would have shown that
    alike = correlations(ours.pictures[ours.probes], found.view, theirs.pictures[theirs.probes])
    return float(np.median(alike.max(axis=1 if is_shorter else 0)))

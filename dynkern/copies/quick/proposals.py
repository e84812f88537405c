"""The moments of other samples that a sample's probes resemble, found in an index of looks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dynkern.copies.conform.index import LookIndex, labels, vectors
from dynkern.copies.quick.moments import Moments, View
from dynkern.copies.quick.sample import Sample

NEAREST_LOOKS = 16  # that each probe asks for, in each view
MIN_CORRELATION = 0.65  # in the index
PROPOSED_FILES = 8  # for each file, however many resemble it; so the work grows linearly
EDGE_SHARE = 1 / 3  # of the shorter file: so much may be an opening or an ending that many share
EDGE_WEIGHT = 0.01  # of a vote from there
UNDISPUTED_SECONDS = 2.0  # at the end of a passage, which never count as an opening


class SameMoment(NamedTuple):
    """A proposal that one of our probes is a moment of another sample."""

    other: int  # the number of that sample
    view: View  # in which it shows ours
    probe: int
    moment: int


class MomentIndex:
    """The looks of all changes, and of one picture from each passage that is mostly still."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self._changes, self._pictures = LookIndex(), LookIndex()
        times, passage_ends, start = [], [], 0
        for sample in samples:
            moments = Moments(sample)
            if len(moving := np.flatnonzero(moments.moving)):
                self._changes.add(vectors(moments.changes[moving]), labels(0, start + moving))
            if moments.is_mostly_still:
                still = np.flatnonzero(moments.still & moments.in_passage)
                middle = still[[len(still) // 2]]
                self._pictures.add(vectors(moments.pictures[middle]), labels(0, start + middle))
            times.append(moments.times)
            passage_ends.append(moments.times[moments.in_passage][-1])
            start += len(moments.times)
        # A look's label is its moment's place among the moments of all samples.
        self._starts = np.cumsum([0, *map(len, times)])
        self._times, self._passage_ends = np.concatenate(times), np.array(passage_ends)
        self._seconds = np.array([sample.seconds for sample in samples])
        self._aspects = np.array([sample.aspect for sample in samples])

    def proposals(self, number: int, ours: Moments, moving: bool) -> Iterator[SameMoment]:
        """For each of the files that answer the most probes, its best answer."""
        probes = ours.probes[(ours.moving if moving else ours.still)[ours.probes]]
        index, views = self._changes if moving else self._pictures, ours.views
        if not (len(probes) and len(index)):
            return
        asked = (ours.changes if moving else ours.pictures)[probes]
        rows = np.concatenate([vectors(view.orientation.apply(asked), view.crop) for view in views])
        near = index.nearest(rows, NEAREST_LOOKS, MIN_CORRELATION)
        view, probe = np.divmod(near.query, len(probes))
        probe, place = probes[probe], near.labels["moment"].astype(np.intp)
        other = np.searchsorted(self._starts, place, side="right") - 1
        at_edge = self.at_one_edge(number, ours.times[probe], other, self._times[place])
        weights = (near.correlation - MIN_CORRELATION) * np.where(at_edge, EDGE_WEIGHT, 1)
        portrait = np.array([one.portrait for one in views])[view]
        hits = np.flatnonzero((other != number) & ~(portrait & (self._aspects[other] >= 1)))
        for hit in hits[_elected(other[hits], probe[hits], weights[hits])]:
            moment = place[hit] - self._starts[other[hit]]
            yield SameMoment(int(other[hit]), views[view[hit]], int(probe[hit]), int(moment))

    def at_one_edge(
        self, number: int, times: np.ndarray, other: np.ndarray | int, other_times: np.ndarray
    ) -> np.ndarray:
        """Whether each pair of times lies in the opening of both files, or in their ending."""
        seconds, other_seconds = self._seconds[number], self._seconds[other]
        edge = EDGE_SHARE * np.minimum(seconds, other_seconds)
        # A file with one key frame has its passage at its start, and can be known by nothing else.
        reached = np.minimum(self._passage_ends[number], self._passage_ends[other])
        opening = np.maximum(times, other_times) < np.minimum(edge, reached - UNDISPUTED_SECONDS)
        return opening | (np.maximum(seconds - times, other_seconds - other_times) < edge)


def _elected(files: np.ndarray, probes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The best hit in each of the files with most votes. A probe votes once for each file."""
    order = np.argsort(-weights, kind="stable")
    ballots = files[order] * (probes.max(initial=0) + 1) + probes[order]
    votes = order[np.sort(np.unique(ballots, return_index=True)[1])]
    _, best, voted_for = np.unique(files[votes], return_index=True, return_inverse=True)
    support = np.bincount(voted_for, weights[votes])
    return votes[best[np.argsort(-support, kind="stable")[:PROPOSED_FILES]]]

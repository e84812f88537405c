"""How much of each stored file some cuts use."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from dynkern.copies.conform.listing import ConformedCut


class Usage(NamedTuple):
    seconds: float = 0.0  # of the file, counted once however often they are shown
    shots: int = 0
    cuts: int = 0


def usage(cuts: Iterable[ConformedCut]) -> dict[int, Usage]:
    """For each file that is used at all."""
    spans, shots, users = defaultdict(list), defaultdict[int, int](int), defaultdict(set)
    for number, cut in enumerate(cuts):
        for shot in cut.shots():
            if original := shot[0].original:
                spans[original.file] += (sorted(run.other_span) for run in shot if run.other_span)
                shots[original.file] += 1
                users[original.file].add(number)
    return {file: Usage(_covered(spans[file]), shots[file], len(users[file])) for file in spans}


def _covered(spans: list[list[float]]) -> float:
    seconds, reached = 0.0, -float("inf")
    for start, end in sorted(spans):
        seconds += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return seconds

"""Spans of time, and names that end in one, as `film.mp4#t=13.5,19` does."""

import math
import os
import re
from collections.abc import Iterable

from dynkern.basics.errors import UsageError

Span = tuple[float, float]  # seconds from a file's first frame: the start, and the end, left out

# Seconds, m:ss or h:mm:ss, each with or without decimals.
_TIME = re.compile(r"[0-9]+(:[0-5][0-9]){0,2}(\.[0-9]*)?|\.[0-9]+")


def uncovered(whole: Span, covered: Iterable[Span], least_seconds: float) -> list[Span]:
    """The parts of `whole` that lie outside these spans and last more than `least_seconds`."""
    (reached, end), gaps = whole, []
    for first, last in [*sorted(covered), (end, end)]:
        if min(first, end) - reached > least_seconds:
            gaps.append((reached, min(first, end)))
        reached = max(reached, last)
    return gaps


def split_range(name: str) -> tuple[str, Span | None]:
    """The path, and its range if it has one. Either end may be left out.

    A file that really has such a name is taken whole. As in a URL, the times may follow `npt:`.
    """
    path, mark, times = name.rpartition("#t=")
    if not mark or os.path.lexists(name):
        return name, None
    start, _, end = (text.strip() for text in times.removeprefix("npt:").partition(","))
    if not (start or end) or not all(_TIME.fullmatch(text) for text in (start, end) if text):
        raise UsageError(
            f"Cannot read the range in {name}. Write it in seconds, as #t=13.5,19, or as "
            "#t=1:02:03,1:02:09.5."
        )
    span = _seconds(start or "0"), _seconds(end) if end else math.inf
    if span[1] <= span[0]:
        raise UsageError(f"The range in {name} is empty. Give its start, then a later end.")
    return path, span


def _seconds(text: str) -> float:
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))

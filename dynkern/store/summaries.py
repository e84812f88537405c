"""Cached summaries of many segments, which spare opening each of them."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.progress import progress
from dynkern.store.base import Store

UNCACHED = 32  # segments that may be opened one by one before a summary is worth writing


def gather(
    store: Store,
    name: str,
    segments: list[str],
    read: Callable[[str], Arrays],
    costs: Mapping[str, float] | None = None,
) -> tuple[Arrays, Arrays]:
    """The arrays that `read` gives for each segment, joined, and each segment's share of rows.

    Segments never change, so a summary stays right for those it covers, and only the rest are
    opened. One that has fallen far behind is written afresh. `costs` say how many openings
    each `read` is worth, if more than one.
    """
    parts = _split(store.cached(name))
    missing = [segment for segment in segments if segment not in parts]
    behind = sum(costs[segment] for segment in missing) if costs else len(missing)
    with progress("Summarising", len(missing) * (behind > UNCACHED)) as advance:
        for segment in missing:
            parts[segment] = read(segment)
            advance(1)
    keys = list(parts[segments[0]]) if segments else []
    joined = {key: np.concatenate([parts[s][key] for s in segments]) for key in keys}
    counts = {key: np.array([len(parts[s][key]) for s in segments]) for key in keys}
    if behind > UNCACHED or len(parts) > len(segments):
        with suppress(OSError):
            shares = {f"{key}.counts": count for key, count in counts.items()}
            store.cache(name, {"segments": np.array(segments, str), **joined, **shares})
    return joined, counts


def _split(summary: Arrays | None) -> dict[str, Arrays]:
    if summary is None:
        return {}
    parts: dict[str, Arrays] = {segment: {} for segment in summary["segments"].tolist()}
    for key, array in summary.items():
        if f"{key}.counts" in summary:
            bounds = pairwise([0, *summary[f"{key}.counts"].cumsum().tolist()])
            for part, (start, stop) in zip(parts.values(), bounds, strict=True):
                part[key] = array[start:stop]
    return parts

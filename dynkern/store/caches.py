"""What a store keeps in its cache: summaries of segments, the current matrix, and small results."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from dynkern import __version__
from dynkern.basics.arrays import Arrays
from dynkern.basics.progress import progress
from dynkern.store.base import Store

# A summary is worth writing once it would spare opening more than this many segments.
MAX_UNCACHED_SEGMENTS = 32


def gather(
    store: Store,
    name: str,
    segments: list[str],
    read: Callable[[str], Arrays],
    costs: Mapping[str, float] | None = None,
) -> tuple[Arrays, Arrays]:
    """Join the arrays that `read` gives for each segment, and count the rows that each one gave.

    The result is cached as a summary under `name`. Segments never change, so a summary stays right
    for the segments that it covers, and only the others are opened. A summary that has fallen far
    behind is written again. If a `read` takes longer than opening a segment, `costs` gives its
    time as a number of openings.
    """
    parts = _split(store.cached(name))
    missing = [segment for segment in segments if segment not in parts]
    behind = sum(costs[segment] for segment in missing) if costs else len(missing)
    is_far_behind = behind > MAX_UNCACHED_SEGMENTS
    with progress("Summarising", len(missing) if is_far_behind else 0) as advance:
        for segment in missing:
            parts[segment] = read(segment)
            advance(1)
    keys = list(parts[segments[0]]) if segments else []
    joined = {key: np.concatenate([parts[s][key] for s in segments]) for key in keys}
    counts = {key: np.array([len(parts[s][key]) for s in segments]) for key in keys}
    if is_far_behind or len(parts) > len(segments):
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


@dataclass(frozen=True)
class CurrentMatrix:
    """The kernel that `gram` last used, and its raw values, which `heatmap` and `embed` draw."""

    kernel: dict[str, Any]
    ids: np.ndarray  # the clips that `raw` covers; there may be none
    raw: np.ndarray

    def save(self, store: Store) -> None:
        texts = {"kernel": np.array(json.dumps(self.kernel)), "version": np.array(__version__)}
        store.cache("current", {**texts, "ids": self.ids, "raw": self.raw})


def current_kernel(store: Store) -> dict[str, Any] | None:
    saved = store.cached("current", "kernel")
    return json.loads(saved["kernel"].item()) if saved else None


def current_values(store: Store, kernel: dict[str, Any]) -> CurrentMatrix | None:
    """The cached values, if this release computed them with this kernel."""
    wanted = json.loads(json.dumps(kernel))
    saved = store.cached("current") if current_kernel(store) == wanted else None
    if saved and json.loads(saved["kernel"].item()) == wanted and saved["version"] == __version__:
        return CurrentMatrix(kernel, saved["ids"], saved["raw"])
    return None


@contextmanager
def memo(store: Store, name: str) -> Iterator[dict[str, Any]]:
    """A dict of JSON values, which is saved at the end, also after an error or Ctrl-C.

    It starts empty if the cache is missing or damaged. Put a version in `name`, and raise it
    when the values would change. A store that cannot be written to keeps nothing.
    """
    arrays = store.cached(name)
    saved = arrays["json"].tobytes() if arrays else b"{}"
    values = json.loads(saved)
    try:
        yield values
    finally:
        if (text := json.dumps(values).encode()) != saved:
            with suppress(OSError):
                store.cache(name, {"json": np.frombuffer(text, np.uint8)})

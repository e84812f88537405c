"""Files that save work and hold nothing else: a missing or damaged one is passed over."""

import zipfile
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.files import whole_file
from dynkern.store.store import Store

UNCACHED = 32  # segments that may be opened one by one before a summary is worth writing
UNREADABLE = (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile)


def load(store: Store, name: str, *keys: str) -> Arrays | None:
    """The given arrays of a cache file, or all of them."""
    with (
        suppress(*UNREADABLE),
        (store.path / "cache" / f"{name}.npz").open("rb") as stream,
        np.load(stream) as file,
    ):
        return {key: file[key] for key in keys or file}
    return None


def save(store: Store, name: str, arrays: Arrays) -> None:
    """Raises OSError where the store cannot be written to."""
    (store.path / "cache").mkdir(exist_ok=True)
    with whole_file(store.path / "cache" / f"{name}.npz") as temporary:
        np.savez(temporary, **arrays)


def covered(store: Store, name: str) -> list[str]:
    """The segments that a summary stands for."""
    summary = load(store, name, "segments")
    return summary["segments"].tolist() if summary else []


def gather(
    store: Store,
    name: str,
    segments: list[str],
    read: Callable[[Path], Arrays],
    refresh: bool = False,
) -> tuple[Arrays, Arrays]:
    """The arrays that `read` gives for each segment, joined, and each segment's share of rows.

    Segments never change, so a summary stays right for those it covers, and only the rest are
    opened. With `refresh`, the summary is rewritten to cover them all.
    """
    parts = _split(load(store, name))
    missing = [segment for segment in segments if segment not in parts]
    parts |= {segment: read(store.folder / segment) for segment in missing}
    keys = list(parts[segments[0]]) if segments else []
    joined = {key: np.concatenate([parts[s][key] for s in segments]) for key in keys}
    counts = {key: np.array([len(parts[s][key]) for s in segments]) for key in keys}
    if refresh:
        with suppress(OSError):
            shares = {f"{key}.counts": count for key, count in counts.items()}
            save(store, name, {"segments": np.array(segments, str), **joined, **shares})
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

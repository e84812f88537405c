"""The index of many tracks, in parts that are kept on disk and opened one at a time."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dynkern.copies.index.table import ENTRY_BYTES, Index
from dynkern.copies.stored import StoredTracks, in_turn
from dynkern.copies.track import Track

PREFIX = "footage-4-"  # raise the number when codes or keys change
SHARE = 8  # of the memory budget, that one shard may take
LARGEST = 2**28  # bytes
LOOSE = 3  # small shards that may pile up, as files are added, before they are merged


@dataclass(frozen=True)
class Shard:
    index: Index
    tracks: np.ndarray  # the number of each of its tracks, or -1 for one that is gone


class _Kept(NamedTuple):
    name: str
    tracks: np.ndarray
    sizes: np.ndarray


def shards(tracks: Sequence[Track], memory: int, exact: bool) -> Iterator[Shard]:
    """Every track in one shard. A store keeps them in its cache, if it can be written to."""
    room = min(memory // SHARE, LARGEST) // ENTRY_BYTES
    stored = tracks if isinstance(tracks, StoredTracks) and not exact else None
    folder = stored.store.cache_folder if stored else None
    missing = np.ones(len(tracks), bool)
    for kept in _kept(stored, folder, room) if stored and folder else []:
        assert stored
        assert folder
        if not (arrays := stored.store.cached(kept.name, "index", mapped=True)):
            _delete(folder / f"{kept.name}.npz")
            continue
        fresh = (kept.tracks >= 0) & missing[kept.tracks]
        missing[kept.tracks[fresh]] = False
        index = Index.from_bytes(arrays["index"], kept.sizes, len(fresh))
        yield Shard(index, np.where(fresh, kept.tracks, -1))
        del index, arrays
    left = np.flatnonzero(missing)
    while len(left):
        index = Index.of(in_turn(tracks, left.tolist()), exact, room)
        taken, left = np.split(left, [index.tracks])
        if stored and folder:
            keys = stored.keys[taken]
            name = PREFIX + hashlib.sha256(keys.tobytes()).hexdigest()[:16]
            with suppress(OSError):
                stored.store.cache(
                    name, {"keys": keys, "sizes": index.sizes, "index": index.to_bytes()}
                )
        yield Shard(index, taken)
        del index


def _kept(tracks: StoredTracks, folder: Path, room: int) -> list[_Kept]:
    """The cached shards that are worth using, in their tracks' order. The rest are deleted."""
    order = np.argsort(tracks.keys)
    ranked, usable = tracks.keys[order], []
    paths = sorted(folder.glob("footage-*"))
    for name in (path.stem for path in paths if path.name.startswith(PREFIX)):
        arrays = tracks.store.cached(name, "keys", "sizes")
        if arrays and np.isin(keys := arrays["keys"], tracks.all_keys).mean() > 0.5:
            places = np.searchsorted(ranked, keys).clip(max=len(ranked) - 1)
            numbers = np.where(ranked[places] == keys, order[places], -1)
            usable.append(_Kept(name, numbers, arrays["sizes"]))
    if sum(kept.sizes.sum() < room / 4 for kept in usable) > LOOSE:
        usable = [kept for kept in usable if kept.sizes.sum() >= room / 4]
    # One that was made with more memory is too large, unless a single long track makes it so.
    usable = [kept for kept in usable if kept.sizes.sum() < 3 * room or len(kept.tracks) < 3]
    for path in paths:
        if path.stem not in {kept.name for kept in usable}:
            _delete(path)
    return sorted(usable, key=lambda kept: kept.tracks.max())


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()

"""The index of many tracks, in parts that are kept on disk and opened one at a time."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dynkern.basics.files import whole_file
from dynkern.copies.index.table import ENTRY_BYTES, Index
from dynkern.copies.stored import StoredTracks, in_turn
from dynkern.copies.track import Track
from dynkern.store.disk import UNREADABLE

PREFIX = "footage-3-"  # raise the number when codes or keys change
SHARE = 8  # of the memory budget, that one shard may take
LARGEST = 2**28  # bytes
LOOSE = 3  # small shards that may pile up, as files are added, before they are merged


@dataclass(frozen=True)
class Shard:
    index: Index
    tracks: np.ndarray  # the number of each of its tracks, or -1 for one that is gone


class _Kept(NamedTuple):
    path: Path
    tracks: np.ndarray
    sizes: np.ndarray


def shards(tracks: Sequence[Track], memory: int, exact: bool) -> Iterator[Shard]:
    """Every track in one shard. A store keeps them in its cache, if it can be written to."""
    import faiss

    room = min(memory // SHARE, LARGEST) // ENTRY_BYTES
    stored = tracks if isinstance(tracks, StoredTracks) and not exact else None
    folder = stored.cache_folder if stored else None
    missing = np.ones(len(tracks), bool)
    for kept in _kept(stored, folder, room) if stored and folder else []:
        with suppress(RuntimeError):  # damaged or just deleted, and so made again
            lists = faiss.read_index_binary(str(kept.path), faiss.IO_FLAG_MMAP_IFC)
            fresh = (kept.tracks >= 0) & missing[kept.tracks]
            missing[kept.tracks[fresh]] = False
            yield Shard(Index(lists, kept.sizes, len(fresh)), np.where(fresh, kept.tracks, -1))
            del lists
    left = np.flatnonzero(missing)
    while len(left):
        index = Index.of(in_turn(tracks, left.tolist()), exact, room)
        taken, left = np.split(left, [index.tracks])
        if stored and folder:
            with suppress(OSError, RuntimeError):
                _keep(index, stored.keys[taken], folder)
        yield Shard(index, taken)
        del index


def _keep(index: Index, keys: np.ndarray, folder: Path) -> None:
    import faiss

    path = folder / f"{PREFIX}{hashlib.sha256(keys.tobytes()).hexdigest()[:16]}.faiss"
    folder.mkdir(exist_ok=True)
    with whole_file(path) as temporary:
        faiss.write_index_binary(index.lists, str(temporary))
    with whole_file(path.with_suffix(".npz")) as temporary:
        np.savez(temporary, keys=keys, sizes=index.sizes, size=path.stat().st_size)


def _kept(tracks: StoredTracks, folder: Path, room: int) -> list[_Kept]:
    """The cached shards that are worth using, in their tracks' order. The rest are deleted."""
    order = np.argsort(tracks.keys)
    ranked, usable = tracks.keys[order], []
    paths = sorted(folder.glob("footage-*.faiss"))
    for path in paths:
        with (
            suppress(*UNREADABLE),
            path.with_suffix(".npz").open("rb") as stream,
            np.load(stream) as file,
        ):
            keys, whole = file["keys"], file["size"] == path.stat().st_size
            if (
                whole
                and path.name.startswith(PREFIX)
                and np.isin(keys, tracks.all_keys).mean() > 0.5
            ):
                places = np.searchsorted(ranked, keys).clip(max=len(ranked) - 1)
                usable.append(
                    _Kept(path, np.where(ranked[places] == keys, order[places], -1), file["sizes"])
                )
    if sum(kept.sizes.sum() < room / 4 for kept in usable) > LOOSE:
        usable = [kept for kept in usable if kept.sizes.sum() >= room / 4]
    # One that was made with more memory is too large, unless a single long track makes it so.
    usable = [kept for kept in usable if kept.sizes.sum() < 3 * room or len(kept.tracks) < 3]
    for path in set(paths) - {kept.path for kept in usable}:
        with suppress(OSError):
            path.with_suffix(".npz").unlink(missing_ok=True)
            path.unlink()
    return sorted(usable, key=lambda kept: kept.tracks.max())

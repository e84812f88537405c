"""What is derived from many tracks, in shards that a store caches and that are used in turn."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.basics.progress import progress
from dynkern.compute.parallel import starmap
from dynkern.copies.stored import StoredTracks, in_turn, step_counts
from dynkern.copies.track import Track

MEMORY_SHARE = 1 / 8  # of the budget, for one shard
MAX_BYTES = 2**28
MAX_TRACKS = 2**16
MAX_SMALL_SHARDS = 3  # more than these, left by adding a few files at a time, are merged
SECONDS_A_TRACK, SECONDS_A_STEP = 1e-3, 4e-5  # about what encoding takes


class ShardKind(NamedTuple):
    name: str  # of its caches
    version: int | None  # raise it when the arrays would change; None if they are not to be cached
    encode: Callable[[Track], Any]  # it may run in a worker, and its result has `nbytes`
    join: Callable[[Iterator[Any]], Arrays]  # from the results for all tracks of one shard


class Shard(NamedTuple):
    arrays: Arrays
    tracks: np.ndarray  # the number of each of its tracks, or -1 for one that is not wanted


class _Cached(NamedTuple):
    path: Path
    keys: np.ndarray
    bytes: int


def shards(
    kind: ShardKind,
    tracks: Sequence[Track],
    memory: int,
    jobs: int = 1,
    wanted: np.ndarray | None = None,
) -> Iterator[Shard]:
    """Each track, or each in the mask `wanted`, in exactly one shard.

    Stored tracks are encoded once: their store caches the shards, if it can be written to.
    """
    room = min(int(memory * MEMORY_SHARE), MAX_BYTES)
    missing = np.ones(len(tracks), bool) if wanted is None else wanted.copy()
    stored = tracks if isinstance(tracks, StoredTracks) and kind.version else None
    if stored and missing.any():
        for cached in _usable(kind, stored, room):
            numbers = stored.numbers_of(cached.keys)
            numbers[~missing[numbers]] = -1
            if numbers.max() < 0:
                continue
            if arrays := stored.store.cached(cached.path.stem, mapped=True):
                missing[numbers[numbers >= 0]] = False
                yield Shard(arrays, numbers)
                del arrays
            else:
                _delete(cached.path)
    left = np.flatnonzero(missing)
    seconds = SECONDS_A_TRACK + SECONDS_A_STEP * step_counts(tracks)[left]
    encoded = starmap(kind.encode, zip(in_turn(tracks, left.tolist())), seconds, jobs)
    with progress("Indexing", len(left)) as advance:
        while len(left):
            sizes: list[int] = []
            arrays = kind.join(_until_full(encoded, room, sizes, advance))
            taken, left = np.split(left, [len(sizes)])
            if stored and stored.store.cache_folder:
                keys = stored.keys[taken]
                digest = hashlib.sha256(keys.tobytes()).hexdigest()[:16]
                name = f"{kind.name}-{kind.version}-{digest}"
                with suppress(OSError):
                    stored.store.cache(name, arrays | {"keys": keys, "bytes": np.array(sum(sizes))})
            yield Shard(arrays, taken)
            del arrays


def _until_full(
    encoded: Iterator[Any], room: int, sizes: list[int], advance: Callable[[int], None]
) -> Iterator[Any]:
    """The next results, up to `room` bytes. Their sizes are added to `sizes`."""
    for result in encoded:
        sizes.append(result.nbytes)
        advance(1)
        yield result
        room -= result.nbytes
        if room <= 0 or len(sizes) == MAX_TRACKS:
            return


def _usable(kind: ShardKind, tracks: StoredTracks, room: int) -> list[_Cached]:
    """The cached shards that are worth using, in their tracks' order. The rest are deleted."""
    folder, usable = tracks.store.cache_folder, []
    paths = set(folder.glob(f"{kind.name}-*")) if folder else set()
    for path in paths:
        current = path.name.startswith(f"{kind.name}-{kind.version}-")
        if current and (arrays := tracks.store.cached(path.stem, "keys", "bytes")):
            cached = _Cached(path, arrays["keys"], int(arrays["bytes"]))
            # One that was made with more memory is too large, unless a long track makes it so.
            fits = cached.bytes < 3 * room or len(cached.keys) < 3
            if fits and np.isin(cached.keys, tracks.all_keys).mean() > 0.5:
                usable.append(cached)
    # A shard that outweighs all smaller ones is not merged, so a few new files stay cheap.
    usable.sort(key=lambda cached: cached.bytes)
    small = [cached.bytes for cached in usable if cached.bytes < room / 4]
    while small and small[-1] > sum(small[:-1]):
        small.pop()
    usable = usable[len(small) :] if len(small) > MAX_SMALL_SHARDS else usable
    for path in paths - {cached.path for cached in usable}:
        _delete(path)
    return sorted(usable, key=lambda cached: (tracks.numbers_of(cached.keys).max(), cached.path))


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()

"""A hash table of codes, in which a code finds those near it without meeting the rest.

A code is compared only with the codes in the list of its key. Nothing is trained, so whether two
codes meet does not depend on what else is indexed.
"""

import io
from collections.abc import Iterable
from functools import cache, partial
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from dynkern.basics.arrays import Arrays
from dynkern.copies.index import codes
from dynkern.copies.index.codes import BITS, KEY, ORDERS, SIDE, STILL
from dynkern.copies.index.seeds import MAX_DIFFERING_BITS, SEED, strength
from dynkern.copies.index.shards import ShardKind
from dynkern.copies.track import Track
from dynkern.video.geometry import ORIENTATIONS

LISTS = 65_521  # a prime, so that keys spread evenly over the lists
MAX_CODES_OF_A_TRACK = 128  # in one list, so that a long loop is indexed by its first turns only
MAX_TRACKS_IN_A_LIST = 1000  # Later tracks still find these, which is enough to link them.

# What the index keeps of a code, in the eight bytes of its id.
LABEL = np.dtype([("step", "<u4"), ("track", "<u2"), ("crop", "u1"), ("orientation", "u1")])


class Entries(NamedTuple):
    """Codes that are ready to be indexed or looked up, each in one orientation and one list."""

    bits: np.ndarray  # (N, BITS / 8)
    lists: np.ndarray  # (N,)
    labels: np.ndarray  # (N,) of LABEL

    @property
    def nbytes(self) -> int:
        return self.bits.nbytes + self.labels.nbytes

    def take(self, rows: np.ndarray) -> "Entries":
        return Entries(*(column.take(rows, axis=0) for column in self))


def keyed(some: np.ndarray, tracks: np.ndarray) -> Entries:
    """Each code in the list of its key, and of each key that differs in its probed bits.

    A code takes the orientation that makes its key least, so that its mirror image meets it.
    """
    rows, keys = np.arange(len(some)), some["key"].astype(np.int32)
    for bit in range(some["probed"].max(initial=0)):
        again = np.flatnonzero(some["probed"][rows] > bit)
        flipped = keys[again] ^ np.int32(1) << some["weakest"][rows[again], bit]
        rows, keys = np.append(rows, rows[again]), np.append(keys, flipped)
    low, high = _key_tables()
    oriented = low.take(keys & 1023, axis=0) ^ high.take(keys >> 10, axis=0)
    orientations = oriented.argmin(axis=1)
    lists = oriented[np.arange(len(rows)), orientations] % LISTS
    return _entries(some, tracks, rows, orientations, lists)


def unkeyed(some: np.ndarray, tracks: np.ndarray, orientations: int = 1) -> Entries:
    """All in one list, where every code meets every other."""
    rows, numbers = np.divmod(np.arange(len(some) * orientations), orientations)
    return _entries(some, tracks, rows, numbers, np.zeros(len(rows)))


def _entries(
    some: np.ndarray,
    tracks: np.ndarray,
    rows: np.ndarray,
    orientations: np.ndarray,
    lists: np.ndarray,
) -> Entries:
    labels = np.zeros(len(rows), LABEL)
    labels["step"], labels["crop"] = some["step"][rows], some["crop"][rows]
    labels["track"], labels["orientation"] = tracks[rows], orientations
    # A byte is one row of coefficients, so an orientation only transposes, and flips fixed bits.
    bits = np.unpackbits(some["bits"]).reshape(-1, ORDERS, SIDE, SIDE)
    both = np.stack([some["bits"], np.packbits(bits.mT.ravel()).reshape(-1, BITS // 8)])
    sideways = np.array([orientation.turn // 90 % 2 for orientation in ORIENTATIONS])
    flips = np.packbits(_reorderings()[1], axis=1)
    oriented = both[sideways[orientations], rows] ^ flips.take(orientations, axis=0)
    return Entries(oriented, lists.astype(np.int64), labels)


def index_kind(exact: bool) -> ShardKind:
    """The shards that `Index` reads. With `exact`, they have a single list, and are not cached."""
    encode, join = partial(_indexed, exact=exact), partial(_table, exact=exact)
    return ShardKind("footage", None if exact else 5, encode, join)


def _indexed(track: Track, exact: bool) -> Entries:
    short = codes.whole_codes(track, 2, window=codes.SHORT_WINDOW_STEPS)
    some = codes.joined(chain(codes.crop_codes(track, 4), short, codes.still_codes(track)))
    if exact:
        return unkeyed(some, np.zeros(len(some)))
    entries = keyed(some, np.zeros(len(some)))
    order = np.argsort(entries.lists.astype(np.uint16), kind="stable")
    earlier = np.arange(len(order)) - np.searchsorted(entries.lists[order], entries.lists[order])
    return entries.take(order[earlier < MAX_CODES_OF_A_TRACK])


def _table(tracks: Iterable[Entries], exact: bool) -> Arrays:
    import faiss

    count = 1 if exact else LISTS
    table: Any = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(BITS), BITS, count)
    table.is_trained = True  # a code's list is given, never sought
    sizes, tracks_in = np.zeros((2, count), np.int32)
    for number, entries in enumerate(tracks):
        if not exact:
            tracks_in[entries.lists] += 1
        new = entries.take(np.flatnonzero(tracks_in[entries.lists] <= MAX_TRACKS_IN_A_LIST))
        new.labels["track"] = number
        np.add.at(sizes, new.lists, np.int32(1))
        ids = new.labels.view(np.int64)
        table.add_core(len(ids), *map(faiss.swig_ptr, (new.bits, ids, new.lists)))
    # Faiss is never given a path, since it cannot open every file name.
    stream = io.BytesIO()
    writer = faiss.PyCallbackIOWriter(stream.write)  # type: ignore[attr-defined]
    faiss.write_index_binary(table, writer)
    return {"table": np.frombuffer(stream.getbuffer(), np.uint8), "sizes": sizes}


class Index:
    """The indexed codes of one shard. It reads the shard's arrays in place."""

    def __init__(self, arrays: Arrays) -> None:
        import faiss

        self.sizes, self._bytes = np.array(arrays["sizes"]), arrays["table"]  # codes in each list
        start = faiss.swig_ptr(self._bytes)
        reader = faiss.ZeroCopyIOReader(start, self._bytes.size)  # type: ignore[attr-defined]
        self._table: Any = faiss.read_index_binary(reader)

    def matches(self, queries: Entries) -> np.ndarray:
        """A SEED for each indexed code that is near a query's and in its list."""
        queries = queries.take(np.argsort(queries.lists.astype(np.uint16), kind="stable"))
        lists = queries.lists[:, None]
        to_centroids = np.zeros(lists.shape, np.int32)  # unused, but Faiss 1.12 refuses None
        bounds, distances, ids = self._table.range_search_preassigned(
            queries.bits, MAX_DIFFERING_BITS, lists, to_centroids
        )
        ours, theirs = np.repeat(queries.labels, np.diff(bounds).astype(np.intp)), ids.view(LABEL)
        found = np.empty(len(ids), SEED)
        found["first"], found["step"] = ours["track"], ours["step"]
        found["other"], found["other_step"] = theirs["track"], theirs["step"]
        found["crop"], found["crop_of_first"] = ours["crop"] | theirs["crop"], ours["crop"] > 0
        found["orientation"] = _relative()[ours["orientation"], theirs["orientation"]]
        found["strength"] = strength(distances)
        stills = (ours["crop"] == STILL), (theirs["crop"] == STILL)
        one_is_whole = np.minimum(ours["crop"], theirs["crop"]) == 0
        return found.compress(np.where(stills[0] | stills[1], stills[0] & stills[1], one_is_whole))


@cache
def _reorderings() -> tuple[np.ndarray, np.ndarray]:
    """For each orientation, `bits[order] ^ flips` is the code of the oriented picture."""
    waves = codes.cosines(2 * SIDE)
    patterns = np.einsum("vy,ux->vuyx", waves, waves).reshape(SIDE**2, 2 * SIDE, 2 * SIDE)
    products = np.stack(
        [np.tensordot(patterns, o.apply(patterns), ((1, 2), (1, 2))) for o in ORIENTATIONS]
    )
    order = np.abs(products).argmax(axis=2)
    flips = np.take_along_axis(products, order[..., None], 2)[..., 0] < 0
    order = (order[:, None] + SIDE**2 * np.arange(ORDERS)[:, None]).reshape(-1, BITS)
    return order, np.tile(flips, ORDERS)


@cache
def _key_tables() -> tuple[np.ndarray, np.ndarray]:
    """A key in all orientations is the XOR of one row for its low ten bits and one for the rest."""
    order, flips = _reorderings()
    source = (order[:, KEY, None] == KEY).argmax(axis=2)
    powers, halves = 2 ** np.arange(len(KEY)), np.arange(1024)[:, None, None]
    low, high = ((keys >> source & 1) @ powers for keys in (halves, halves << 10))
    return (low ^ flips[:, KEY] @ powers).astype(np.int32), high.astype(np.int32)


@cache
def _relative() -> np.ndarray:
    """At [i, j], the orientation that takes b to a, if a under i is b under j."""
    sample = np.arange(4).reshape(2, 2)
    number = {o.apply(sample).tobytes(): n for n, o in enumerate(ORIENTATIONS)}
    pictures = (i.inverse.apply(j.apply(sample)) for i, j in product(ORIENTATIONS, repeat=2))
    return np.array([number[p.tobytes()] for p in pictures]).reshape(len(ORIENTATIONS), -1)

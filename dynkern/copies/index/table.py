"""An index of codes, in which a code finds those near it without meeting the rest.

Twenty of a code's steadiest bits are its key, and it is compared only with codes of the same key.
Nothing is trained, so whether two codes meet does not depend on what else is indexed.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from dynkern.copies.framing import ORIENTATIONS
from dynkern.copies.index.codes import (
    BITS,
    LOOK,
    SIDE,
    TERMS,
    Terms,
    of_instants,
    of_looks,
    of_views,
    reorderings,
)
from dynkern.copies.index.seeds import RADIUS, SEED, strength
from dynkern.copies.track import Track

LISTS = 65_521  # a prime, so that keys spread evenly over the lists
MOST_OF_A_TRACK = 128  # codes in a list: a long loop is indexed by its first turns only
MOST_IN_A_LIST = 1000  # tracks: later ones find these, which is all that a crowd needs

_LOW = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 1), (1, 2), (2, 1), (2, 2)]
KEY = np.array([(t * SIDE + v) * SIDE + u for t, n in enumerate((8, 8, 4)) for v, u in _LOW[:n]])

# What the index keeps of a code, in the eight bytes of its id.
LABEL = np.dtype([("step", "<u4"), ("track", "<u2"), ("view", "u1"), ("orientation", "u1")])
MOST_TRACKS = 2**16
ENTRY_BYTES = BITS // 8 + LABEL.itemsize


class Entries(NamedTuple):
    """Codes, ready to be indexed or looked up."""

    codes: np.ndarray  # (N, BITS / 8)
    lists: np.ndarray  # (N,)
    labels: np.ndarray  # (N,) of LABEL

    @classmethod
    def joined(cls, parts: Iterable["Entries"]) -> "Entries":
        empty = cls(np.zeros((0, BITS // 8), np.uint8), np.zeros(0, np.int64), np.zeros(0, LABEL))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    def take(self, rows: np.ndarray) -> "Entries":
        return Entries(*(column.take(rows, axis=0) for column in self))


def keyed(terms: Terms, doubtful: int = 0) -> Entries:
    """Each code under its key, and under the keys that differ in its `doubtful` weakest bits.

    A code takes the orientation that makes its key least, so that its mirror image meets it.
    """
    leading = terms.values[:, KEY]
    keys = ((leading > 0) @ 2 ** np.arange(len(KEY)))[:, None]
    if doubtful:
        weakest = np.argsort(np.abs(leading) * _key_weights(), axis=1)[:, :doubtful]
        keys = keys ^ (2**weakest @ np.array(list(product((0, 1), repeat=doubtful))).T)
    rows, keys = np.repeat(np.arange(len(keys)), keys.shape[1]), keys.ravel()
    low, high = _key_tables()
    oriented = low[keys & 1023] ^ high[keys >> 10]
    orientations = oriented.argmin(axis=1)
    return _entries(terms, rows, orientations, oriented[np.arange(len(rows)), orientations] % LISTS)


def unkeyed(terms: Terms, orientations: int = 1) -> Entries:
    """All in one list, where every code meets every other."""
    rows, numbers = np.divmod(np.arange(len(terms.steps) * orientations), orientations)
    return _entries(terms, rows, numbers, np.zeros(len(rows), np.int64))


def _entries(
    terms: Terms, rows: np.ndarray, orientations: np.ndarray, lists: np.ndarray
) -> Entries:
    labels = np.zeros(len(rows), LABEL)
    labels["step"], labels["view"] = terms.steps[rows], terms.views[rows]
    labels["orientation"] = orientations
    # A byte is one row of terms, so an orientation only transposes, and then flips fixed bits.
    bits = (terms.values > 0).reshape(-1, TERMS, SIDE, SIDE)
    plain = np.stack([np.packbits(b.ravel()).reshape(-1, BITS // 8) for b in (bits, bits.mT)])
    sideways = np.array([orientation.turn // 90 % 2 for orientation in ORIENTATIONS])
    return Entries(plain[sideways[orientations], rows] ^ _flips()[orientations], lists, labels)


@dataclass
class Index:
    """The codes of up to MOST_TRACKS tracks, which are numbered in the order of their adding."""

    lists: Any  # a faiss.IndexBinaryIVF
    sizes: np.ndarray  # the codes in each list
    tracks: int
    buffer: np.ndarray | None = None  # the bytes that `lists` is a view of, if it was read

    @classmethod
    def from_bytes(cls, buffer: np.ndarray, sizes: np.ndarray, tracks: int) -> "Index":
        """Nothing is copied. Faiss is given no path, since it cannot open every file name."""
        import faiss

        reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(buffer), buffer.size)
        return cls(faiss.read_index_binary(reader), sizes, tracks, buffer)

    def to_bytes(self) -> np.ndarray:
        import faiss

        return faiss.serialize_index_binary(self.lists)

    @classmethod
    def of(cls, tracks: Iterable[Track], exact: bool, room: float = math.inf) -> "Index":
        """Takes tracks until it holds `room` codes."""
        import faiss

        count = 1 if exact else LISTS
        lists: Any = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(BITS), BITS, count)
        lists.is_trained = True  # a code's list is given, never sought
        sizes, crowds = np.zeros((2, count), np.int32)
        for number, track in enumerate(tracks):
            terms = chain(of_views(track), of_instants(track, 2), of_looks(track))
            new = Entries.joined(map(unkeyed if exact else keyed, terms))
            if not exact:
                new = _with_room(new, crowds)
            new.labels["track"] = number
            np.add.at(sizes, new.lists, np.int32(1))
            ids = new.labels.view(np.int64)
            lists.add_core(len(ids), *map(faiss.swig_ptr, (new.codes, ids, new.lists)))
            if lists.ntotal >= room or number + 1 == MOST_TRACKS:
                break
        return cls(lists, sizes, number + 1)

    def matches(self, queries: Entries) -> np.ndarray:
        """A SEED for each indexed code that is near a query's and in its list."""
        queries = queries.take(np.argsort(queries.lists.astype(np.uint16), kind="stable"))
        search = self.lists.range_search_preassigned
        lists = queries.lists[:, None]
        to_centroids = np.zeros(lists.shape, np.int32)  # unused, but Faiss 1.12 refuses None
        bounds, distances, ids = search(queries.codes, RADIUS, lists, to_centroids)
        asking = np.repeat(np.arange(len(queries.lists)), np.diff(bounds).astype(np.intp))
        ours, theirs = queries.labels[asking], ids.view(LABEL)
        found = np.empty(len(ids), SEED)
        found["first"], found["step"] = ours["track"], ours["step"]
        found["other"], found["other_step"] = theirs["track"], theirs["step"]
        found["view"], found["view_of_first"] = ours["view"] | theirs["view"], ours["view"] > 0
        found["orientation"] = _relative()[ours["orientation"], theirs["orientation"]]
        found["strength"] = strength(distances)
        looks = (ours["view"] == LOOK), (theirs["view"] == LOOK)
        one_is_whole = np.minimum(ours["view"], theirs["view"]) == 0
        return found[np.where(looks[0] | looks[1], looks[0] & looks[1], one_is_whole)]


def _with_room(new: Entries, crowds: np.ndarray) -> Entries:
    """Those of a track's codes for which their lists have room. `crowds` counts a list's tracks."""
    order = np.argsort(new.lists.astype(np.uint16), kind="stable")
    lists = new.lists[order]
    before = np.arange(len(lists)) - np.searchsorted(lists, lists)
    crowds[lists] += 1
    return new.take(order[(before < MOST_OF_A_TRACK) & (crowds[lists] <= MOST_IN_A_LIST)])


@cache
def _flips() -> np.ndarray:
    return np.packbits(reorderings()[1] < 0, axis=1)


@cache
def _key_weights() -> np.ndarray:
    return np.hypot(KEY // SIDE % SIDE, KEY % SIDE) ** 0.5


@cache
def _key_tables() -> tuple[np.ndarray, np.ndarray]:
    """A key in all orientations is the XOR of one row for its low ten bits and one for the rest."""
    order, signs = reorderings()
    source = (order[:, KEY, None] == KEY).argmax(axis=2)
    powers, halves = 2 ** np.arange(len(KEY)), np.arange(1024)[:, None, None]
    low, high = ((keys >> source & 1) @ powers for keys in (halves, halves << 10))
    return low ^ (signs[:, KEY] < 0) @ powers, high


@cache
def _relative() -> np.ndarray:
    """At [i, j], the orientation that takes b to a, if a under i is b under j."""
    sample = np.arange(4).reshape(2, 2)
    number = {o.apply(sample).tobytes(): n for n, o in enumerate(ORIENTATIONS)}
    return np.array(
        [
            [number[i.inverse.apply(j.apply(sample)).tobytes()] for j in ORIENTATIONS]
            for i in ORIENTATIONS
        ]
    )

"""An index of looks, in which a small picture finds those like it without meeting the rest.

A look is kept as the signs of fixed random projections, so the bits in which two codes differ
measure the angle between the looks. Two more projections choose its list. Nothing is trained.

>>> index = LookIndex()
>>> index.add(vectors(pictures), labels(owner=3, moment=np.arange(len(pictures))))
>>> found = index.nearest(vectors(other_pictures), k=4, least=0.7)
"""

from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.arrays import slices
from dynkern.copies.conform.looks import looks, resampled
from dynkern.copies.stretch import WHOLE, Rect

SIDE = 12  # an indexed look is so many pixels high and wide, whatever the picture's shape
SURROUND_PIXELS = 1.2
BITS = 256
AXES = 64  # of each of the two projections that choose a list; each axis has two directions
LISTS = (2 * AXES) ** 2
SCANNED = 20_000  # codes that a query meets, however many are indexed,
PROBED = 8, 128  # within this least and most number of lists
BLANK_LENGTH = 1.0  # a look shorter than this, of a possible SIDE, shows nothing
BATCH = 4096  # vectors that are projected at once

# What the index keeps with a code, in the eight bytes of its id.
LOOK_LABEL = np.dtype([("moment", "<u4"), ("owner", "<u2"), ("view", "<u2")])
FIELDS = {"code": (np.uint8, BITS // 8), "label": LOOK_LABEL, "list": np.uint16}
CODED_LOOK = np.dtype(list(FIELDS.items()))


class NearLooks(NamedTuple):
    """One row for each pair of a query and an indexed look."""

    query: np.ndarray  # the query's number
    labels: np.ndarray  # of LOOK_LABEL
    correlation: np.ndarray  # as the codes estimate it


def vectors(pictures: np.ndarray, view: Rect = WHOLE) -> np.ndarray:
    """The looks of one part of pictures (N, h, w), as unit vectors. A blank picture gives zeros.

    Pictures that are to meet should be about equally sharp: reduce them to one size first.
    To ask for a mirrored or turned picture, turn the picture.
    """
    small = looks(resampled(pictures, view, (SIDE, SIDE)), SURROUND_PIXELS) * _taper()
    rows = small.reshape(-1, SIDE * SIDE)
    lengths = np.sqrt(np.vecdot(rows, rows))[:, None]
    return rows / np.where(lengths < BLANK_LENGTH, np.inf, lengths)


def labels(owner: int, moment: ArrayLike, view: int = 0) -> np.ndarray:
    """Whose looks these are, when (in whole steps, frames or milliseconds), and of which view."""
    made = np.zeros(np.shape(moment), LOOK_LABEL)
    made["owner"], made["moment"], made["view"] = owner, moment, view
    return made


def coded(rows: np.ndarray, their_labels: np.ndarray) -> np.ndarray:
    """The CODED_LOOK of each of these `vectors` that is not blank."""
    shown = np.flatnonzero(rows.any(axis=1))
    entries = np.empty(len(shown), CODED_LOOK)
    entries["label"] = their_labels[shown]
    for batch in slices(len(shown), BATCH):
        entries["code"][batch], (first, second) = _projected(rows[shown[batch]])
        entries["list"][batch] = first.argmax(axis=1) * 2 * AXES + second.argmax(axis=1)
    return entries


class LookIndex:
    def __init__(self, saved: np.ndarray | None = None) -> None:
        """Empty, or from `to_bytes`. The bytes are used in place, so they may be a mapped file."""
        import faiss

        self._saved = saved
        self._lists: Any
        if saved is None:
            self._lists = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(BITS), BITS, LISTS)
            self._lists.is_trained = True  # a code's list is given, never sought
        else:
            reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(saved), len(saved))  # type: ignore[attr-defined]
            self._lists = faiss.read_index_binary(reader)

    def __len__(self) -> int:
        return self._lists.ntotal

    def to_bytes(self) -> np.ndarray:
        import faiss

        return faiss.serialize_index_binary(self._lists)

    def add(self, rows: np.ndarray, their_labels: np.ndarray) -> Self:
        """Add these `vectors`, except the blank ones."""
        return self.add_coded(coded(rows, their_labels))

    def add_coded(self, entries: np.ndarray) -> Self:
        import faiss

        codes, their_labels, lists = (np.ascontiguousarray(entries[name]) for name in FIELDS)
        columns = codes, their_labels.view(np.int64), lists.astype(np.int64)
        self._lists.add_core(len(entries), *map(faiss.swig_ptr, columns))
        return self

    def nearest(self, rows: np.ndarray, k: int, least: float, among: int = 0) -> NearLooks:
        """For each of these `vectors`, up to k looks that correlate with it by at least `least`.

        If this is one of several indexes, `among` is the number of looks in all of them.
        """
        probed = int(np.clip(SCANNED * LISTS / max(among, len(self), 1), *PROBED))
        self._lists.nprobe = probed
        shown = np.flatnonzero(rows.any(axis=1))
        found = [NearLooks(np.zeros(0, np.intp), np.zeros(0, LOOK_LABEL), np.zeros(0))]
        for batch in slices(len(shown) if len(self) else 0, BATCH):
            codes, (first, second) = _projected(rows[shown[batch]])
            lists = _likeliest_lists(first, second, probed)
            to_centroids = np.zeros(lists.shape, np.int32)  # unused, but Faiss 1.12 refuses None
            bits, ids = self._lists.search_preassigned(codes, k, lists, to_centroids)
            correlation = np.cos(np.pi / BITS * bits)
            near = (ids != -1) & (correlation >= least)
            queries = shown[batch][near.nonzero()[0]]
            found.append(NearLooks(queries, ids[near].view(LOOK_LABEL), correlation[near]))
        return NearLooks(*map(np.concatenate, zip(*found, strict=True)))


def _projected(rows: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The codes, and for each half of a list's number, how well each value of it fits."""
    signed, *halves = np.split(rows @ _projection(), [BITS, BITS + AXES], axis=1)
    return np.packbits(signed > 0, axis=1), [np.hstack([half, -half]) for half in halves]


def _likeliest_lists(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """The pairs of best halves. The i-th best and the j-th best are worth about 1 / (i j)."""
    ranks = np.arange(1, 2 * AXES + 1)
    best = np.argsort(np.outer(ranks, ranks), axis=None, kind="stable")[:count]
    i, j = np.divmod(best, 2 * AXES)
    return np.argsort(-first, axis=1)[:, i] * 2 * AXES + np.argsort(-second, axis=1)[:, j]


@cache
def _projection() -> np.ndarray:
    # RandomState's numbers never change between versions of NumPy, and cached codes rely on that.
    columns = np.random.RandomState(0).standard_normal((SIDE * SIDE, BITS + 2 * AXES))
    for block in np.split(columns, (BITS + 2 * AXES) // 128, axis=1):
        left, _, right = np.linalg.svd(block, full_matrices=False)
        block[:] = left @ right  # orthogonal axes repeat each other least
    return columns.astype(np.float32)


@cache
def _taper() -> np.ndarray:
    """The edges count less, since a view that is slightly off differs most there."""
    weights = np.sin(np.pi * (np.arange(SIDE) + 0.5) / SIDE) ** 0.5
    return np.outer(weights, weights).astype(np.float32)

"""What earlier searches of a store found, so that a later one only has to look at new tracks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dynkern.copies.stored import StoredTracks
from dynkern.copies.stretch import Pair, Stretch
from dynkern.copies.track import Track
from dynkern.store.caches import memo

VERSION = 5  # raise it when the stretches of a pair would change
SEARCHES_CACHE, PAIRS_CACHE = f"searches-{VERSION}", f"pairs-{VERSION}"
KEPT_SEARCHES = 4  # Several, so that searching one folder does not displace a search of them all.


@dataclass
class SearchRecord:
    """The pairs that are known, and masks of the tracks whose pairs are not."""

    new_firsts: np.ndarray
    new_others: np.ndarray
    pairs: list[Pair] = field(default_factory=list)
    crowded: list[int] = field(default_factory=list)  # firsts that got only some of their partners

    def add(self, pairs: Iterable[Pair], crowded: Iterable[int]) -> None:
        self.pairs += pairs
        self.crowded += crowded


@contextmanager
def search_record(
    firsts: Sequence[Track],
    others: Sequence[Track],
    options: str,
    searched: np.ndarray | None = None,
) -> Iterator[SearchRecord]:
    """Yield what the store of `firsts` knows, and save it once the caller has added the rest.

    Where the two sides are the same, `searched` may be a mask of the tracks that take part.
    """
    ours, theirs = (
        np.ones(len(side), bool) if searched is None else searched for side in (firsts, others)
    )
    if not (isinstance(firsts, StoredTracks) and isinstance(others, StoredTracks)):
        yield SearchRecord(ours, theirs)
        return
    first_of, other_of = _numbers(firsts, ours), _numbers(others, theirs)

    def known_pairs(search: dict[str, Any]) -> int:
        rows, columns = first_of.keys() & search["firsts"], other_of.keys() & search["others"]
        return len(rows) * len(columns) if search["options"] == options else 0

    with memo(firsts.store, SEARCHES_CACHE) as saved:
        searches, record = saved.get("searches", []), SearchRecord(ours.copy(), theirs.copy())
        if searches and known_pairs(nearest := max(searches, key=known_pairs)):
            _recall(record, nearest, first_of, other_of, firsts is others)
        has_new_tracks = record.new_firsts.any() or record.new_others.any()
        yield record
        if has_new_tracks:
            a, b = firsts.keys.tolist(), others.keys.tolist()
            pairs = [[a[i], b[j], [s.as_list() for s in found]] for i, j, found in record.pairs]
            crowded = sorted({a[number] for number in record.crowded})
            latest = {"options": options, "firsts": [*first_of], "others": [*other_of]}
            # A search that the latest one includes is of no more use.
            rest = [s for s in searches if known_pairs(s) < len(s["firsts"]) * len(s["others"])]
            latest |= {"pairs": pairs, "crowded": crowded}
            saved["searches"] = [latest, *rest][:KEPT_SEARCHES]


def _numbers(tracks: StoredTracks, mask: np.ndarray) -> dict[int, int]:
    return dict(zip(tracks.keys[mask].tolist(), np.flatnonzero(mask).tolist(), strict=True))


def _recall(
    record: SearchRecord,
    search: dict[str, Any],
    first_of: dict[int, int],
    other_of: dict[int, int],
    symmetric: bool,
) -> None:
    firsts, others = first_of.keys() & search["firsts"], other_of.keys() & search["others"]
    # A crowd hangs together by a few of its files. If one of them has gone, it is searched anew.
    crowded = firsts & set(search["crowded"])
    if any(
        (a in crowded and b not in others) or (symmetric and b in crowded and a not in firsts)
        for a, b, _ in search["pairs"]
    ):
        firsts -= crowded
        others = firsts if symmetric else others
    record.new_firsts[[first_of[key] for key in firsts]] = False
    record.new_others[[other_of[key] for key in others]] = False
    pairs = (
        Pair(first_of[a], other_of[b], [Stretch.from_list(values) for values in found])
        for a, b, found in search["pairs"]
        if a in firsts and b in others
    )
    record.add(pairs, (first_of[key] for key in crowded & firsts))

"""Keeping the vectors that a user gave. No fit can make them again, so they follow their clips."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dynkern.basics.errors import InputError, StoreError
from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.basics.wording import Call, Message
from dynkern.models.given import DIGEST, VECTOR, GivenVector
from dynkern.store.base import MemoryStore, Store
from dynkern.store.clips import Clips
from dynkern.store.ledger import Ledger
from dynkern.store.records import (
    CLIP,
    REMOVED,
    UNLISTED,
    FileRecord,
    Manifest,
    ModelEntry,
    Transaction,
)
from dynkern.video.settings import FitSettings

MAX_NAMED = 10
GIVE_THEM = Call("fit", vectors="FILE")


def clips_of_vectors(names: Sequence[str], vectors: np.ndarray) -> Clips:
    """Clips in memory that have a name and a vector, and no footage."""
    store, keys = MemoryStore(), range(1, len(names) + 1)
    store.establish(Manifest(FitSettings(), vectors.shape[1], "cosine", (GivenVector.name,)))
    entries, catalog = _entries(keys, vectors), np.zeros(len(names), CLIP)
    catalog["id"] = catalog["fit"] = keys
    catalog["digest"] = [entry.arrays[DIGEST] for entry in entries]
    catalog["order"] = catalog["explained"] = UNLISTED
    catalog["whole"] = True
    files = [FileRecord(name, name, "", key, key, 1) for name, key in zip(names, keys, strict=True)]
    store.commit(Transaction(files, list(catalog), entries))
    return Clips.read(store)


def store_vectors(clips: Clips, rows: np.ndarray, vectors: np.ndarray) -> None:
    """Give the clips at `rows` these vectors, in place of any that they have."""
    staying = clips.models.has([VECTOR])
    staying[rows] = False
    if staying.any() and (length := vector_length(clips.subset(staying))) != vectors.shape[1]:
        raise InputError(
            f"These vectors have {vectors.shape[1]:,} numbers, but {_named(clips, staying)} would "
            f"keep stored ones of {length:,}. Give new vectors for those too, or use another store."
        )
    clips.store.commit(Transaction(entries=_entries(clips.table["id"][rows].tolist(), vectors)))


def vector_length(clips: Clips) -> int | None:
    """How many numbers the clips' vectors have, or None if no clip has one."""
    having = np.flatnonzero(clips.models.has([VECTOR]))
    return len(clips.load_one(having[0], [VECTOR])[VECTOR]) if len(having) else None


def mention_clips_without_vectors(clips: Clips) -> None:
    if (lacking := ~clips.models.has([VECTOR])).any():
        log.warning(f"There is no vector for {_named(clips, lacking)}.")


def having_vectors(clips: Clips) -> Clips:
    """Those of the clips that have a vector. The rest are named."""
    having = clips.models.has([VECTOR])
    if not having.any():
        cause = f"No clip of {clips.store.path} has a given vector. "
        if clips.store.in_memory:
            raise StoreError(cause, "Make a collection with `Collection.from_vectors`.")
        raise StoreError(cause, "Store some with ", GIVE_THEM, ".")
    if having.all():
        return clips
    log.warning(f"Left out, for lack of a vector, {_named(clips, ~having)}.")
    return clips.subset(having)


def told_apart_by_vectors(clips: Clips) -> Clips:
    """The clips that have a vector, with digests that depend on it.

    Exact copies with different vectors are then not at distance 0, and a matrix that was cached
    for earlier vectors is not used.
    """
    clips, digests = having_vectors(clips), np.zeros(len(clips.ledger.clips), np.int64)
    digests[clips.rows] = clips.models.load([DIGEST])[DIGEST]
    return replace(clips, vector_digests=digests)


def carry_vectors(store: Store) -> None:
    """Pass each vector on from a clip that a refit replaced to the new clip of that name."""
    if not store.exists() or not _has_vectors(Ledger.read(store)):
        return
    clips = Clips.read(store)
    catalog = clips.ledger.clips
    every = replace(clips.models, keys=catalog["id"], digests=catalog["digest"])
    given = np.flatnonzero(every.has([VECTOR]))
    by_span = {_span(catalog[row], catalog["fit"][row]): row for row in given}
    earlier, donors = dict(_earlier_fits(clips.ledger)), {}
    for clip in np.flatnonzero(~clips.models.has([VECTOR])).tolist():
        for fit in earlier.get(clips.path(clip), ()):
            if (row := by_span.get(_span(clips.table[clip], fit))) is not None:
                donors[clip] = row
                break
    if not donors:
        return
    receivers, rows = np.array(list(donors)), np.array(list(donors.values()))
    store_vectors(clips, receivers, every[rows].load([VECTOR])[VECTOR])
    if len(changed := receivers[clips.table["digest"][receivers] != catalog["digest"][rows]]):
        cause = f"The frames have changed under the vectors of {_named(clips, changed)}. "
        log.warning(Message(cause, "They are kept until you replace them with ", GIVE_THEM, "."))


def _has_vectors(ledger: Ledger) -> bool:
    return any(array.name == VECTOR for array in ledger.index.arrays(GivenVector.scope))


def _span(row: np.ndarray, fit: int) -> tuple[float, ...]:
    """What a clip's name says of it, within one fit of its file."""
    times = () if row["whole"] else (row["start"], row["end"])
    return (fit, *(float(time.round(3)) for time in times))


def _earlier_fits(ledger: Ledger) -> Iterator[tuple[str, list[int]]]:
    """The fits that each path has had since it was last removed, the latest first."""
    fits = defaultdict(list)
    for record in np.argsort(-ledger.files["stamp"]).tolist():
        fits[ledger.paths[record]].append(int(ledger.files["fit"][record]))
    for path, own in fits.items():
        yield path, own[1 : [*own, REMOVED].index(REMOVED)]


def _entries(keys: Sequence[int], vectors: np.ndarray) -> list[ModelEntry]:
    return [
        ModelEntry(GivenVector.scope, key, GivenVector.version, GivenVector.of(vector), frozenset())
        for key, vector in zip(keys, vectors, strict=True)
    ]


def _named(clips: Clips, which: np.ndarray) -> str:
    names = clips.subset(which).names
    return f"{counted(len(names), 'clip')} ({some(names, MAX_NAMED)})"

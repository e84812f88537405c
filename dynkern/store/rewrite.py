"""Writing a store's live clips afresh: as one exported file, or as fewer segments."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from dynkern.basics.arrays import Arrays, nbytes
from dynkern.basics.errors import StoreError
from dynkern.basics.files import TEMPORARY, whole_file
from dynkern.store import segment
from dynkern.store.clips import Clips, refresh_summaries
from dynkern.store.ledger import Ledger
from dynkern.store.models import StoredModels
from dynkern.store.store import Store

BLOCK_BYTES = 2**25
SEGMENT_BYTES = 2**28
ABANDONED = 24 * 3600  # seconds after which nobody is still writing a temporary file
UNCLAIMED = 7 * ABANDONED  # ... or still fitting the file that some clips came from

Advance = Callable[[int], None]


def export(clips: Clips, path: Path, advance: Advance) -> None:
    ledger = clips.ledger
    files = [
        replace(ledger.record(index), clips=int(ledger.live_counts[index]))
        for index in np.unique(clips.files)
    ]
    with whole_file(path) as temporary:
        blocks = _blocks(clips.models, advance)
        segment.write(temporary, clips.manifest, clips.table, blocks, files, names=clips.names)


def _clip_bytes(models: StoredModels) -> int:
    return nbytes(models[:1].load(models.array_names())) + 2**15  # ragged arrays, roughly


def _blocks(models: StoredModels, advance: Advance) -> Iterator[Arrays]:
    names, step = models.array_names(), max(1, BLOCK_BYTES // _clip_bytes(models))
    for start in range(0, len(models), step):
        yield (block := models[start : start + step]).load(names)
        advance(len(block))


def compact(store: Store, advance: Advance) -> None:
    """Replace the segments by few that hold only what counts.

    New segments are whole before any old one goes, and a clip in two segments counts once, so
    readers, writers and a kill are all safe at any moment.
    """
    try:
        with FileLock(store.path / "compact.lock", blocking=False):
            _compact(store, advance)
    except Timeout as error:
        raise StoreError(f"Another `compact` is at work on {store.path}. Let it end.") from error


def _compact(store: Store, advance: Advance) -> None:
    _sweep(store)
    clips = Clips.read(store)
    ledger = clips.ledger
    old = _replaceable(store, ledger)
    if len(clips):
        step = max(1, SEGMENT_BYTES // _clip_bytes(clips.models))
        for start in range(0, len(clips), step):
            part = slice(start, start + step)
            # With its own files' records, a part outlives damage to the last segment.
            own = [ledger.record(index) for index in np.unique(clips.files[part])]
            store.add_segment(clips.table[part], _blocks(clips.models[part], advance), own)
    # Removals are kept: a kill below may leave an old segment with what they removed.
    files = [ledger.record(index) for index in ledger.latest.values()]
    removed = np.unique(ledger.tables["removed"]).tolist()
    retired = store.links(ledger.segments)[1] | set(old)
    store.add_segment(clips.table[:0], [], files, removed, sorted(retired))
    for name in old:
        (store.folder / name).unlink()
    refresh_summaries(store)


def _replaceable(store: Store, ledger: Ledger) -> list[str]:
    """All segments but those of a long file that some `fit` may still be working through."""
    claimed = np.isin(ledger.clips["fit"], ledger.files["fit"])
    shares = np.split(claimed, ledger.sizes.cumsum())
    return [
        name
        for name, share in zip(ledger.segments, shares, strict=False)
        if share.any() or not len(share) or _age(store.folder / name) > UNCLAIMED
    ]


def _sweep(store: Store) -> None:
    """Delete what killed jobs left half-written."""
    for path in store.path.glob(f"*/{TEMPORARY}*"):
        with suppress(OSError):
            if _age(path) > ABANDONED:
                path.unlink()


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
